//! `cargo membound completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;

/// Completes `cargo membound`, and leaves other subcommands to whatever completed them before.
/// The generated function is for a command `membound`, so it is shown those words.
const BASH_DISPATCH: &str = r#"
declare -F _cargo >/dev/null || _completion_loader cargo 2>/dev/null
_cargo_with_membound() {
    if [[ ${COMP_WORDS[1]} == membound && $COMP_CWORD -gt 1 ]]; then
        local COMP_WORDS=("${COMP_WORDS[@]:1}") COMP_CWORD=$((COMP_CWORD - 1))
        _membound membound "$2" "$3"
    elif declare -F _cargo >/dev/null; then
        _cargo "$@"
    fi
}
complete -o bashdefault -o default -F _cargo_with_membound cargo
"#;

pub fn run(shell: Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    match shell {
        // Its completions add up, so these can be for cargo itself.
        Shell::Fish => {
            let mut cargo = Command::new("cargo").subcommand(Cli::command().name("membound"));
            clap_complete::generate(shell, &mut cargo, "cargo", &mut script);
        }
        Shell::Bash => {
            clap_complete::generate(shell, &mut Cli::command(), "membound", &mut script);
            script.extend(BASH_DISPATCH.as_bytes());
        }
        // In zsh, cargo's own completion looks for a function of this name.
        _ => clap_complete::generate(shell, &mut Cli::command(), "cargo-membound", &mut script),
    }
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
