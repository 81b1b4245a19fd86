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
    Ok(definition.implement(TRAIT, TRAIT, "fn any() -> Self", value))
}
