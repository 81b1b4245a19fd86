//! Finding a clang whose bitcode rustc's LLVM can read, and the flags that keep bugs visible.

use std::cmp::Reverse;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::cache;
use super::toolchain::Toolchain;
use crate::subprocess;

const OLDEST_VERSION: u32 = 14;

const C_EXTENSIONS: [&str; 2] = ["c", "i"];
const CXX_EXTENSIONS: [&str; 6] = ["cpp", "cc", "cxx", "c++", "C", "ii"];

pub const CXX_MODE: &str = "--driver-mode=g++";

const HEADER: &str = include_str!("../../include/membound.h");
const BASELINE: &str = include_str!("../../include/membound_baseline.h");

/// They follow the user's flags, and so override them.
const BITCODE_FLAGS: &[&[&str]] = &[
    &["-c", "-emit-llvm", "-D__MEMBOUND__"],
    // Lines, the names in loop invariants, and the link names that give C++ its full names.
    &["-g", "-gcolumn-info", "-fdebug-info-for-profiling"],
    // Level 0 has no lifetime markers. No pass runs, as passes erase bugs.
    &["-O1", "-Xclang", "-disable-llvm-passes"],
    // A call of libc stays a call, for its model to check.
    &["-fno-builtin", "-U_FORTIFY_SOURCE", "-U__OPTIMIZE__", "-D__NO_INLINE__", "-D__NO_CTYPE"],
    &["-fno-stack-protector"],
    // Its tags tell a number from a member or a struct. No pass acts on them.
    &["-fstrict-aliasing"],
    // The destructors of statics then run as `atexit` handlers.
    &["-fno-use-cxa-atexit"],
    // Only their names tell a compound literal from a temporary, or `p - q` from other subtractions.
    &["-fno-discard-value-names"],
    &["-Xclang", "-fsanitize-minimal-runtime"],
    // libstdc++ then checks its preconditions, and puts the code of `std::string` in the module.
    &["-D_GLIBCXX_ASSERTIONS"],
];

/// These are for C++ alone.
const CXX_FLAGS: &[&[&str]] = &[
    // libstdc++ then tells where the elements of each vector end.
    &["-D_GLIBCXX_SANITIZE_STD_ALLOCATOR", "-D_GLIBCXX_SANITIZE_VECTOR"],
    // A destructor's file then describes the members of its class, wherever the constructor is.
    &["-fstandalone-debug"],
    // A destructor that only calls its base's then stays a function of its own.
    &["-Xclang", "-mno-constructor-aliases"],
    // Vtables then list their classes, and a downcast is checked whatever the visibility of its class.
    &["-Xclang", "-flto-unit", "-Xclang", "-fsanitize-cfi-cross-dso"],
];

const CXX_CHECKS: &str = "cfi-derived-cast,cfi-cast-strict";

/// The sanitizers' checks show what the front end folds, truncates or flattens.
const CHECKS: &str = "alignment,array-bounds,float-cast-overflow,integer-divide-by-zero,\
                      nonnull-attribute,shift-base,shift-exponent,vla-bound";

