//! The part that build scripts run as their C and C++ compiler.
//!
//! It runs the real compiler unchanged, then has clang compile the same source to bitcode. That is
//! kept under the hash of the object, by which [`super::native`] finds it from any archive.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use cargo_config2::Config;
use serde::{Deserialize, Serialize};

use super::clang::{self, Clang};
use super::reads::Reads;
use super::toolchain::Toolchain;
use crate::subprocess;

const VARIABLE: &str = "MEMBOUND_CAPTURE";

/// The directory in a build script's `OUT_DIR` that holds what was captured.
pub const STORE: &str = "membound-bitcode";
pub const BITCODE: &str = "bc";
/// The extension of the file that says why there is no bitcode.
pub const FAILURE: &str = "failure";
/// The extension of the make rule that lists the headers.
const RULE: &str = "d";

/// GCC only warns of these, and so did clang before 16.
const LENIENCE: [&str; 6] = [
    "-w",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    C,
    Cxx,
}

impl Driver {
    const ALL: [Driver; 2] = [Driver::C, Driver::Cxx];

    /// The variable that the `cc` crate reads, the default that it has, and our link's name.
    fn names(self) -> [&'static str; 3] {
        match self {
            Driver::C => ["CC", "cc", "membound-cc"],
            Driver::Cxx => ["CXX", "c++", "membound-c++"],
        }
    }
}

/// What the command tells this part.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    task: Task,
    target: String,
    /// For each driver, the command that a plain build would run.
    real: [Vec<String>; 2],
}

#[derive(Serialize, Deserialize)]
enum Task {
    Capture(Clang),
    /// For a replay, which needs no bitcode. It has the sanitizer's name.
    Sanitize(String),
}

impl Settings {
    pub fn new(clang: Clang, toolchain: &Toolchain, config: &Config) -> Settings {
        let real = Driver::ALL.map(|driver| real_compiler(driver, &clang.path, toolchain, config));
        Settings { task: Task::Capture(clang), target: toolchain.target.clone(), real }
    }

    pub fn sanitizing(sanitizer: &str, toolchain: &Toolchain, config: &Config) -> Settings {
        let real =
            Driver::ALL.map(|driver| real_compiler(driver, "clang".as_ref(), toolchain, config));
        Settings {
            task: Task::Sanitize(sanitizer.to_owned()),
            target: toolchain.target.clone(),
            real,
        }
    }

    pub fn key(&self) -> String {
        let code = [include_str!("capture.rs"), include_str!("reads.rs")].concat();
        let task = match &self.task {
            Task::Capture(clang) => clang.key(),
            Task::Sanitize(name) => name.clone(),
        };
        super::key([task, format!("{:?}", self.real), code])
    }

    /// Links in `directory` stand for the compilers, because cmake takes a path and no arguments.
    pub fn install(&self, cargo: &mut Command, config: &Config, directory: &Path) -> Result<()> {
        let executable = env::current_exe()?;
        for [variable, _, name] in Driver::ALL.map(Driver::names) {
            let link = directory.join(name);
            if fs::read_link(&link).ok().as_ref() != Some(&executable) {
                replace_link(&executable, &link, directory)
                    .with_context(|| format!("could not write {}", link.display()))?;
            }
            // A shell between cargo and the build script may drop a name with a hyphen.
            for target in [self.target.clone(), identifier(&self.target)] {
                impose(cargo, config, &format!("{variable}_{target}"), link.as_os_str());
            }
        }
        // A cache in front of the links would answer without running them.
        impose(cargo, config, "CCACHE_DISABLE", "1".as_ref());
        for launcher in ["CMAKE_C_COMPILER_LAUNCHER", "CMAKE_CXX_COMPILER_LAUNCHER"] {
            impose(cargo, config, launcher, "".as_ref());
        }
        cargo.env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }
}

/// Sets a variable for build scripts, even if `[env]` in cargo's configuration forces another value.
fn impose(cargo: &mut Command, config: &Config, name: &str, value: &OsStr) {
    cargo.env(name, value);
    if config.env.get(name).is_some_and(|configured| configured.force) {
        let [name, value] = [name, &value.to_string_lossy()].map(toml::Value::from);
        cargo.arg(format!("--config=env.{name}.value={value}"));
        cargo.arg(format!("--config=env.{name}.relative=false"));
    }
}

fn replace_link(original: &Path, link: &Path, directory: &Path) -> std::io::Result<()> {
    fs::create_dir_all(directory)?;
    let scratch = tempfile::tempdir_in(directory)?;
    std::os::unix::fs::symlink(original, scratch.path().join("link"))?;
    fs::rename(scratch.path().join("link"), link)
}

