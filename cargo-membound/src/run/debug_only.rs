//! Whether a release build may lack more of some sources than their checks.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// What std and most containers call their functions that change nothing, besides `is_*`.
const OBSERVERS: [&str; 12] = [
    "len",
    "capacity",
    "size_of",
    "size_of_val",
    "align_of",
    "as_ptr",
    "addr",
    "cast",
    "min",
    "max",
    "contains",
    "matches",
];

/// Words that a bracket may follow without making a call.
const KEYWORDS: [&str; 4] = ["if", "in", "match", "as"];

pub fn has_effects<'t>(files: impl IntoIterator<Item = &'t TokenStream>) -> bool {
    let mut found = Found::default();
    files.into_iter().for_each(|file| found.search(file.clone(), false));
    let only_observes = |name: &String| {
        (name.starts_with("is_") || OBSERVERS.contains(&&**name)) && !found.mutators.contains(name)
    };
    found.differs || !found.called.iter().all(only_observes)
}

#[derive(Default)]
struct Found {
    differs: bool,
    /// The functions and macros that the arguments of a `debug_assert!` call.
    called: HashSet<String>,
    /// The functions that have `mut` among their parameters.
    mutators: HashSet<String>,
}

impl Found {
    fn search(&mut self, stream: TokenStream, is_in_assertion: bool) {
        let tokens = Vec::from_iter(stream);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            self.differs |= is_word(first, "debug_assertions");
            if is_in_assertion {
                self.read_asserted(&tokens[..tokens.len() - rest.len()], rest);
            }
            rest = match (first, after) {
                (TokenTree::Ident(name), [bang, TokenTree::Group(arguments), after @ ..])
                    if is_mark(bang, '!') && name.to_string().starts_with("debug_assert") =>
                {
                    self.search(arguments.stream(), true);
                    after
                }
                (TokenTree::Group(group), _) => {
                    self.search(group.stream(), is_in_assertion);
                    after
                }
                (keyword, [name, signature @ ..]) if is_word(keyword, "fn") => {
                    if parameters(signature).any(|it| is_word(&it, "mut")) {
                        self.mutators.insert(name.to_string());
                    }
                    after
                }
                _ => after_attributes_of_check(rest).unwrap_or(after),
            };
        }
    }

    fn read_asserted(&mut self, before: &[TokenTree], tokens: &[TokenTree]) {
        let joins = |token: &TokenTree, marks: &str| {
            matches!(token, TokenTree::Punct(it)
                if it.spacing() == Spacing::Joint && marks.contains(it.as_char()))
        };
        match tokens {
            // An argument of the macro around it may be anything, and `?` may return.
            [mark, ..] if is_mark(mark, '$') || is_mark(mark, '?') => self.differs = true,
            [mark, next, ..] if is_mark(mark, '=') => {
                let continues = joins(mark, "=") && (is_mark(next, '=') || is_mark(next, '>'));
                let compares = match before {
                    [.., first, second] if joins(first, "<>") && joins(second, "<>") => false,
                    _ => before.last().is_some_and(|it| joins(it, "=!<>.")),
                };
                self.differs |= !continues && !compares;
            }
            [TokenTree::Ident(name), after @ ..] => {
                let name = name.to_string();
                self.differs |= ["return", "break", "continue"].contains(&&*name);
                let is_function =
                    !name.starts_with(char::is_uppercase) && !KEYWORDS.contains(&&*name);
                if is_function && starts_arguments(after) {
                    self.called.insert(name);
                }
            }
            // What an expression gives is called.
            [TokenTree::Group(_), next, ..] => self.differs |= is_parenthesized(next),
            _ => {}
        }
    }
}

fn starts_arguments(tokens: &[TokenTree]) -> bool {
    match tokens {
        [bang, TokenTree::Group(_), ..] if is_mark(bang, '!') => true,
        [colon, _, angle, ..] if is_mark(colon, ':') => is_mark(angle, '<'),
        _ => tokens.first().is_some_and(is_parenthesized),
    }
}

fn parameters(signature: &[TokenTree]) -> impl Iterator<Item = TokenTree> {
    let list = signature.iter().find(|it| is_parenthesized(it));
    list.into_iter().flat_map(|it| match it {
        TokenTree::Group(group) => group.stream(),
        _ => TokenStream::new(),
    })
}

/// A harness or a test may be for one build alone, as the rest does not depend on it.
fn after_attributes_of_check(mut tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let mut is_check = false;
    while let [hash, TokenTree::Group(attribute), after @ ..] = tokens
        && is_mark(hash, '#')
    {
        is_check |=
            attribute.stream().into_iter().any(|it| is_word(&it, "proof") || is_word(&it, "test"));
        tokens = after;
    }
    is_check.then_some(tokens)
}

fn is_parenthesized(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Parenthesis)
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(it) if it == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_merely_looks_has_no_effect() {
        for (text, expected) in [
            ("debug_assert!(at <= v.len() && !p.is_null() && a != b && c == d, \"{}\", e);", false),
            ("debug_assert_eq!(Some(size_of::<T>()), n); set.insert(1); n = 2;", false),
            ("debug_assert!(matches!(n, 1..=9)); fn len(&self) {}", false),
            ("#[cfg(debug_assertions)] #[membound::proof] fn it() {}", false),
            ("debug_assert!(set.insert(1));", true),
            ("debug_assert!(unsafe { take::<u8>(p) }.is_some());", true),
            ("debug_assert!(v.len() > 0); fn len(&mut self) {}", true),
            ("debug_assert!({ n += 1; true });", true),
            ("debug_assert!({ n <<= 1; true });", true),
            ("debug_assert!({ n =-1; true });", true),
            ("debug_assert!((self.step)());", true),
            ("debug_assert!(next? > 0);", true),
            ("debug_assert!(step!());", true),
            ("macro_rules! check { ($it:expr) => { debug_assert!($it) } }", true),
            ("#[inline] #[cfg(not(debug_assertions))] fn get() {}", true),
            ("fn get() { if cfg!(debug_assertions) { return } }", true),
        ] {
            assert_eq!(has_effects([&text.parse().unwrap()]), expected, "{text}");
        }
    }
}
