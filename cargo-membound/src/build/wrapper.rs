//! The part that cargo runs as `RUSTC_WRAPPER`. It makes rustc write bitcode beside each `.rmeta`.
//!
//! Setting `RUSTFLAGS` instead would drop the flags that the user configured.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::arguments::Arguments;
use super::injected::{Injected, Kani};
use super::mir::Dump;
use super::native::Directives;
use super::toolchain::Toolchain;
use super::{kani, sources, user_flags};
use crate::cli::Purpose;
use crate::subprocess;

const VARIABLE: &str = "MEMBOUND_WRAPPER";

const REMAP_SCOPE: &str = "--remap-path-scope";

/// The name of the harness library's package and crate.
pub const LIBRARY: &str = "membound";

/// What the command tells the wrapper.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    flags: Vec<String>,
    /// For the packages that cargo has not downloaded.
    local_flags: Vec<String>,
    library: PathBuf,
    nightly: bool,
    /// Under `--kani`, what [`kani::run_for_cargo`] takes.
    kani: Option<String>,
    /// The user's own `RUSTC_WRAPPER`.
    inner_wrapper: Option<PathBuf>,
}

impl Settings {
    pub(super) fn new(
        toolchain: &Toolchain,
        mut flags: Vec<String>,
        purpose: Purpose,
        injected: &Injected,
        config: &cargo_config2::Config,
    ) -> Settings {
        let search = injected.search_directories();
        flags.extend(search.map(|directory| format!("-Ldependency={}", directory.display())));
        flags.extend(injected.kani.iter().flat_map(Kani::flags));
        if purpose == Purpose::Fuzzing {
            flags.extend(["--cfg=fuzzing", "--check-cfg=cfg(fuzzing)"].map(str::to_owned));
        }
        let local_flag = match purpose {
            Purpose::Tests { cfg_miri: true } => Some("--cfg=miri".to_owned()),
            _ => None,
        };
        Settings {
            flags,
            local_flags: local_flag.into_iter().collect(),
            kani: injected.kani.as_ref().map(Kani::lenient_std),
            library: injected.library_metadata(),
            nightly: toolchain.is_nightly(),
            inner_wrapper: config.build.rustc_wrapper.clone(),
        }
    }

    /// Changes with anything the wrapper does to a compilation.
    pub fn key(&self) -> String {
        super::key(
            self.flags
                .iter()
                .chain(&self.local_flags)
                .map(String::as_str)
                .chain([include_str!("wrapper.rs"), include_str!("user_flags.rs")])
                .chain([include_str!("kani/retries.rs"), include_str!("kani/instances.rs")]),
        )
    }

    pub fn install(&self, cargo: &mut Command) -> Result<()> {
        cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }
}

/// What the wrapper notes beside a crate's outputs. Cargo's messages do not say which build of a
/// dependency a crate was given.
#[derive(Serialize, Deserialize)]
pub struct Links {
    pub package: String,
    /// That of the package's manifest.
    pub directory: Option<PathBuf>,
    /// The `.rmeta` files of the direct dependencies.
    pub dependencies: Vec<PathBuf>,
    pub native: Directives,
    /// Whether panics abort, if the profile or the rustflags say.
    pub aborts: Option<bool>,
    /// The options of `-C` that choose the processor.
    pub processor: Vec<String>,
}

impl Links {
    pub const EXTENSION: &str = "links";
}

/// `NAME-HASH.EXTENSION`, given `libNAME-HASH.rmeta`.
pub fn beside_metadata(metadata: &Path, extension: &str) -> PathBuf {
    let stem = metadata.file_stem().unwrap_or_default().to_string_lossy();
    metadata.with_file_name(format!("{}.{extension}", stem.strip_prefix("lib").unwrap_or(&stem)))
}

/// The settings, if cargo started this process in place of rustc.
pub fn requested() -> Option<String> {
    env::var(VARIABLE).ok()
}

