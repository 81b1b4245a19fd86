//! The command line. Each group of flags is a struct that several subcommands can share.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, ColorChoice, Parser, ValueEnum};
use membound_exec::FindingKind;

/// Check the harnesses of a package on all their inputs.
#[derive(Parser)]
#[command(
    name = "cargo-membound",
    bin_name = "cargo membound",
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Exit status: 0 all proved, 1 some failed, 2 usage, build or set-up error, \
                  3 none failed but some inconclusive."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Subcommand>,
    #[command(flatten)]
    pub check: CheckArgs,
}

impl Cli {
    /// Cargo passes the subcommand's name first; a direct call need not.
    pub fn from_arguments() -> Cli {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        if arguments.get(1).is_some_and(|first| first == "membound") {
            arguments.remove(1);
        }
        Cli::parse_from(arguments)
    }
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// What runs when no subcommand is given
    #[command(skip)]
    Check(CheckArgs),
    /// Check `main` of C, C++ or LLVM files, or the harnesses of a Rust file
    File(FileArgs),
    /// Name the harnesses without checking them
    List(ListArgs),
    /// Get the solver ahead of time, and say what was found
    Setup(SetupArgs),
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub shell: ShellArgs,
    #[command(flatten)]
    pub cargo: CargoArgs,
}

#[derive(Args)]
pub struct FileArgs {
    #[command(flatten)]
    pub sources: SourceArgs,
    /// Check this function instead of `main` (repeatable)
    #[arg(long, value_name = "NAME", help_heading = "Harness selection")]
    pub entry: Vec<String>,
    #[command(flatten)]
    pub filter: FilterArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    /// Harnesses at once; if negative, so many fewer than there are CPUs
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, value_parser = jobs)]
    pub jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub shell: ShellArgs,
}

#[derive(Args)]
pub struct SourceArgs {
    /// The .c, .cpp, .ll, .bc and .rs files, which are linked together
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Search this directory for headers (repeatable)
    #[arg(short = 'I', value_name = "DIRECTORY")]
    pub include: Vec<PathBuf>,
    /// Define a macro (repeatable)
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub define: Vec<OsString>,
    /// Check for this Rust target triple
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The edition of Rust files
    #[arg(long, value_name = "YEAR", default_value = "2021")]
    pub edition: String,
    /// Check Rust's release semantics: arithmetic wraps and `debug_assert!` is off
    #[arg(short, long)]
    pub release: bool,
    /// Do not fetch the solver
    #[arg(long)]
    pub offline: bool,
    #[command(flatten)]
    pub clang: ClangArgs,
    /// More flags for clang, such as -std=c99
    #[arg(last = true, value_name = "CLANG_FLAG")]
    pub clang_args: Vec<OsString>,
}

#[derive(Args)]
pub struct ClangArgs {
    /// The clang that compiles C and C++ [default: the newest on PATH that rustc can read]
    #[arg(id = "clang", long, value_name = "PATH", env = "MEMBOUND_CLANG")]
    pub path: Option<PathBuf>,
}

#[derive(Args)]
pub struct ListArgs {
    #[command(flatten)]
    pub filter: FilterArgs,
    /// The form of the list
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
    #[command(flatten)]
    pub shell: ShellArgs,
    #[command(flatten)]
    pub cargo: CargoArgs,
}

