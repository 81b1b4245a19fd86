//! Where cvc5's shared library is looked for.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The release that the cache holds. Any release of the same series serves.
pub const RELEASE: &str = "1.4.2";
pub const SERIES: &str = "1.4.";

/// `$MEMBOUND_CVC5` if it is set, whatever it names; else the system's library, else the cached.
pub fn installed_library() -> Option<PathBuf> {
    if let Some(path) = variable("MEMBOUND_CVC5") {
        return Some(path);
    }
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let system = ["/usr/local/lib", "/usr/local/lib64", &multiarch, "/usr/lib64", "/usr/lib"];
    let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::split_paths(&search_path)
        .filter(|directory| directory.is_absolute())
        .chain(system.map(PathBuf::from))
        .chain(cache_directory().map(|cache| cache.join("cvc5.libs")))
        .find_map(|directory| library_in(&directory))
}

/// Where the unpacked `cvc5.libs` folder of cvc5's Python wheel is kept.
pub fn cache_directory() -> Option<PathBuf> {
    let cache = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
    let cache = cache.or_else(|| Some(variable("HOME")?.join(".cache")))?;
    Some(cache.join("membound").join(format!("cvc5-{RELEASE}")))
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The file name must show the version, so that a system's older cvc5 does not hide the cached one.
fn library_in(directory: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(directory).ok()?.flatten();
    entries
        .filter(|entry| is_supported(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .max()
}

fn is_supported(file_name: &str) -> bool {
    file_name.split_once(".so.").is_some_and(|(stem, version)| {
        (stem == "libcvc5" || stem.starts_with("libcvc5-")) && version.starts_with(SERIES)
    })
}

#[cfg(test)]
mod tests {
    use super::is_supported;

    #[test]
    fn only_the_main_library_of_the_right_series_is_picked() {
        assert!(is_supported("libcvc5-558d13ae.so.1.4.2"));
        assert!(is_supported("libcvc5.so.1.4.0"));
        assert!(!is_supported("libcvc5parser-2f6edf78.so.1.4.2"));
        assert!(!is_supported("libcvc5.so.1.0.3"));
        assert!(!is_supported("libcvc5.so.1"));
    }
}
