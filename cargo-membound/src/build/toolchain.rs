//! The user's rustc, and what it can do.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cargo_config2::Config;

use crate::subprocess;

/// The first with edition 2024, in which the injected crates are written.
const OLDEST_MINOR_VERSION: u32 = 85;

pub struct Toolchain {
    rustc: PathBuf,
    /// All that `rustc -vV` prints.
    pub description: String,
    pub release: String,
    /// As `--target` takes it.
    pub target: String,
    pub target_libraries: PathBuf,
    pub sysroot: PathBuf,
    /// The LLVM that wrote the bitcode, with which the workers read it.
    pub llvm_library: PathBuf,
    /// The names that `-Z` takes.
    unstable_options: Vec<String>,
}

impl Toolchain {
    /// The compiler that cargo would use, for the target that it would choose.
    pub fn detect(config: &Config, target: Option<&str>) -> Result<Toolchain> {
        let rustc = config.build.rustc.clone().unwrap_or_else(|| "rustc".into());
        let description = subprocess::output(subprocess::command(&rustc).arg("-vV"))?;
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
        let target = match config.build_target_for_cli(target)?.as_slice() {
            [] => field("host: ")?,
            [target] => target.clone(),
            _ => bail!("cargo's configuration names several targets: choose one with --target"),
        };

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

        let mut help = subprocess::command(&rustc);
        let help = subprocess::output(help.arg("-Zhelp").env("RUSTC_BOOTSTRAP", "1"));
        Ok(Toolchain {
            unstable_options: option_names(&help.unwrap_or_default()),
            rustc,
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

    pub fn has_std(&self) -> bool {
        let mut files = self.target_libraries.read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().starts_with("libstd-"))
    }
}

/// The names in lines such as `    -Z    mir-opt-level=val -- MIR optimization level`.
fn option_names(help: &str) -> Vec<String> {
    let options = help.lines().filter_map(|line| line.trim_start().strip_prefix("-Z"));
    options.filter_map(|rest| Some(rest.split_once('=')?.0.trim().to_owned())).collect()
}
