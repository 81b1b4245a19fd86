//! Whether a release build may lack more of some sources than their checks.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::tokens::{is_group, is_mark, is_word};

/// What std and most containers call their functions that change nothing, besides an `is_*()`.
const OBSERVERS: [&str; 13] = [
    "len",
    "capacity",
    "size_of",
    "size_of_val",
    "align_of",
    "as_ptr",
    "addr",
    "cast",
    "contains",
    "matches",
    "Some",
    "Ok",
    "Err",
];

/// Words that a bracket may follow without making a call.
const KEYWORDS: [&str; 5] = ["if", "in", "match", "as", "let"];

pub fn has_effects<'t>(files: impl IntoIterator<Item = &'t TokenStream>) -> bool {
    let mut found = Found::default();
    files.into_iter().for_each(|file| found.search(file.clone()));
    let (mut pending, mut seen) = (vec![&found.in_debug_only], HashSet::new());
    while let Some(effects) = pending.pop() {
        if effects.is_open {
            return true;
        }
        let new = effects.observers.iter().filter(|&name| seen.insert(name));
        pending.extend(new.filter_map(|name| found.functions.get(name)));
    }
    false
}

#[derive(Default)]
struct Found {
    in_debug_only: Effects,
    /// Of those that are named like observers, as the sources may have their own.
    functions: HashMap<String, Effects>,
}

#[derive(Default)]
struct Effects {
    /// It may do anything.
    is_open: bool,
    observers: HashSet<String>,
}

impl Found {
    fn search(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            match (first, after) {
                (TokenTree::Ident(name), _) if name.to_string().starts_with("debug_assert") => {
                    match after {
                        [bang, TokenTree::Group(arguments), ..] if is_mark(bang, '!') => {
                            self.in_debug_only.read(arguments.stream())
                        }
                        // The `cfg`, or an import under another name.
                        _ => self.in_debug_only.is_open = true,
                    }
                }
                (TokenTree::Group(group), _) => self.search(group.stream()),
                (keyword, [name, signature @ ..]) if is_word(keyword, "fn") => {
                    let name = name.to_string();
                    if is_observer(&name, true) {
                        self.functions.entry(name).or_default().read(body_after(signature));
                    }
                }
                _ => {}
            }
            rest = after_attributes_of_check(rest).unwrap_or(after);
        }
    }
}

impl Effects {
    fn read(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            match token {
                TokenTree::Punct(mark) => {
                    // An argument of the macro around it may be anything, and `?` may return.
                    self.is_open |= "$?".contains(mark.as_char()) || assigns(before, token, after)
                }
                TokenTree::Ident(word) => {
                    let name = word.to_string();
                    self.is_open |= ["return", "break", "continue"].contains(&&*name);
                    match arguments_in(after).filter(|_| !KEYWORDS.contains(&&*name)) {
                        Some(list) if is_observer(&name, list.is_empty()) => {
                            self.observers.insert(name);
                        }
                        call => self.is_open |= call.is_some(),
                    }
                }
                TokenTree::Group(group) => {
                    // What an expression gives may be called.
                    self.is_open |= after.first().is_some_and(is_parenthesized);
                    self.read(group.stream());
                }
                TokenTree::Literal(_) => {}
            }
        }
    }
}

fn is_observer(name: &str, is_without_arguments: bool) -> bool {
    OBSERVERS.contains(&name) || name.starts_with("is_") && is_without_arguments
}

fn assigns(before: &[TokenTree], token: &TokenTree, after: &[TokenTree]) -> bool {
    let joins = |token: &TokenTree, marks: &str| {
        matches!(token, TokenTree::Punct(it)
            if it.spacing() == Spacing::Joint && marks.contains(it.as_char()))
    };
    let continues =
        joins(token, "=") && after.first().is_some_and(|it| is_mark(it, '=') || is_mark(it, '>'));
    let compares = match before {
        [.., first, second] if joins(first, "<>") && joins(second, "<>") => false,
        _ => before.last().is_some_and(|it| joins(it, "=!<>.")),
    };
    is_mark(token, '=') && !continues && !compares
}

/// If the tokens follow the name of a function or a macro that is called.
fn arguments_in(tokens: &[TokenTree]) -> Option<TokenStream> {
    let list = match tokens {
        [bang, list @ TokenTree::Group(_), ..] if is_mark(bang, '!') => list,
        [colon, _, angle, rest @ ..] if is_mark(colon, ':') && is_mark(angle, '<') => {
            rest.iter().find(|it| is_parenthesized(it))?
        }
        _ => tokens.first().filter(|it| is_parenthesized(it))?,
    };
    Some(contents(list))
}

/// Empty for a function that is only declared.
fn body_after(signature: &[TokenTree]) -> TokenStream {
    let is_body = |it: &TokenTree| is_group(it, Delimiter::Brace);
    signature.iter().find(|it| is_body(it) || is_mark(it, ';')).map(contents).unwrap_or_default()
}

/// A harness or a test may be for one build alone, as the rest does not depend on it.
fn after_attributes_of_check(mut tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let mut is_check = false;
    while let [hash, attribute @ TokenTree::Group(_), after @ ..] = tokens
        && is_mark(hash, '#')
    {
        is_check |=
            contents(attribute).into_iter().any(|it| is_word(&it, "proof") || is_word(&it, "test"));
        tokens = after;
    }
    is_check.then_some(tokens)
}

fn contents(token: &TokenTree) -> TokenStream {
    if let TokenTree::Group(group) = token { group.stream() } else { TokenStream::new() }
}

fn is_parenthesized(token: &TokenTree) -> bool {
    is_group(token, Delimiter::Parenthesis)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_merely_looks_has_no_effect() {
        for (text, expected) in [
            ("debug_assert!(at <= v.len() && !p.is_null() && a != b && c == d, \"{}\", e);", false),
            ("debug_assert_eq!(Some(size_of::<T>()), n); set.insert(1); n = 2;", false),
            ("debug_assert!(matches!(n, 1..=9));", false),
            ("debug_assert!(v.is_empty()); fn is_empty(&self) -> bool { self.len() == 0 }", false),
            ("#[cfg(debug_assertions)] #[membound::proof] fn it() {}", false),
            ("debug_assert!(set.insert(1));", true),
            ("debug_assert_eq!(CTX_init(&mut p), 0);", true),
            ("debug_assert!(unsafe { take::<u8>(p) }.is_some());", true),
            ("debug_assert!(v.is_some_and(fill));", true),
            ("debug_assert!(v.is_ok()); fn is_ok() { len() } fn len() { CELL.set(1) }", true),
            ("debug_assert!({ n += 1; true });", true),
            ("debug_assert!({ n <<= 1; true });", true),
            ("debug_assert!({ n =-1; true });", true),
            ("debug_assert!((self.step)());", true),
            ("debug_assert!(next? > 0);", true),
            ("debug_assert!(step!());", true),
            ("use std::debug_assert as check;", true),
            ("macro_rules! check { ($it:expr) => { debug_assert!($it) } }", true),
            ("#[inline] #[cfg(not(debug_assertions))] fn get() {}", true),
            ("fn get() { if cfg!(debug_assertions) { return } }", true),
        ] {
            assert_eq!(has_effects([&text.parse().unwrap()]), expected, "{text}");
        }
    }
}
