//! The user's rustc, and what it can do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_config2::Config;
use membound_ir::{ByteOrder, Target};
use serde::{Deserialize, Serialize};

use crate::subprocess;

/// The first with edition 2024, in which the injected crates are written.
const OLDEST_MINOR_VERSION: u32 = 85;

#[derive(Serialize, Deserialize)]
pub struct Toolchain {
    rustc: PathBuf,
    /// All that `rustc -vV` prints.
    pub description: String,
    pub release: String,
    pub host: String,
    /// As `--target` takes it.
    pub target: String,
    pub target_libraries: PathBuf,
    pub sysroot: PathBuf,
    /// The LLVM that wrote the bitcode, with which the workers read it.
    pub llvm_library: PathBuf,
    /// Its major version.
    pub llvm_version: u32,
    /// The names that `-Z` takes.
    unstable_options: Vec<String>,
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
        let Ok(installed) = installed else { return Toolchain::ask(rustc, target) };
        let identity = format!("{rustc:?} {installed:?} {target:?}");
        let name = format!("rustc-{}", super::key([&identity, include_str!("toolchain.rs")]));
        let directory = super::cache::directory(cache, &name, |directory| {
            let answers = serde_json::to_vec(&Toolchain::ask(rustc.clone(), target)?)?;
            Ok(fs::write(directory.join("answers"), answers)?)
        })?;
        let answers = fs::read(directory.join("answers")).unwrap_or_default();
        match serde_json::from_slice::<Toolchain>(&answers) {
            Ok(known) if known.target_libraries.is_dir() && known.llvm_library.is_file() => {
                Ok(known)
            }
            _ => Toolchain::ask(rustc, target),
        }
    }

    fn ask(rustc: PathBuf, target: Option<&str>) -> Result<Toolchain> {
        let description = subprocess::output(subprocess::command(&rustc).arg("-vV"))?;
        let mut help = subprocess::command(&rustc);
        help.arg("-Zhelp").env("RUSTC_BOOTSTRAP", "1");
        let help = std::thread::spawn(move || subprocess::output(&mut help));
        let field = |name: &str| {
            let value = description.lines().find_map(|line| line.strip_prefix(name));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` has no `{name}` line"))
        };
        let release = field("release: ")?;
        let minor = release.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        ensure!(
            minor.is_none_or(|minor| minor >= OLDEST_MINOR_VERSION),
            "membound needs Rust 1.{OLDEST_MINOR_VERSION} or later, and this is {release}\n\
             help: run `rustup update stable`, then `cargo +stable membound`"
        );
        let host = field("host: ")?;
        let target = target.map_or_else(|| host.clone(), str::to_owned);
        let llvm_version = field("LLVM version: ")?.split('.').next().and_then(|n| n.parse().ok());
        let llvm_version = llvm_version.context("`rustc -vV` names no version of LLVM")?;

        let mut print = subprocess::command(&rustc);
        print.args(["--print=sysroot", "--print=target-libdir", "--target", &target]);
        let paths = subprocess::output(&mut print)?;
        let [sysroot, target_libraries] = paths.lines().collect::<Vec<_>>()[..] else {
            bail!("rustc did not print its sysroot");
        };
        let (sysroot, target_libraries) = (PathBuf::from(sysroot), PathBuf::from(target_libraries));
        ensure!(
            target_libraries.is_dir(),
            "the standard library for {target} is not installed\n\
             help: run `rustup target add {target}`"
        );
        let llvm_library = membound_llvm::find_library(&sysroot).map_err(|why| anyhow!(why))?;

        let help = help.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(Toolchain {
            unstable_options: option_names(&help.unwrap_or_default()),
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

    /// Whether it knows a flag such as `-Zmir-opt-level=0`.
    pub fn accepts(&self, flag: &str) -> bool {
        let name = flag.trim_start_matches("-Z").split('=').next();
        self.unstable_options.iter().any(|option| Some(option.as_str()) == name)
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

/// The names in lines such as `    -Z    mir-opt-level=val -- MIR optimization level`.
fn option_names(help: &str) -> Vec<String> {
    let options = help.lines().filter_map(|line| line.trim_start().strip_prefix("-Z"));
    options.filter_map(|rest| Some(rest.split_once('=')?.0.trim().to_owned())).collect()
}
