//! Finds `unsafe` blocks and the bodies of `unsafe` functions. It reads tokens, not syntax, so it
//! sees into macros too.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

pub struct Region {
    /// Those that hold more than brackets and punctuation.
    pub lines: BTreeSet<u32>,
    /// The lines of the innermost function around it, or else its own.
    pub function: RangeInclusive<u32>,
}

/// Tests and harnesses are left out.
pub fn find(file: &TokenStream) -> Vec<Region> {
    let mut regions = Vec::new();
    search(file.clone(), None, &mut regions);
    regions
}

/// What the tokens so far say of the next pair of braces.
#[derive(Default)]
struct Pending {
    is_function: bool,
    is_unsafe_function: bool,
    is_left_out: bool,
}

fn search(stream: TokenStream, function: Option<&Group>, regions: &mut Vec<Region>) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let is_word = |token: &TokenTree, word| matches!(token, TokenTree::Ident(it) if it == word);
    let mut pending = Pending::default();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match token {
            // A function has a name, which a function pointer's type has not.
            _ if is_word(token, "fn") && !matches!(after.first(), Some(TokenTree::Group(_))) => {
                let is_abi = |token: &&TokenTree| {
                    is_word(token, "extern") || matches!(token, TokenTree::Literal(_))
                };
                let qualifier = before.iter().rfind(|token| !is_abi(token));
                pending.is_function = true;
                pending.is_unsafe_function = qualifier.is_some_and(|it| is_word(it, "unsafe"));
            }
            TokenTree::Punct(mark) if mark.as_char() == ';' => pending = Pending::default(),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let Pending { is_function, is_unsafe_function, is_left_out } =
                    std::mem::take(&mut pending);
                if is_left_out {
                    continue;
                }
                let function = if is_function { Some(group) } else { function };
                if is_unsafe_function || before.last().is_some_and(|it| is_word(it, "unsafe")) {
                    let around = function.unwrap_or(group).span();
                    let function = around.start().line as u32..=around.end().line as u32;
                    let mut lines = BTreeSet::new();
                    add_lines(group.stream(), &mut lines);
                    regions.push(Region { lines, function });
                } else {
                    search(group.stream(), function, regions);
                }
            }
            TokenTree::Group(group) => match before {
                [.., TokenTree::Punct(hash)] if hash.as_char() == '#' => {
                    pending.is_left_out |= is_for_checking(group);
                }
                [.., TokenTree::Punct(hash), _]
                    if hash.as_char() == '#' && is_for_checking(group) =>
                {
                    return;
                }
                _ => search(group.stream(), function, regions),
            },
            _ => {}
        }
    }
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

fn add_lines(stream: TokenStream, lines: &mut BTreeSet<u32>) {
    let mut after_hash = false;
    for token in stream {
        match &token {
            // An attribute, which a doc comment also becomes.
            TokenTree::Group(_) if after_hash => {}
            TokenTree::Group(group) => add_lines(group.stream(), lines),
            TokenTree::Punct(_) => {}
            _ => drop(lines.insert(token.span().start().line as u32)),
        }
        after_hash = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '#');
    }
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
            mod more { #![cfg(membound)] fn f() { unsafe { one() } } }
        "#;
        let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("//!!"));
        let regions = find(&text.replace("//!!", "").parse().unwrap());
        let found: Vec<_> = regions.iter().flat_map(|region| region.lines.clone()).collect();
        assert_eq!(found, marked.map(|(_, number)| number).collect::<Vec<u32>>());
        assert_eq!(regions[0].function, 4..=12);
    }
}
