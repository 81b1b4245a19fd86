//! Harnesses that nobody writes: calls of a crate's safe API, with hostile but safe arguments.
//!
//! `api` reads what there is to call, `instances` picks generic arguments, and `catalogue` finds how
//! to get a value of each type. `writer` and `uses` make a `script` for each call. Since all of it is
//! safe Rust, any undefined behaviour is the crate's.

mod api;
mod catalogue;
mod expressions;
mod instances;
mod refusals;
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
use membound_exec::Borrows;

use crate::build::{self, Build, Rejected};
use crate::report::{Audit, Uncalled};
use crate::shell::Shell;
use api::{Api, Function};
pub use subject::Subject;
use suite::Suite;
use support::Element;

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
        let mut attempt = 0;
        loop {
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
                Err(Ok(Rejected(errors))) => self.refuse(&errors, attempt)?,
                Err(Err(other)) => return Err(other),
            }
            attempt += 1;
        }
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

    /// Fails unless the harnesses are to blame for one of the errors.
    fn refuse(&mut self, errors: &[CompilerMessage], attempt: usize) -> Result<()> {
        let mut has_refused = false;
        for suite in &mut self.suites {
            let own = errors
                .iter()
                .filter(|it| it.target.is_bin() && it.target.name == suite.element.name());
            let own: Vec<_> = own.map(|it| &it.message).collect();
            has_refused |= refusals::learn(suite, &self.api, &own, attempt);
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
                 calls; sizes up to 5, 33 and the two largest; a few values of any other type but an integer; one panic in the caller's code",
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
