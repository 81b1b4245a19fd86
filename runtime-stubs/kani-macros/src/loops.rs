//! Loop contracts.

use proc_macro::{Delimiter, TokenStream, TokenTree};

use crate::tokens::*;

pub fn invariant(condition: TokenStream, item: TokenStream) -> TokenStream {
    if let Some(name) = history_in(&condition) {
        return refuse(&format!("`{name}` in a loop invariant"), item);
    }
    let tokens = Vec::from_iter(item.clone());
    let is_keyword = |token| ["while", "loop", "for"].iter().any(|word| is_word(token, word));
    let (before, rest) = tokens.split_at(tokens.iter().position(is_keyword).unwrap_or(0));
    let [keyword, test @ .., body] = rest else {
        return refuse("`kani::loop_invariant` on what is not a loop", item);
    };
    let iteration = if is_word(keyword, "while") {
        // This form suits `while let` too.
        TokenStream::from_iter([
            code("if"),
            stream(&with_visible_groups(test)),
            body.clone().into(),
            code("else { break }"),
        ])
    } else if is_word(keyword, "loop") {
        body.clone().into()
    } else {
        return refuse("`kani::loop_invariant` on a `for` loop", item);
    };
    let message = format!("the loop invariant `{condition}` does not hold");
    let statements = [
        code("::membound::invariant!"),
        group(Delimiter::Parenthesis, [condition.clone()]),
        code("; ::kani::assert"),
        group(Delimiter::Parenthesis, [condition, code(&format!(", {message:?}"))]),
        code(";"),
        iteration,
    ];
    TokenStream::from_iter([stream(before), code("loop"), group(Delimiter::Brace, statements)])
}

pub fn refuse(what: &str, item: TokenStream) -> TokenStream {
    group(Delimiter::Brace, [crate::unsupported(what), item])
}

/// The first use of a value from before this iteration.
fn history_in(condition: &TokenStream) -> Option<&'static str> {
    let tokens = Vec::from_iter(condition.clone());
    tokens.iter().enumerate().find_map(|(index, token)| {
        let TokenTree::Group(arguments) = token else { return None };
        let called = match tokens[..index] {
            [.., ref dot, _] if is_punct(dot, '.') => None,
            [.., ref name] => ["on_entry", "prev"].into_iter().find(|word| is_word(name, word)),
            [] => None,
        };
        called.or_else(|| history_in(&arguments.stream()))
    })
}
