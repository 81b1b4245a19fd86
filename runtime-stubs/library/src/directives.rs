//! What `stub`, `proof_for_contract` and `stub_verified` put into a harness. The checker reads these
//! calls before it runs anything, so they do nothing themselves.

use core::marker::PhantomData;

pub const fn stub(_real: *const (), _fake: *const ()) {}
pub const fn stub_at_path(_real: &'static str, _fake: *const ()) {}
pub const fn unstubbed_at_path(_generic: &'static str) {}
pub const fn proof_for_contract(_function: *const ()) {}
pub const fn proof_for_contract_at_path(_path: &'static str) {}
pub const fn stub_verified(_function: *const ()) {}
pub const fn stub_verified_at_path(_path: &'static str) {}

#[cfg(membound)]
#[doc(hidden)]
#[macro_export]
macro_rules! __directive {
    ($($call:tt)*) => { $crate::directives::$($call)* };
}

/// A function that is only named must not have to link.
#[cfg(not(membound))]
#[doc(hidden)]
#[macro_export]
macro_rules! __directive {
    ($($call:tt)*) => { let _ = || $crate::directives::$($call)*; };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stub {
    ($real:expr, $fake:expr) => {
        $crate::__directive!(stub($real as *const (), $fake as *const ()));
        let _ = || {
            use $crate::directives::{Item, Opaque as _, Safe as _, require_same};
            require_same((&Item($real)).membound_signature(), (&Item($fake)).membound_signature());
        };
    };
}

/// A function, whose signature traits can tell only if it is safe and has Rust's ABI. The command
/// compares the others in bitcode.
pub struct Item<F>(pub F);

pub struct Signature<F>(PhantomData<F>);

pub struct Unknown;

pub trait Safe<F> {
    fn membound_signature(&self) -> Signature<F> {
        Signature(PhantomData)
    }
}

/// Method lookup gets to this only where [`Safe`] does not apply.
pub trait Opaque {
    fn membound_signature(&self) -> Unknown {
        Unknown
    }
}

impl<F> Opaque for &Item<F> {}

macro_rules! arities {
    ($($first:ident $($rest:ident)*)?) => {
        impl<Function, R $(, $first $(, $rest)*)?> Safe<fn($($first $(, $rest)*)?) -> R> for Item<Function>
        where
            Function: FnOnce($($first $(, $rest)*)?) -> R,
        {
        }
        $(arities!($($rest)*);)?
    };
}

arities!(A B C D E F G H I J K L);

#[diagnostic::on_unimplemented(
    message = "a stub must have the signature of the function that it replaces",
    label = "the function has `{Self}`, and its stub `{Fake}`"
)]
pub trait Same<Fake> {}

impl<F> Same<Signature<F>> for Signature<F> {}
impl<F> Same<Unknown> for Signature<F> {}
impl<F> Same<Signature<F>> for Unknown {}
impl Same<Unknown> for Unknown {}

pub fn require_same<Real: Same<Fake>, Fake>(_real: Real, _fake: Fake) {}
