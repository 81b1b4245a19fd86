//! Running cargo.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use cargo_config2::Config;
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{
    Artifact, BuildScript, CompilerMessage, Message, Metadata, MetadataCommand, PackageId,
};

use super::Network;
use super::freshness::Freshness;
use super::toolchain::Toolchain;
use super::wrapper::Settings;
use super::{capture, kani, selection};
use crate::cli::{CargoArgs, Purpose};
use crate::settings;
use crate::shell::Shell;
use crate::subprocess;

pub struct Cargo<'a> {
    /// With what `membound.toml` and Kani's metadata add.
    pub args: CargoArgs,
    pub config: Config,
    /// Of the workspace's members only.
    pub metadata: Metadata,
    shell: &'a Shell,
}

impl<'a> Cargo<'a> {
    pub fn new(args: &CargoArgs, shell: &'a Shell) -> Result<Cargo<'a>> {
        let mut command = cargo_command("metadata", args);
        command.args(["--no-deps", "--format-version=1", "--color=never"]);
        shell.running(&command);
        let metadata = MetadataCommand::parse(subprocess::output(&mut command)?)?;
        let config = Config::load().context("could not read cargo's configuration")?;
        let mut cargo = Cargo { args: args.clone(), config, metadata, shell };
        cargo.read_kani_settings()?;
        Ok(cargo)
    }

    fn read_kani_settings(&mut self) -> Result<()> {
        // Cargo words a bad choice of packages better, and will when it builds.
        let ids = selection::selected_packages(self).unwrap_or_default();
        let selected: Vec<_> =
            self.metadata.packages.iter().filter(|package| ids.contains(&package.id)).collect();
        let manifests = selected.iter().map(|package| package.manifest_path.as_std_path());
        let root = self.metadata.workspace_root.as_std_path();
        self.args.kani |= settings::wants_kani(root, manifests.filter_map(Path::parent))?;
        if self.args.kani {
            kani::choose_targets(&mut self.args, &self.metadata, &selected);
        }
        Ok(())
    }

    pub fn network(&self) -> Network {
        let configured = self.config.net.offline == Some(true);
        Network::unless(self.args.offline || self.args.frozen || configured)
    }

    pub fn target_directory(&self) -> Result<PathBuf> {
        match &self.args.target_dir {
            Some(directory) => std::path::absolute(directory).context("bad --target-dir"),
            None => Ok(self.metadata.target_directory.clone().into()),
        }
    }

    pub fn package_id(&self, spec: &str) -> Result<PackageId> {
        let id = subprocess::output(cargo_command("pkgid", &self.args).args(["--package", spec]))?;
        Ok(PackageId { repr: id.trim().to_owned() })
    }

    /// Builds below `output`, and returns what was compiled for the target rather than the host.
    pub fn check(
        &self,
        toolchain: &Toolchain,
        settings: &Settings,
        capture: Option<&capture::Settings>,
        output: &Path,
    ) -> Result<Compiled> {
        let mut command = cargo_command("check", &self.args);
        command.args(self.selection_flags());
        // With a target given, only its crates get `--target`, which is how the wrapper tells
        // them from build scripts and procedural macros.
        command.args(["--target", &toolchain.target]).arg("--target-dir").arg(output);
        // A configured build directory would be shared with plain builds.
        command.env("CARGO_BUILD_BUILD_DIR", output).env("CARGO_INCREMENTAL", "0");
        let profile = match self.args.purpose {
            _ if self.args.release => "release",
            // Under this profile `cargo check` compiles what is selected as a test.
            Purpose::Tests { .. } => "test",
            _ => "dev",
        };
        if self.args.purpose == Purpose::Fuzzing {
            // With this set, libfuzzer-sys does not compile libFuzzer, which is never called.
            command.env("CUSTOM_LIBFUZZER_PATH", placeholder(output)?);
        }
        command.args(["--profile", profile]);
        command.arg(format!("--config=profile.{profile}.lto=false"));
        if self.args.purpose == Purpose::Audit {
            command
                .args(["--message-format=json", "--keep-going", "--quiet"])
                .stderr(Stdio::null());
        } else {
            command.args(self.shell.cargo_flags()).arg("--message-format=json-render-diagnostics");
        }
        settings.install(&mut command)?;
        if let Some(capture) = capture {
            capture.install(&mut command, &self.config, &output.join("compilers"))?;
        }
        let messages = build_afresh(
            &mut command,
            output,
            self.metadata.workspace_root.as_std_path(),
            self.shell,
        )?;
        let messages = messages?;

        let host = output.join(if self.args.release { "release" } else { "debug" });
        let (mut artifacts, mut scripts) = (Vec::new(), Vec::new());
        for message in messages {
            match message {
                Message::CompilerArtifact(artifact) => artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => scripts.push(script),
                _ => {}
            }
        }
        artifacts.retain(|artifact| !artifact.filenames.iter().any(|file| file.starts_with(&host)));
        scripts.retain(|script| !script.out_dir.starts_with(&host));
        Ok(Compiled { artifacts, scripts })
    }

    fn selection_flags(&self) -> Vec<String> {
        let args = &self.args;
        let switches = [
            ("--workspace", args.workspace),
            ("--lib", args.lib),
            ("--bins", args.bins),
            ("--tests", args.tests || args.builds_all_tests()),
            ("--all-features", args.all_features),
            ("--no-default-features", args.no_default_features),
        ];
        let lists = [
            ("--package", &args.packages),
            ("--exclude", &args.exclude),
            ("--bin", &args.bin),
            ("--test", &args.test),
            ("--features", &args.features),
        ];
        let mut flags: Vec<_> = set_switches(switches).map(str::to_owned).collect();
        for (flag, values) in lists {
            flags.extend(values.iter().map(|value| format!("{flag}={value}")));
        }
        flags.extend(args.jobs.map(|jobs| format!("--jobs={jobs}")));
        flags
    }
}

pub struct Compiled {
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
}

/// A build has failed. It has those of rustc's errors that cargo has not printed itself.
#[derive(Debug)]
pub struct Rejected(pub Vec<CompilerMessage>);

impl Rejected {
    fn by(messages: Vec<Message>) -> Rejected {
        let error = |message| match message {
            Message::CompilerMessage(it) if it.message.level != DiagnosticLevel::Warning => {
                Some(it)
            }
            _ => None,
        };
        Rejected(messages.into_iter().filter_map(error).collect())
    }
}

impl std::fmt::Display for Rejected {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the build failed, so no harness was checked")
    }
}

