//! The command that runs a failure natively.

use std::fs;
use std::path::Path;

use membound_exec::Borrows;
use membound_exec::{Driver, FindingKind};

use super::Run;
use crate::build::Unit;
use crate::cli::CargoArgs;
use crate::digest::sha256;
use crate::harness::Harness;
use crate::report::{Finding, Outcome};
use crate::shell;

impl Run<'_> {
    pub(super) fn reproduction(&self, harness: &Harness, outcome: &Outcome) -> Option<String> {
        let cargo = self.recipe.cargo().filter(|_| outcome.replaced_function().is_none())?;
        let finding = outcome.findings.iter().find(|it| it.kind != FindingKind::MissingPanic)?;
        let unit = &self.build.units[harness.unit];
        match harness.attributes.driver {
            Driver::Harness | Driver::Kani => Some(self.replay_command(harness, unit, cargo)),
            Driver::Fuzz(_) => self.save_input(&harness.name, unit.directory.as_ref()?, finding),
            Driver::Contract | Driver::Test(_) | Driver::Audit => None,
        }
    }

    /// Puts the input where cargo-fuzz puts its own.
    fn save_input(&self, target: &str, package: &Path, finding: &Finding) -> Option<String> {
        // After its version and the length, a counterexample has each byte.
        let mut numbers = finding.counterexample.split(' ').skip(1);
        let len = numbers.next()?.parse().ok()?;
        let bytes: Vec<u8> = numbers.take(len).map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let directory = package.join("artifacts").join(target);
        let path = directory.join(format!("membound-{}", &sha256([&bytes])[..16]));
        if let Err(why) = fs::create_dir_all(&directory).and_then(|()| fs::write(&path, bytes)) {
            self.shell.warn(format_args!("could not write {}: {why}", path.display()));
            return None;
        }
        Some(format!("cargo fuzz run {} {}", shell::quote(target), shell::spell(&path)))
    }

    /// With the flags of this run that it takes to get the same counterexample.
    fn replay_command(&self, harness: &Harness, unit: &Unit, cargo: &CargoArgs) -> String {
        let mut words = vec![harness.name.clone()];
        if unit.directory.as_ref() != Some(&self.build.root) {
            words.push(format!("--package={}", unit.package));
        }
        words.extend(match unit.target.split_once(':') {
            Some(("test", name)) => Some(format!("--test={name}")),
            _ if unit.is_test => Some("--tests".to_owned()),
            Some((kind, name)) => Some(format!("--{kind}={name}")),
            None => None,
        });
        words.extend(cargo.feature_flags());
        words.extend(cargo.kani.then(|| "--kani".to_owned()));
        words.extend(cargo.release.then(|| "--release".to_owned()));
        words.extend(cargo.target.iter().map(|target| format!("--target={target}")));
        let manifest = cargo.manifest_path.iter();
        words.extend(manifest.map(|path| format!("--manifest-path={}", path.display())));
        words.extend(self.engine.unwind.map(|bound| format!("--unwind={bound}")));
        words.extend(self.engine.preemptions.map(|most| format!("--preemptions={most}")));
        words.extend(self.engine.allow.iter().map(|kind| format!("--allow={}", kind.name())));
        let is_lenient = self.engine.borrows == Some(Borrows::Parameters);
        words.extend(is_lenient.then(|| "--borrows=parameters".to_owned()));
        words.extend(self.engine.termination.then(|| "--termination".to_owned()));
        words.extend(self.engine.malloc_may_fail.then(|| "--malloc-may-fail".to_owned()));
        let words: Vec<_> = words.iter().map(|word| shell::quote(word)).collect();
        format!("cargo membound replay {}", words.join(" "))
    }
}
