//! `cargo membound setup`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::build::Network;
use crate::build::{self, toolchain::Toolchain};
use crate::cli::SetupArgs;
use crate::self_check;
use crate::shell::Shell;
use crate::solver;

pub fn run(args: &SetupArgs, shell: &Shell) -> Result<ExitCode> {
    let config = cargo_config2::Config::load().context("could not read cargo's configuration")?;
    let toolchain = Toolchain::detect(&config, None)?;
    let mut output = std::io::stdout();
    writeln!(output, "rustc: {} for {}", toolchain.release, toolchain.target)?;
    writeln!(output, "LLVM:  {}", toolchain.llvm_library.display())?;

    let network = Network::unless(args.offline || config.net.offline == Some(true));
    let solver = solver::find_or_fetch(network, shell)?;
    match solver.library {
        Some(library) => writeln!(output, "cvc5:  {} at {}", solver.version, library.display())?,
        None => writeln!(output, "cvc5:  {}, linked in", solver.version)?,
    }
    build::prepare(&toolchain, shell)?;
    if args.self_check {
        self_check::strictly(&toolchain, shell)?;
        writeln!(output, "The toolchain passed the self-check.")?;
    } else {
        self_check::unless_tested(&toolchain, shell)?;
    }
    Ok(ExitCode::SUCCESS)
}
