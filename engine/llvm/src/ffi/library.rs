//! Finds and loads the `libLLVM` that ships with a Rust toolchain.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use libloading::Library;

use super::entry_points::{self, LLVMParseCommandLineOptions};

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// `GlobalValue::materialize`. The C API reads a function's body only as a side effect of running
/// passes, and then ends the process if the body is damaged.
pub(super) const MATERIALIZE: &str = "_ZN4llvm11GlobalValue11materializeEv";

/// These are not in every LLVM from 19 on, and their callers can do without.
const OPTIONAL: [&str; 10] = [
    "LLVMDbgRecordGetKind",
    "LLVMDbgVariableRecordGetExpression",
    "LLVMDbgVariableRecordGetValue",
    "LLVMDbgVariableRecordGetVariable",
    "LLVMGetDINodeTag",
    "LLVMGetFirstDbgRecord",
    "LLVMGetNextDbgRecord",
    "LLVMGetSwitchCaseValue",
    "LLVMParseIRInContext",
    "LLVMParseIRInContext2",
];

/// The shared LLVM library of the toolchain at `sysroot`.
pub fn find_library(sysroot: &Path) -> Result<PathBuf, String> {
    let directory = sysroot.join("lib");
    library_in(&directory).ok_or_else(|| {
        format!(
            "no shared LLVM library in {}: membound reads bitcode with the one that rustup's \
             toolchains ship (`rustup toolchain install stable`)",
            directory.display()
        )
    })
}

/// The largest candidate, since a linker script may lie beside the library under a like name.
fn library_in(directory: &Path) -> Option<PathBuf> {
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libLLVM") && (name.contains(".so") || name.ends_with(".dylib"))
    };
    let paths = directory.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_library);
    paths.filter_map(|path| Some((path.metadata().ok()?.len(), path))).max().map(|found| found.1)
}

/// Makes `path` the LLVM of this process, unless one is loaded already.
///
/// Without this call, the first program to be opened loads the first LLVM along the loader's
/// search path, or else that of the `rustc` in use.
pub fn load_library(path: &Path) -> Result<(), String> {
    load_once(|| Ok(path.to_owned()))
}

pub(super) fn ensure_loaded() -> Result<(), String> {
    load_once(|| {
        let variables = ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
        let lists: Vec<_> = variables.into_iter().filter_map(std::env::var_os).collect();
        let mut directories = lists.iter().flat_map(std::env::split_paths);
        let found = directories.find_map(|directory| library_in(&directory));
        found.map_or_else(|| find_library(&default_sysroot()?), Ok)
    })
}

fn load_once(find: impl FnOnce() -> Result<PathBuf, String>) -> Result<(), String> {
    static LOADING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = LOADING.lock();
    if LIBRARY.get().is_some() {
        return Ok(());
    }
    let path = find()?;
    // SAFETY: LLVM's initialisers only register its own options and tables.
    let library = unsafe { Library::new(&path) }.map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), |e| e.to_string());
        format!("cannot load {}: {cause}", path.display())
    })?;
    let mut needed =
        entry_points::NAMES.iter().chain([&MATERIALIZE]).filter(|n| !OPTIONAL.contains(n));
    if let Some(name) = needed.find(|name| address_in(&library, name).is_none()) {
        return Err(format!("{} lacks {name}: membound needs LLVM 19 or later", path.display()));
    }
    LIBRARY.get_or_init(|| library);
    // Upgrading debug info runs the verifier, which prints, and aborts on a broken module.
    let arguments = [c"membound".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
    // SAFETY: the strings are static and null-terminated, and the count is the array's length.
    unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) };
    Ok(())
}

fn default_sysroot() -> Result<PathBuf, String> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    match Command::new(rustc).args(["--print", "sysroot"]).output() {
        Ok(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).trim().into())
        }
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        Err(error) => Err(error.to_string()),
    }
    .map_err(|cause| format!("cannot ask rustc where its LLVM library is: {cause}"))
}

fn address_in(library: &Library, name: &str) -> Option<usize> {
    // SAFETY: the symbol is only taken as an address here.
    unsafe { library.get::<*mut c_void>(name.as_bytes()) }.ok().map(|symbol| *symbol as usize)
}

pub(super) fn provides(name: &str) -> bool {
    LIBRARY.get().is_some_and(|library| address_in(library, name).is_some())
}

pub(super) fn address_of(name: &str) -> usize {
    let address = LIBRARY.get().and_then(|library| address_in(library, name));
    address.expect("a session loads the library, which checks its symbols")
}
