//! The derive macros.

use proc_macro::{Delimiter, TokenStream, TokenTree};

use crate::definition::{Definition, Field, Variant};
use crate::tokens::*;

const ARBITRARY: &str = "::kani::Arbitrary";
const CONSTRAINT: &str = "safety_constraint";
const NO_VALUE: &str = r#"::core::panic!("an enum without variants has no value")"#;

pub fn arbitrary(item: TokenStream) -> Result<TokenStream> {
    let tokens = flatten(item);
    let definition = Definition::parse(&tokens, "Arbitrary")?;
    let mut value = definition.any_value(|_| code("::kani::any()")).unwrap_or(code(NO_VALUE));
    let variants = definition.variants();
    if variants.iter().any(|variant| !constraints(&tokens, variant).is_empty()) {
        let holds = all_hold("&value", &variants, |variant| constraints(&tokens, variant));
        let assumption = group(Delimiter::Parenthesis, [holds]);
        let parts =
            [code("let value ="), value, code("; ::kani::assume"), assumption, code("; value")];
        value = TokenStream::from_iter(parts);
    }
    Ok(definition.implement(ARBITRARY, ARBITRARY, code("fn any() -> Self"), value))
}

pub fn bounded_arbitrary(item: TokenStream) -> Result<TokenStream> {
    let tokens = flatten(item);
    let definition = Definition::parse(&tokens, "BoundedArbitrary")?;
    let make = |field: &Field| match attributes(&field.tokens, "bounded")[..] {
        [] => code("::kani::any()"),
        _ => code("::kani::bounded_any::<_, KANI_BOUND>()"),
    };
    let value = definition.any_value(make).unwrap_or(code(NO_VALUE));
    let signature = "fn bounded_any<const KANI_BOUND: usize>() -> Self";
    Ok(definition.implement("::kani::BoundedArbitrary", ARBITRARY, code(signature), value))
}

pub fn invariant(item: TokenStream) -> Result<TokenStream> {
    const INVARIANT: &str = "::kani::Invariant";
    let tokens = flatten(item);
    let definition = Definition::parse(&tokens, "Invariant")?;
    let holds = all_hold("self", &definition.variants(), |variant| {
        let is_safe = |name| {
            let argument = group(Delimiter::Parenthesis, [name]);
            TokenStream::from_iter([code("::kani::Invariant::is_safe"), argument])
        };
        constraints(&tokens, variant).into_iter().chain(bindings(variant).map(is_safe)).collect()
    });
    Ok(definition.implement(INVARIANT, INVARIANT, code("fn is_safe(&self) -> bool"), holds))
}

/// Whether the conditions hold of `reference`. In them each field's name is a reference to it.
fn all_hold(
    reference: &str,
    variants: &[Variant],
    conditions: impl Fn(&Variant) -> Vec<TokenStream>,
) -> TokenStream {
    let mut arms = Vec::new();
    for variant in variants {
        arms.extend([code("#[allow(unused_variables, unused_parens)]"), variant.path.clone()]);
        let fields = bindings(variant).flat_map(|name| [code("ref"), name, code(",")]);
        arms.extend(variant.delimiter.map(|delimiter| group(delimiter, fields)));
        arms.push(code("=> true"));
        for condition in conditions(variant) {
            arms.extend([code("&&"), group(Delimiter::Parenthesis, [condition])]);
        }
        arms.push(code(","));
    }
    TokenStream::from_iter([code(&format!("match *{reference}")), group(Delimiter::Brace, arms)])
}

fn bindings(variant: &Variant) -> impl Iterator<Item = TokenStream> {
    variant.fields.iter().enumerate().map(|(index, field)| match &field.name {
        Some(name) => name.clone().into(),
        None => code(&format!("field{index}")),
    })
}

/// Those of the whole type, the variant and its fields.
fn constraints(item: &[TokenTree], variant: &Variant) -> Vec<TokenStream> {
    let fields = variant.fields.iter().map(|field| &field.tokens[..]);
    [item, &variant.attributes]
        .into_iter()
        .chain(fields)
        .flat_map(|tokens| attributes(tokens, CONSTRAINT))
        .collect()
}

/// The arguments of each leading attribute of this name.
fn attributes(tokens: &[TokenTree], name: &str) -> Vec<TokenStream> {
    let leading = tokens.chunks_exact(2).take_while(|pair| is_punct(&pair[0], '#'));
    let arguments =
        |pair: &[TokenTree]| match &flatten(as_group(&pair[1], Delimiter::Bracket)?.stream())[..] {
            [word] if is_word(word, name) => Some(TokenStream::new()),
            [word, TokenTree::Group(arguments)] if is_word(word, name) => Some(arguments.stream()),
            _ => None,
        };
    leading.filter_map(arguments).collect()
}