/// Runs rustc for a crate that is checked, and becomes it for any other.
pub fn run(settings: &str) -> Result<ExitCode> {
    let settings: Settings = serde_json::from_str(settings).context("bad MEMBOUND_WRAPPER")?;
    let inner = settings.inner_wrapper.iter().map(OsString::from);
    let mut words = inner.chain(env::args_os().skip(1));
    let mut rustc = subprocess::command(words.next().context("the wrapper was given no rustc")?);
    rustc.stdin(std::process::Stdio::inherit());
    let mut arguments = Arguments::read(words)?;
    if settings.kani.is_some() && arguments.value("--target").is_some() {
        kani::remove_dependency(&mut arguments.0);
    }

    let for_target = arguments.value("--target").is_some();
    let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
    match arguments.value("--crate-name") {
        // Cargo's question about cfgs, which decides `[target.'cfg(membound)'.dependencies]`.
        Some("___") if for_target => {
            rustc
                .args(&arguments.0)
                .arg("--cfg=membound")
                .args(settings.kani.as_ref().map(|_| "--cfg=kani"));
        }
        // Build scripts probe for features through the wrapper too, under other crate names.
        Some(name)
            if for_target
                && package != LIBRARY
                && env::var("CARGO_CRATE_NAME").is_ok_and(|expected| expected == name) =>
        {
            let bitcode = prepare_outputs(&arguments, name, package)?;
            rustc.args(for_bitcode(&arguments, &settings)?);
            if !settings.nightly && !user_bootstraps(name) {
                // This unlocks the -Z flags, and no feature for the user's code. Code for Kani may
                // use features, as that is a nightly compiler.
                rustc.env("RUSTC_BOOTSTRAP", name);
                rustc.args(settings.kani.is_none().then_some("-Zallow-features="));
            }
            return compile(&mut rustc, &bitcode, settings.kani.as_deref());
        }
        _ => {
            rustc.args(&arguments.0);
        }
    }
    let error = rustc.exec();
    Err(anyhow!("could not run `{}`: {error}", rustc.get_program().to_string_lossy()))
}

fn compile(rustc: &mut Command, bitcode: &Path, lenient_std: Option<&str>) -> Result<ExitCode> {
    let dump = Dump::request(rustc, bitcode);
    let code = match lenient_std {
        Some(lenient_std) => kani::run_for_cargo(rustc, lenient_std)?,
        None => {
            let program = rustc.get_program().to_string_lossy().into_owned();
            let status = rustc.status().with_context(|| format!("could not run `{program}`"))?;
            ensure!(status.code().is_some(), "`{program}` ended with {status}");
            if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
    };
    if code == ExitCode::SUCCESS {
        dump.add_to_listing()?;
    }
    Ok(code)
}

pub(super) fn user_bootstraps(crate_name: &str) -> bool {
    let value = env::var("RUSTC_BOOTSTRAP").unwrap_or_default();
    value == "1" || value.split(',').any(|name| name == crate_name)
}

/// Gives the path of the bitcode.
fn prepare_outputs(arguments: &Arguments, crate_name: &str, package: String) -> Result<PathBuf> {
    let directory = Path::new(arguments.value("--out-dir").context("cargo gave no --out-dir")?);
    let suffix = arguments.values("-C").find_map(|option| option.strip_prefix("extra-filename="));
    let metadata = directory.join(format!("lib{crate_name}{}.rmeta", suffix.unwrap_or_default()));

    // Another run's workers may have the old bitcode mapped, so it must not be overwritten.
    for extension in ["bc", "mir"] {
        let _ = std::fs::remove_file(beside_metadata(&metadata, extension));
    }

    let paths = arguments.values("--extern").filter_map(|value| Some(value.split_once('=')?.1));
    let compiled = paths.filter(|path| path.ends_with(".rmeta") && !is_library(path));
    let linked = arguments.values("-C").filter_map(|option| option.strip_prefix("link-arg="));
    let native = Directives {
        libraries: arguments.values("-l").map(str::to_owned).collect(),
        search: arguments.values("-L").map(str::to_owned).collect(),
        link_arguments: linked.map(str::to_owned).collect(),
        out: env::var_os("OUT_DIR").map(PathBuf::from),
    };
    let aborts = arguments.codegen("panic").map(|strategy| strategy != "unwind");
    let dependencies = compiled.map(PathBuf::from).collect();
    let processor = arguments.values("-C").filter(|option| option.starts_with("target"));
    let processor = processor.map(str::to_owned).collect();
    let directory = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let links = Links { package, directory, dependencies, native, aborts, processor };
    let path = beside_metadata(&metadata, Links::EXTENSION);
    std::fs::write(&path, serde_json::to_vec(&links)?)
        .with_context(|| format!("could not write {}", path.display()))?;
    Ok(beside_metadata(&metadata, "bc"))
}

/// Whether this is cargo's own build of the harness library, for a user who depends on it.
pub fn is_library(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|file| file.starts_with("libmembound-"))
}

