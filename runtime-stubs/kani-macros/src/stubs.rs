//! Stubs of functions that rustc cannot name by the path that Kani takes.

use proc_macro::{Literal, TokenStream, TokenTree};

use crate::refusals;
use crate::tokens::*;

const IS_PRIVATE: [&str; 2] = ["E0603", "E0624"];

/// The statements that say what the attribute means, after it has had one error with this code.
pub fn directives(arguments: TokenStream, code_of_error: &str) -> Option<TokenStream> {
    let tokens = flatten(arguments);
    let [real, fake] = split_list(&tokens)[..] else { return None };
    let text = |tokens: &[TokenTree]| stream(tokens).to_string();
    let (path, instances) = (Literal::string(&text(real)), refusals::instances());
    let directive = |call: String| format!("::membound::__directive!({call});");
    if IS_PRIVATE.contains(&code_of_error) {
        // It goes by the end of its path, which must fit one function alone.
        let end: String = text(real)
            .replace("crate", "")
            .replace("super", "")
            .replace("self", "")
            .split_whitespace()
            .collect();
        let end = format!("::{}", end.trim_start_matches(':'));
        let is_clear = instances.iter().filter(|it| it.ends_with(&end)).count() <= 1;
        return is_clear.then(|| {
            code(&directive(format!("stub_at_path({path}, {} as *const ())", text(fake))))
        });
    }
    let name = real.iter().rposition(|it| matches!(it, TokenTree::Ident(_)))?;
    let owner = &real[..name.saturating_sub(2)];
    let mut statements = directive(format!("unstubbed_at_path({path})"));
    for (of_owner, own) in instances.iter().filter_map(|it| arguments_of(it, &text(owner))) {
        let real = match &*of_owner {
            "" => format!("{}::<{own}>", text(real)),
            _ => format!("{}::<{of_owner}>::{}::<{own}>", text(owner), real[name]),
        };
        let all =
            [of_owner, own].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ");
        statements +=
            &directive(format!("stub({real} as *const (), {}::<{all}> as *const ())", text(fake)));
    }
    Some(code(&statements))
}

/// The generic arguments of the instance's type and its own. None if it has neither, if it has
/// one that cannot be written, or if it is a method of another type than `owner`.
fn arguments_of(instance: &str, owner: &str) -> Option<(String, String)> {
    let (path, own) = split_arguments(instance);
    let (type_path, of_owner) = split_arguments(path.rsplit_once("::")?.0);
    let last = |path: &str| path.rsplit("::").next().map(|it| it.trim().to_owned());
    let is_meant = of_owner.is_empty() || last(type_path) == last(owner);
    let is_generic = !own.is_empty() || !of_owner.is_empty();
    (is_meant && is_generic && !instance.contains('{'))
        .then(|| (of_owner.to_owned(), own.to_owned()))
}

/// `a::b::<C>` as `a::b` and `C`.
fn split_arguments(path: &str) -> (&str, &str) {
    let (masked, mut depth) = (path.replace("->", "--"), 0);
    let opens = |&(_, character): &(usize, char)| {
        depth += i32::from(character == '>') - i32::from(character == '<');
        depth == 0
    };
    match masked.char_indices().rev().find(opens) {
        Some((start, '<')) => {
            (path[..start].trim_end_matches(':'), &path[start + 1..path.len() - 1])
        }
        _ => (path, ""),
    }
}
