//! The settings that the `membound.toml` files of a build give each of its harnesses.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use membound_exec::Package;

use crate::build::{Build, Unit};
use crate::harness::Harness;
use crate::settings::{Allowance, File, Settings, read, suggestion};
use crate::shell::Shell;

/// The files of a build, by their directories.
pub struct Config(BTreeMap<PathBuf, File>);

impl Config {
    pub fn load(build: &Build) -> Result<Config> {
        let packages = build.units.iter().filter_map(|unit| unit.directory.as_ref());
        let mut files = BTreeMap::new();
        for directory in packages.chain([&build.root]) {
            files.insert(directory.clone(), read(directory, &build.root)?);
        }
        Ok(Config(files))
    }

    /// An override beats a general setting, a package its workspace, and a later table an earlier.
    pub fn settings(&self, build: &Build, harness: &Harness) -> Settings {
        let package = build.units[harness.unit].directory.as_ref();
        let files = package.into_iter().chain([&build.root]).filter_map(|path| self.0.get(path));
        let overrides = files.clone().flat_map(|file| file.overrides_for(&harness.name));
        let layers = overrides.chain(files.map(File::general));
        layers.fold(Settings::default(), Settings::over)
    }

    /// Empty unless one of the unit's packages has something allowed.
    pub fn packages(&self, build: &Build, unit: &Unit) -> Vec<Package> {
        let files = unit.directory.iter().chain([&build.root]).filter_map(|path| self.0.get(path));
        let mut packages = unit.packages.clone();
        for allowance in files.flat_map(File::allowances) {
            for package in packages.iter_mut().filter(|it| it.name == allowance.package) {
                package.allowed.extend(&allowance.kinds);
            }
        }
        if packages.iter().all(|it| it.allowed.is_empty()) { Vec::new() } else { packages }
    }

    /// This is no error, as other packages or features may have the harness.
    pub fn warn_of_unused(&self, build: &Build, harnesses: &[Harness], shell: &Shell) {
        let packages = || build.units.iter().flat_map(|unit| &unit.packages).map(|it| &*it.name);
        for Allowance { package, place, .. } in self.0.values().flat_map(File::allowances) {
            if !packages().any(|name| name == package) {
                let help = suggestion(package, packages()).unwrap_or_default();
                shell.warn(format_args!("{place}: no package `{package}` is built here{help}"));
            }
        }
        let names = || harnesses.iter().map(|harness| &*harness.name);
        for (pattern, place) in self.0.values().flat_map(File::patterns) {
            if !names().any(|name| pattern.matches(name)) {
                let help = suggestion(pattern.as_str(), names()).unwrap_or_default();
                shell.warn(format_args!("{place}: `{pattern}` matches no harness here{help}"));
            }
        }
    }
}
