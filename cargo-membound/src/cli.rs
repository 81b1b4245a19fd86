//! The command line. Each group of flags is a struct that several subcommands can share.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::FalseyValueParser;
use clap::{ArgAction, Args, ColorChoice, Parser, ValueEnum};
use membound_exec::{Borrows, FindingKind, Merging};

use crate::partition::Partition;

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
    /// Check the package's `#[test]` functions, as Miri would run them
    Test(TestArgs),
    /// Check cargo-fuzz targets on every input up to a length
    Fuzz(FuzzArgs),
    /// Write harnesses for the safe API of a package or a dependency, and look for undefined behaviour
    Auto(AutoArgs),
    /// Check `main` of C, C++ or LLVM files, or the harnesses of a Rust file
    File(FileArgs),
    /// Name the harnesses without checking them
    List(ListArgs),
    /// Run a harness's counterexample natively, or print it as a test
    Replay(ReplayArgs),
    /// Join the JSON reports of all partitions, or show one report in another format
    Merge(MergeArgs),
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Get the solver and compile the models ahead of time, and say what was found
    Setup(SetupArgs),
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub filter: FilterArgs,
    /// Only the Ith of N parts of the harnesses, counting from 1
    #[arg(long, value_name = "I/N", help_heading = "Harness selection")]
    pub partition: Option<Partition>,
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
pub struct TestArgs {
    /// Only tests whose name contains this
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Set `cfg(miri)` in the local packages, whose tests may then do less
    #[arg(long)]
    pub cfg_miri: bool,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Args)]
pub struct FuzzArgs {
    /// The fuzz target [default: all]
    #[arg(id = "fuzz_target", value_name = "TARGET")]
    pub target: Option<String>,
    /// Every input of up to N bytes is checked
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1 << 20))]
    pub max_len: u32,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Args)]
pub struct AutoArgs {
    /// Time for all of it, the build included
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "120")]
    pub budget: Duration,
    /// Save the harnesses in this directory, as integration tests to keep and edit
    #[arg(long, value_name = "DIR")]
    pub emit: Option<PathBuf>,
    #[command(flatten)]
    pub check: CheckArgs,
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

#[derive(Args, Clone)]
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
    /// Set `cfg(kani)`, and check the harnesses written for Kani too
    #[arg(long)]
    pub kani: bool,
    /// Do not fetch the solver
    #[arg(long)]
    pub offline: bool,
    #[command(flatten)]
    pub clang: ClangArgs,
    /// More flags for clang, such as -std=c99
    #[arg(last = true, value_name = "CLANG_FLAG")]
    pub clang_args: Vec<OsString>,
}

#[derive(Args, Clone, Default)]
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
    pub format: ListFormat,
    #[command(flatten)]
    pub shell: ShellArgs,
    #[command(flatten)]
    pub cargo: CargoArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ListFormat {
    #[default]
    Human,
    Json,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// The harness's name, or a part that only its name has
    pub harness: String,
    /// Which of the harness's findings
    #[arg(long, value_name = "N", default_value = "1")]
    pub finding: NonZero<usize>,
    /// Print the counterexample as a `#[test]` instead of running it
    #[arg(long, conflicts_with_all = ["no_run", "sanitizer"])]
    pub print_test: bool,
    /// Build the program, and print the command that runs it
    #[arg(long)]
    pub no_run: bool,
    /// Build it with this sanitizer of rustc's
    #[arg(long, value_name = "NAME", value_parser = ["address", "leak", "thread"])]
    pub sanitizer: Option<String>,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    pub shell: ShellArgs,
    #[command(flatten)]
    pub cargo: CargoArgs,
}

#[derive(Args)]
pub struct MergeArgs {
    /// Files that `--format json` wrote
    #[arg(value_name = "REPORT", required = true)]
    pub reports: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub shell: ShellArgs,
}

