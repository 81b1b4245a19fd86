//! The crates that membound adds to every build, compiled once with the user's rustc.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::flags::{self, Semantics};
use super::toolchain::Toolchain;
use crate::shell::Shell;
use crate::subprocess;

/// Paths below `src`, with their contents.
type Files = &'static [(&'static str, &'static [u8])];

include!(concat!(env!("OUT_DIR"), "/injected.rs"));

/// Where debug information says that the injected sources are.
pub const SOURCE_PREFIX: &str = "/membound/";

/// The directories that hold the compiled crates.
pub struct Injected {
    macros: PathBuf,
    library: PathBuf,
    models: PathBuf,
}

impl Injected {
    pub fn prepare(toolchain: &Toolchain, cache: &Path, shell: &Shell) -> Result<Injected> {
        let compiler = Compiler { toolchain, cache, shell };
        std::thread::scope(|scope| {
            let models = scope.spawn(|| compiler.models());
            let macros = compiler.macros()?;
            let library = compiler.library(&macros)?;
            let models = models.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok(Injected { macros, library, models })
        })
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
        self.models.join("membound_models.bc")
    }
}

struct Compiler<'a> {
    toolchain: &'a Toolchain,
    cache: &'a Path,
    shell: &'a Shell,
}

impl Compiler<'_> {
    fn macros(&self) -> Result<PathBuf> {
        let flags = ["--crate-type=proc-macro", "--extern=proc_macro"];
        self.compile("membound_macros", MACROS_FILES, flags.map(OsString::from).to_vec())
    }

    fn library(&self, macros: &Path) -> Result<PathBuf> {
        let mut dependency = OsString::from("--extern=membound_macros=");
        dependency.push(macros.join(format!("{DLL_PREFIX}membound_macros{DLL_SUFFIX}")));
        let mut flags = self.target_flags();
        flags.extend(["--emit=metadata".into(), dependency]);
        self.compile("membound", LIBRARY_FILES, flags)
    }

    fn models(&self) -> Result<PathBuf> {
        let mut flags = self.target_flags();
        if self.toolchain.has_std() {
            flags.push("--cfg=membound_std".into());
        }
        self.compile("membound_models", MODELS_FILES, flags)
    }

    fn target_flags(&self) -> Vec<OsString> {
        let mut flags = flags::bitcode(self.toolchain, Semantics::Unchecked);
        flags.extend(["--crate-type=lib".into(), format!("--target={}", self.toolchain.target)]);
        flags.into_iter().map(OsString::from).collect()
    }

    /// The directory with the crate's outputs, which is named for all that went into them.
    fn compile(&self, name: &str, files: Files, flags: Vec<OsString>) -> Result<PathBuf> {
        let sources = files.iter().flat_map(|&(path, contents)| [path.as_bytes(), contents]);
        let settings = flags.iter().map(|flag| flag.as_encoded_bytes());
        let versions = [env!("CARGO_PKG_VERSION"), &self.toolchain.description].map(str::as_bytes);
        let key = super::key(sources.chain(settings).chain(versions));
        let directory = self.cache.join(format!("{name}-{key}"));
        if directory.is_dir() {
            return Ok(directory);
        }

        let unwritable = || format!("could not write to {}", self.cache.display());
        let scratch = self.write_sources(files).with_context(unwritable)?;
        let mut remap = OsString::from("--remap-path-prefix=");
        remap.push(scratch.path());
        remap.push(format!("={SOURCE_PREFIX}{name}"));
        let mut rustc = self.toolchain.rustc();
        rustc.env("RUSTC_BOOTSTRAP", name).arg(scratch.path().join("src/lib.rs"));
        rustc.args(["--crate-name", name, "--edition=2024", "--cap-lints=allow"]).args(flags);
        rustc.arg(remap).arg("--out-dir").arg(scratch.path());
        self.shell.running(&rustc);
        subprocess::output(&mut rustc).with_context(|| {
            format!("could not compile membound's `{name}` with rustc {}", self.toolchain.release)
        })?;

        // The directory appears whole or not at all. If another run got there first, its copy
        // stays, because crates may have been compiled against it already.
        match fs::rename(scratch.path(), &directory) {
            Err(error) if !directory.is_dir() => Err(error).with_context(unwritable),
            _ => Ok(directory),
        }
    }

    fn write_sources(&self, files: Files) -> std::io::Result<tempfile::TempDir> {
        fs::create_dir_all(self.cache)?;
        let scratch = tempfile::tempdir_in(self.cache)?;
        for (path, contents) in files {
            let path = scratch.path().join("src").join(path);
            fs::create_dir_all(path.parent().unwrap_or(scratch.path()))?;
            fs::write(path, contents)?;
        }
        Ok(scratch)
    }
}
