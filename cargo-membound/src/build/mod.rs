//! From a cargo project to bitcode: one [`Unit`] for each target that may hold harnesses.

pub mod arguments;
pub mod cache;
pub mod capture;
mod cargo;
mod clang;
mod environment;
pub mod files;
mod fingerprint;
mod flags;
mod freshness;
mod injected;
pub mod kani;
mod mir;
mod native;
mod reads;
pub mod sealed;
mod selection;
mod sources;
pub mod toolchain;
mod unbuilt;
mod user_flags;
pub mod wrapper;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use membound_exec::Borrows;
use membound_ir::Origin;
use serde::{Deserialize, Serialize};

use crate::cli::CargoArgs;
use crate::digest::sha256;
use crate::shell::Shell;
pub use cargo::{Rejected, build_afresh, cargo_command};
use clang::Clang;
use flags::Semantics;
use injected::Injected;
pub use injected::{SOURCE_PREFIX, native_kani, native_library};
use toolchain::Toolchain;

/// Whether the user lets cargo, and so membound, download anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Forbidden,
}

impl Network {
    pub fn unless(offline: bool) -> Network {
        if offline { Network::Forbidden } else { Network::Allowed }
    }
}

pub struct Build {
    pub toolchain: Toolchain,
    /// The workspace's root, to which reports make their paths relative.
    pub root: PathBuf,
    /// membound's own directory in the target directory; absent without cargo.
    pub directory: Option<PathBuf>,
    pub units: Vec<Unit>,
    /// What the way of building takes for granted, for every verdict to list.
    pub assumptions: Vec<String>,
    pub network: Network,
    /// Whether `cfg(kani)` was set.
    pub kani: bool,
}

impl Build {
    /// From the dependency file that rustc leaves beside the bitcode, which has a rule for each.
    pub fn source_files(&self, module: &Module) -> Vec<String> {
        let Ok(rules) = std::fs::read_to_string(module.path.with_extension("d")) else {
            // A file's unit has its path for a package.
            let units = self.units.iter().filter(|unit| unit.modules[0] == *module);
            return units.map(|unit| unit.package.clone()).collect();
        };
        let files = rules.lines().filter_map(|line| line.strip_suffix(':'));
        files.map(|file| file.replace("\\ ", " ")).collect()
    }
}

/// A crate with everything it links to.
pub struct Unit {
    pub package: String,
    /// `lib`, `bin:NAME`, `test:NAME` or `file`.
    pub target: String,
    /// Whether it was compiled as a test.
    pub is_test: bool,
    /// Whether a panic ends the process, as under `panic = "abort"`.
    pub aborts: bool,
    /// The x86 features that its build takes for granted.
    pub least_processor: u64,
    /// That of the package's manifest; absent without cargo.
    pub directory: Option<PathBuf>,
    /// What cargo would set for its tests. Empty unless those are what is checked.
    pub variables: environment::Variables,
    /// The crate's own module comes first.
    pub modules: Vec<Module>,
    /// Those that its modules come from, with nothing allowed.
    pub packages: Vec<membound_exec::Package>,
    /// The sources and headers that its build scripts compiled, or that were named.
    pub c_files: Vec<PathBuf>,
    /// Why some of its code is missing, for a harness that reaches something unsupported.
    pub advice: Option<String>,
}

impl Unit {
    /// One that belongs to no package, and goes by the name of its first file.
    fn of_files(path: &Path, modules: Vec<Module>, toolchain: &Toolchain) -> Unit {
        Unit {
            package: path.to_string_lossy().into_owned(),
            target: "file".to_owned(),
            is_test: false,
            aborts: toolchain.aborts_by_default,
            least_processor: toolchain.least_processor,
            directory: None,
            variables: environment::Variables::new(),
            modules,
            packages: Vec::new(),
            c_files: Vec::new(),
            advice: None,
        }
    }
}

/// A file of bitcode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Module {
    pub path: PathBuf,
    pub origin: Origin,
    /// The real linker leaves its object out unless something refers to it.
    pub is_optional: bool,
    /// As the build left it. A worker that starts later must not read another build's file.
    modified: SystemTime,
}

impl Module {
    pub fn new(path: PathBuf, origin: Origin) -> Result<Module> {
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        let modified = modified.with_context(|| unreadable(&path))?;
        Ok(Module { path, origin, is_optional: false, modified })
    }

    pub fn is_unchanged(&self) -> bool {
        Module::new(self.path.clone(), self.origin).is_ok_and(|now| now.modified == self.modified)
    }
}

/// What to do about a file of bitcode that is missing or damaged.
pub const HOW_TO_REBUILD: &str = "`cargo clean` lets it be built again";

fn unreadable(path: &Path) -> String {
    format!("could not read {} ({HOW_TO_REBUILD})", path.display())
}

