//! What the library's stand-in for a body cannot do by itself.

use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::Contracts;
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::machine::{Machine, Step};
use crate::value::{ObjectId, Pointee, Region, Value};

impl Contracts {
    /// The offset and size of each element that a call by contract may have left uninitialized.
    pub fn gaps_in(&self, object: ObjectId) -> Vec<(Term, u64)> {
        let gaps = self.gaps.iter().filter(|gap| gap.0 == object);
        gaps.map(|&(_, offset, size)| (offset, size)).collect()
    }
}

impl Machine<'_> {
    /// Answers whether the element at an index below a count has a byte that is not initialized.
    pub(super) fn find_gap(
        &mut self,
        start: Value,
        [index, count]: [Value; 2],
        size: Value,
    ) -> Step {
        let (width, size) = (self.pointer_width(), size.as_int().unwrap_or(0));
        let index = self.defined_integer(index, width, Use::Length)?;
        let count = self.defined_integer(count, width, Use::Length)?;
        let (exists, stride) =
            (self.terms().compare(Comparison::ULt, index, count), self.values.word(size));
        let distance = self.terms().binary(BinaryOp::Mul, index, stride);
        let mut gaps = Vec::new();
        for place @ Pointee { when, object, offset, .. } in self.resolve(start, Use::Address)? {
            let (when, offset) =
                (self.terms().and(when, exists), self.terms().add(offset, distance));
            let is_gap = self.has_undefined_bytes(Pointee { when, offset, ..place }, size);
            if self.may(is_gap) {
                self.contracts.gaps.push((object, offset, size));
                gaps.push(is_gap);
            }
        }
        let any = self.values.any_of(&gaps);
        let bit = self.terms().bit(any);
        self.results.push(self.values.plain(bit));
        Ok(())
    }

    /// Null and the pointer of an empty `Vec` have no allocation, and name nothing.
    pub(super) fn require_block(&mut self, pointer: Value) -> Step {
        for Pointee { when, object, .. } in self.allocations_of(pointer)? {
            let is_fine = match object.region {
                Region::None | Region::Bare => Cond::TRUE,
                Region::Heap => self.extent(object).map_or(Cond::FALSE, |(live, _)| live),
                _ => Cond::FALSE,
            };
            let (fails, name) = (self.terms().and(when, !is_fine), self.scope().name.clone());
            let text = || format!("in this call, `frees` of `{name}` names no live heap block");
            self.check(fails, || Fault::Stated(FindingKind::Contract, text()))?;
        }
        Ok(())
    }

    pub(super) fn free_by_contract(&mut self, pointer: Value) -> Step {
        for block in self.allocations_of(pointer)? {
            if block.object.region == Region::Heap {
                self.check_may_free(block)?;
                self.destroy(block.object, block.when);
            }
        }
        Ok(())
    }
}
