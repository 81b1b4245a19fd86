//! Finds `unsafe` blocks and the bodies of `unsafe` functions. It reads tokens, not syntax, so it
//! sees into macros too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

pub struct Region {
    /// Those that hold more than brackets and punctuation.
    pub lines: BTreeSet<u32>,
    /// The lines of the innermost function, closure or branch around it, or else its own. If no code
    /// is known for any, it has not run.
    pub scope: RangeInclusive<u32>,
}

/// Tests and harnesses are left out.
pub fn find(file: &TokenStream) -> Vec<Region> {
    let mut scopes = Scopes::new();
    search(file.clone(), Place { scope: None, is_unsafe: false }, &mut scopes);
    let region = |((first, last), lines)| Region { lines, scope: first..=last };
    scopes.into_iter().map(region).collect()
}

/// The unsafe lines, by the first and the last line of their scope.
type Scopes = BTreeMap<(u32, u32), BTreeSet<u32>>;

#[derive(Clone, Copy)]
struct Place {
    scope: Option<(u32, u32)>,
    is_unsafe: bool,
}

/// What the tokens so far say of the next pair of braces.
#[derive(Default)]
struct Pending {
    is_function: bool,
    is_unsafe_function: bool,
    is_branch: bool,
    is_async: bool,
    /// Commas may come before its braces.
    is_item: bool,
    is_left_out: bool,
}

fn is_among(token: &TokenTree, words: &[&str]) -> bool {
    match token {
        TokenTree::Ident(it) => words.iter().any(|word| it == word),
        TokenTree::Punct(it) => words.iter().any(|word| word.chars().eq([it.as_char()])),
        _ => false,
    }
}

fn ends_with(tokens: &[TokenTree], words: &[&str]) -> bool {
    tokens.last().is_some_and(|it| is_among(it, words))
}

fn search(stream: TokenStream, place: Place, scopes: &mut Scopes) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut pending = Pending::default();
    for (index, token) in tokens.iter().enumerate() {
        let (before, next) = (&tokens[..index], tokens.get(index + 1));
        match token {
            TokenTree::Group(attribute) if ends_with(before, &["#"]) => {
                pending.is_left_out |= is_for_checking(attribute);
            }
            TokenTree::Group(attribute)
                if ends_with(before, &["!"]) && ends_with(&before[..index - 1], &["#"]) =>
            {
                if is_for_checking(attribute) {
                    return;
                }
            }
            TokenTree::Group(group) => {
                let is_argument = pending.is_function
                    && (ends_with(before, &["<"]) || next.is_some_and(|it| is_among(it, &[">"])));
                if group.delimiter() != Delimiter::Brace || is_argument {
                    search(group.stream(), place, scopes);
                    continue;
                }
                // Such a block may be in the condition of a branch.
                let is_operand = pending.is_branch && ends_with(before, &["const", "unsafe"]);
                let inside = std::mem::take(&mut pending).within(group, before, place);
                pending.is_branch = is_operand;
                inside.into_iter().for_each(|inside| search(group.stream(), inside, scopes));
            }
            TokenTree::Punct(_) => pending.read(token, before, next),
            TokenTree::Ident(_) | TokenTree::Literal(_) => {
                pending.read(token, before, next);
                if let Some(scope) = place.scope.filter(|_| place.is_unsafe) {
                    scopes.entry(scope).or_default().insert(token.span().start().line as u32);
                }
            }
        }
    }
}

impl Pending {
    fn read(&mut self, token: &TokenTree, before: &[TokenTree], next: Option<&TokenTree>) {
        // A function has a name, which a function pointer's type has not.
        if is_among(token, &["fn"]) && !matches!(next, Some(TokenTree::Group(_))) {
            let is_abi =
                |it: &&TokenTree| is_among(it, &["extern"]) || matches!(it, TokenTree::Literal(_));
            let qualifier = before.iter().rfind(|it| !is_abi(it));
            (self.is_function, self.is_item) = (true, true);
            self.is_unsafe_function = qualifier.is_some_and(|it| is_among(it, &["unsafe"]));
        } else if is_among(token, &[";"]) || is_among(token, &[","]) && !self.is_item {
            *self = Pending::default();
        } else if is_among(token, &[">"]) && ends_with(before, &["="]) {
            // That `if` was the guard of an arm.
            self.is_branch = false;
        }
        self.is_branch |= is_among(token, &["if", "while", "for"]);
        self.is_async |= is_among(token, &["async"]);
        self.is_item |=
            is_among(token, &["impl", "trait", "struct", "enum", "static", "const", "let"]);
    }

    /// The place within the braces, unless they are left out.
    fn within(self, braces: &Group, before: &[TokenTree], outer: Place) -> Option<Place> {
        (!self.is_left_out).then_some(())?;
        let is_unsafe_block = ends_with(before, &["unsafe"]);
        let lead = &before[..before.len() - usize::from(is_unsafe_block)];
        let is_arm = matches!(lead, [.., equals, arrow] if is_among(equals, &["="]) && is_among(arrow, &[">"]));
        let may_not_run = self.is_branch && !ends_with(before, &["const", "unsafe"])
            || is_arm
            || ends_with(lead, &["|", "else"])
            || self.is_async;
        let whole = (braces.span().start().line as u32, braces.span().end().line as u32);
        // The lines of the braces themselves may have code of what is around them.
        let inside = || {
            let (first, last) =
                (braces.stream().into_iter().next()?, braces.stream().into_iter().last()?);
            Some((first.span().start().line as u32, last.span().end().line as u32))
        };
        let scope = match () {
            _ if self.is_function && !self.is_async => Some(whole),
            _ if may_not_run => inside(),
            _ => outer.scope.or(is_unsafe_block.then_some(whole)),
        };
        Some(Place {
            scope,
            is_unsafe: outer.is_unsafe || is_unsafe_block || self.is_unsafe_function,
        })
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
            mod more { #![cfg(membound)] fn f() { unsafe { one() } } }
        "#;
        let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("//!!"));
        let regions = find(&text.replace("//!!", "").parse().unwrap());
        let found: Vec<_> = regions.iter().flat_map(|region| region.lines.clone()).collect();
        assert_eq!(found, marked.map(|(_, number)| number).collect::<Vec<u32>>());
        assert_eq!(regions[0].scope, 4..=12);
    }
}