fn identifier(target: &str) -> String {
    target.replace(['-', '.'], "_")
}

/// Follows the `cc` crate, but for another target has clang in place of its table of cross tools.
fn real_compiler(driver: Driver, clang: &Path, tools: &Toolchain, config: &Config) -> Vec<String> {
    let [variable, default, _] = driver.names();
    let is_cross = tools.target != tools.host;
    let names = [
        format!("{variable}_{}", tools.target),
        format!("{variable}_{}", identifier(&tools.target)),
        format!("{}_{variable}", if is_cross { "TARGET" } else { "HOST" }),
        variable.to_owned(),
    ];
    let value = names.iter().find_map(|name| match (config.env.get(name), env::var_os(name)) {
        (Some(configured), inherited) if configured.force || inherited.is_none() => {
            Some(configured.value.clone())
        }
        (_, inherited) => inherited,
    });
    let value = value.unwrap_or_default().to_string_lossy().trim().to_owned();
    match (value.as_str(), driver) {
        ("", _) if !is_cross => vec![default.to_owned()],
        ("", Driver::C) => vec![clang.to_string_lossy().into()],
        ("", Driver::Cxx) => vec![clang.to_string_lossy().into(), clang::CXX_MODE.to_owned()],
        _ if Path::new(&value).is_file() => vec![value],
        _ => value.split_whitespace().map(str::to_owned).collect(),
    }
}

/// The compiler that this process stands for, if it was started through one of the links.
pub fn requested() -> Option<Driver> {
    let program = PathBuf::from(env::args_os().next()?);
    Driver::ALL.into_iter().find(|driver| program.ends_with(driver.names()[2]))
}

