//! Reports: their data, which is also the JSON format, and the printers of each format.

mod advice;
mod audit;
mod contracts;
mod convert;
mod diagnostic;
mod github;
mod heaps;
mod html;
mod human;
mod junit;
mod lcov;
mod merge;
mod model;
mod picture;
mod problem;
mod refine;
mod sarif;
mod schedule;
mod sources;
mod syntax;
mod values;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use audit::{Audit, Uncalled};
pub use diagnostic::{Diagnostics, printable};
pub use human::Labels;
pub use merge::merge;
pub use model::*;
pub use sources::{Sources, is_library_file};

use crate::cli::{Format, OutputArgs};
use crate::shell::{self, Shell, Verbosity};

/// What every format needs besides the report.
pub struct Style<'a> {
    labels: Labels,
    sources: &'a Sources,
    verbosity: Verbosity,
    /// Whether only failures are shown one by one, as there are hundreds of generated harnesses.
    is_brief: bool,
}

/// Writes a run's results in each format that was asked for.
pub struct Printers<'a> {
    style: Style<'a>,
    outputs: Vec<Output<'a>>,
}

struct Output<'a> {
    format: Format,
    /// Absent for standard output.
    path: Option<&'a Path>,
    writer: Box<dyn Write>,
}

impl<'a> Printers<'a> {
    pub fn open(
        args: &'a OutputArgs,
        labels: Labels,
        sources: &'a Sources,
        shell: &Shell,
    ) -> Result<Printers<'a>> {
        let mut outputs = Vec::new();
        for (format, path) in args.destinations()? {
            let writer: Box<dyn Write> = match (path, format) {
                (Some(path), Format::Human) => Box::new(anstream::StripStream::new(create(path)?)),
                (Some(path), _) => Box::new(create(path)?),
                (None, Format::Human) => Box::new(anstream::stdout()),
                (None, _) => Box::new(io::stdout()),
            };
            outputs.push(Output { format, path, writer });
        }
        Ok(Printers {
            style: Style { labels, sources, verbosity: shell.verbosity, is_brief: false },
            outputs,
        })
    }

    /// Called for each harness, in order, as soon as it is decided.
    pub fn harness(&mut self, harness: &HarnessReport) -> Result<()> {
        for output in &mut self.outputs {
            let written = match output.format {
                Format::Human => human::harness(&mut output.writer, harness, &self.style),
                Format::Github => github::harness(&mut output.writer, harness, &self.style),
                _ => Ok(()),
            };
            output.blame(written)?;
        }
        Ok(())
    }

    /// In the place of all other calls.
    pub fn whole(mut self, report: &Report) -> Result<()> {
        self.style.is_brief = report.audit.is_some() && self.style.verbosity < Verbosity::Verbose;
        let is_brief = self.style.is_brief;
        let shown =
            report.harnesses.iter().filter(|it| !is_brief || it.outcome.verdict == Verdict::Failed);
        shown.into_iter().try_for_each(|harness| self.harness(harness))?;
        self.finish(report)
    }

    pub fn finish(mut self, report: &Report) -> Result<()> {
        let style = &self.style;
        let shows_summary =
            |output: &Output| output.format == Format::Human && output.path.is_none();
        if style.verbosity > Verbosity::Quiet && !self.outputs.iter().any(shows_summary) {
            shell::say(human::summary(report));
        }
        for output in &mut self.outputs {
            let writer = &mut output.writer;
            let written = match output.format {
                Format::Human => human::finish(writer, report, style),
                Format::Json => write_json(writer, report),
                Format::Sarif => write_json(writer, &sarif::log(report, style)),
                Format::Junit => writer.write_all(junit::document(report, style).as_bytes()),
                Format::Github => github::finish(writer, report, style),
                Format::Html => writer.write_all(html::page(report, style).as_bytes()),
                Format::Lcov => writer.write_all(lcov::trace_file(report, style).as_bytes()),
            };
            output.blame(written)?;
        }
        Ok(())
    }
}

impl Output<'_> {
    fn blame(&self, written: io::Result<()>) -> Result<()> {
        match self.path {
            Some(path) => written.with_context(|| format!("could not write {}", path.display())),
            None => Ok(written?),
        }
    }
}

/// Empties the files of earlier reports, so that a run that ends early leaves none to be taken for
/// its own. `inputs` are the files that the run is about to read.
pub fn withdraw_earlier(args: &OutputArgs, inputs: &[PathBuf]) -> Result<()> {
    let paths = args.destinations()?.into_iter().filter_map(|(_, path)| path);
    for path in paths.filter(|path| path.is_file()) {
        let real = path.canonicalize().ok();
        if inputs.iter().all(|input| input.canonicalize().ok() != real) {
            create(path)?;
        }
    }
    Ok(())
}

fn create(path: &Path) -> Result<File> {
    let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path));
    file.with_context(|| format!("could not write {}", path.display()))
}

pub fn write_json(output: &mut impl Write, document: &impl serde::Serialize) -> io::Result<()> {
    writeln!(output, "{}", serde_json::to_string_pretty(document)?)
}
