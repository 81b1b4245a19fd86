//! Building a crate natively, as a program that runs one harness on a saved counterexample.
//!
//! The harness library has a flavour for this, whose `runner.rs` is the program's entry point.

pub mod wrapper;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_config2::Config;
use cargo_metadata::{Message, Target};

use crate::build::{self, Build, Unit, capture};
use crate::cli::CargoArgs;
use crate::digest::sha256;
use crate::harness::Harness;
use crate::shell::Shell;
use crate::subprocess;

pub struct Native<'a> {
    pub build: &'a Build,
    /// membound's own directory in the target directory.
    pub directory: &'a Path,
    pub cargo: &'a CargoArgs,
    pub sanitizer: Option<&'a str>,
    pub shell: &'a Shell,
}

impl Native<'_> {
    /// Writes the file that the program takes as its argument.
    pub fn save(&self, harness: &Harness, counterexample: &str) -> Result<PathBuf> {
        let Harness { name, file, line, .. } = harness;
        let directory = self.directory.join("replay");
        let stem: String = name.replace("::", "-").chars().take(50).collect();
        let text = format!(
            "{}\n{file}\n{line}\n{counterexample}\n",
            name.split('#').next().unwrap_or(name)
        );
        let path = directory.join(format!("{stem}-{}.txt", &sha256([&text])[..6]));
        let written =
            std::fs::create_dir_all(&directory).and_then(|()| std::fs::write(&path, text));
        written.with_context(|| format!("could not write {}", path.display()))?;
        Ok(path)
    }

    /// Builds the unit, and returns the program.
    pub fn link(&self, unit: &Unit) -> Result<PathBuf> {
        let config = Config::load().context("could not read cargo's configuration")?;
        let settings = self.settings(&config)?;
        let output = self.directory.join(format!("replay/build-{}", &sha256([&settings])[..8]));
        let mut command = self.cargo_rustc(unit);
        command.arg("--target-dir").arg(&output).env("CARGO_BUILD_BUILD_DIR", &output);
        command.env("RUSTC_WRAPPER", std::env::current_exe()?).env(wrapper::VARIABLE, settings);
        if let Some(sanitizer) = self.sanitizer.filter(|&name| name != "leak") {
            let compilers =
                capture::Settings::sanitizing(sanitizer, &self.build.toolchain, &config);
            compilers.install(&mut command, &config, &output.join("compilers"))?;
        }
        command.args(["--", "-Clink-arg=-Wl,--wrap=main"]);
        if unit.target == "lib" && !unit.is_test {
            command.arg("-Zcrate-attr=no_main");
        }
        let messages = build::build_afresh(&mut command, &output, &self.build.root, self.shell)?;
        let messages = messages.context("the native build failed, so nothing was replayed")?;
        // A library comes after all that it depends on. A test is built beside the package's programs.
        let is_asked_for = |target: &Target| {
            unit.target.split_once(':').is_none_or(|(kind, name)| {
                target.name == name && target.kind.iter().any(|it| it.to_string() == kind)
            })
        };
        let mut artifacts = messages.into_iter().filter_map(|message| match message {
            Message::CompilerArtifact(artifact) if is_asked_for(&artifact.target) => Some(artifact),
            _ => None,
        });
        let last = artifacts.next_back();
        let program = last.and_then(|last| last.executable.or(last.filenames.into_iter().next()));
        Ok(program.context("cargo named no executable")?.into())
    }

    fn settings(&self, config: &Config) -> Result<String> {
        let toolchain = &self.build.toolchain;
        let cache = self.directory.join("injected");
        let (library, macros) = build::native_library(toolchain, &cache, self.shell)?;
        let mut flags = vec![
            format!("-Ldependency={}", macros.display()),
            format!("-Ldependency={}", library.parent().unwrap_or(&macros).display()),
        ];
        flags.extend(["-Cdebuginfo=2", "--cfg=membound"].map(str::to_owned));
        if !self.cargo.release {
            flags.extend(["-Cdebug-assertions=on", "-Coverflow-checks=on"].map(str::to_owned));
        }
        flags.push("-Copt-level=0".to_owned());
        flags.extend(self.sanitizer.map(|name| format!("-Zsanitizer={name}")));
        // std comes compiled without it.
        flags.extend(
            (self.sanitizer == Some("thread"))
                .then(|| "-Cunsafe-allow-abi-mismatch=sanitizer".to_owned()),
        );
        // A check links nothing, so a crate may leave undefined what its harnesses stub. With these
        // flags a function is looked for only when it is called. GNU ld needs the last.
        let lazy = [
            "-Zplt=yes",
            "-Crelro-level=partial",
            "-Clink-arg=-Wl,--unresolved-symbols=ignore-all,--export-dynamic",
        ];
        flags.extend(lazy.map(str::to_owned));
        let kani = self
            .build
            .kani
            .then(|| build::native_kani(toolchain, &library, &cache, self.shell))
            .transpose()?;
        flags.extend(
            kani.iter()
                .flat_map(|it| it.flags().into_iter().chain(["-Zunstable-options".to_owned()])),
        );
        let kani = kani.map(|it| it.lenient_std());
        let inner = config.build.rustc_wrapper.clone();
        let settings = wrapper::Settings { flags, library, kani, inner };
        Ok(serde_json::to_string(&settings)?)
    }

    fn cargo_rustc(&self, unit: &Unit) -> Command {
        let args = self.cargo;
        let mut command = subprocess::command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(["rustc", "--message-format=json-render-diagnostics"]);
        command.args(self.shell.cargo_flags()).args(args.feature_flags());
        command.args(["--package", &unit.package, "--target", &self.build.toolchain.target]);
        if let Some(path) = &args.manifest_path {
            command.arg("--manifest-path").arg(path);
        }
        command.args((args.locked || args.frozen).then_some("--locked"));
        command.args((args.offline || args.frozen).then_some("--offline"));
        command.args(args.jobs.map(|jobs| format!("--jobs={jobs}")));
        match unit.target.split_once(':') {
            Some((kind, name)) => command.arg(format!("--{kind}={name}")),
            None if unit.is_test => command.arg("--lib"),
            None => command.args(["--lib", "--crate-type=bin"]),
        };
        // The profile that the check had, for its strategy of panics and its checks.
        let profile = match (args.release, unit.is_test) {
            (false, false) => "dev",
            (false, true) => "test",
            (true, false) => "release",
            (true, true) => "bench",
        };
        command.arg(format!("--profile={profile}"));
        for setting in ["lto=false", "opt-level=0", "strip=false"] {
            command.arg(format!("--config=profile.{profile}.{setting}"));
        }
        command
    }
}
