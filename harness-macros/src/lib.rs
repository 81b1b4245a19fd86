//! Attributes for membound harnesses. Use them through the `membound` crate.
#![cfg_attr(membound, feature(allow_internal_unstable))]

mod contract;
mod definition;
mod derive;
mod directives;
mod function;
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
    harness::annotate(harness::Attribute::bound("unwind", 8, arguments), item)
}

/// `#[membound::preemptions(N)]` checks only the schedules in which a thread that could go on is
/// switched away from at most `N` times. The verdict lists the bound.
#[proc_macro_attribute]
pub fn preemptions(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bound("preemptions", 2, arguments), item)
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

/// The harness is checked only under `--ignored` or `--include-ignored`.
// Named `ignore` here, it would clash with the built-in attribute.
#[proc_macro_attribute]
pub fn ignore_harness(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("ignore", arguments), item)
}

/// Every run must also end.
#[proc_macro_attribute]
pub fn terminates(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::bare("terminates", arguments), item)
}

/// `#[membound::allow(leak, ..)]` accepts findings of the kinds `leak`, `misaligned`,
/// `pointer-arithmetic`, `arithmetic`, `uninitialized` or `aliasing`, and carries on.
// Named `allow` here, it would clash with the built-in attribute.
#[proc_macro_attribute]
pub fn allow_findings(arguments: TokenStream, item: TokenStream) -> TokenStream {
    harness::annotate(harness::Attribute::allow(arguments), item)
}

/// `#[membound::stub(real, fake)]` makes every call of `real` in this harness a call of `fake`.
/// Both are paths, with all their type arguments.
#[proc_macro_attribute]
pub fn stub(arguments: TokenStream, item: TokenStream) -> TokenStream {
    directives::stub(arguments, item)
}

/// `#[membound::proof_for_contract(f)]` marks a harness that checks `f` against its contract, in the
/// calls that meet its precondition. `f::<_>` is every instance of a generic function.
#[proc_macro_attribute]
pub fn proof_for_contract(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let harness = directives::contract("proof_for_contract", arguments, item);
    TokenStream::from_iter([tokens::code("#[::membound::proof]"), harness])
}

/// `#[membound::stub_verified(f)]` checks the precondition of `f` at each call in this harness, and
/// uses its contract in place of its body.
#[proc_macro_attribute]
pub fn stub_verified(arguments: TokenStream, item: TokenStream) -> TokenStream {
    directives::contract("stub_verified", arguments, item)
}

/// `#[membound::requires(condition)]`: what a caller owes.
#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::add_clause("requires", arguments, item)
}

/// `#[membound::ensures(|result| condition)]`: what holds on return. `result` is a reference, and
/// `old(expression)` is a value at entry.
#[proc_macro_attribute]
pub fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::add_clause("ensures", arguments, item)
}

/// `#[membound::modifies(target, ..)]`: the pointers, references and slices whose pointees may be
/// written. Nothing else that exists at entry may be.
#[proc_macro_attribute]
pub fn modifies(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::add_clause("modifies", arguments, item)
}

/// `#[membound::frees(pointer, ..)]`: the heap blocks that may be freed. No other that exists at
/// entry may be.
#[proc_macro_attribute]
pub fn frees(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::add_clause("frees", arguments, item)
}

/// Names a type that implements `membound::__private::Values`, for a contract's stand-in.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn values_from(arguments: TokenStream, item: TokenStream) -> TokenStream {
    contract::add_clause("values_from", arguments, item)
}

/// Makes rustc generate a function that is not generic, even if nothing calls it.
#[doc(hidden)]
#[cfg_attr(membound, allow_internal_unstable(linkage))]
#[proc_macro_attribute]
pub fn always_generated(_: TokenStream, item: TokenStream) -> TokenStream {
    contract::with_external_linkage(item)
}

/// Takes the place of [`macro@always_generated`] outside `cargo membound`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn unchanged(_: TokenStream, item: TokenStream) -> TokenStream {
    item
}

#[doc(hidden)]
#[proc_macro]
pub fn __contract(clauses: TokenStream) -> TokenStream {
    contract::expand(clauses).unwrap_or_else(tokens::Error::into_tokens)
}

/// Every combination of field values, in every variant. Type parameters must be `Arbitrary`.
#[proc_macro_derive(Arbitrary)]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    derive::arbitrary(item).unwrap_or_else(tokens::Error::into_tokens)
}
