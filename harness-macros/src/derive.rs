//! `#[derive(Arbitrary)]`.

use proc_macro::TokenStream;

use crate::definition::Definition;
use crate::tokens::*;

pub fn arbitrary(item: TokenStream) -> Result<TokenStream> {
    const TRAIT: &str = "::membound::Arbitrary";
    let tokens = flatten(item);
    let definition = Definition::parse(&tokens, "Arbitrary")?;
    let value = definition.any_value(|_| code("::membound::any()")).ok_or_else(|| {
        Error::new(definition.name.span(), "an enum without variants has no value to choose")
    })?;
    let mut head = code("const IS_COMPLETE: ::core::primitive::bool = true");
    for field in definition.variants().into_iter().flat_map(|variant| variant.fields) {
        let name_and_colon = if field.name.is_some() { 2 } else { 0 };
        let ty = stream(&after_modifiers(&field.tokens)[name_and_colon..]);
        head.extend([code("&& <"), ty, code(&format!("as {TRAIT}>::IS_COMPLETE"))]);
    }
    head.extend([code("; fn any() -> Self")]);
    Ok(definition.implement(TRAIT, TRAIT, head, value))
}
