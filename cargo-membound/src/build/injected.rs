//! The crates that membound adds to every build, compiled once with the user's rustc.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::cache;
use super::flags::{self, Semantics};
use super::mir::Dump;
use super::toolchain::Toolchain;
use crate::shell::Shell;
use crate::subprocess;

/// Paths below `src`, with their contents.
type Files<'a> = &'a [(&'static str, &'static [u8])];

include!(concat!(env!("OUT_DIR"), "/injected.rs"));

/// Where debug information says that the injected sources are.
pub const SOURCE_PREFIX: &str = "/membound/";

const MODELS_BITCODE: &str = "membound_models.bc";

/// The directories that hold the compiled crates.
pub struct Injected {
    macros: PathBuf,
    library: PathBuf,
    models: PathBuf,
    pub kani: Option<Kani>,
}

/// The directories of the `kani` crate and of its macros.
pub struct Kani {
    library: PathBuf,
    macros: PathBuf,
    /// That of a `std` with Kani's macros.
    std: PathBuf,
    /// That of the file which rustc is given.
    extension: &'static str,
}

impl Kani {
    pub fn bitcode(&self) -> PathBuf {
        self.library.join("kani.bc")
    }

    /// The flag that puts a `std` with Kani's macros in the place of the real one.
    pub fn lenient_std(&self) -> String {
        format!("--extern=noprelude,nounused:std={}/libstd.{}", self.std.display(), self.extension)
    }

    /// They need `-Zunstable-options`.
    pub fn flags(&self) -> Vec<String> {
        let (library, macros) = (self.library.display(), self.macros.display());
        let mut flags = super::kani::CFG.map(str::to_owned).to_vec();
        flags.extend(
            [library.to_string(), macros.to_string(), self.std.display().to_string()]
                .map(|it| format!("-Ldependency={it}")),
        );
        flags.push(format!("--extern=nounused:kani={library}/libkani.{}", self.extension));
        flags
    }
}

impl Injected {
    pub fn prepare(toolchain: &Toolchain, cache: &Path, shell: &Shell) -> Result<Injected> {
        let compiler = Compiler { toolchain, cache, shell };
        std::thread::scope(|scope| {
            let modelled = if toolchain.has_std() { Scope::Std } else { Scope::Core };
            let compiler = &compiler;
            let models = scope.spawn(move || compiler.models(modelled));
            let macros = compiler.macros()?;
            let library = compiler.library(&macros)?;
            let models = models.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(Injected { macros, library, models, kani: None })
        })
    }

    /// Replaces the models by ones that can also run a test.
    pub fn add_libtest(
        &mut self,
        toolchain: &Toolchain,
        cache: &Path,
        shell: &Shell,
    ) -> Result<()> {
        ensure!(toolchain.has_std(), "tests need std, and {} has none", toolchain.target);
        self.models = Compiler { toolchain, cache, shell }.models(Scope::Tests)?;
        Ok(())
    }

    pub fn add_kani(&mut self, toolchain: &Toolchain, cache: &Path, shell: &Shell) -> Result<()> {
        let compiler = Compiler { toolchain, cache, shell };
        let mut flags = compiler.target_flags(Semantics::Unchecked);
        flags.push("--emit=metadata".into());
        self.kani = Some(compiler.kani(flags, &self.library_metadata(), "rmeta")?);
        Ok(())
    }

    /// The bitcode of a crate of one file that uses the harness library.
    pub fn harnesses(
        &self,
        name: &str,
        source: &'static str,
        toolchain: &Toolchain,
        cache: &Path,
        shell: &Shell,
    ) -> Result<PathBuf> {
        let compiler = Compiler { toolchain, cache, shell };
        let mut flags = compiler.target_flags(Semantics::Debug);
        flags.extend(flags::retags(toolchain, None).map(Into::into));
        flags.push(with_path("--extern=membound=", &self.library_metadata()));
        flags.push(with_path("-Ldependency=", &self.macros));
        let directory = compiler.compile(name, &[("lib.rs", source.as_bytes())], flags)?;
        Ok(directory.join(format!("{name}.bc")))
    }

