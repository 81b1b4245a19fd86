//! Splitting a state between the few values of a register.

use membound_ir::{Operand, OperandKind, Reg};
use membound_term::{Cond, Term};

use super::heads::scans;
use super::{Interpreter, Policy};
use crate::context::{Context, Step};
use crate::value::{Parts, Region, Value};

/// An index with more values than this stays symbolic.
const MOST_VALUES: usize = 16;
/// The same where a table is to be read entry by entry.
const MOST_ENTRIES: usize = 4096;

impl Interpreter<'_> {
    /// Gives each of the few values of an index a state of its own, which runs the current
    /// instruction again. Returns the index in the current state.
    #[inline(never)]
    pub(super) fn split_on(&mut self, operand: Operand, index: Value) -> Step<Value> {
        // A position that depends on bytes read earlier decides which are read next, so its
        // condition would compound. One that depends only on sizes does not.
        let compounds = |cx: &mut Context, bits, cases: &[(Cond, u64)]| {
            cases.len() <= 1 || cx.depends_on_bytes(bits)
        };
        match self.policy {
            Policy::ByShape => self.split_if(operand, index, compounds),
            _ => Ok(index),
        }
    }

    /// The same for the pointer of a load in a loop, where a choice of values would compound.
    pub(super) fn split_source(&mut self, operand: Operand, pointer: Value) -> Step<Value> {
        let (policy, splits_on_tables, cx) = (self.policy, self.splits_on_tables, self.cx());
        if policy != Policy::Never || !matches!(pointer, Value::Pointer { .. }) {
            return Ok(pointer);
        }
        // What a table holds is a plain function of its index.
        let (parts, guard) = (cx.expand(pointer, cx.pointer_width()), cx.guard());
        let pointees = cx.values().pointees(parts, guard);
        if !splits_on_tables && pointees.iter().any(|it| it.object.region == Region::Global) {
            return Ok(pointer);
        }
        self.split_if(operand, pointer, |cx, _, _| scans(cx).next().is_some())
    }

    /// The same for the exponent of a size or an alignment, by which much is rounded later.
    pub(super) fn split_exponent(
        &mut self,
        operand: Operand,
        exponent: Value,
        width: u32,
    ) -> Step<Value> {
        let is_word = width == self.cx().pointer_width();
        if !is_word || !matches!(self.policy, Policy::ByShape | Policy::Never) {
            return Ok(exponent);
        }
        self.split_if(operand, exponent, |cx, _, cases| {
            cases.iter().all(|case| cx.terms().is_exact(case.0))
        })
    }

    fn split_if(
        &mut self,
        operand: Operand,
        whole: Value,
        is_worth_it: impl FnOnce(&mut Context, Term, &[(Cond, u64)]) -> bool,
    ) -> Step<Value> {
        let (OperandKind::Reg(reg), Value::Plain(bits) | Value::Pointer { offset: bits, .. }) =
            (operand.kind(), whole)
        else {
            return Ok(whole);
        };
        let most = if self.splits_on_tables { MOST_ENTRIES } else { MOST_VALUES };
        let (guard, cx) = (self.cx().guard(), self.cx());
        let cases = cx.terms().enumerate(bits, guard, most);
        let cases = cases.filter(|cases| is_worth_it(cx, bits, cases)).unwrap_or_default();
        let (width, parts) = (cx.terms().width(bits), cx.expand(whole, 0));
        let case = |(cond, value): (Cond, u64)| {
            let bits = cx.terms().constant(width, value.into());
            (cond, cx.pack(Parts { bits, ..parts }))
        };
        let cases = cases.into_iter().map(case).collect();
        self.split(reg, cases, whole)
    }

    /// `cases` are all the values that the register, which holds `whole`, may have.
    pub(super) fn split(
        &mut self,
        reg: Reg,
        mut cases: Vec<(Cond, Value)>,
        whole: Value,
    ) -> Step<Value> {
        let Some((own, value)) = cases.pop() else { return Ok(whole) };
        let (pc, base) = (self.cx().thread().pc(), self.cx().thread().frame().base());
        for (cond, value) in cases {
            if let Some(state) = self.cx().copy_where(cond) {
                self.wait_within_block(pc, state, [(reg, value)]);
            }
        }
        self.cx().restrict(own)?;
        self.set(base, reg, value);
        Ok(value)
    }
}