#[derive(Args)]
pub struct SetupArgs {
    /// Fetch nothing; only say what is there
    #[arg(long)]
    pub offline: bool,
    /// Check that known bugs are found with this toolchain, and that std has every expected name
    #[arg(long)]
    pub self_check: bool,
    #[command(flatten)]
    pub shell: ShellArgs,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Harness selection")]
pub struct FilterArgs {
    /// Only harnesses whose name contains TEXT (repeatable)
    #[arg(long = "harness", value_name = "TEXT")]
    pub patterns: Vec<String>,
    /// Leave out harnesses whose name contains TEXT (repeatable)
    #[arg(long, value_name = "TEXT")]
    pub skip: Vec<String>,
    /// Match whole names
    #[arg(long)]
    pub exact: bool,
    /// Only those that are marked `ignore`
    #[arg(long, conflicts_with = "include_ignored")]
    pub ignored: bool,
    /// Those that are marked `ignore` too
    #[arg(long)]
    pub include_ignored: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Checking")]
pub struct EngineArgs {
    /// At most N iterations of each loop and N nested recursive calls [default: found by search]
    #[arg(long, value_name = "N")]
    pub unwind: Option<u64>,
    /// Only schedules in which threads are preempted at most N times [default: all schedules]
    #[arg(long, value_name = "N")]
    pub preemptions: Option<u64>,
    /// Time for each harness [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Memory for each harness, such as 1G or 500M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<u64>,
    /// Accept leak, misaligned, pointer-arithmetic, arithmetic, uninitialized or aliasing (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = allowable_kind)]
    pub allow: Vec<FindingKind>,
    /// How much aliasing to check: tree or parameters [default: tree, from Rust 1.99 on]
    #[arg(long, value_name = "LEVEL", value_parser = borrows)]
    pub borrows: Option<Borrows>,
    /// Let each call of `malloc`, its kin and Rust's allocator fail
    #[arg(long)]
    pub malloc_may_fail: bool,
    /// Give the program at most N arguments after its name
    #[arg(long, value_name = "N")]
    pub max_args: Option<u16>,
    /// Give each argument and each variable of the environment at most N bytes
    #[arg(long, value_name = "N")]
    pub max_arg_length: Option<u16>,
    /// Also prove that every run ends
    #[arg(long)]
    pub termination: bool,
    /// Make a harness inconclusive unless each of its covers is satisfied
    #[arg(long)]
    pub require_covers: bool,
    /// Neither use nor keep the verdicts of other runs
    #[arg(long, env = "MEMBOUND_NO_CACHE", value_parser = FalseyValueParser::new())]
    pub no_cache: bool,
    /// Have cvc5 confirm each "unsatisfiable" of the other back ends
    #[arg(long)]
    pub cross_check: bool,
    /// Write each query to the solver into DIR/HARNESS, as SMT-LIB
    #[arg(long, value_name = "DIR")]
    pub dump_queries: Option<PathBuf>,
    /// Keep to one policy of merging states, to test it against the others
    #[arg(long, hide = true, value_parser = merging)]
    pub merging: Option<Merging>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    /// Add the lines of unsafe code that no harness reached
    #[arg(long)]
    pub coverage: bool,
    /// Add the engine's counters for each harness, which is then not taken from the cache
    #[arg(long)]
    pub stats: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The form of the report (repeatable) [default: human]
    #[arg(long, value_enum)]
    format: Vec<Format>,
    /// Write it to this file; the first --output is for the first --format, and so on
    #[arg(long, value_name = "PATH")]
    output: Vec<PathBuf>,
    /// Exit with status 3 if no harness reaches unsafe code that is new since this git revision
    #[arg(long, value_name = "REV")]
    pub require_coverage_since: Option<String>,
}

impl OutputArgs {
    /// Each format with its file, if it has one. Exactly one goes to standard output.
    pub fn destinations(&self) -> anyhow::Result<Vec<(Format, Option<&Path>)>> {
        let mut formats =
            if self.format.is_empty() { vec![Format::Human] } else { self.format.clone() };
        let files = self.output.len();
        anyhow::ensure!(formats.len() >= files, "each --output needs its own --format");
        anyhow::ensure!(
            formats.len() <= files + 1,
            "each --format but the last needs its own --output"
        );
        for (index, path) in self.output.iter().enumerate() {
            anyhow::ensure!(
                !self.output[..index].contains(path),
                "--output names {} twice",
                path.display()
            );
        }
        formats.resize(files + 1, Format::Human);
        let paths = self.output.iter().map(|path| Some(&**path));
        Ok(formats.into_iter().zip(paths.chain([None])).collect())
    }

