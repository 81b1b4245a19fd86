//! Messages about the run itself, in cargo's style, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::ShellArgs;

pub const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();
pub const BAD: Style = AnsiColor::BrightRed.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
    VeryVerbose,
}

pub struct Shell {
    pub verbosity: Verbosity,
    color: Option<clap::ColorChoice>,
}

impl Shell {
    pub fn new(args: &ShellArgs) -> Shell {
        match args.color {
            Some(clap::ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
            Some(clap::ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
            Some(clap::ColorChoice::Auto) | None => {}
        }
        let verbosity = match args.verbose {
            0 if args.quiet => Verbosity::Quiet,
            0 => Verbosity::Normal,
            1 => Verbosity::Verbose,
            _ => Verbosity::VeryVerbose,
        };
        Shell { verbosity, color: args.color }
    }

    pub fn status(&self, verb: &str, message: impl Display) {
        if self.verbosity > Verbosity::Quiet {
            say(format_args!("{GOOD}{verb:>12}{GOOD:#} {message}"));
        }
    }

    pub fn warn(&self, message: impl Display) {
        say(format_args!("{UNSURE}warning{UNSURE:#}: {message}"));
    }

    pub fn running(&self, command: &Command) {
        if self.verbosity >= Verbosity::Verbose {
            self.status("Running", format_args!("`{command:?}`"));
        }
    }

    /// The flags that make cargo speak as this shell does.
    pub fn cargo_flags(&self) -> Vec<String> {
        let verbosity = match self.verbosity {
            Verbosity::Quiet => Some("--quiet"),
            Verbosity::Normal => None,
            Verbosity::Verbose => Some("-v"),
            Verbosity::VeryVerbose => Some("-vv"),
        };
        let color = self.color.map(|color| format!("--color={color}"));
        verbosity.map(str::to_owned).into_iter().chain(color).collect()
    }

    /// A bar for `total` harnesses, hidden unless standard error is a terminal.
    pub fn progress(&self, total: usize) -> ProgressBar {
        if self.verbosity == Verbosity::Quiet || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let template = "    Checking [{bar:25}] {pos}/{len} {elapsed}: {wide_msg}";
        let style = ProgressStyle::with_template(template).expect("the template is well-formed");
        let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("=> "));
        bar.enable_steady_tick(Duration::from_millis(500));
        bar
    }
}

pub fn error(error: &anyhow::Error) {
    // Whoever closed the pipe wants no more output.
    let closed_pipe = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if closed_pipe != Some(io::ErrorKind::BrokenPipe) {
        say(format_args!("{BAD}error{BAD:#}: {error:#}"));
    }
}

/// Unlike `eprintln!`, does not panic when standard error is closed.
pub fn say(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// One word for a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.,:/=+@".contains(c);
    if word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// "1 harness", "2 harnesses".
pub fn harnesses(count: usize) -> String {
    format!("{count} harness{}", if count == 1 { "" } else { "es" })
}

/// As short as it can be for a shell in the current directory.
pub fn spell(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    quote(&path.strip_prefix(here).unwrap_or(path).to_string_lossy())
}
