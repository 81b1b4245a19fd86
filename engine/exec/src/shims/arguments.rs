//! One call of a primitive, and decoding what it is given.

use membound_ir::{Call, SymbolId, Type};
use membound_term::{Cond, Term};
use smallvec::SmallVec;

use crate::context::{Context, Step, Stop};
use crate::diagnosis::{Gap, Use};
use crate::semantics::defined_integer;
use crate::value::Value;

pub(super) struct Arguments<'c> {
    symbol: SymbolId,
    call: &'c Call,
    values: SmallVec<[Value; 6]>,
}

impl<'c> Arguments<'c> {
    pub fn new(cx: &Context, symbol: SymbolId, call: &'c Call) -> Arguments<'c> {
        Arguments { symbol, call, values: cx.thread().arguments().into() }
    }

    pub fn symbol(&self) -> SymbolId {
        self.symbol
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn results(&self) -> &[Type] {
        &self.call.signature.results
    }

    /// Zero if there is no result.
    pub fn result_width(&self) -> u32 {
        self.results().first().map_or(0, |ty| ty.width)
    }

    /// Zero if there is no such argument.
    pub fn width(&self, index: usize) -> u32 {
        self.call.signature.params.get(index).map_or(0, |param| param.ty.width)
    }

    pub fn all_have_width(&self, width: u32) -> bool {
        self.call.signature.params.iter().all(|param| param.ty.width == width)
    }

    /// A first argument that is a `bool` in Rust and an `int` in C.
    pub fn flag(&self, cx: &mut Context) -> Step<Cond> {
        let bits = defined_integer(cx, self.values[0], self.width(0), Use::Branch)?;
        Ok(cx.terms().non_zero(bits))
    }

    pub fn unexpected(&self, cx: &mut Context) -> Stop {
        cx.give_up(Gap::UnexpectedSignature(cx.name(self.symbol).to_owned()))
    }
}

pub(super) fn size(cx: &mut Context, value: Value) -> Step<Term> {
    defined_integer(cx, value, cx.pointer_width(), Use::Length)
}
