//! Harnesses that nobody writes: calls of a crate's safe API, with hostile but safe arguments.
//!
//! `api` reads what there is to call, `instances` picks generic arguments, and `catalogue` finds how
//! to get a value of each type. `writer` and `uses` make a `script` for each call. Since all of it is
//! safe Rust, any undefined behaviour is the crate's.

mod api;
mod catalogue;
mod expressions;
mod instances;
mod roles;
mod script;
mod subject;
mod suite;
mod support;
mod traits;
mod types;
mod uses;
mod writer;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use cargo_metadata::CompilerMessage;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use membound_exec::Borrows;

use crate::build::{self, Build, Rejected};
use crate::report::{Audit, Uncalled};
use crate::shell::Shell;
use api::{Api, Function};
pub use subject::Subject;
use suite::Suite;
use support::Element;

/// Each build drops what rustc has refused, and rustc shows some errors only once others are gone.
const MOST_BUILDS: usize = 12;

/// After so many builds an error drops only its harness, so that no new call is tried.
const LAST_TO_BLAME_FUNCTIONS: usize = 4;

pub struct Generator<'a> {
    subject: &'a Subject,
    api: Api,
    suites: Vec<Suite>,
    /// For each suite that has a harness, its name and source.
    programs: Vec<(&'static str, String)>,
}

impl<'a> Generator<'a> {
    pub fn new(subject: &'a Subject, shell: &Shell) -> Result<Generator<'a>> {
        let api = api::read(&subject.document(shell)?);
        Ok(Generator {
            subject,
            api,
            suites: Element::ALL.map(Suite::new).into(),
            programs: Vec::new(),
        })
    }

    /// Writes about `most` harnesses at most, and builds those that compile.
    pub fn build(&mut self, most: usize, borrows: Option<Borrows>, shell: &Shell) -> Result<Build> {
        for attempt in 0..MOST_BUILDS {
            self.generate(most);
            if self.programs.is_empty() {
                let reasons = self.audit().uncalled.into_iter().take(5);
                let reasons: String =
                    reasons.map(|it| format!("\nnote: `{}`: {}", it.function, it.why)).collect();
                bail!("no safe function of {} could be called{reasons}", self.subject.spec);
            }
            self.subject.write(&self.programs)?;
            match build::build(&self.subject.cargo, borrows, shell).map_err(anyhow::Error::downcast)
            {
                Ok(build) => return Ok(build),
                Err(Ok(Rejected(errors))) => {
                    self.refuse(&errors, attempt < LAST_TO_BLAME_FUNCTIONS)?
                }
                Err(Err(other)) => return Err(other),
            }
        }
        bail!("rustc keeps refusing the harnesses that were written for {}", self.subject.spec)
    }

    fn generate(&mut self, most: usize) {
        let mut files = HashMap::new();
        for (file, _) in self.api.functions.iter().filter_map(|function| function.place.as_ref()) {
            files.entry(file).or_insert_with(|| std::fs::read_to_string(file).unwrap_or_default());
        }
        let unsafe_lines = |text: &str| {
            (1..).zip(text.lines()).filter(|it| it.1.contains("unsafe")).map(|it| it.0).collect()
        };
        let lines: HashMap<&String, BTreeSet<u32>> =
            files.iter().map(|(&file, text)| (file, unsafe_lines(text))).collect();
        let has_unsafe = |function: &Function| {
            function
                .place
                .as_ref()
                .is_some_and(|(file, span)| lines[file].range(span.clone()).next().is_some())
        };
        let (mut left, mut usual) = (most, BTreeSet::new());
        self.programs.clear();
        for (index, suite) in self.suites.iter_mut().enumerate() {
            let share = if index == 0 { left } else { left / (Element::ALL.len() - index) };
            suite.generate(&self.api, share, &has_unsafe, &mut usual);
            left = left.saturating_sub(suite.harnesses.len());
            self.programs.extend(
                (!suite.harnesses.is_empty()).then(|| (suite.element.name(), suite.source())),
            );
        }
    }

    /// Fails unless one of the errors is in a harness.
    fn refuse(&mut self, errors: &[CompilerMessage], may_blame_functions: bool) -> Result<()> {
        let mut has_refused = false;
        for CompilerMessage { target, message, .. } in errors {
            let Some(suite) = self
                .suites
                .iter_mut()
                .find(|it| it.element.name() == target.name && target.is_bin())
            else {
                continue;
            };
            let mut lines = spans(message)
                .filter(|it| it.file_name == format!("{}.rs", target.name))
                .map(|it| it.line_start);
            // What the borrow checker says depends on how the arguments were made, and not on the call.
            let code = message.code.as_ref().map_or("", |it| &it.code);
            let is_of_borrows = ["E038", "E0499", "E050", "E051", "E052", "E0596", "E0597", "E071"]
                .iter()
                .any(|it| code.starts_with(it));
            has_refused |= lines.any(|line| {
                suite.refuse(line, &message.message, may_blame_functions && !is_of_borrows)
            });
        }
        if has_refused {
            return Ok(());
        }
        let rendered: String = errors.iter().filter_map(|it| it.message.rendered.clone()).collect();
        bail!("{} does not build, so no harness was checked\n{rendered}", self.subject.spec)
    }

    /// `target` is that of the harness's unit, and `counterexample` the text of its draws.
    pub fn reproducer(&self, target: &str, harness: &str, counterexample: &str) -> Option<String> {
        let suite =
            self.suites.iter().find(|it| target.strip_prefix("bin:") == Some(it.element.name()))?;
        let drawn: Vec<u128> = counterexample.split(' ').filter_map(|it| it.parse().ok()).collect();
        suite.reproducer(harness, &drawn)
    }

    pub fn audit(&self) -> Audit {
        let called: BTreeSet<usize> =
            self.suites.iter().flat_map(|it| &it.harnesses).filter_map(|it| it.function).collect();
        let uncalled =
            self.suites[0].uncalled.iter().filter(|(function, _)| !called.contains(function));
        let describe = |(&index, why): (&usize, &String)| Uncalled {
            function: self.api.functions[index].title(),
            why: why.clone(),
        };
        Audit {
            package: self.subject.spec.clone(),
            called: called.len(),
            uncalled: uncalled.map(describe).collect(),
            bounds: format!(
                "in a release build, on one thread, one call or {} in a row, on values made by up to 7 \
                 calls; sizes up to 5, 33 and the two largest; one panic in the caller's code",
                suite::STEPS
            ),
        }
    }

    /// Saves each suite as an integration test. It overwrites nothing that differs.
    pub fn emit(&self, directory: &Path) -> Result<()> {
        for (name, source) in &self.programs {
            let path = directory.join(format!("{}_{name}.rs", self.subject.library()));
            if std::fs::read(&path).is_ok_and(|old| old != source.as_bytes()) {
                bail!(
                    "{} exists, and may have your edits\nhelp: remove it, or name another directory",
                    path.display()
                );
            }
            let written =
                std::fs::create_dir_all(directory).and_then(|()| std::fs::write(&path, source));
            written.with_context(|| format!("could not write {}", path.display()))?;
        }
        Ok(())
    }
}

/// The primary ones first, each with the places that its macros were called from.
fn spans(diagnostic: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    let mut all: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
    all.sort_by_key(|span| !span.is_primary);
    all.extend(diagnostic.children.iter().flat_map(|child| &child.spans));
    all.into_iter()
        .flat_map(|span| std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span)))
}
