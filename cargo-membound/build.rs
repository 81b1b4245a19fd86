//! Embeds the sources of the crates that the command compiles with the user's rustc.
//!
//! `injected/` holds symbolic links to them, which `cargo package` turns into copies.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let injected = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("injected");
    let mut tables = String::new();
    for name in ["kani", "kani_macros", "library", "macros", "models"] {
        println!("cargo::rerun-if-changed=injected/{name}");
        let root = injected.join(name);
        let mut files = Vec::new();
        collect(&root, &mut files).map_err(|error| format!("{}: {error}", root.display()))?;
        files.sort();
        writeln!(tables, "const {}_FILES: Files<'static> = &[", name.to_uppercase())?;
        for file in files {
            writeln!(tables, "({:?}, include_bytes!({file:?})),", file.strip_prefix(&root)?)?;
        }
        writeln!(tables, "];")?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("injected.rs"), tables)?)
}

fn collect(directory: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match entry.path() {
            path if path.is_dir() => collect(&path, files)?,
            path => files.push(path),
        }
    }
    Ok(())
}
