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
        let path = Literal::string(&path_of_private(&text(real), &instances)?);
        return Some(code(&directive(format!(
            "stub_at_path({path}, {} as *const ())",
            text(fake)
        ))));
    }
    let name = real.iter().rposition(|it| matches!(it, TokenTree::Ident(_)))?;
    let (owner, name, fake) = (text(&real[..name.saturating_sub(2)]), &real[name], text(fake));
    let stub = |instance: &String| {
        let (path, own) = split_arguments(instance);
        let (type_path, of_owner) = split_arguments(path.rsplit_once("::")?.0);
        let owner = match of_owner.strip_prefix("impl ") {
            Some(primitive) => {
                (form_of(primitive) == form_of(&owner)).then(|| format!("<{primitive}>"))?
            }
            None if of_owner.is_empty() => {
                let call = format!(
                    "stub({}::<{own}> as *const (), {fake}::<{own}> as *const ())",
                    text(real)
                );
                return (!own.is_empty()).then(|| directive(call));
            }
            None => {
                (form_of(type_path) == form_of(&owner)).then(|| format!("{owner}::<{of_owner}>"))?
            }
        };
        // The two have one signature, from which rustc infers the arguments of the second.
        let real = format!("{owner}::{name}::<{own}>");
        Some(directive(format!(
            "stub({real} as *const (), const {{ [{real}, {fake}][1] as *const () }})"
        )))
    };
    // A closure's type cannot be written.
    let stubs: String = instances.iter().filter(|it| !it.contains('{')).filter_map(stub).collect();
    (!stubs.is_empty()).then(|| code(&(stubs + &directive(format!("unstubbed_at_path({path})")))))
}

/// The engine finds a private function by the end of its path, which must fit one function, and only one.
/// One of this crate gets its whole path, as the namesakes in dependencies are not all known.
fn path_of_private(path: &str, namesakes: &[String]) -> Option<String> {
    let segments = path.split("::").map(str::trim);
    let end: String = segments
        .filter(|it| !["", "crate", "self", "super"].contains(it))
        .flat_map(|it| ["::", it])
        .collect();
    let bare = namesakes.iter().map(|it| it.replace(['<', '>'], ""));
    let [only] = &bare.filter(|it| it.ends_with(&end)).collect::<Vec<_>>()[..] else { return None };
    // A method in another module than its type's is listed as `module::<impl Type>::method`.
    let whole = only.rsplit("impl ").next().filter(|it| it.starts_with("crate::"));
    Some(whole.unwrap_or(path).to_owned())
}

/// What tells the `impl` blocks of a type from those of others.
fn form_of(ty: &str) -> String {
    let ty = ty.split_whitespace().collect::<String>();
    let ty = ty.trim_start_matches('<').trim_end_matches('>');
    let primitive =
        ["*const[", "*mut[", "*const", "*mut", "["].into_iter().find(|it| ty.starts_with(it));
    primitive.or(ty.rsplit("::").next()).unwrap_or_default().to_owned()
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