/// Further checks, each with the flags that define what it forbids and those that undo them.
const OVERFLOW_CHECKS: [(&str, [&str; 2], [&str; 2]); 2] = [
    (
        "signed-integer-overflow",
        ["-fwrapv", "-fno-strict-overflow"],
        ["-fno-wrapv", "-fstrict-overflow"],
    ),
    (
        "pointer-overflow",
        ["-fwrapv-pointer", "-fno-strict-overflow"],
        ["-fno-wrapv-pointer", "-fstrict-overflow"],
    ),
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Clang {
    pub path: PathBuf,
    pub version: u32,
    /// The directory that holds the two headers.
    include: PathBuf,
}

impl Clang {
    /// The `chosen` one, or else the newest on `PATH` that will do.
    pub fn find(
        chosen: Option<&Path>,
        toolchain: &Toolchain,
        cache: &Path,
    ) -> Result<Option<Clang>> {
        let readable = OLDEST_VERSION..=toolchain.llvm_version;
        let found = match chosen {
            Some(path) => {
                let version = version_of(path)?;
                ensure!(
                    readable.contains(&version),
                    "{} is clang {version}, and rustc {} reads the bitcode of clang {} to {}",
                    path.display(),
                    toolchain.release,
                    readable.start(),
                    readable.end()
                );
                // A build script's compiler runs in another directory.
                let is_relative = path.components().count() > 1;
                Some((version, if is_relative { std::path::absolute(path)? } else { path.into() }))
            }
            None => newest_on_path(toolchain.llvm_version),
        };
        let Some((version, path)) = found else { return Ok(None) };
        let include = cache::directory(
            cache,
            &format!("include-{}", super::key([HEADER, BASELINE])),
            |to| {
                std::fs::write(to.join("membound_baseline.h"), BASELINE)?;
                Ok(std::fs::write(to.join("membound.h"), HEADER)?)
            },
        )?;
        Ok(Some(Clang { path, version, include }))
    }

    /// The start of a command, for the user's flags and then `source` to follow.
    pub fn command(&self, source: &Path) -> Command {
        let mut command = subprocess::command(&self.path);
        // The default of GCC 11 and of every later clang.
        if self.version < 16 && has_extension(source, &CXX_EXTENSIONS) {
            command.arg("-std=gnu++17");
        }
        // Otherwise a struct that is returned is built in the caller's variable, and outlives its
        // function. C++ lets a program count on that.
        if has_extension(source, &C_EXTENSIONS) {
            command.arg("-fno-elide-constructors");
        }
        // Otherwise any array at the end of a struct is taken to be flexible.
        if self.version >= 15 {
            command.arg("-fstrict-flex-arrays=1");
        }
        command
    }

    /// Ends a command that names one source file.
    pub fn emit_bitcode(&self, command: &mut Command, output: &Path) {
        let mut checks =
            checks_under(command.get_args().filter_map(|flag| flag.to_str()).collect());
        if command.get_args().any(selects_cxx) {
            command.args(CXX_FLAGS.concat());
            checks = format!("{checks},{CXX_CHECKS}");
        }
        command.args(BITCODE_FLAGS.concat());
        command.arg("-include").arg(self.include.join("membound_baseline.h"));
        for flag in ["-fsanitize", "-fsanitize-recover"] {
            command.args(["-Xclang", &format!("{flag}={checks}")]);
        }
        command.arg("-idirafter").arg(&self.include).arg("-o").arg(output);
    }

    /// Changes with anything that changes the bitcode.
    pub fn key(&self) -> String {
        let identity = format!("{:?} {} {:?}", self.path, self.version, self.include);
        let flags = [BITCODE_FLAGS, CXX_FLAGS].concat().concat();
        super::key(flags.into_iter().chain([CHECKS, CXX_CHECKS, &identity]))
    }
}

/// Whether it is a C++ file, or a flag such as `-xc++` that has a file taken for one.
fn selects_cxx(argument: &OsStr) -> bool {
    has_extension(Path::new(argument), &CXX_EXTENSIONS)
        || ["c++", "-xc++", CXX_MODE].iter().any(|flag| argument == *flag)
}

fn checks_under(flags: Vec<&str>) -> String {
    let overflows = OVERFLOW_CHECKS.iter().filter(|(_, defining, undoing)| {
        let last = flags.iter().rfind(|flag| defining.contains(flag) || undoing.contains(flag));
        last.is_none_or(|flag| undoing.contains(flag))
    });
    overflows.fold(CHECKS.to_owned(), |checks, (name, ..)| format!("{checks},{name}"))
}

/// What to tell a user who has none.
pub fn how_to_install(toolchain: &Toolchain) -> String {
    let newest = toolchain.llvm_version;
    format!(
        "install clang {OLDEST_VERSION} to {newest} (on Debian, `apt install clang-{newest}` or \
         `apt install clang`), or name one with --clang"
    )
}

/// Whether the name is that of a C or C++ source file.
pub fn is_source(path: &Path) -> bool {
    has_extension(path, &C_EXTENSIONS) || has_extension(path, &CXX_EXTENSIONS)
}

pub fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension == *wanted))
}

/// A Rust target's name is clang's too, but for the extensions in that of RISC-V.
pub fn target_flag(target: &str) -> String {
    match target.split_once('-') {
        Some((arch, rest)) if arch.starts_with("riscv32") || arch.starts_with("riscv64") => {
            format!("--target={}-{rest}", &arch[.."riscv32".len()])
        }
        _ => format!("--target={target}"),
    }
}

/// A number in the name is trusted, because asking takes as long as compiling a small file.
fn newest_on_path(newest: u32) -> Option<(u32, PathBuf)> {
    let path = env::var_os("PATH")?;
    let called = |name: String| {
        let candidates = env::split_paths(&path).map(move |directory| directory.join(&name));
        candidates.filter(|file| file.is_absolute() && file.is_file())
    };
    let mut versions = (OLDEST_VERSION..=newest).rev();
    let numbered = versions.find_map(|n| Some((n, called(format!("clang-{n}")).next()?)));
    if numbered.as_ref().is_some_and(|&(version, _)| version == newest) {
        return numbered;
    }
    let plain = called("clang".into()).filter_map(|file| Some((version_of(&file).ok()?, file)));
    let readable = plain.filter(|(version, _)| (OLDEST_VERSION..=newest).contains(version));
    numbered.into_iter().chain(readable).min_by_key(|&(version, _)| Reverse(version))
}

fn version_of(clang: &Path) -> Result<u32> {
    let text = subprocess::output(subprocess::command(clang).arg("--version"))?;
    let version = text.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next());
    let version = version.and_then(|major| major.parse().ok());
    version.with_context(|| format!("{} is not clang", clang.display()))
}
