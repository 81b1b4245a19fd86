//! The user's rustc, and what it can do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_config2::Config;
use membound_ir::{ByteOrder, Target, x86_features};
use membound_llvm::LIBRARY_VARIABLE;
use serde::{Deserialize, Serialize};

use crate::subprocess;

/// The first that ships LLVM 22. Older ones lose the checks of variables, and raise false alarms.
const OLDEST_MINOR_VERSION: u32 = 95;

/// The first whose `-Zcodegen-emit-retag` has the form that the importer knows.
pub const FIRST_WITH_RETAGS: u32 = 99;

/// What cargo takes for the host's own triple.
const HOST_TUPLE: &str = "host-tuple";

#[derive(Clone, Serialize, Deserialize)]
pub struct Toolchain {
    rustc: PathBuf,
    /// All that `rustc -vV` prints.
    pub description: String,
    pub release: String,
    /// The 95 of 1.95.0.
    pub minor_version: u32,
    pub host: String,
    /// As `--target` takes it.
    pub target: String,
    pub target_libraries: PathBuf,
    pub sysroot: PathBuf,
    /// Whether panics abort on the target unless a build says otherwise.
    pub aborts_by_default: bool,
    /// Whether its bitcode can show Tree Borrows.
    pub emits_retags: bool,
    /// The x86 features that the target takes for granted.
    pub least_processor: u64,
    /// The LLVM with which the workers read bitcode: rustc's own, unless the user names another.
    pub llvm_library: PathBuf,
    /// Its major version.
    pub llvm_version: u32,
}

impl Toolchain {
    pub const HOST: Target = Target {
        pointer_width: usize::BITS,
        byte_order: if cfg!(target_endian = "big") { ByteOrder::Big } else { ByteOrder::Little },
    };

    /// The compiler that cargo would use, for the target that it would choose.
    pub fn detect(config: &Config, target: Option<&str>) -> Result<Toolchain> {
        let rustc = config.build.rustc.clone().unwrap_or_else(|| "rustc".into());
        match config.build_target_for_cli(target)?.as_slice() {
            [] => Toolchain::ask(rustc, None),
            [target] => Toolchain::ask(rustc, Some(target)),
            _ => bail!("cargo's configuration names several targets: choose one with --target"),
        }
    }

    /// The compiler in use, asked only once: that takes longer than checking a small C file.
    pub fn remembered(target: Option<&str>, cache: &Path) -> Result<Toolchain> {
        let rustc = real_rustc()?;
        let installed = rustc.metadata().and_then(|metadata| metadata.modified());
        let Some(installed) = installed.ok().filter(|_| chosen_llvm().is_none()) else {
            return Toolchain::ask(rustc, target);
        };
        let identity = format!("{rustc:?} {installed:?} {target:?}");
        let name = format!("rustc-{}", super::key([&identity, include_str!("toolchain.rs")]));
        let directory = super::cache::directory(cache, &name, |directory| {
            let answers = serde_json::to_vec(&Toolchain::ask(rustc.clone(), target)?)?;
            Ok(fs::write(directory.join("answers"), answers)?)
        })?;
        let answers = fs::read(directory.join("answers"))?;
        match serde_json::from_slice::<Toolchain>(&answers) {
            Ok(known) if known.target_libraries.is_dir() && known.llvm_library.is_file() => {
                Ok(known)
            }
            _ => Toolchain::ask(rustc, target),
        }
    }

