//! What the command and a worker say to each other: one line of JSON for each message.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use membound_exec::{FindingKind, Merging, Options, Panics};
use serde::{Deserialize, Serialize};

use crate::build::Module;
use crate::report::Outcome;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Replaces the worker's program.
    Load(Vec<Module>),
    Check {
        /// An index into the records that loading answered with.
        record: usize,
        #[serde(with = "OptionsDefinition")]
        options: Options,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    /// The records of the first module.
    Loaded(Vec<Record>),
    Checked(Outcome),
    /// The worker's state is not to be trusted after this.
    Failed(String),
}

/// One attribute on one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// Equal for the records of one function. It has no meaning in another worker.
    pub function: u32,
    /// The function's path without the crate's name.
    pub name: String,
    pub attribute: String,
    pub arguments: Vec<String>,
    pub number: u64,
    pub file: String,
    pub line: u32,
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Options")]
struct OptionsDefinition {
    unwind: Option<u64>,
    #[serde(with = "PanicsDefinition")]
    panics: Panics,
    #[serde(with = "crate::report::kind_names")]
    allowed: Vec<FindingKind>,
    timeout: Duration,
    #[serde(with = "MergingDefinition")]
    merging: Merging,
    solver_library: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Panics")]
enum PanicsDefinition {
    Fail,
    Accepted,
    Expected,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Merging")]
enum MergingDefinition {
    Always,
    Never,
}
