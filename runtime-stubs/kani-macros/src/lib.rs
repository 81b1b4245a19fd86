//! Kani's attributes, as membound's. Use them through the `kani` crate.

// These two are links to the files of `harness-macros`.
#[allow(dead_code)]
mod definition;
mod derive;
mod harness;
mod loops;
mod refusals;
mod stubs;
#[allow(dead_code)]
mod tokens;

use proc_macro::{Delimiter, TokenStream};

use harness::Harness;
use tokens::{Error, code, group};

/// Marks a harness. An `async` one is polled to its end, with `schedule = STRATEGY` among the tasks
/// that it spawns.
#[proc_macro_attribute]
pub fn proof(arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.proof(arguments))
}

/// The harness is proved when some run panics and none has undefined behaviour.
#[proc_macro_attribute]
pub fn should_panic(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.record("should_panic", code("0")))
}

/// Where the search for a bound starts.
#[proc_macro_attribute]
pub fn unwind(arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.record("unwind_hint", arguments))
}

/// Has no effect, as no verdict depends on the solver.
#[proc_macro_attribute]
pub fn solver(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// As `membound::stub`.
#[proc_macro_attribute]
pub fn stub(arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.stub(arguments))
}

/// Makes the harness unsupported.
#[proc_macro_attribute]
pub fn use_stub_set(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.refuse("`kani::use_stub_set`"))
}

/// Expands to nothing, as `use_stub_set` is unsupported.
#[proc_macro]
pub fn stub_set(_definition: TokenStream) -> TokenStream {
    TokenStream::new()
}

/// As `membound::stub_verified`.
#[proc_macro_attribute]
pub fn stub_verified(arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.name_contract("stub_verified", arguments))
}

/// As `membound::proof_for_contract`.
#[proc_macro_attribute]
pub fn proof_for_contract(arguments: TokenStream, item: TokenStream) -> TokenStream {
    Harness::edit(item, |harness| harness.proof_for_contract(arguments))
}

/// As `membound::requires`.
#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    clause("requires", arguments, item)
}

/// As `membound::ensures`.
#[proc_macro_attribute]
pub fn ensures(arguments: TokenStream, item: TokenStream) -> TokenStream {
    clause("ensures", arguments, item)
}

/// As `membound::modifies`.
#[proc_macro_attribute]
pub fn modifies(arguments: TokenStream, item: TokenStream) -> TokenStream {
    clause("modifies", arguments, item)
}

/// Has no effect, as a recursive function is always proved through its own contract.
#[proc_macro_attribute]
pub fn recursion(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Asserted whenever the loop's condition is about to be tested, and a guess for induction.
#[proc_macro_attribute]
pub fn loop_invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    loops::invariant(arguments, item)
}

/// Has no effect, as the checker sees what a loop writes.
#[proc_macro_attribute]
pub fn loop_modifies(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Makes the runs that get to the loop unsupported.
#[proc_macro_attribute]
pub fn loop_decreases(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    loops::refuse("`kani::loop_decreases`", item)
}

/// Every combination of field values, in every variant, that meets each `safety_constraint`.
#[proc_macro_derive(Arbitrary, attributes(safety_constraint))]
pub fn derive_arbitrary(item: TokenStream) -> TokenStream {
    derive::arbitrary(item).unwrap_or_else(Error::into_tokens)
}

/// As `Arbitrary`, with the bound passed on to the fields marked `#[bounded]`.
#[proc_macro_derive(BoundedArbitrary, attributes(bounded))]
pub fn derive_bounded_arbitrary(item: TokenStream) -> TokenStream {
    derive::bounded_arbitrary(item).unwrap_or_else(Error::into_tokens)
}

/// A value is safe if its fields are, and it meets each `safety_constraint`.
#[proc_macro_derive(Invariant, attributes(safety_constraint))]
pub fn derive_invariant(item: TokenStream) -> TokenStream {
    derive::invariant(item).unwrap_or_else(Error::into_tokens)
}

fn clause(name: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let values = attribute("__private::values_from", code("::kani::__private::FromKani"));
    TokenStream::from_iter([attribute(name, arguments), values, item])
}

/// `#[::membound::NAME(ARGUMENTS)]`.
fn attribute(name: &str, arguments: TokenStream) -> TokenStream {
    let parts = [code(&format!("::membound::{name}")), group(Delimiter::Parenthesis, [arguments])];
    TokenStream::from_iter([code("#"), group(Delimiter::Bracket, parts)])
}

/// A statement that gives up on the runs that reach it.
fn unsupported(what: &str) -> TokenStream {
    code(&format!("::kani::__private::unsupported({what:?});"))
}