    fn ask(rustc: PathBuf, target: Option<&str>) -> Result<Toolchain> {
        let description = subprocess::output(subprocess::command(&rustc).arg("-vV"))?;
        let field = |name: &str| {
            let value = description.lines().find_map(|line| line.strip_prefix(name));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` has no `{name}` line"))
        };
        let release = field("release: ")?;
        let minor_version = release.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        let minor_version = minor_version.with_context(|| format!("{release} is no release"))?;
        ensure!(
            minor_version >= OLDEST_MINOR_VERSION,
            "membound needs Rust 1.{OLDEST_MINOR_VERSION} or later, and this is {release}\n\
             help: run `rustup update stable`, then `cargo +stable membound`"
        );
        let host = field("host: ")?;
        let target = target.filter(|&target| target != HOST_TUPLE).unwrap_or(&host).to_owned();
        let llvm_version = field("LLVM version: ")?.split('.').next().and_then(|n| n.parse().ok());
        let llvm_version = llvm_version.context("`rustc -vV` names no version of LLVM")?;

        let mut print = subprocess::command(&rustc);
        print.args([
            "--print=sysroot",
            "--print=target-libdir",
            "--print=cfg",
            "--target",
            &target,
        ]);
        let printed = subprocess::output(&mut print)?;
        let [sysroot, target_libraries, ref cfg @ ..] = printed.lines().collect::<Vec<_>>()[..]
        else {
            bail!("rustc did not print its sysroot");
        };
        let (sysroot, target_libraries) = (PathBuf::from(sysroot), PathBuf::from(target_libraries));
        ensure!(
            target_libraries.is_dir(),
            "the standard library for {target} is not installed\n\
             help: run `rustup target add {target}`"
        );
        let (llvm_library, llvm_version) = match chosen_llvm() {
            Some(path) => load_chosen(&path, llvm_version).context(LIBRARY_VARIABLE)?,
            None => {
                (membound_llvm::find_library(&sysroot).map_err(|why| anyhow!(why))?, llvm_version)
            }
        };
        let mut help = subprocess::command(&rustc);
        help.arg("-Zhelp").env("RUSTC_BOOTSTRAP", "1");
        Ok(Toolchain {
            emits_retags: minor_version >= FIRST_WITH_RETAGS
                && subprocess::output(&mut help)?.contains(" codegen-emit-retag="),
            aborts_by_default: !cfg.contains(&r#"panic="unwind""#),
            least_processor: processor_of(cfg.iter().copied()),
            minor_version,
            rustc,
            host,
            llvm_version,
            description,
            release,
            target,
            target_libraries,
            sysroot,
            llvm_library,
        })
    }

    pub fn rustc(&self) -> Command {
        subprocess::command(&self.rustc)
    }

    pub fn is_nightly(&self) -> bool {
        self.release.ends_with("-nightly") || self.release.ends_with("-dev")
    }

    /// The x86 features that a build with these options of `-C` takes for granted.
    pub fn least_processor_under(&self, options: &[String]) -> Result<u64> {
        if options.is_empty() {
            return Ok(self.least_processor);
        }
        let output = |arguments: &[&str]| {
            let mut rustc = self.rustc();
            rustc.args(arguments).args(["--target", &self.target]);
            subprocess::output(rustc.args(options.iter().map(|option| format!("-C{option}"))))
        };
        let named = processor_of(output(&["--print=cfg"])?.lines());
        if !options.iter().any(|option| option.ends_with("=native")) {
            return Ok(named);
        }
        // Each function then lists all of the machine's features, and some have no `cfg`.
        let scratch = tempfile::tempdir().context("could not make a temporary directory")?;
        let source = scratch.path().join("plain.rs");
        fs::write(&source, "#![no_std] #[no_mangle] pub fn plain() {}")?;
        let code = output(&["--crate-type=lib", "--emit=llvm-ir=-", &source.to_string_lossy()])?;
        Ok(named | membound_llvm::extensions_in(&code))
    }

    /// The same compiler, for the machine that it runs on.
    pub fn for_host(&self) -> Result<Toolchain> {
        if self.target == self.host {
            Ok(self.clone())
        } else {
            Toolchain::ask(self.rustc.clone(), None)
        }
    }

    /// Tells this compiler and reader of bitcode from any other, whatever the target.
    pub fn identity(&self) -> String {
        let size = self.llvm_library.metadata().ok().map(|metadata| metadata.len());
        format!("{:?}", (&self.description, self.llvm_library.file_name(), size))
    }

    pub fn has_target(&self, target: &str) -> bool {
        self.sysroot.join("lib/rustlib").join(target).join("lib").is_dir()
    }

    pub fn has_std(&self) -> bool {
        let mut files = self.target_libraries.read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().starts_with("libstd-"))
    }
}

/// The compiler itself. The name `rustc` may be rustup's proxy, which stands for any of several.
fn real_rustc() -> Result<PathBuf> {
    let named = env::var_os("RUSTC");
    // rustup has started cargo from the toolchain's own directory.
    let cargo = env::var_os("CARGO").map(PathBuf::from).filter(|_| named.is_none());
    let sysroot = cargo.as_deref().and_then(|cargo| cargo.ancestors().nth(2));
    let is_toolchain = |sysroot: &&Path| {
        env::var_os("RUSTUP_TOOLCHAIN").is_some() && sysroot.join("lib/rustlib").is_dir()
    };
    if let Some(sysroot) = sysroot.filter(is_toolchain) {
        return Ok(sysroot.join("bin/rustc"));
    }
    let rustc = PathBuf::from(named.unwrap_or_else(|| "rustc".into()));
    let sysroot = subprocess::output(subprocess::command(&rustc).arg("--print=sysroot"))?;
    let real = Path::new(sysroot.trim_end()).join("bin/rustc");
    Ok(if real.is_file() { real } else { rustc })
}

fn processor_of<'a>(cfg: impl Iterator<Item = &'a str>) -> u64 {
    let features = cfg.filter_map(|line| line.strip_prefix("target_feature="));
    x86_features::processor(features.map(|name| name.trim_matches('"')))
}

fn chosen_llvm() -> Option<PathBuf> {
    env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The library's full path and its version, if it can read what LLVM `writer` wrote.
fn load_chosen(path: &Path, writer: u32) -> Result<(PathBuf, u32)> {
    let path = std::path::absolute(path)?;
    let version = membound_llvm::load_library(&path).map_err(|why| anyhow!(why))?;
    ensure!(
        version >= writer,
        "{} is LLVM {version}, and this rustc writes the bitcode of LLVM {writer}",
        path.display()
    );
    Ok((path, version))
}
