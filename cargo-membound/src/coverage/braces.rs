//! What a pair of braces is, going by the tokens around it.

use proc_macro2::{Group, Span, TokenTree};

use crate::tokens::{ends_with, is_among};

/// A first and a last line.
pub type Scope = (u32, u32);

#[derive(Clone, Copy, Default)]
pub struct Place {
    scope: Option<Scope>,
    is_unsafe: bool,
}

impl Place {
    pub fn unsafe_scope(self) -> Option<Scope> {
        self.scope.filter(|_| self.is_unsafe)
    }
}

/// What the tokens so far say of the next pair of braces.
#[derive(Default)]
pub struct Pending {
    is_function: bool,
    is_unsafe_function: bool,
    is_async: bool,
    /// Commas may come before its braces.
    is_item: bool,
    is_left_out: bool,
    test: Test,
}

/// The condition of an `if`.
#[derive(Clone, Copy, Default, PartialEq)]
enum Test {
    #[default]
    None,
    Variable,
    /// rustc may make no code for one side.
    Constant,
}

impl Pending {
    pub fn leave_out(&mut self) {
        self.is_left_out = true;
    }

    pub fn read(&mut self, token: &TokenTree, before: &[TokenTree], after: &[TokenTree]) {
        let is = |words: &[&str]| is_among(token, words);
        // A function has a name, which a function pointer's type has not.
        if is(&["fn"]) && !matches!(after.first(), Some(TokenTree::Group(_))) {
            let is_abi =
                |it: &&TokenTree| is_among(it, &["extern"]) || matches!(it, TokenTree::Literal(_));
            let qualifier = before.iter().rfind(|it| !is_abi(it));
            (self.is_function, self.is_item) = (true, true);
            self.is_unsafe_function = qualifier.is_some_and(|it| is_among(it, &["unsafe"]));
        } else if is(&[";"]) || is(&[","]) && !self.is_item {
            *self = Pending::default();
        }
        self.is_async |= is(&["async"]);
        self.is_item |= is(&["impl", "trait", "struct", "enum", "static", "const", "let"]);
        let is_upper_case =
            matches!(token, TokenTree::Ident(it) if !it.to_string().contains(char::is_lowercase));
        self.test = match self.test {
            Test::None if is(&["if"]) => Test::Variable,
            // It was the guard of an arm.
            _ if is(&[">"]) && ends_with(before, &["="]) => Test::None,
            Test::Variable if is_upper_case || is(&["const", "cfg"]) => Test::Constant,
            same => same,
        };
    }

    /// The place within the braces, unless they are left out.
    pub fn enter(
        &mut self,
        braces: &Group,
        before: &[TokenTree],
        after: &[TokenTree],
        outer: Place,
    ) -> Option<Place> {
        let is_followed_by = |word| after.first().is_some_and(|it| is_among(it, &[word]));
        if self.is_function && (ends_with(before, &["<"]) || is_followed_by(">")) {
            // A generic argument.
            return Some(outer);
        }
        let is_in_test = ends_with(before, &["const", "unsafe"]) || is_followed_by("=");
        let test = if is_in_test || is_followed_by("else") { self.test } else { Test::None };
        let this = std::mem::replace(self, Pending { test, ..Pending::default() });
        (!this.is_left_out).then_some(())?;

        let is_unsafe_block = ends_with(before, &["unsafe"]);
        let is_closure = ends_with(&before[..before.len() - usize::from(is_unsafe_block)], &["|"]);
        let may_lack_code =
            is_closure || this.is_async || this.test == Test::Constant && !is_in_test;
        let (whole, inside) = (braces.span(), Vec::from_iter(braces.stream()));
        let lines =
            |first: Span, last: Span| Some((first.start().line as u32, last.end().line as u32));
        let scope = match (inside.first(), inside.last()) {
            // The lines of the braces themselves may have code of what is around them.
            (Some(first), Some(last)) if may_lack_code && has_own_code(&inside) => {
                lines(first.span(), last.span())
            }
            _ if this.is_function || is_unsafe_block && outer.scope.is_none() => {
                lines(whole, whole)
            }
            _ => outer.scope,
        };
        Some(Place {
            scope,
            is_unsafe: outer.is_unsafe || is_unsafe_block || this.is_unsafe_function,
        })
    }
}

/// That of a macro may have the lines of its definition.
fn has_own_code(tokens: &[TokenTree]) -> bool {
    (0..tokens.len()).any(|at| match &tokens[at] {
        TokenTree::Group(inner) => {
            let is_of_macro = at >= 2 && arguments_of_macro(&tokens[at - 2..]).is_some();
            !is_of_macro && has_own_code(&Vec::from_iter(inner.stream()))
        }
        TokenTree::Punct(_) => false,
        word => {
            let starts_path = tokens.get(at + 1).is_some_and(|it| is_among(it, &[":"]));
            !starts_path
                && !is_among(word, &["unsafe", "return"])
                && arguments_of_macro(&tokens[at..]).is_none()
        }
    })
}

pub fn arguments_of_macro(tokens: &[TokenTree]) -> Option<&Group> {
    match tokens {
        [TokenTree::Ident(_), bang, TokenTree::Group(group), ..] if is_among(bang, &["!"]) => {
            Some(group)
        }
        _ => None,
    }
}
