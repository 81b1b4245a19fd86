//! Reports: their data, which is also the JSON format, and the printers of each format.

mod convert;
mod diagnostic;
mod human;
mod model;
mod refine;
mod sources;
mod syntax;
mod values;

use std::io::{self, Write};

pub use human::Labels;
pub use model::*;
pub use sources::Sources;

use crate::cli::Format;
use crate::shell::{self, Shell, Verbosity};

/// Writes a run's results in one format.
pub trait Printer {
    /// Called for each harness, in order, as soon as it is decided.
    fn harness(&mut self, _harness: &HarnessReport) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, report: &Report) -> io::Result<()>;
}

pub fn printer<'a>(
    format: Format,
    labels: Labels,
    sources: &'a Sources,
    shell: &Shell,
) -> Box<dyn Printer + 'a> {
    let verbosity = shell.verbosity;
    match format {
        Format::Human => Box::new(human::Human { labels, sources, verbosity }),
        Format::Json => Box::new(Json { verbosity }),
    }
}

struct Json {
    verbosity: Verbosity,
}

impl Printer for Json {
    fn finish(&mut self, report: &Report) -> io::Result<()> {
        if self.verbosity > Verbosity::Quiet {
            shell::say(human::summary(report));
        }
        print_json(report)
    }
}

pub fn print_json(document: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string_pretty(document)?)
}