/// Cargo gives a test no type, with libtest or without. One with its own C `main` has that as a library too.
fn needs_generated_main(given: &Arguments) -> bool {
    let root = given.0.iter().find(|it| Path::new(it).extension().is_some_and(|it| it == "rs"));
    let is_no_main = |attribute: &str| attribute == "no_main";
    let has_own = || root.is_some_and(|it| sources::has_attribute(Path::new(it), &is_no_main));
    given.0.iter().any(|it| it == "--test") || given.value("--crate-type").is_none() && !has_own()
}

fn for_bitcode(given: &Arguments, settings: &Settings) -> Result<Vec<OsString>> {
    let library = settings.library.display();
    let mut result: Vec<OsString> = Vec::new();
    let mut arguments = given.0.iter();
    while let Some(argument) = arguments.next() {
        let value = arguments.as_slice().first().and_then(|value| value.to_str());
        match (argument.to_str().unwrap_or_default(), value.unwrap_or_default()) {
            ("--crate-type" | REMAP_SCOPE, _) => drop(arguments.next()),
            (flag, option) if !user_flags::is_kept(flag, option)? => drop(arguments.next()),
            ("--extern", named) if is_library(named) => {
                let (name, _) = named.split_once('=').unwrap_or_default();
                result.push(format!("--extern={name}={library}").into());
                arguments.next();
            }
            _ => result.push(argument.clone()),
        }
    }
    // Nothing is linked, and a library needs no allocator and can unwind without std.
    if !needs_generated_main(given) {
        result.push("--crate-type=lib".into());
        if given.value("--crate-type").is_none_or(|kind| kind == "bin") {
            // In a library, nothing calls `main`.
            result.push("--allow=dead-code".into());
        }
    }
    if given.value("--cap-lints").is_none() {
        result.push("--cap-lints=warn".into());
        result.extend(settings.local_flags.iter().map(OsString::from));
    }
    // Only the program's own view of its paths may be remapped, as reports have to find the files.
    let mut scopes = given.value(REMAP_SCOPE).unwrap_or("all").split(',');
    let is_seen = scopes.any(|scope| ["macro", "object", "all"].contains(&scope));
    result.push(format!("{REMAP_SCOPE}={}", if is_seen { "macro" } else { "coverage" }).into());
    // Level 0 has them by default, and the level is about to change.
    let is_unoptimised = given.codegen("opt-level").is_none_or(|level| level == "0");
    if is_unoptimised && given.codegen("debug-assertions").is_none() {
        result.push("-Cdebug-assertions=on".into());
    }
    result.extend(settings.flags.iter().map(OsString::from));
    // `nounused` keeps the lint `unused_crate_dependencies` from blaming the user.
    result.push(format!("--extern=nounused:{LIBRARY}={library}").into());
    Ok(result)
}
