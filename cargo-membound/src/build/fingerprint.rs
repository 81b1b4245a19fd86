//! Whether files still have the contents that they had.
//!
//! No program can set a file's time of last change back, as `mv` and `cp -p` do with its time of
//! modification. So files whose size and times are as they were are not read again.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::clang::{self, has_extension};
use crate::digest::sha256;

/// With those of sources, the extensions of what C is made from.
const INCLUDED: [&str; 13] =
    ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "def", "in", "s", "S"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Watch {
    /// A file, or the absence of one.
    File(PathBuf),
    /// The files below a directory, so that a new one counts too. Hidden files and target
    /// directories are left out.
    Tree(PathBuf, Filter),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Filter {
    All,
    AllButRust,
    C,
}

impl Filter {
    fn accepts(self, path: &Path) -> bool {
        match self {
            // Cargo writes this one while it builds.
            _ if path.ends_with("Cargo.lock") => false,
            Filter::All => true,
            Filter::AllButRust => !has_extension(path, &["rs"]),
            Filter::C => clang::is_source(path) || has_extension(path, &INCLUDED),
        }
    }
}

/// A time of last change, by the clock of the file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(i64, i64);

impl Moment {
    pub fn of(metadata: &Metadata) -> Moment {
        Moment(metadata.ctime(), metadata.ctime_nsec())
    }
}

/// The watched files as they are now, without their contents.
pub struct Listing(Vec<Listed>);

struct Listed {
    path: PathBuf,
    /// Relative to its tree, which may be moved.
    name: PathBuf,
    metadata: Option<Metadata>,
}

impl Listing {
    pub fn of(watches: &[Watch]) -> Listing {
        let listed = |path: PathBuf, root: &Path| Listed {
            name: path.strip_prefix(root).unwrap_or(&path).to_owned(),
            metadata: path.metadata().ok().filter(Metadata::is_file),
            path,
        };
        let mut files = Vec::new();
        for watch in watches {
            match watch {
                Watch::File(path) => files.push(listed(path.clone(), Path::new(""))),
                Watch::Tree(root, filter) => {
                    let tree = WalkDir::new(root).follow_links(true).sort_by_file_name();
                    let entries = tree.into_iter().filter_entry(is_entered).flatten();
                    let paths =
                        entries.filter(|it| it.file_type().is_file()).map(DirEntry::into_path);
                    files.extend(paths.filter(|it| filter.accepts(it)).map(|it| listed(it, root)));
                }
            }
        }
        Listing(files)
    }

    pub fn has_rust(&self) -> bool {
        self.0.iter().any(|file| has_extension(&file.path, &["rs"]))
    }

    /// Whether a file outside `except` has changed since `start`.
    pub fn changed_since(&self, start: Moment, except: &Path) -> bool {
        let files = self.0.iter().filter(|file| !file.path.starts_with(except));
        files.filter_map(|file| file.metadata.as_ref()).any(|it| Moment::of(it) >= start)
    }

    /// A digest of the names, sizes and times. Any write, and any copy, changes it.
    pub fn stamps(&self) -> String {
        let stamp =
            |it: &Metadata| (it.ino(), it.len(), it.mtime(), it.mtime_nsec(), Moment::of(it));
        let line = |file: &Listed| format!("{:?}", (&file.name, file.metadata.as_ref().map(stamp)));
        sha256(self.0.iter().map(line))
    }

    fn contents(&self) -> String {
        let line = |file: &Listed| {
            let bytes = file.metadata.as_ref().and_then(|_| fs::read(&file.path).ok());
            let digest = bytes.map(|bytes| sha256([bytes])).unwrap_or_default();
            format!("{digest} {}\n", file.name.display())
        };
        sha256(self.0.iter().map(line))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint { stamps: self.stamps(), contents: self.contents() }
    }

    pub fn is_untouched_since(&self, earlier: &Fingerprint) -> bool {
        self.stamps() == earlier.stamps
    }

    pub fn matches(&self, earlier: &Fingerprint) -> bool {
        self.is_untouched_since(earlier) || self.contents() == earlier.contents
    }
}

fn is_entered(entry: &DirEntry) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    // Cargo marks its target directories so.
    let is_output = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    entry.depth() == 0 || !is_hidden && !is_output()
}

#[derive(Serialize, Deserialize)]
pub struct Fingerprint {
    stamps: String,
    contents: String,
}

impl Fingerprint {
    /// A digest of the names and contents alone, which is the same on every machine.
    pub fn contents(&self) -> &str {
        &self.contents
    }
}
