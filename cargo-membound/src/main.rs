//! `cargo membound`: builds a crate to bitcode, checks its harnesses and reports on them.
//!
//! One executable plays four parts: the command, the rustc wrapper that cargo runs for it
//! (`build::wrapper`, or `replay::wrapper` in a native build), the C compiler of build scripts
//! (`build::capture`), and the workers that hold the engine (`worker::serve`).

mod auto;
mod build;
mod cache;
mod cli;
mod commands;
mod config;
mod coverage;
mod digest;
mod harness;
mod partition;
mod replay;
mod report;
mod run;
mod self_check;
mod settings;
mod shell;
mod solver;
mod subprocess;
mod tokens;
mod worker;

use std::process::ExitCode;

use cli::{Cli, Subcommand};
use shell::Shell;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Bad usage, or an error in the build or the set-up.
const ERROR_STATUS: u8 = 2;

fn main() -> ExitCode {
    let result = match (build::capture::requested(), build::wrapper::requested()) {
        (Some(driver), _) => build::capture::run(driver),
        (None, Some(settings)) => build::wrapper::run(&settings),
        (None, None) => match replay::wrapper::requested() {
            Some(settings) => replay::wrapper::run(&settings),
            None => run(Cli::from_arguments()),
        },
    };
    result.unwrap_or_else(|error| {
        shell::error(&error);
        ExitCode::from(ERROR_STATUS)
    })
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command.unwrap_or(Subcommand::Check(cli.check)) {
        Subcommand::Check(args) => commands::check::run(&args, &Shell::new(&args.shell)),
        Subcommand::Test(args) => commands::test::run(&args, &Shell::new(&args.check.shell)),
        Subcommand::Fuzz(args) => commands::fuzz::run(&args, &Shell::new(&args.check.shell)),
        Subcommand::Auto(args) => commands::auto::run(&args, &Shell::new(&args.check.shell)),
        Subcommand::File(args) => commands::file::run(&args, &Shell::new(&args.shell)),
        Subcommand::List(args) => commands::list::run(&args, &Shell::new(&args.shell)),
        Subcommand::Replay(args) => commands::replay::run(&args, &Shell::new(&args.shell)),
        Subcommand::Merge(args) => commands::merge::run(&args, &Shell::new(&args.shell)),
        Subcommand::Completions { shell } => commands::completions::run(shell),
        Subcommand::Setup(args) => commands::setup::run(&args, &Shell::new(&args.shell)),
        Subcommand::Worker => worker::serve::run(),
    }
}
