//! Finds `unsafe` blocks and the bodies of `unsafe` functions. It reads tokens, not syntax, so it
//! sees into macros too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::braces::{Pending, Place, Scope, arguments_of_macro};
use crate::tokens::{ends_with, is_among};

pub struct Region {
    /// Those that hold more than brackets and punctuation.
    pub lines: BTreeSet<u32>,
    /// The lines of the innermost function, closure, future or branch on a constant around it, or else
    /// its own. If no code is known for any, it has not run.
    pub scope: RangeInclusive<u32>,
}

/// Tests and harnesses are left out.
pub fn find(file: &TokenStream) -> Vec<Region> {
    let mut found = BTreeMap::new();
    search(file.clone(), Place::default(), &mut found);
    let region = |((first, last), lines)| Region { lines, scope: first..=last };
    found.into_iter().map(region).collect()
}

fn search(stream: TokenStream, place: Place, found: &mut BTreeMap<Scope, BTreeSet<u32>>) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut pending = Pending::default();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match token {
            TokenTree::Group(attribute) if ends_with(before, &["#"]) => {
                if is_for_checking(attribute) {
                    pending.leave_out();
                }
            }
            TokenTree::Group(attribute)
                if ends_with(before, &["!"]) && ends_with(&before[..index - 1], &["#"]) =>
            {
                if is_for_checking(attribute) {
                    return;
                }
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                if let Some(inside) = pending.enter(group, before, after, place) {
                    search(group.stream(), inside, found);
                }
            }
            TokenTree::Group(group) => search(group.stream(), place, found),
            _ => {
                pending.read(token, before, after);
                if let Some(scope) = place.unsafe_scope().filter(|_| has_code(&tokens[index..])) {
                    found.entry(scope).or_default().insert(token.span().start().line as u32);
                }
            }
        }
    }
}

/// Of the first token. A jump may leave no instruction, and the first line of a long `assert!` has only its panic.
fn has_code(tokens: &[TokenTree]) -> bool {
    let is_long = |it: &Group| it.span().start().line < it.span().end().line;
    !matches!(tokens[0], TokenTree::Punct(_))
        && !is_among(&tokens[0], &["break", "continue", "loop"])
        && !arguments_of_macro(tokens).is_some_and(is_long)
}

/// Whether an attribute marks code that exists only to test or check the rest.
fn is_for_checking(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    let Some(condition) = text.strip_prefix("cfg(") else {
        return text == "test"
            || ["membound::proof", "kani::proof"].iter().any(|it| text.starts_with(it));
    };
    let mut words = condition.split(['(', ')', ',']).filter(|word| !word.is_empty());
    words.all(|word| ["any", "all", "test", "membound", "kani"].contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines marked `//!!` must be exactly those found.
    #[test]
    fn finds_unsafe_code_and_nothing_else() {
        let text = r#"
            unsafe impl Send for A { fn safe() { one(); } }
            unsafe extern "C" { fn outside(); }
            fn f(g: unsafe fn(), text: [u8; 2]) {
                let text = "unsafe { no }"; // unsafe { no }
                call(unsafe { one() }); //!!
                unsafe {
                    // A comment.
                    two( //!!
                    );
                }
            }
            trait T { unsafe fn declared(); fn provided() { one(); } }
            pub unsafe extern "C" fn whole<T>() where T: Copy {
                one(); //!!
            }
            macro_rules! m { ($name:ident) => { unsafe fn $name() { one() } } } //!!
            #[cfg(not(test))] fn real() { unsafe { one() } } //!!
            #[cfg(any(test, membound))] mod proofs { fn f() { unsafe { one() } } }
            fn g() -> S { S { #[cfg(test)] n: 0, v: unsafe { one() } } } //!!
            #[cfg(test)] fn h<A, B>() { unsafe { one() } }
            unsafe fn sized() -> N<{ 1 + 1 }> {
                one() //!!
            }
            unsafe fn jumps() {
                loop {
                    assert!(
                        one() //!!
                    );
                    break;
                }
            }
            mod more { #![cfg(membound)] fn f() { unsafe { one() } } }
        "#;
        let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("//!!"));
        let regions = find(&text.replace("//!!", "").parse().unwrap());
        let found: Vec<_> = regions.iter().flat_map(|region| region.lines.clone()).collect();
        assert_eq!(found, marked.map(|(_, number)| number).collect::<Vec<u32>>());
        assert_eq!(regions[0].scope, 4..=12);
    }
}
