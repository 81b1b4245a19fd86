//! Searching Rust files for what decides how they are built.

use std::ffi::OsStr;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{is_group, is_mark};

/// `is_wanted` gets what is between the brackets, without spaces.
pub fn has_attribute(path: &Path, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    any(path, &|text| text.parse().is_ok_and(|it| is_among_tokens(it, is_wanted)))
}

/// Outside the code that a procedural macro generates.
fn is_among_tokens(stream: TokenStream, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    let tokens = Vec::from_iter(stream);
    tokens.iter().enumerate().any(|(index, token)| {
        let TokenTree::Group(group) = token else { return false };
        match &tokens[..index] {
            [.., name, bang] if is_mark(bang, '!') && name.to_string().contains("quote") => false,
            [.., hash, _] | [.., hash]
                if is_mark(hash, '#') && is_group(token, Delimiter::Bracket) =>
            {
                is_wanted(&group.stream().to_string().replace(' ', ""))
            }
            _ => is_among_tokens(group.stream(), is_wanted),
        }
    })
}

/// Of this Rust file, or of those below this directory.
pub fn any(path: &Path, is_wanted: &dyn Fn(&str) -> bool) -> bool {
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
        !is_hidden && !entry.path().is_symlink() && any(&entry.path(), is_wanted)
    })
}
