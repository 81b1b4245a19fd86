//! What the command and a worker say to each other: one line of JSON for each message.

use std::io::{self, Write};

use membound_exec::Options;
use membound_ir::Target;
use serde::{Deserialize, Serialize};

use super::footprint::Footprint;
use crate::build::Module;
use crate::report::Outcome;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Replaces the worker's program.
    Load(Vec<Module>),
    /// Asks whether all of the program can be read, and what its target is.
    Inspect,
    /// Asks for the names that two modules define.
    Clashes,
    /// Asks for the entries in the table of std's names that match nothing.
    Unmatched,
    /// Asks whether a function of this name can be a harness.
    Find(String),
    /// Asks whether the stubs and contracts of the harness with this record make sense.
    Vet(usize),
    /// Asks where the first module defines the function of this link name.
    Locate(String),
    /// Asks for the tests of the first module.
    Tests,
    /// Asks for its functions that have a contract.
    Contracts,
    /// Asks which function the `proof_for_contract` with this record names.
    Subject(usize),
    Check {
        entry: Entry,
        options: Box<Options>,
        /// Whether to say which lines were executed.
        lines: bool,
        reuse: Reuse,
    },
}

/// What the result cache asks of a check.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reuse {
    Never,
    /// The answer will be kept, so it needs a footprint.
    Later,
    /// The same, and this earlier answer serves if nothing in its footprint has changed.
    IfUnaffected(Box<Answer>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub outcome: Outcome,
    /// Present only if the outcome may be kept.
    pub footprint: Option<Footprint>,
    pub is_reused: bool,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Answer {
        Answer { outcome, footprint: None, is_reused: false }
    }
}

/// The function that a check starts in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Entry {
    /// An index into the records that loading answered with.
    Record(usize),
    Named(String),
    /// An index into the answer to [`Request::Tests`].
    Test(usize),
    /// An index into [`Contracts::instances`].
    Contract(usize),
    /// A function that has a contract and no code.
    NoInstance(Definition),
}

/// A test or a function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub is_ignored: bool,
}

/// The functions with contracts in one crate.
#[derive(Serialize, Deserialize)]
pub struct Contracts {
    /// Those that are written in it.
    pub definitions: Vec<Definition>,
    /// Those that rustc has generated in it, which may be instances of another crate's.
    pub instances: Vec<Instance>,
}

/// A function as it is written. It is the same in every build of its crate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Definition {
    /// With `_` for the generic arguments of its type.
    pub path: String,
    pub file: String,
    pub line: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub function: Listed,
    /// Absent if it is in a module that is not loaded.
    pub definition: Option<Definition>,
}

/// How a `proof_for_contract` names its function.
#[derive(Serialize, Deserialize)]
pub enum Subject {
    /// By its whole name.
    Instance(String),
    /// By the end of its path, as `f::<_>` does.
    Path(String),
}

#[derive(Serialize, Deserialize)]
pub enum Response {
    /// The records of the first module.
    Loaded(Vec<Record>),
    Inspected(Target),
    /// Each name with the indices of its two modules.
    Clashes(Vec<(String, [usize; 2])>),
    Unmatched(Vec<String>),
    Found,
    Listed(Vec<Listed>),
    Contracts(Contracts),
    Subject(Option<Subject>),
    Checked(Box<Answer>),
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
