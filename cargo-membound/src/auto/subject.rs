//! The package under audit, and the one that is generated to depend on it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use toml::{Table, Value};

use crate::build::cargo_command;
use crate::cli::{CargoArgs, Purpose};
use crate::shell::Shell;
use crate::subprocess;

pub struct Subject {
    /// As `name@version`.
    pub spec: String,
    /// The root of the user's workspace.
    pub workspace: PathBuf,
    library: String,
    /// The generated package's.
    directory: PathBuf,
    manifest: Table,
    /// How to build the generated package.
    pub cargo: CargoArgs,
}

/// Leaves a file alone that has these contents, so that cargo need not build it again.
fn update(path: &Path, contents: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_bytes()) {
        return Ok(());
    }
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("could not write {}", path.display()))
}

fn choose<'m>(metadata: &'m Metadata, args: &CargoArgs) -> Result<&'m Package> {
    ensure!(
        !args.workspace && args.packages.len() <= 1,
        "`auto` takes one package at a time\nhelp: name it with -p"
    );
    let id = match (&args.packages[..], &metadata.workspace_default_members[..]) {
        ([spec], _) => subprocess::output(cargo_command("pkgid", args).args(["--package", spec]))?,
        (_, [only]) => only.repr.clone(),
        _ => bail!("this workspace has several packages\nhelp: name one with -p"),
    };
    let package = metadata.packages.iter().find(|package| package.id.repr == id.trim());
    package.context("that package is not built with these features")
}

/// The `[patch]` tables of the user's workspace, with paths that hold anywhere.
fn patches(workspace: &Path) -> Option<Value> {
    let mut manifest: Table =
        fs::read_to_string(workspace.join("Cargo.toml")).ok()?.parse().ok()?;
    let mut patches = manifest.remove("patch")?;
    let registries = patches.as_table_mut()?.iter_mut().filter_map(|(_, it)| it.as_table_mut());
    for path in registries.flat_map(Table::iter_mut).filter_map(|(_, it)| it.get_mut("path")) {
        *path = workspace.join(path.as_str()?).to_str()?.into();
    }
    Some(patches)
}

impl Subject {
    pub fn find(args: &CargoArgs, shell: &Shell) -> Result<Subject> {
        let mut command = cargo_command("metadata", args);
        command.args(["--format-version=1", "--color=never"]).args(args.feature_flags());
        shell.running(&command);
        let metadata = MetadataCommand::parse(subprocess::output(&mut command)?)?;
        let package = choose(&metadata, args)?;
        let (name, version) = (package.name.to_string(), package.version.to_string());
        let library =
            package.targets.iter().find(|it| it.is_lib() || it.is_rlib() || it.is_dylib());
        let library = library
            .with_context(|| format!("`{name}` has no library, so it has no API to call"))?;
        let mut nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
        let features =
            nodes.find(|node| node.id == package.id).into_iter().flat_map(|node| &node.features);
        let features: Vec<String> = features.map(ToString::to_string).collect();
        let path = package.manifest_path.parent().map(ToString::to_string).unwrap_or_default();
        let mut manifest = toml::toml! {
            [package]
            name = "membound-auto"
            version = "0.0.0"
            edition = "2021"
            autobins = false
            [workspace]
        };
        let dependency = toml::toml! { path = path default-features = false features = features };
        manifest.insert(
            "dependencies".into(),
            Table::from_iter([(name.clone(), dependency.into())]).into(),
        );
        let workspace = PathBuf::from(&metadata.workspace_root);
        manifest.extend(patches(&workspace).map(|patches| ("patch".to_owned(), patches)));

        let target = std::path::absolute(
            args.target_dir.as_deref().unwrap_or(metadata.target_directory.as_ref()),
        )?;
        let directory = target.join("membound/auto").join(format!("{name}-{version}"));
        let cargo = CargoArgs {
            purpose: Purpose::Audit,
            manifest_path: Some(directory.join("Cargo.toml")),
            target_dir: Some(target),
            // A `debug_assert!` or an overflow check may be all that keeps a debug build sound.
            release: true,
            offline: args.offline || args.frozen,
            bins: true,
            jobs: args.jobs,
            target: args.target.clone(),
            clang: args.clang.clone(),
            ..CargoArgs::default()
        };
        let subject = Subject {
            spec: format!("{name}@{version}"),
            workspace,
            library: library.name.replace('-', "_"),
            directory,
            manifest,
            cargo,
        };
        // The user's lock file keeps the versions of the dependencies.
        if let Ok(lock) = fs::read_to_string(subject.workspace.join("Cargo.lock")) {
            update(&subject.directory.join("Cargo.lock"), &lock)?;
        }
        Ok(subject)
    }

    /// Makes the generated package have just these programs, each given by its name and source.
    pub fn write(&self, programs: &[(&str, String)]) -> Result<()> {
        let (mut manifest, mut targets) = (self.manifest.clone(), Vec::new());
        for (name, source) in programs {
            let (name, path) = (*name, format!("{name}.rs"));
            update(&self.directory.join(&path), source)?;
            targets.push(Value::from(toml::toml! { name = name path = path }));
        }
        manifest.insert("bin".into(), targets.into());
        update(&self.directory.join("Cargo.toml"), &manifest.to_string())
    }

    /// What rustdoc says of the library.
    pub fn document(&self, shell: &Shell) -> Result<serde_json::Value> {
        if !self.directory.join("Cargo.toml").is_file() {
            self.write(&[("owning", String::new())])?;
        }
        let output = self.directory.join("documentation");
        let mut command = cargo_command("rustdoc", &self.cargo);
        command.args(["--lib", "--package", &self.spec, "--target-dir"]).arg(&output);
        command.args(self.cargo.target.iter().map(|target| format!("--target={target}")));
        command.args(["--", "-Zunstable-options", "--output-format=json", "--cap-lints=allow"]);
        // Only for this crate, so that no build script takes the compiler for a nightly one.
        command.env("RUSTC_BOOTSTRAP", &self.library);
        shell.running(&command);
        subprocess::output(&mut command)
            .with_context(|| format!("could not read the API of {}", self.spec))?;
        let name = format!("{}.json", self.library);
        let files = walkdir::WalkDir::new(&output).max_depth(3).into_iter().flatten();
        let newest = files
            .filter(|it| it.file_name() == &*name)
            .max_by_key(|it| it.metadata().ok()?.modified().ok());
        let path = newest.context("rustdoc wrote no JSON")?.into_path();
        serde_json::from_slice(&fs::read(&path)?)
            .with_context(|| format!("could not read {}", path.display()))
    }

    pub fn library(&self) -> &str {
        &self.library
    }
}
