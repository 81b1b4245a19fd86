//! Which of the crates that cargo compiled the user asked for, and what each links to.
//!
//! Cargo reports dependencies and requested targets alike, so its rules are repeated here.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, PackageId, Target};
use membound_exec::Package;
use membound_ir::Origin;

use super::capture::STORE;
use super::cargo::{Cargo, Compiled};
use super::environment::{self, Variables};
use super::native::NativeCode;
use super::reads::Reads;
use super::toolchain::Toolchain;
use super::wrapper::{LIBRARY, Links, beside_metadata};
use super::{Module, Unit, unbuilt, unreadable};
use crate::cli::CargoArgs;

/// The selected crates with their dependencies. A target's plain build precedes its test build.
pub fn units(
    cargo: &Cargo,
    toolchain: &Toolchain,
    Compiled { artifacts, scripts }: &Compiled,
) -> Result<Vec<(Unit, NativeCode)>> {
    let packages = selected_packages(cargo)?;
    for package in cargo.metadata.packages.iter().filter(|it| packages.contains(&it.id)) {
        unbuilt::refuse(package, &cargo.args)?;
    }
    let mut roots: Vec<_> = artifacts
        .iter()
        .filter(|artifact| packages.contains(&artifact.package_id))
        .filter(|artifact| is_selected(artifact, &cargo.args))
        .collect();
    roots.sort_by_key(|root| &root.package_id);
    let mut units = Vec::new();
    for targets in roots.chunk_by(|one, other| one.package_id == other.package_id) {
        let variables = match cargo.args.is_for_tests() {
            true => environment::of_tests(cargo, targets[0], scripts)?,
            false => Variables::new(),
        };
        let own = targets.iter().map(|root| unit(root, variables.clone(), toolchain));
        let mut own: Vec<_> = own.collect::<Result<_>>()?;
        // A library that ships with `panic = "abort"` is built again for its tests, to unwind.
        own.sort_by_key(|(unit, _)| (unit.target.clone(), unit.is_test, !unit.aborts));
        units.append(&mut own);
    }
    Ok(units)
}

pub fn selected_packages(cargo: &Cargo) -> Result<HashSet<PackageId>> {
    let (args, metadata) = (&cargo.args, &cargo.metadata);
    let mut selected = HashSet::new();
    if args.workspace {
        selected.extend(metadata.workspace_members.iter().cloned());
        // Cargo only warns of an exclusion that matches nothing.
        for id in args.exclude.iter().flat_map(|spec| resolve(cargo, spec).unwrap_or_default()) {
            selected.remove(&id);
        }
    } else if args.packages.is_empty() {
        selected.extend(metadata.workspace_default_members.iter().cloned());
    } else {
        for spec in &args.packages {
            selected.extend(resolve(cargo, spec)?);
        }
    }
    // The wrapper leaves the harness library alone.
    for package in metadata.packages.iter().filter(|package| package.name == LIBRARY) {
        selected.remove(&package.id);
    }
    Ok(selected)
}

/// Names and globs of members are answered here, and any other kind of spec by cargo.
fn resolve(cargo: &Cargo, spec: &str) -> Result<Vec<PackageId>> {
    let members = cargo.metadata.packages.iter().filter(|package| matches(spec, &package.name));
    let ids: Vec<_> = members.map(|package| package.id.clone()).collect();
    if ids.is_empty() { Ok(vec![cargo.package_id(spec)?]) } else { Ok(ids) }
}

fn matches(pattern: &str, name: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}

fn is_selected(artifact: &Artifact, args: &CargoArgs) -> bool {
    let target = &artifact.target;
    let named = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, &target.name));
    let by_default = !args.chooses_targets();
    if args.is_for_tests() {
        artifact.profile.test && (args.tests || is_named(target, args))
    } else if artifact.profile.test || target.is_test() {
        args.tests || named(&args.test)
    } else if target.is_bin() {
        by_default || args.bins || named(&args.bin)
    } else {
        by_default || args.lib
    }
}

/// Whether a flag other than `--tests` asks for it.
pub fn is_named(target: &Target, args: &CargoArgs) -> bool {
    let named = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, &target.name));
    match (target.is_test(), target.is_bin()) {
        (true, _) => named(&args.test),
        (_, true) => args.bins || named(&args.bin),
        _ => args.lib && !target.is_example() && !target.is_bench() && !target.is_custom_build(),
    }
}

fn label(target: &Target) -> String {
    let kinds = [
        ("bin", target.is_bin()),
        ("test", target.is_test()),
        ("example", target.is_example()),
        ("bench", target.is_bench()),
    ];
    match kinds.into_iter().find(|&(_, is_kind)| is_kind) {
        Some((kind, _)) => format!("{kind}:{}", target.name),
        None => "lib".to_owned(),
    }
}

fn unit(
    artifact: &Artifact,
    variables: Variables,
    toolchain: &Toolchain,
) -> Result<(Unit, NativeCode)> {
    let metadata = artifact.filenames.iter().find(|file| file.extension() == Some("rmeta"));
    let metadata = metadata
        .with_context(|| format!("cargo named no metadata file for `{}`", artifact.target.name))?;
    let root = PathBuf::from(metadata);
    let Links { package, aborts, processor, .. } = read_links(&root)?;
    let mut seen = HashSet::from([root.clone()]);
    let mut pending = vec![root];
    let (mut modules, mut packages, mut c_files) = (Vec::new(), Vec::new(), Vec::new());
    let mut native = NativeCode::default();
    while let Some(metadata) = pending.pop() {
        modules.push(Module::new(beside_metadata(&metadata, "bc"), Origin::User)?);
        let links = read_links(&metadata)?;
        native.add(&links.native)?;
        let reads = links.native.out.iter().filter_map(|out| Reads::all_in(&out.join(STORE)));
        c_files.extend(reads.flatten().flat_map(|it| it.files));
        let directories = links.directory.into_iter().chain(links.native.out).collect();
        packages.push(Package { name: links.package, directories, allowed: Vec::new() });
        let dependencies = named_among(links.dependencies, &metadata)?.into_iter();
        pending.extend(dependencies.filter(|dependency| seen.insert(dependency.clone())));
    }
    Ok((
        Unit {
            package,
            target: label(&artifact.target),
            is_test: artifact.profile.test,
            aborts: aborts.unwrap_or(toolchain.aborts_by_default),
            least_processor: toolchain.least_processor_under(&processor)?,
            directory: artifact.manifest_path.parent().map(PathBuf::from),
            variables,
            modules,
            packages,
            c_files,
            advice: None,
        },
        native,
    ))
}

/// rustc links a dependency only if the code names it. Then the crate's metadata has the suffix of its
/// files, by which rustc finds it again. That of a test is empty.
fn named_among(mut dependencies: Vec<PathBuf>, metadata: &Path) -> Result<Vec<PathBuf>> {
    let bytes = std::fs::read(metadata).with_context(|| unreadable(metadata))?;
    dependencies.retain(|path| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let suffix = stem.rsplit_once('-').filter(|_| !bytes.is_empty());
        suffix.is_none_or(|(_, suffix)| memchr::memmem::find(&bytes, suffix.as_bytes()).is_some())
    });
    Ok(dependencies)
}

fn read_links(metadata: &Path) -> Result<Links> {
    let path = beside_metadata(metadata, Links::EXTENSION);
    let text = std::fs::read(&path).with_context(|| unreadable(&path))?;
    serde_json::from_slice(&text).with_context(|| unreadable(&path))
}
