//! The `RUSTC_WRAPPER` of a native build. It gives every crate the replaying harness library.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::build::arguments::Arguments;
use crate::build::kani;
use crate::build::wrapper::{LIBRARY, is_library};
use crate::subprocess;

pub const VARIABLE: &str = "MEMBOUND_REPLAY_WRAPPER";

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub flags: Vec<String>,
    pub library: PathBuf,
    /// Under `--kani`, what [`kani::run_for_cargo`] takes.
    pub kani: Option<String>,
    /// The user's own `RUSTC_WRAPPER`.
    pub inner: Option<PathBuf>,
}

/// The settings, if cargo started this process in place of rustc.
pub fn requested() -> Option<String> {
    env::var(VARIABLE).ok()
}

/// Becomes rustc, or under `--kani` runs it.
pub fn run(settings: &str) -> Result<ExitCode> {
    let settings: Settings = serde_json::from_str(settings).context(VARIABLE)?;
    let mut words = settings.inner.iter().map(OsString::from).chain(env::args_os().skip(1));
    let mut rustc = subprocess::command(words.next().context("the wrapper was given no rustc")?);
    rustc.stdin(Stdio::inherit());
    let mut arguments = Arguments::read(words)?;
    let is_for_target = arguments.value("--target").is_some();
    if settings.kani.is_some() && is_for_target {
        kani::remove_dependency(&mut arguments.0);
    }
    let is_ours = env::var("CARGO_PKG_NAME").is_ok_and(|package| package == LIBRARY);
    match arguments.value("--crate-name") {
        // Cargo's question about cfgs.
        Some("___") if is_for_target => rustc
            .args(&arguments.0)
            .arg("--cfg=membound")
            .args(settings.kani.as_ref().map(|_| "--cfg=kani")),
        Some(name)
            if is_for_target && !is_ours && env::var("CARGO_CRATE_NAME") == Ok(name.into()) =>
        {
            let library = settings.library.display();
            let with_library = |word: &OsString| match word.to_str().and_then(|w| w.split_once('='))
            {
                Some((name, path)) if is_library(path) => format!("{name}={library}").into(),
                _ => word.clone(),
            };
            rustc.args(arguments.0.iter().map(with_library)).args(&settings.flags);
            // The build for checking has shown the warnings.
            rustc.args(arguments.value("--cap-lints").is_none().then_some("--cap-lints=allow"));
            rustc.arg(format!("--extern={LIBRARY}={library}")).env("RUSTC_BOOTSTRAP", name);
            if let Some(lenient_std) = &settings.kani {
                return kani::run_for_cargo(&mut rustc, lenient_std);
            }
            &mut rustc
        }
        _ => rustc.args(&arguments.0),
    };
    let error = rustc.exec();
    Err(anyhow!("could not run `{}`: {error}", rustc.get_program().to_string_lossy()))
}