impl std::error::Error for Rejected {}

/// Runs a cargo that builds below `output` and speaks JSON, until all that it reuses is known to
/// come from the present sources.
pub fn build_afresh(
    cargo: &mut Command,
    output: &Path,
    workspace: &Path,
    shell: &Shell,
) -> Result<Result<Vec<Message>, Rejected>> {
    /// A failed run shows only part of the work, so one more may not be enough.
    const MOST_RUNS: usize = 8;
    let unwritable = || format!("could not update {}", output.display());
    let mut freshness = Freshness::open(output, workspace).with_context(unwritable)?;
    for _ in 0..MOST_RUNS {
        shell.running(cargo);
        let start = freshness.now().with_context(unwritable)?;
        let mut child = cargo.stdout(Stdio::piped()).spawn().context("could not run cargo")?;
        let messages = BufReader::new(child.stdout.take().context("cargo has no output")?);
        let messages: Vec<_> = Message::parse_stream(messages).collect::<Result<_, _>>()?;
        let succeeded = child.wait()?.success();
        if freshness.account_for(&messages, start).with_context(unwritable)? {
            return Ok(if succeeded { Ok(messages) } else { Err(Rejected::by(messages)) });
        }
    }
    bail!("cargo keeps reusing work of unknown origin\nhelp: remove {}", output.display())
}

/// An archive without members. Cargo would run a build script each time if it did not exist.
fn placeholder(output: &Path) -> Result<PathBuf> {
    let path = output.with_file_name("libfuzzer.a");
    if !path.is_file() {
        std::fs::write(&path, "!<arch>\n")
            .with_context(|| format!("could not write {}", path.display()))?;
    }
    Ok(path)
}

pub fn cargo_command(subcommand: &str, args: &CargoArgs) -> Command {
    let mut command = subprocess::command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.arg(subcommand);
    if let Some(path) = &args.manifest_path {
        command.arg("--manifest-path").arg(path);
    }
    let switches =
        [("--locked", args.locked), ("--offline", args.offline), ("--frozen", args.frozen)];
    command.args(set_switches(switches));
    command
}

fn set_switches<const N: usize>(switches: [(&str, bool); N]) -> impl Iterator<Item = &str> {
    switches.into_iter().filter_map(|(flag, set)| set.then_some(flag))
}