pub fn run(driver: Driver) -> Result<ExitCode> {
    let settings = env::var(VARIABLE).context("this compiler works only under `cargo membound`")?;
    let settings: Settings = serde_json::from_str(&settings).context("bad MEMBOUND_CAPTURE")?;
    let (program, words) = settings.real[driver as usize].split_first().context("no compiler")?;
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let mut real = subprocess::command(program);
    real.args(words).args(&arguments).stdin(std::process::Stdio::inherit());
    let unrunnable = |error| anyhow!("could not run `{program}`: {error}");

    // Before its flags, the command may name a wrapper and a compiler.
    let flags = words.iter().skip_while(|word| !word.starts_with('-')).map(OsString::from);
    let compilation = Compilation::parse(flags.chain(arguments).flat_map(expanded));
    // What a build dependency compiles for the host is in no unit.
    let is_for_target = |out: &PathBuf| out.iter().any(|part| *part == *settings.target);
    let out = env::var_os("OUT_DIR").map(PathBuf::from).filter(is_for_target);
    if let (Task::Sanitize(name), Some(_)) = (&settings.task, &out) {
        real.args(["-g", "-fno-omit-frame-pointer"]).arg(format!("-fsanitize={name}"));
    }
    let (Task::Capture(clang), Some(compilation), Some(out)) = (&settings.task, compilation, out)
    else {
        return Err(unrunnable(real.exec()));
    };
    let status = real.status().map_err(unrunnable)?;
    if !status.success() {
        return Ok(ExitCode::from(status.code().unwrap_or(1) as u8));
    }
    for source in &compilation.sources {
        let default = || Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        let object = compilation.output.clone().unwrap_or_else(default);
        // A probe may compile to `/dev/null` or to standard output.
        if object.is_file() {
            let name = out.join(STORE).join(super::sha256([fs::read(&object)?]));
            store(&name, |to| settings.compile(clang, driver, &compilation.flags, source, to))
                .with_context(|| format!("could not write to {}", out.display()))?;
            let flags: Vec<&str> = compilation.flags.iter().filter_map(|it| it.to_str()).collect();
            Reads::note(&out.join(STORE), source, &flags, &name.with_extension(RULE))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The words in the file that `@FILE` names. As for a compiler, it stays if that cannot be read.
fn expanded(argument: OsString) -> Vec<OsString> {
    let file = argument.to_str().and_then(|it| it.strip_prefix('@'));
    match file.and_then(|it| shlex::split(&fs::read_to_string(it).ok()?)) {
        Some(words) => words.into_iter().map(OsString::from).collect(),
        None => vec![argument],
    }
}

/// What clang cannot compile fails no build. It matters only to a harness that calls it.
fn store(name: &Path, compile: impl FnOnce(&Path) -> Result<()>) -> std::io::Result<()> {
    fs::create_dir_all(name.parent().unwrap_or(name))?;
    let bitcode = name.with_extension(BITCODE);
    let _ = fs::remove_file(&bitcode);
    compile(&bitcode).or_else(|why| fs::write(name.with_extension(FAILURE), why.to_string()))
}

impl Settings {
    fn compile(
        &self,
        clang: &Clang,
        driver: Driver,
        flags: &[OsString],
        source: &Path,
        to: &Path,
    ) -> Result<()> {
        let mut flags = flags.to_vec();
        loop {
            let mut command = clang.command(source);
            command.args((driver == Driver::Cxx).then_some(clang::CXX_MODE));
            command.arg(clang::target_flag(&self.target)).args(&flags).args(LENIENCE);
            command.args(["-MD", "-MT", "bitcode", "-MF"]).arg(to.with_extension(RULE));
            clang.emit_bitcode(command.arg("-fno-color-diagnostics").arg(source), to);
            let Err(complaint) = subprocess::output(&mut command) else { return Ok(()) };
            let complaint = format!("{complaint:#}");
            let before = flags.len();
            flags.retain(|flag| !is_called_unknown(flag, &complaint));
            if flags.len() == before {
                let error = complaint.lines().find(|line| line.contains("error: "));
                bail!("clang could not compile it: {}", error.unwrap_or(&complaint));
            }
        }
    }
}

/// The flags were chosen for the real compiler, which is often GCC.
fn is_called_unknown(flag: &OsStr, complaint: &str) -> bool {
    let forms = ["unknown argument:", "unknown argument"];
    forms.iter().any(|form| complaint.contains(&format!("{form} '{}'", flag.to_string_lossy())))
}

/// A command line that compiles C or C++ to objects.
#[derive(Debug, Default, PartialEq)]
struct Compilation {
    /// Those that bear on what the program means.
    flags: Vec<OsString>,
    sources: Vec<PathBuf>,
    output: Option<PathBuf>,
}

impl Compilation {
    fn parse(mut arguments: impl Iterator<Item = OsString>) -> Option<Compilation> {
        const WITH_VALUE: [&str; 9] =
            ["-D", "-U", "-I", "-x", "-include", "-imacros", "-isystem", "-iquote", "-Xclang"];
        const DROPPED: [&str; 13] = [
            "-O",
            "-g",
            "-M",
            "-Wp,-M",
            "-flto",
            "-ffat-lto",
            "-fembed-bitcode",
            "-fsanitize",
            "-fprofile",
            "-fcoverage",
            "-ftest-coverage",
            "--coverage",
            "-save-temps",
        ];
        let (mut parsed, mut makes_objects) = (Compilation::default(), false);
        while let Some(argument) = arguments.next() {
            match &*argument.to_string_lossy() {
                "-E" | "-S" | "-M" | "-MM" | "-fsyntax-only" => return None,
                "-c" => makes_objects = true,
                "--" => {}
                "-Ofast" => parsed.flags.push("-ffast-math".into()),
                "-o" => parsed.output = Some(arguments.next()?.into()),
                "-MF" | "-MT" | "-MQ" | "-MJ" => drop(arguments.next()),
                flag if WITH_VALUE.contains(&flag) => {
                    parsed.flags.extend([flag.into(), arguments.next()?]);
                }
                flag if flag.starts_with("-o") => parsed.output = Some(flag[2..].into()),
                flag if DROPPED.iter().any(|prefix| flag.starts_with(prefix)) => {}
                flag if flag.starts_with("-W") && !flag.starts_with("-Wp,") => {}
                "-pedantic-errors" => {}
                word if !word.starts_with('-') && clang::is_source(Path::new(word)) => {
                    parsed.sources.push(PathBuf::from(&argument));
                }
                _ => parsed.flags.push(argument.clone()),
            }
        }
        (makes_objects && !parsed.sources.is_empty()).then_some(parsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Compilation> {
        Compilation::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn keeps_the_flags_that_bear_on_meaning() {
        let line = "-O3 -g -fwrapv -Werror -D -O -MD -MF a.d -include b.c -flto -o a.o -c -- a.c";
        let expected = Compilation {
            flags: ["-fwrapv", "-D", "-O", "-include", "b.c"].map(OsString::from).to_vec(),
            sources: vec!["a.c".into()],
            output: Some("a.o".into()),
        };
        assert_eq!(parse(line), Some(expected));
        assert_eq!(parse("-Ofast -c a.c").unwrap().flags, ["-ffast-math"]);
    }

    #[test]
    fn leaves_other_jobs_alone() {
        for line in ["--version", "-E -c a.c", "a.c -o a", "-c a.S -o a.o", "-c a.c -o"] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
