//! Finds `unsafe` blocks and the bodies of `unsafe` functions. It reads tokens, not syntax, so it
//! sees into macros too.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

pub struct Region {
    /// Those that hold more than brackets and punctuation.
    pub lines: BTreeSet<u32>,
    /// The lines of the innermost function, closure or branch on a constant around it, or else its own. If no code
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
    /// rustc may make no code for one side.
    tests_constant: bool,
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
                let goes_on = ends_with(before, &["const", "unsafe"])
                    || next.is_some_and(|it| is_among(it, &["=", "else"]));
                let kept = Pending {
                    is_branch: pending.is_branch,
                    tests_constant: pending.tests_constant,
                    ..Pending::default()
                };
                let inside = std::mem::replace(
                    &mut pending,
                    if goes_on { kept } else { Pending::default() },
                )
                .within(group, before, next, place);
                inside.into_iter().for_each(|inside| search(group.stream(), inside, scopes));
            }
            TokenTree::Punct(_) => pending.read(token, before, next),
            TokenTree::Ident(_) | TokenTree::Literal(_) => {
                pending.read(token, before, next);
                if let Some(scope) =
                    place.scope.filter(|_| place.is_unsafe && tells_of_line(&tokens[index..]))
                {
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
            (self.is_branch, self.tests_constant) = (false, false);
        }
        let is_upper_case =
            matches!(token, TokenTree::Ident(it) if !it.to_string().contains(char::is_lowercase));
        self.tests_constant |=
            self.is_branch && (is_upper_case || is_among(token, &["const", "cfg"]));
        self.is_branch |= is_among(token, &["if"]);
        self.is_async |= is_among(token, &["async"]);
        self.is_item |=
            is_among(token, &["impl", "trait", "struct", "enum", "static", "const", "let"]);
    }

    /// The place within the braces, unless they are left out.
    fn within(
        self,
        braces: &Group,
        before: &[TokenTree],
        next: Option<&TokenTree>,
        outer: Place,
    ) -> Option<Place> {
        (!self.is_left_out).then_some(())?;
        let is_unsafe_block = ends_with(before, &["unsafe"]);
        let is_in_condition =
            ends_with(before, &["const", "unsafe"]) || next.is_some_and(|it| is_among(it, &["="]));
        let is_closure = ends_with(&before[..before.len() - usize::from(is_unsafe_block)], &["|"]);
        let may_lack_code =
            (self.tests_constant && !is_in_condition || is_closure || self.is_async)
                && !calls_macro(braces);
        let whole = (braces.span().start().line as u32, braces.span().end().line as u32);
        // The lines of the braces themselves may have code of what is around them.
        let inside = || {
            let (first, last) =
                (braces.stream().into_iter().next()?, braces.stream().into_iter().last()?);
            Some((first.span().start().line as u32, last.span().end().line as u32))
        };
        let scope = match () {
            _ if may_lack_code => inside(),
            _ if self.is_function => Some(whole),
            _ => outer.scope.or(is_unsafe_block.then_some(whole)),
        };
        Some(Place {
            scope,
            is_unsafe: outer.is_unsafe || is_unsafe_block || self.is_unsafe_function,
        })
    }
}

/// Its code may have the lines of the macro's definition.
fn calls_macro(group: &Group) -> bool {
    let tokens = Vec::from_iter(group.stream());
    (0..tokens.len()).any(|at| match &tokens[at] {
        TokenTree::Group(inner) => calls_macro(inner),
        _ => arguments_of_macro(&tokens[at..]).is_some(),
    })
}

fn arguments_of_macro(tokens: &[TokenTree]) -> Option<&Group> {
    match tokens {
        [TokenTree::Ident(_), bang, TokenTree::Group(group), ..] if is_among(bang, &["!"]) => {
            Some(group)
        }
        _ => None,
    }
}

/// A jump may leave no instruction. The first line of a long `assert!` has only its panic.
fn tells_of_line(tokens: &[TokenTree]) -> bool {
    let is_long = |it: &Group| it.span().start().line < it.span().end().line;
    !is_among(&tokens[0], &["break", "continue", "loop"])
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
