//! Directories that are made once and shared by later and concurrent runs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// membound's directory in the user's cache, if there is one that can be written to.
pub fn for_user() -> Option<PathBuf> {
    let directory = membound_solver::cache_directory()?.parent()?.to_owned();
    fs::create_dir_all(&directory).and_then(|()| tempfile::tempfile_in(&directory)).ok()?;
    Some(directory)
}

/// `parent/name`, which `fill` is given to fill unless it exists. The name must cover the contents.
pub fn directory(
    parent: &Path,
    name: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let directory = parent.join(name);
    if directory.is_dir() {
        return Ok(directory);
    }
    let unwritable = || format!("could not write to {}", parent.display());
    let scratch = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let scratch = scratch.with_context(unwritable)?;
    fill(scratch.path())?;
    // The directory appears whole or not at all. If another run got there first, its copy stays,
    // because crates may have been compiled against it already.
    match fs::rename(scratch.path(), &directory) {
        Err(error) if !directory.is_dir() => Err(error).with_context(unwritable),
        _ => Ok(directory),
    }
}