    /// Changes with all that a user's crate is compiled against.
    pub fn key(&self) -> String {
        let kani = self.kani.iter().map(|kani| &kani.library);
        super::key(kani.chain([&self.library]).map(|directory| cache::digest(directory)))
    }

    pub fn library_metadata(&self) -> PathBuf {
        self.library.join("libmembound.rmeta")
    }

    /// Where rustc finds the library and its macros when a dependency's metadata names them.
    pub fn search_directories(&self) -> [&Path; 2] {
        [&self.library, &self.macros]
    }

    pub fn library_bitcode(&self) -> PathBuf {
        self.library.join("membound.bc")
    }

    pub fn models_bitcode(&self) -> PathBuf {
        self.models.join(MODELS_BITCODE)
    }
}

/// The Rust libraries that a program uses, whose system layer the models have to cover.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Core,
    Std,
    /// std and libtest.
    Tests,
}

/// The bitcode of the models alone, for a program without harnesses.
pub fn models(toolchain: &Toolchain, scope: Scope, cache: &Path, shell: &Shell) -> Result<PathBuf> {
    Ok(Compiler { toolchain, cache, shell }.models(scope)?.join(MODELS_BITCODE))
}

/// The harness library for a native replay: its rlib, and the directory of its macros.
pub fn native_library(
    toolchain: &Toolchain,
    cache: &Path,
    shell: &Shell,
) -> Result<(PathBuf, PathBuf)> {
    let compiler = Compiler { toolchain, cache, shell };
    let macros = compiler.macros()?;
    let features = ["--cfg=feature=\"replay\"", "--cfg=feature=\"__runner\""];
    let mut flags = features.map(OsString::from).to_vec();
    flags.extend(["--crate-type=rlib".into(), "-Cdebuginfo=1".into(), extern_macros(&macros)]);
    flags.push(format!("--target={}", toolchain.target).into());
    let library = compiler.compile("membound", LIBRARY_FILES, flags)?;
    Ok((library.join("libmembound.rlib"), macros))
}

/// The `kani` crate over the rlib that [`native_library`] gave.
pub fn native_kani(
    toolchain: &Toolchain,
    library: &Path,
    cache: &Path,
    shell: &Shell,
) -> Result<Kani> {
    let target = format!("--target={}", toolchain.target);
    let flags = ["--crate-type=rlib", "-Cdebuginfo=1", &target].map(OsString::from).to_vec();
    Compiler { toolchain, cache, shell }.kani(flags, library, "rlib")
}

fn extern_macros(directory: &Path) -> OsString {
    extern_proc_macro("membound_macros", directory)
}

fn extern_proc_macro(name: &str, directory: &Path) -> OsString {
    with_path(
        &format!("--extern={name}="),
        &directory.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")),
    )
}

fn with_path(flag: &str, path: &Path) -> OsString {
    let mut flag = OsString::from(flag);
    flag.push(path);
    flag
}

struct Compiler<'a> {
    toolchain: &'a Toolchain,
    cache: &'a Path,
    shell: &'a Shell,
}

