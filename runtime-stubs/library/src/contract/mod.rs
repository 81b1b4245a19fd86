//! What the clauses of a contract call. The attributes put this before a function's body:
//!
//! ```text
//! if applies() {
//!     recorded_in(&raw const MEMBOUND_CONTRACT);
//!     let result = enter(&mut || { requires..; olds..; let result = outcome(regions); ensures..; result }, evaluate);
//!     alone(&|memory| itself()(argument(memory), ..), run);
//!     return result
//! }
//! ```
//!
//! So every instance of a generic function carries its contract, and a `const fn` calls no closure.
//! Where a harness names the function, the checker makes [`applies`] true, has `enter` call
//! `evaluate`, and leaves the function right after that, dropping nothing. In a proof, `body` then
//! calls the function once more on the same arguments, with [`applies`] false.
//!
//! The checker knows these functions by name.

mod alone;
mod region;
mod stand_in;
mod values;

pub use alone::{Memory, alone, argument, covered, itself, keep, run, type_of};
pub use region::Region;
pub use values::Native;

use crate::__private::Values;
use crate::protocol::Clause;

unsafe extern "C" {
    /// Whether the innermost contract is being proved, as opposed to used.
    safe fn membound_contract_is_checked() -> bool;
    /// Checks or assumes the clause, whichever is due.
    safe fn membound_contract_clause(kind: Clause, holds: bool, text: *const u8, len: usize);
    /// Whether a call by contract has to allow for a panic.
    safe fn membound_contract_may_panic() -> bool;
    /// Whether the element at `index` is among the `count`, and has a byte that is not initialized.
    safe fn membound_contract_is_gap(
        start: *const u8,
        index: usize,
        count: usize,
        size: usize,
    ) -> bool;
    /// Fails if the pointer has an allocation that is not a live heap block.
    safe fn membound_contract_require_block(pointer: *const u8);
    /// Ends the pointer's heap block, if it has one, whichever allocator made it.
    safe fn membound_contract_free(pointer: *const u8);
    /// Checks the value there, whose type is the one type parameter of the calling function.
    safe fn membound_require_valid(start: *const u8);
    /// The call at hand is not among those that the proof without a harness covers.
    safe fn membound_contract_beyond_proof(why: *const u8, len: usize);
    /// The same, unless the pointer has no allocation, or lies in a live one that holds only numbers.
    safe fn membound_contract_require_plain(pointer: *const u8);
    /// The same of a reference: it must not overlap a `&mut`, and numbers must be initialized.
    safe fn membound_contract_borrows(
        start: *const u8,
        len: usize,
        is_exclusive: bool,
        is_numbers: bool,
    );
    /// The same of every static that holds only numbers.
    safe fn membound_contract_require_plain_statics();
    safe fn membound_contract_is_alone() -> bool;
    /// Arbitrary bytes at any address, which are neither freed nor a leak.
    safe fn membound_contract_block(len: usize, is_private: bool) -> *mut u8;
    /// An argument is this address, with no allocation.
    safe fn membound_contract_bare_argument(address: usize);
    safe fn membound_contract_itself() -> *const u8;
    safe fn membound_contract_lacks_argument(type_name: *const u8, len: usize) -> !;
    safe fn membound_contract_lacks_result(type_name: *const u8, len: usize) -> !;
}

pub const fn applies() -> bool {
    false
}

pub const fn recorded_in(_record: *const &'static str) {}

fn beyond_proof(why: &str) {
    membound_contract_beyond_proof(why.as_ptr(), why.len());
}

pub const fn forget<T>(parameter: T) {
    core::mem::forget(parameter);
}

pub fn requires(holds: bool, text: &str) {
    membound_contract_clause(Clause::Requires, holds, text.as_ptr(), text.len());
}

pub fn ensures<R>(result: &R, test: impl FnOnce(&R) -> bool, text: &str) {
    membound_contract_clause(Clause::Ensures, test(result), text.as_ptr(), text.len());
}

/// It is dropped after the body, whether that returns or unwinds.
struct Written<'r>(&'r [Region]);

impl Drop for Written<'_> {
    fn drop(&mut self) {
        if membound_contract_is_alone() {
            self.0.iter().for_each(|it| (it.require_valid)(it.start, it.len));
            membound_contract_require_plain_statics();
        }
    }
}

/// The checker hands a result from one call to another as it is, so all need the function's ABI.
macro_rules! conventions {
    ($($name:ident: $abi:literal, can_unwind: $can_unwind:literal;)*) => {$(
        pub mod $name {
            use super::*;

            pub const extern $abi fn enter<R, F: FnMut() -> R>(
                _clauses: &mut F,
                _evaluate: extern $abi fn(&mut F) -> R,
            ) -> R {
                panic!("only the checker enters a contract")
            }

            pub extern $abi fn evaluate<R, F: FnMut() -> R>(clauses: &mut F) -> R {
                clauses()
            }

            pub fn outcome<R, V: Values>(regions: &[Region]) -> R {
                if membound_contract_is_checked() {
                    let _after = Written(regions);
                    body(regions.as_ptr(), regions.len(), size_of::<Region>())
                } else {
                    stand_in::stand_in::<R, V>(regions, $can_unwind)
                }
            }

            extern $abi fn body<R>(_regions: *const Region, _count: usize, _stride: usize) -> R {
                panic!("only the checker runs the body under a contract")
            }
        }
    )*};
}

conventions! {
    rust: "Rust", can_unwind: true;
    c: "C", can_unwind: false;
    c_unwind: "C-unwind", can_unwind: true;
}

#[doc(hidden)]
#[macro_export]
macro_rules! __regions {
    ($values:ty, [$($parameters:tt)*] [$($written:expr,)*] [$($freed:expr,)*]) => {[
        $($parameters)*
        $($crate::contract::Region::written::<$values, _>(&$written),)*
        $($crate::contract::Region::freed(&$freed),)*
    ]};
}

/// rustc generates this static once, whether the function around it has many instances or none.
/// Each instance refers to it. It has the file and the line, each ended by NUL.
#[doc(hidden)]
#[macro_export]
macro_rules! __record_contract {
    () => {{
        #[used]
        static MEMBOUND_CONTRACT: &::core::primitive::str =
            ::core::concat!(::core::file!(), "\0", ::core::line!(), "\0");
        $crate::contract::recorded_in(&raw const MEMBOUND_CONTRACT);
    }};
}