    pub fn needs_coverage(&self) -> bool {
        self.format.contains(&Format::Lcov) || self.require_coverage_since.is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Sarif,
    Junit,
    Github,
    Html,
    Lcov,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ShellArgs {
    /// Print only what is not proved, and the summary
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show the steps to each fault, std's stack frames, and the commands that are run
    #[arg(short, long, action = ArgAction::Count)]
    pub verbose: u8,
    /// When to use colour
    #[arg(long, value_name = "WHEN", env = "CARGO_TERM_COLOR", hide_env = true)]
    pub color: Option<ColorChoice>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Cargo's options")]
pub struct CargoArgs {
    /// Set `cfg(kani)`, and check the harnesses written for Kani too
    #[arg(long, help_heading = "Harness selection")]
    pub kani: bool,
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
    #[arg(skip)]
    pub purpose: Purpose,
}

/// What a build is for, which the subcommand decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Harnesses,
    Tests {
        cfg_miri: bool,
    },
    Fuzzing,
    /// The crate is generated, so its diagnostics are not for the user.
    Audit,
}

impl CargoArgs {
    pub fn is_for_tests(&self) -> bool {
        matches!(self.purpose, Purpose::Tests { .. })
    }

    /// Outside the profile `test`, only `--tests` has cargo check a library or a binary as a test.
    pub fn builds_all_tests(&self) -> bool {
        self.release && self.is_for_tests() && (self.lib || self.bins || !self.bin.is_empty())
    }

    pub fn feature_flags(&self) -> Vec<String> {
        let mut flags: Vec<_> = self.features.iter().map(|it| format!("--features={it}")).collect();
        flags.extend(self.all_features.then(|| "--all-features".to_owned()));
        flags.extend(self.no_default_features.then(|| "--no-default-features".to_owned()));
        flags
    }

    pub fn chooses_targets(&self) -> bool {
        self.lib || self.bins || self.tests || !self.bin.is_empty() || !self.test.is_empty()
    }

    /// Tells apart the ways of building that a project may take turns with.
    pub fn variant(&self) -> String {
        let switches = (self.release, self.tests, self.kani, self.purpose);
        format!("{:?}", (self.feature_flags(), switches, &self.target))
    }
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

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    // Keeps every deadline within what `Instant` can hold.
    const LONGEST: f64 = u32::MAX as f64;
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST))),
        _ => Err("expected a positive number of seconds"),
    }
}

pub fn size(text: &str) -> Result<u64, &'static str> {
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

pub fn borrows(text: &str) -> Result<Borrows, &'static str> {
    match text {
        "tree" => Ok(Borrows::Tree),
        "parameters" => Ok(Borrows::Parameters),
        _ => Err("expected tree or parameters"),
    }
}

fn merging(name: &str) -> Result<Merging, &'static str> {
    match name {
        "always" => Ok(Merging::Always),
        "circuit" => Ok(Merging::Circuit),
        "by-shape" => Ok(Merging::ByShape),
        "by-position" => Ok(Merging::ByPosition),
        "never" => Ok(Merging::Never),
        "inductive" => Ok(Merging::Inductive),
        "folding" => Ok(Merging::Folding),
        _ => Err("expected always, circuit, by-shape, by-position, never, inductive or folding"),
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
