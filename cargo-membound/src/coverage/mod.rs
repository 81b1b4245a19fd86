//! Which lines of the checked crates' unsafe code the harnesses reached.

mod braces;
mod c_functions;
mod changes;
mod regions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::build::{Build, Module};
use crate::report::{FileCoverage, Lines, Sources};
use crate::shell::Shell;
pub use changes::Changes;

pub fn add(all: &mut Lines, more: Lines, sources: &Sources) {
    for (mut file, lines) in more {
        if !file.ends_with(".rs") {
            file = sources.absolute(&file).to_string_lossy().into_owned();
        }
        sources.shorten(&mut file);
        let known = all.entry(file).or_default();
        for (line, is_reached) in lines {
            *known.entry(line).or_default() |= is_reached;
        }
    }
}

/// The unsafe code of some crates, by file.
pub struct UnsafeCode(BTreeMap<String, Vec<regions::Region>>);

impl UnsafeCode {
    pub fn of_modules<'m>(
        modules: impl Iterator<Item = &'m Module>,
        build: &Build,
        sources: &Sources,
        shell: &Shell,
    ) -> UnsafeCode {
        let mut files = BTreeSet::new();
        for mut file in modules.flat_map(|module| build.source_files(module)) {
            let is_generated = |directory: &Path| Path::new(&file).starts_with(directory);
            if file.ends_with(".rs") && !build.directory.as_deref().is_some_and(is_generated) {
                sources.shorten(&mut file);
                files.insert(file);
            }
        }
        let mut found = BTreeMap::new();
        for file in files {
            match sources.read(&file).and_then(|source| source.tokens().map(regions::find)) {
                Some(regions) => found.extend((!regions.is_empty()).then_some((file, regions))),
                None => shell
                    .warn(format_args!("could not read {file} as Rust, so coverage leaves it out")),
            }
        }
        UnsafeCode(found)
    }

    /// All of C counts as unsafe. A file counts if it is in the workspace, and no build script has written it.
    pub fn with_local_c(mut self, build: &Build, sources: &Sources) -> UnsafeCode {
        for path in build.units.iter().flat_map(|unit| &unit.c_files) {
            let path = sources.absolute(&path.to_string_lossy());
            let is_generated = build.directory.as_deref().is_some_and(|it| path.starts_with(it));
            let Some(file) = path.strip_prefix(&build.root).ok().filter(|_| !is_generated) else {
                continue;
            };
            let file = file.to_string_lossy().into_owned();
            let regions = sources.read(&file).map(|source| c_functions::find(source.text()));
            self.0.extend(regions.filter(|it| !it.is_empty()).map(|regions| (file, regions)));
        }
        self
    }

    pub fn coverage(&self, lines: &Lines) -> Vec<FileCoverage> {
        let of_file = |(file, regions): (&String, &Vec<regions::Region>)| FileCoverage {
            file: file.clone(),
            ..classify(regions, lines.get(file).unwrap_or(&BTreeMap::new()))
        };
        self.0.iter().map(of_file).collect()
    }

    /// The lines are as a worker gives them.
    pub fn count_reached(&self, lines: &Lines, sources: &Sources) -> usize {
        let mut shortened = Lines::new();
        add(&mut shortened, lines.clone(), sources);
        self.coverage(&shortened).iter().map(|file| file.reached.len()).sum()
    }
}

fn classify(regions: &[regions::Region], known: &BTreeMap<u32, bool>) -> FileCoverage {
    let mut coverage = FileCoverage::default();
    for region in regions {
        let was_entered = known.range(region.scope.clone()).next().is_some();
        for &line in &region.lines {
            match known.get(&line) {
                Some(true) => coverage.reached.insert(line),
                // It compiled to nothing.
                None if was_entered => false,
                Some(false) | None => coverage.unreached.insert(line),
            };
        }
    }
    coverage
}