impl Compiler<'_> {
    fn macros(&self) -> Result<PathBuf> {
        self.proc_macro("membound_macros", MACROS_FILES)
    }

    fn proc_macro(&self, name: &str, files: Files) -> Result<PathBuf> {
        let flags = ["--crate-type=proc-macro", "--extern=proc_macro", "--cfg=membound"];
        self.compile(name, files, flags.map(OsString::from).to_vec())
    }

    fn kani(
        &self,
        mut flags: Vec<OsString>,
        membound: &Path,
        extension: &'static str,
    ) -> Result<Kani> {
        let macros = self.proc_macro("membound_kani_macros", KANI_MACROS_FILES)?;
        let source = KANI_FILES
            .iter()
            .find(|file| file.0 == "lenient_std.rs")
            .filter(|_| self.toolchain.has_std());
        let std_flags = flags.iter().cloned().chain(["-Cmetadata=kani".into()]).collect();
        let std = self.compile(
            "std",
            &[("lib.rs", source.map_or(b"#![no_std]", |file| file.1))],
            std_flags,
        )?;
        flags.push(extern_proc_macro("membound_kani_macros", &macros));
        flags.push(with_path("--extern=membound=", membound));
        flags.push(with_path("-Ldependency=", &self.macros()?));
        flags.push("--cfg=kani".into());
        flags.extend(self.toolchain.has_std().then(|| "--cfg=membound_std".into()));
        Ok(Kani { library: self.compile("kani", KANI_FILES, flags)?, macros, std, extension })
    }

    fn library(&self, macros: &Path) -> Result<PathBuf> {
        let mut flags = self.target_flags(Semantics::Unchecked);
        flags.extend(["--emit=metadata".into(), extern_macros(macros)]);
        self.compile("membound", LIBRARY_FILES, flags)
    }

    fn models(&self, scope: Scope) -> Result<PathBuf> {
        let mut flags = self.target_flags(Semantics::Unchecked);
        flags.extend((scope != Scope::Core).then(|| "--cfg=membound_std".into()));
        flags.extend((scope == Scope::Tests).then(|| "--cfg=membound_tests".into()));
        self.compile("membound_models", MODELS_FILES, flags)
    }

    fn target_flags(&self, semantics: Semantics) -> Vec<OsString> {
        let mut flags = flags::bitcode(semantics);
        flags.extend(["--crate-type=lib".into(), format!("--target={}", self.toolchain.target)]);
        flags.into_iter().map(OsString::from).collect()
    }

    /// The directory with the crate's outputs, which is named for all that went into them.
    fn compile(&self, name: &str, files: Files, flags: Vec<OsString>) -> Result<PathBuf> {
        let sources = files.iter().flat_map(|&(path, contents)| [path.as_bytes(), contents]);
        let settings = flags.iter().map(|flag| flag.as_encoded_bytes());
        let versions = [env!("CARGO_PKG_VERSION"), &self.toolchain.description].map(str::as_bytes);
        let used = flags.iter().filter_map(|flag| {
            let (_, file) = flag.to_str()?.strip_prefix("--extern=")?.split_once('=')?;
            Some(cache::digest(Path::new(file).parent()?))
        });
        let used: String = used.collect();
        let key = super::key(sources.chain(settings).chain(versions).chain([used.as_bytes()]));
        cache::directory(self.cache, &format!("{name}-{key}"), |scratch| {
            write_sources(files, scratch)
                .with_context(|| format!("could not write to {}", self.cache.display()))?;
            let mut remap = OsString::from("--remap-path-prefix=");
            remap.push(scratch);
            remap.push(format!("={SOURCE_PREFIX}{name}"));
            let mut rustc = self.toolchain.rustc();
            rustc.env("RUSTC_BOOTSTRAP", name).arg(scratch.join("src/lib.rs"));
            rustc.args(["--crate-name", name, "--edition=2024", "--cap-lints=allow"]).args(flags);
            rustc.arg(remap).arg("--out-dir").arg(scratch);
            let dump = Dump::request(&mut rustc, &scratch.join(format!("{name}.bc")));
            self.shell.running(&rustc);
            let release = &self.toolchain.release;
            let failure = || format!("could not compile membound's `{name}` with rustc {release}");
            subprocess::output(&mut rustc).with_context(failure)?;
            dump.add_to_listing()
        })
    }
}

fn write_sources(files: Files, directory: &Path) -> std::io::Result<()> {
    for (path, contents) in files {
        let path = directory.join("src").join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, contents)?;
    }
    Ok(())
}
