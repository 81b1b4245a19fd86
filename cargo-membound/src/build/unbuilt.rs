//! Harnesses and tests that the user asks for and cargo would not build, which must not pass unseen.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, Package, Target};
use proc_macro2::{TokenStream, TokenTree};

use super::selection::is_named;
use super::wrapper::LIBRARY;
use crate::cli::CargoArgs;

pub fn refuse(package: &Package, args: &CargoArgs) -> Result<()> {
    let name = &package.name;
    for target in &package.targets {
        // It is built for the compiler alone.
        let kind = if args.is_for_tests() { "unit tests" } else { "harnesses" };
        ensure!(
            !(target.is_proc_macro() && has_checks(package, target, args)),
            "`{name}` is a procedural macro, whose {kind} cannot be checked\n\
             help: move that code to a library, or pass --exclude {name}"
        );
        ensure!(
            target.test || !args.builds_all_tests() || !is_named(target, args),
            "under --release, cargo does not build the tests of `{}`, which has `test = false`\n\
             help: remove that setting, or leave out --lib, --bin and --bins if it is in `tests`",
            target.name
        );
    }
    Ok(())
}

fn has_checks(package: &Package, library: &Target, args: &CargoArgs) -> bool {
    let directory = library.src_path.parent().unwrap_or(&library.src_path).as_std_path();
    if args.is_for_tests() {
        return (args.lib || args.tests && library.test) && has_attribute(directory, "test");
    }
    let mut dependencies = package.dependencies.iter();
    // Without that, only a module for membound alone can have any.
    dependencies.any(|it| it.name == LIBRARY && it.kind == DependencyKind::Normal)
        || has_attribute(directory, "cfg(membound)")
}

fn has_attribute(directory: &Path, wanted: &str) -> bool {
    any_source(directory, &|text| text.parse().is_ok_and(|it| is_among_tokens(it, wanted)))
}

/// Outside the code that the macro generates.
fn is_among_tokens(stream: TokenStream, attribute: &str) -> bool {
    let tokens = Vec::from_iter(stream);
    tokens.iter().enumerate().any(|(index, token)| match (&tokens[..index], token) {
        ([.., TokenTree::Punct(mark)], TokenTree::Group(group)) if mark.as_char() == '#' => {
            group.stream().to_string().replace(' ', "") == attribute
        }
        ([.., TokenTree::Ident(name), TokenTree::Punct(_)], _)
            if name.to_string().contains("quote") =>
        {
            false
        }
        (_, TokenTree::Group(group)) => is_among_tokens(group.stream(), attribute),
        _ => false,
    })
}

/// Of this Rust file, or of those below this directory.
pub fn any_source(path: &Path, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    if path.extension() == Some(OsStr::new("rs")) {
        return std::fs::read_to_string(path).is_ok_and(|text| is_wanted(&text));
    }
    // Cargo marks its target directories so.
    if path.join("CACHEDIR.TAG").exists() {
        return false;
    }
    let mut entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    entries.any(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !entry.path().is_symlink() && any_source(&entry.path(), is_wanted)
    })
}
