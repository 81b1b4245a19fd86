//! Tests of single tokens of Rust.

use proc_macro2::{Delimiter, TokenTree};

pub fn is_mark(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted)
}

pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}

pub fn is_group(token: &TokenTree, wanted: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == wanted)
}

/// Takes keywords and single marks.
pub fn is_among(token: &TokenTree, words: &[&str]) -> bool {
    match token {
        TokenTree::Ident(it) => words.iter().any(|word| it == word),
        TokenTree::Punct(it) => words.iter().any(|word| word.chars().eq([it.as_char()])),
        _ => false,
    }
}

pub fn ends_with(tokens: &[TokenTree], words: &[&str]) -> bool {
    tokens.last().is_some_and(|it| is_among(it, words))
}