/// `borrows` is what the command line says.
pub fn build(args: &CargoArgs, borrows: Option<Borrows>, shell: &Shell) -> Result<Build> {
    let cargo = cargo::Cargo::new(args, shell)?;
    let toolchain = Toolchain::detect(&cargo.config, args.target.as_deref())?;
    let semantics = if args.release { Semantics::Release } else { Semantics::Debug };
    let directory = cargo.target_directory()?.join("membound");
    std::fs::create_dir_all(&directory)
        .with_context(|| format!("could not write to {}", directory.display()))?;
    let cache = cache::for_user().unwrap_or_else(|| directory.join("injected"));
    let mut injected = Injected::prepare(&toolchain, &cache, shell)?;
    if cargo.args.kani {
        injected.add_kani(&toolchain, &cache, shell)?;
    }
    if args.is_for_tests() {
        injected.add_libtest(&toolchain, &cache, shell)?;
    }
    let flags = flags::for_user(semantics, &toolchain, borrows);
    let settings =
        wrapper::Settings::new(&toolchain, flags, args.purpose, &injected, &cargo.config);
    let clang = Clang::find(args.clang.path.as_deref(), &toolchain, &cache)?;
    let capture = clang.map(|clang| capture::Settings::new(clang, &toolchain, &cargo.config));

    // Cargo knows nothing of what the wrappers add, so other additions get another directory.
    // So does another workspace: cargo would take a namesake's outputs for fresh.
    let keys = [
        settings.key(),
        injected.key(),
        capture.as_ref().map(capture::Settings::key).unwrap_or_default(),
        cargo.metadata.workspace_root.to_string(),
    ];
    let output = directory.join(format!("build-{}", key(keys)));
    let compiled = cargo.check(&toolchain, &settings, capture.as_ref(), &output)?;

    let support = support(&toolchain, &injected)?;
    let remedy = capture.is_none().then(|| clang::how_to_install(&toolchain));
    let (mut units, mut misses_code) = (Vec::new(), false);
    for (mut unit, native) in selection::units(&cargo, &toolchain, &compiled)? {
        misses_code |= !native.uncaptured.is_empty();
        let libtest = membound_llvm::libtest_sources(&toolchain.target_libraries);
        let libtest =
            libtest.map_err(|problem| anyhow!(problem))?.into_iter().filter(|_| unit.is_test);
        let libtest: Vec<Module> =
            libtest.map(|it| Module::new(it.path, it.origin)).collect::<Result<_>>()?;
        unit.advice = native.advice(remedy.as_deref());
        unit.modules.extend(native.into_modules().chain(support.iter().cloned()).chain(libtest));
        units.push(unit);
    }
    let mut assumptions = Vec::new();
    if misses_code {
        assumptions.push(
            "native code that has no bitcode has no static constructor, and \
            replaces no function that has a body or a model"
                .to_owned(),
        );
    }
    Ok(Build {
        assumptions,
        root: cargo.metadata.workspace_root.clone().into(),
        directory: Some(directory),
        network: cargo.network(),
        kani: cargo.args.kani,
        toolchain,
        units,
    })
}

/// Compiles what a first check of Rust or C would have to, if there is a place to keep it.
pub fn prepare(toolchain: &Toolchain, shell: &Shell) -> Result<()> {
    let Some(cache) = cache::for_user() else { return Ok(()) };
    Injected::prepare(toolchain, &cache, shell)?;
    injected::models(toolchain, injected::Scope::Core, &cache, shell).map(drop)
}

/// A crate of membound's own with harnesses in it, built as a user's would be.
pub fn own_crate(
    name: &str,
    source: &'static str,
    toolchain: Toolchain,
    cache: &Path,
    shell: &Shell,
) -> Result<Build> {
    let injected = Injected::prepare(&toolchain, cache, shell)?;
    let own =
        Module::new(injected.harnesses(name, source, &toolchain, cache, shell)?, Origin::User)?;
    let modules = [vec![own], support(&toolchain, &injected)?].concat();
    Ok(Build {
        units: vec![Unit::of_files(Path::new(name), modules, &toolchain)],
        toolchain,
        root: PathBuf::new(),
        directory: None,
        assumptions: Vec::new(),
        network: Network::Forbidden,
        kani: false,
    })
}

/// What every Rust crate is linked with.
fn support(toolchain: &Toolchain, injected: &Injected) -> Result<Vec<Module>> {
    let mut modules = vec![
        Module::new(injected.library_bitcode(), Origin::User)?,
        Module::new(injected.models_bitcode(), Origin::Model)?,
    ];
    if let Some(kani) = &injected.kani {
        modules.push(Module::new(kani.bitcode(), Origin::User)?);
    }
    let std = membound_llvm::std_sources(&toolchain.target_libraries);
    for source in std.map_err(|problem| anyhow!(problem))? {
        modules.push(Module::new(source.path, source.origin)?);
    }
    Ok(modules)
}

/// The root of the git repository around a directory.
pub fn repository_of(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// A short name for a directory that is good for exactly these parts.
fn key(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    sha256(parts.into_iter().map(|part| sha256([part])))[..16].to_owned()
}
