//! Finds and loads the `libLLVM` that a Rust toolchain uses.

use std::ffi::{c_uint, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use libloading::Library;

use super::entry_points::{self, LLVMParseCommandLineOptions};

/// Names the library to use in place of the toolchain's.
pub const LIBRARY_VARIABLE: &str = "MEMBOUND_LLVM";

/// The first whose C API tells which variable a slot holds.
const OLDEST_VERSION: u32 = 22;

/// With its major version.
static LIBRARY: OnceLock<(Library, u32)> = OnceLock::new();

/// `GlobalValue::materialize`. The C API reads a function's body only as a side effect of running
/// passes, and then ends the process if the body is damaged.
pub(super) const MATERIALIZE: &str = "_ZN4llvm11GlobalValue11materializeEv";

/// The shared LLVM library of the toolchain at `sysroot`.
pub fn find_library(sysroot: &Path) -> Result<PathBuf, String> {
    shipped_in(&sysroot.join("lib")).or_else(|| linked_by(&sysroot.join("bin/rustc"))).ok_or_else(
        || {
            format!(
                "the rustc in {} has no shared LLVM library, with which membound reads bitcode\n\
                 help: use a toolchain from rustup, or set {LIBRARY_VARIABLE} to a libLLVM that is \
                 as new as the one that `rustc -vV` names",
                sysroot.display()
            )
        },
    )
}

/// rustup's has `rust` in its name, unlike the several that a sysroot of `/usr` may hold. A linker
/// script lies beside it under a like name, so the largest is taken.
fn shipped_in(directory: &Path) -> Option<PathBuf> {
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libLLVM") && name.contains("-rust-")
    };
    let paths = directory.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_library);
    paths.filter_map(|path| Some((path.metadata().ok()?.len(), path))).max().map(|found| found.1)
}

/// A distribution's rustc uses the system's LLVM, which only the loader can find.
fn linked_by(rustc: &Path) -> Option<PathBuf> {
    let listing = Command::new("ldd").arg(rustc).output().ok()?.stdout;
    String::from_utf8_lossy(&listing).lines().find_map(|line| {
        let (_, place) = line.trim_start().strip_prefix("libLLVM")?.split_once(" => ")?;
        Some(PathBuf::from(place.rsplit_once(" (")?.0))
    })
}

/// Makes `path` the LLVM of this process unless one is loaded already, and gives the major version.
///
/// Without this call, the first program to be opened loads the library that [`LIBRARY_VARIABLE`]
/// names, or else that of the `rustc` in use.
pub fn load_library(path: &Path) -> Result<u32, String> {
    load_once(|| Ok(path.to_owned()))
}

pub(super) fn ensure_loaded() -> Result<u32, String> {
    load_once(|| match std::env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => Ok(path.into()),
        None => find_library(&default_sysroot()?),
    })
}

fn load_once(find: impl FnOnce() -> Result<PathBuf, String>) -> Result<u32, String> {
    static LOADING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = LOADING.lock();
    if let Some(&(_, version)) = LIBRARY.get() {
        return Ok(version);
    }
    let path = find()?;
    // SAFETY: LLVM's initialisers only register its own options and tables.
    let library = unsafe { Library::new(&path) }.map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), |e| e.to_string());
        format!("cannot load {}: {cause}", path.display())
    })?;
    let version = version_of(&library).filter(|&version| version >= OLDEST_VERSION);
    let version = version
        .ok_or_else(|| format!("{} is not LLVM {OLDEST_VERSION} or later", path.display()))?;
    let mut needed = entry_points::NAMES.iter().chain([&MATERIALIZE]);
    if let Some(name) = needed.find(|name| address_in(&library, name).is_none()) {
        return Err(format!("{} lacks {name}, which membound needs", path.display()));
    }
    LIBRARY.get_or_init(|| (library, version));
    // Upgrading debug info runs the verifier, which prints, and aborts on a broken module.
    let arguments = [c"membound".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
    // SAFETY: the strings are static and null-terminated, and the count is the array's length.
    unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) };
    Ok(version)
}

fn version_of(library: &Library) -> Option<u32> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: this is the function's signature, and it only writes the three numbers.
    unsafe {
        library.get::<GetVersion>(b"LLVMGetVersion").ok()?(&mut major, &mut minor, &mut patch)
    };
    Some(major)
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

pub(crate) fn loaded_version() -> u32 {
    LIBRARY.get().expect("a session loads the library").1
}

pub(super) fn address_of(name: &str) -> usize {
    let address = LIBRARY.get().and_then(|(library, _)| address_in(library, name));
    address.expect("a session loads the library, which checks its symbols")
}
