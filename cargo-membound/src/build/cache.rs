//! Directories that are made once and shared by later and concurrent runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::fingerprint::{Filter, Fingerprint, Listing, Watch};
use super::sealed;

/// The file in each directory that has the fingerprint of the others.
const SEAL: &str = ".seal";

/// membound's directory in the user's cache, if there is one that can be written to.
pub fn for_user() -> Option<PathBuf> {
    let directory = membound_solver::cache_directory()?.parent()?.to_owned();
    fs::create_dir_all(&directory).and_then(|()| tempfile::tempfile_in(&directory)).ok()?;
    Some(directory)
}

/// `parent/name`, which `fill` is given to fill unless it is there and undamaged. The name must
/// cover the contents.
pub fn directory(
    parent: &Path,
    name: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let directory = parent.join(name);
    if is_intact(&directory) {
        return Ok(directory);
    }
    let unwritable = || format!("could not write to {}", parent.display());
    let scratch = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let scratch = scratch.with_context(unwritable)?;
    fill(scratch.path())?;
    seal(scratch.path(), &listing(scratch.path()).fingerprint()).with_context(unwritable)?;
    // The directory appears whole or not at all. If another run got there first, its copy stays,
    // because crates may have been compiled against it already.
    let lock = File::open(parent).with_context(unwritable)?;
    let _ = lock.lock();
    if !is_intact(&directory) {
        remove(&directory)
            .and_then(|()| fs::rename(&scratch, &directory))
            .with_context(unwritable)?;
    }
    Ok(directory)
}

/// Whether it is as it was made.
pub fn is_intact(directory: &Path) -> bool {
    let Some(then) = sealed::read::<Fingerprint>(&directory.join(SEAL)) else { return false };
    // Restoring a cache changes the times of its files. With a new seal they are read only once.
    listing(directory).is_untouched_since(&then) || adopt(directory, &[then.contents()])
}

/// Seals a directory anew, if its contents have one of these digests.
pub fn adopt(directory: &Path, digests: &[&str]) -> bool {
    let fingerprint = listing(directory).fingerprint();
    let is_known = digests.contains(&fingerprint.contents());
    if is_known {
        // In a cache that cannot be written to, the files are read again next time.
        let _ = seal(directory, &fingerprint);
    }
    is_known
}

/// A digest of a directory that [`directory`] gave. One that was made again may have another, and
/// then nothing that was compiled against the first can be used.
pub fn digest(directory: &Path) -> String {
    let fingerprint: Option<Fingerprint> = sealed::read(&directory.join(SEAL));
    fingerprint.map(|it| it.contents().to_owned()).unwrap_or_default()
}

/// A file or a directory, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn listing(directory: &Path) -> Listing {
    Listing::of(&[Watch::Tree(directory.to_owned(), Filter::All)])
}

fn seal(directory: &Path, fingerprint: &Fingerprint) -> io::Result<()> {
    sealed::write(&directory.join(SEAL), fingerprint)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn files_with_new_times_are_read_once_and_damage_is_still_seen() {
        let parent = tempfile::tempdir().unwrap();
        let made = directory(parent.path(), "made", |to| Ok(fs::write(to.join("file"), "one")?));
        let made = made.unwrap();
        let is_untouched =
            || listing(&made).is_untouched_since(&sealed::read(&made.join(SEAL)).unwrap());
        File::open(made.join("file")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!is_untouched() && is_intact(&made) && is_untouched());
        fs::write(made.join("file"), "two").unwrap();
        assert!(!is_intact(&made));
    }
}
