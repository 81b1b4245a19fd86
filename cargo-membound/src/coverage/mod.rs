//! Which lines of the checked crates' unsafe code the harnesses reached.

mod regions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::build::{Build, Unit};
use crate::report::{FileCoverage, Lines, Sources};
use crate::shell::Shell;

pub fn add(all: &mut Lines, more: Lines, sources: &Sources) {
    for (mut file, lines) in more {
        sources.shorten(&mut file);
        let known = all.entry(file).or_default();
        for (line, is_reached) in lines {
            *known.entry(line).or_default() |= is_reached;
        }
    }
}

/// Of each file that has unsafe code.
pub fn measure(
    build: &Build,
    lines: &Lines,
    sources: &Sources,
    shell: &Shell,
) -> Vec<FileCoverage> {
    let mut files = BTreeSet::new();
    for mut file in build.units.iter().flat_map(source_files) {
        let is_generated = |directory: &Path| Path::new(&file).starts_with(directory);
        if file.ends_with(".rs") && !build.directory.as_deref().is_some_and(is_generated) {
            sources.shorten(&mut file);
            files.insert(file);
        }
    }
    let mut result = Vec::new();
    for file in files {
        let Some(regions) =
            sources.read(&file).and_then(|source| source.tokens().map(regions::find))
        else {
            shell.warn(format_args!("could not read {file} as Rust, so coverage leaves it out"));
            continue;
        };
        let coverage = classify(&regions, lines.get(&file).unwrap_or(&BTreeMap::new()));
        if !regions.is_empty() {
            result.push(FileCoverage { file, ..coverage });
        }
    }
    result
}

fn classify(regions: &[regions::Region], known: &BTreeMap<u32, bool>) -> FileCoverage {
    let mut coverage = FileCoverage::default();
    for region in regions {
        let was_entered = known.range(region.function.clone()).next().is_some();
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

/// From the dependency file that rustc leaves beside the bitcode, which has a rule for each.
fn source_files(unit: &Unit) -> Vec<String> {
    let Ok(rules) = std::fs::read_to_string(unit.modules[0].path.with_extension("d")) else {
        return vec![unit.package.clone()];
    };
    let files = rules.lines().filter_map(|line| line.strip_suffix(':'));
    files.map(|file| file.replace("\\ ", " ")).collect()
}