#[derive(Args)]
pub struct SetupArgs {
    /// Fetch nothing; only say what is there
    #[arg(long)]
    pub offline: bool,
    #[command(flatten)]
    pub shell: ShellArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Harness selection")]
pub struct FilterArgs {
    /// Only harnesses whose name contains TEXT (repeatable)
    #[arg(long = "harness", value_name = "TEXT")]
    pub patterns: Vec<String>,
    /// Match whole names with --harness
    #[arg(long, requires = "patterns")]
    pub exact: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Checking")]
pub struct EngineArgs {
    /// At most N iterations of each loop and N nested recursive calls [default: found by search]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u64>,
    /// Time for each harness [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Memory for each harness, such as 1G or 500M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<u64>,
    /// Accept leak, misaligned, pointer-arithmetic, arithmetic or uninitialized (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = allowable_kind)]
    pub allow: Vec<FindingKind>,
    /// Let each call of `malloc`, its kin and Rust's allocator fail
    #[arg(long)]
    pub malloc_may_fail: bool,
    /// Give a `main` that takes `argc` and `argv` up to N arguments after its name
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub max_args: u16,
    /// The most bytes in each of those arguments
    #[arg(long, value_name = "N", default_value_t = 8)]
    pub max_arg_length: u16,
    /// Follow every path on its own: the oracle against which merging is tested
    #[arg(long, hide = true)]
    pub never_merge: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Add the engine's counters for each harness
    #[arg(long)]
    pub stats: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ShellArgs {
    /// Print only what is not proved, and the summary
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show the commands that are run, and std's stack frames
    #[arg(short, long, action = ArgAction::Count)]
    pub verbose: u8,
    /// When to use colour
    #[arg(long, value_name = "WHEN", env = "CARGO_TERM_COLOR", hide_env = true)]
    pub color: Option<ColorChoice>,
}

#[derive(Args)]
#[command(next_help_heading = "Cargo's options")]
pub struct CargoArgs {
    /// Package to check (repeatable)
    #[arg(short, long = "package", value_name = "SPEC")]
    pub packages: Vec<String>,
    /// Check all packages of the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave a package out of --workspace (repeatable)
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Check the library
    #[arg(long)]
    pub lib: bool,
    /// Check all binaries
    #[arg(long)]
    pub bins: bool,
    /// Check one binary (repeatable)
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Check all targets that have `test = true`, built as tests
    #[arg(long)]
    pub tests: bool,
    /// Check one integration test (repeatable)
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// Features to activate, apart by spaces or commas
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    pub all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    pub no_default_features: bool,
    /// Check release semantics: arithmetic wraps and `debug_assert!` is off
    #[arg(short, long)]
    pub release: bool,
    /// Check for this target triple
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Directory for generated files; membound keeps to its `membound` subdirectory
    #[arg(long, value_name = "DIRECTORY")]
    pub target_dir: Option<PathBuf>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    pub locked: bool,
    /// Use no network, for the solver either
    #[arg(long)]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
    /// Compilations or harnesses at once; if negative, so many fewer than there are CPUs
    #[arg(short, long, value_name = "N", allow_negative_numbers = true, value_parser = jobs)]
    pub jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    pub clang: ClangArgs,
}

pub fn processors() -> NonZero<usize> {
    std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN)
}

fn jobs(text: &str) -> Result<NonZero<usize>, &'static str> {
    if text == "default" {
        return Ok(processors());
    }
    let number: isize = text.parse().map_err(|_| "expected a number or `default`")?;
    let base = if number < 0 { processors().get() } else { 0 };
    match number {
        0 => Err("at least one job is needed"),
        _ => Ok(NonZero::new(base.saturating_add_signed(number)).unwrap_or(NonZero::<usize>::MIN)),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    // Keeps every deadline within what `Instant` can hold.
    const LONGEST: f64 = u32::MAX as f64;
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST))),
        _ => Err("expected a positive number of seconds"),
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a positive size with a unit, such as 1G or 500M";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).ok_or(EXPECTED)?);
    let shift = match unit.to_ascii_uppercase().as_str() {
        "K" | "KB" | "KIB" => 10,
        "M" | "MB" | "MIB" => 20,
        "G" | "GB" | "GIB" => 30,
        "T" | "TB" | "TIB" => 40,
        _ => return Err(EXPECTED),
    };
    match number.trim().parse::<f64>().map(|number| number * (1u64 << shift) as f64) {
        Ok(bytes) if bytes >= 1.0 => Ok(bytes as u64),
        _ => Err(EXPECTED),
    }
}

pub fn allowable_kind(name: &str) -> Result<FindingKind, String> {
    let kind = FindingKind::from_name(&name.replace('_', "-"));
    kind.filter(|kind| kind.can_be_allowed()).ok_or_else(|| {
        let allowable = FindingKind::ALL.iter().filter(|kind| kind.can_be_allowed());
        let names: Vec<_> = allowable.map(|kind| kind.name()).collect();
        format!("the kinds that can be allowed are {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes() {
        assert_eq!(size("500M"), Ok(500 << 20));
        assert_eq!(size("1.5GiB"), Ok(3 << 29));
        assert_eq!(size("2 kb"), Ok(2048));
        for bad in ["", "500", "G", "0G", "-1G", "1X", "heaps"] {
            assert!(size(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn times() {
        assert_eq!(seconds("0.25"), Ok(Duration::from_millis(250)));
        assert_eq!(seconds("1e300"), Ok(Duration::from_secs(u32::MAX.into())));
        for bad in ["", "0", "-1", "NaN", "soon"] {
            assert!(seconds(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn job_counts() {
        assert_eq!(jobs("3").map(NonZero::get), Ok(3));
        assert_eq!(jobs("-100000").map(NonZero::get), Ok(1));
        assert!(jobs("0").is_err());
    }
}
