//! Completes the MIR that rustc prints beside a crate's bitcode.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// The file of a closure's drop glue is named after the path of its source, which may lead upwards.
const DEPTH: &str = "0/1/2/3/4/5/6/7/8/9/a/b/c/d/e/f";

/// The files of `-Zdump-mir`, whose names are the exact paths of a crate's functions.
pub struct Dump {
    directory: PathBuf,
}

impl Dump {
    /// Has `rustc` write them beside `bitcode`, if its flags ask for any.
    pub fn request(rustc: &mut Command, bitcode: &Path) -> Dump {
        let directory = bitcode.with_extension("dump");
        // A build that was stopped has left its own.
        let _ = fs::remove_dir_all(&directory);
        let mut flag = OsString::from("-Zdump-mir-dir=");
        flag.push(directory.join(DEPTH));
        rustc.arg(flag);
        Dump { directory }
    }

    /// Comes after rustc has succeeded.
    pub fn add_to_listing(self) -> Result<()> {
        let listing = self.directory.with_extension("mir");
        if !listing.exists() {
            return Ok(());
        }
        membound_llvm::add_mir_paths(&listing, &self.directory.join(DEPTH))
            .with_context(|| format!("could not complete {}", listing.display()))
    }
}

impl Drop for Dump {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.directory);
    }
}
