//! Running other programs.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// A command whose process ends when the thread that started it does, however that ends.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which is allowed between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
    command
}

/// The command's standard output. If it fails, the error is what it wrote to standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let text = String::from_utf8(bytes(command)?);
    text.with_context(|| format!("`{}` did not print UTF-8", command.get_program().display()))
}

/// The same for output that quotes the user's files.
pub fn bytes(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("could not run `{program}`"))?;
    if !output.status.success() {
        match String::from_utf8_lossy(&output.stderr).trim() {
            "" => bail!("`{program}` failed ({})", output.status),
            complaint => bail!("{}", complaint.strip_prefix("error: ").unwrap_or(complaint)),
        }
    }
    Ok(output.stdout)
}
