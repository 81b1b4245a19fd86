//! Attributes for membound harnesses. Use them through the `membound` crate.

mod definition;
mod derive;
mod harness;
mod tokens;

use proc_macro::TokenStream;

/// Marks a harness: a function without parameters or result, which is checked on all its inputs.
#[proc_macro_attribute]
pub fn proof(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("proof", arguments), item)
}

/// `#[membound::unwind(N)]` explores at most `N` iterations of each loop and `N` nested recursive
/// calls. A run that needs more makes the harness inconclusive. Without it the checker finds the
/// bound.
#[proc_macro_attribute]
pub fn unwind(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::unwind(arguments), item)
}

/// The harness is proved when some run panics and none has undefined behaviour.
#[proc_macro_attribute]
pub fn should_panic(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("should_panic", arguments), item)
}

/// Panics unwind and are accepted, unless a macro in the harness's own body raised them.
#[proc_macro_attribute]
pub fn may_panic(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("may_panic", arguments), item)
}

/// Every run must also end.
#[proc_macro_attribute]
pub fn terminates(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("terminates", arguments), item)
}

/// `#[membound::allow(leak, ..)]` accepts findings of the kinds `leak`, `misaligned`,
/// `pointer-arithmetic`, `arithmetic` or `uninitialized`, and carries on.
// Named `allow` here, it would clash with the built-in attribute.
#[proc_macro_attribute]
pub fn allow_findings(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::allow(arguments), item)
}

/// Every combination of field values, in every variant. Type parameters must be `Arbitrary`.
#[proc_macro_derive(Arbitrary)]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    derive::arbitrary(item).unwrap_or_else(tokens::Error::into_tokens)
}
