//! Confining writes and frees to what a contract names.

use membound_ir::std_name::{self, StdName};
use membound_ir::{Origin, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::{Contracts, Mode, Phase};
use crate::fault::{Breach, Fault, Use};
use crate::machine::{Machine, Step};
use crate::value::{ObjectId, Pointee, Region, Value};

/// Statics that std writes for its own ends, and that tell a caller nothing.
const BOOKKEEPING: &[StdName] = &[
    std_name::STD_PANICKING,
    std_name::STDIO,
    std_name::HASH_KEYS,
    std_name::THREAD_CLEANUP,
    std_name::DETECTED_FEATURES,
];

/// The same of the models.
const PROCESSOR_MODEL: &str = "membound_models::processor::";

/// What may be changed from some moment on: whatever is made later, and what is listed.
pub struct Fence {
    first_slot: u32,
    first_block: u32,
    /// Each with its length.
    writable: Vec<(Pointee, Term)>,
    freeable: Vec<Pointee>,
}

impl Fence {
    #[inline]
    fn is_older_than(&self, id: ObjectId) -> bool {
        match id.region {
            Region::Stack => id.serial >= self.first_slot,
            Region::Heap => id.serial >= self.first_block,
            _ => false,
        }
    }
}

impl Contracts {
    /// True only if no contract in progress limits what happens to the object.
    #[inline]
    pub fn leave_alone(&self, id: ObjectId) -> bool {
        self.scopes.last().is_none_or(|scope| scope.fence.is_older_than(id))
    }

    /// The scopes that have a say about the object.
    fn guarding(&self, id: ObjectId) -> Vec<usize> {
        let guards = |&index: &usize| {
            let scope = &self.scopes[index];
            let is_free = scope.phase == Phase::StandIn
                || (scope.mode, scope.phase) == (Mode::Assert, Phase::Body);
            !is_free && !scope.fence.is_older_than(id)
        };
        (0..self.scopes.len()).rev().filter(guards).collect()
    }
}

impl Machine<'_> {
    pub(super) fn new_fence(&self) -> Fence {
        Fence {
            first_slot: self.serials.next(Region::Stack),
            first_block: self.serials.next(Region::Heap),
            writable: Vec::new(),
            freeable: Vec::new(),
        }
    }

    pub(super) fn permit_writing(&mut self, fence: &mut Fence, start: Value, len: Value) -> Step {
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        fence.writable.extend(self.resolve(start, Use::Address)?.into_iter().map(|it| (it, len)));
        Ok(())
    }

    pub(super) fn permit_freeing(&mut self, fence: &mut Fence, pointer: Value) -> Step {
        fence.freeable.extend(self.resolve(pointer, Use::Address)?);
        Ok(())
    }

    /// For a write of `len` bytes, which happens when the target says so.
    pub(in crate::machine) fn check_may_write(&mut self, target: Pointee, len: Term) -> Step {
        if self.contracts.leave_alone(target.object)
            || self.is_bookkeeping(target.object)
            || self.is_exiting()
        {
            return Ok(());
        }
        for index in self.contracts.guarding(target.object) {
            let mut ranges = self.contracts.scopes[index].fence.writable.clone();
            ranges.retain(|(start, _)| start.object == target.object);
            let covered = self.covers_write(&ranges, target, len);
            let (fails, place) = (self.terms().and(target.when, !covered), self.place(target));
            let breach = self.breach(index, target.object);
            self.check(fails, || Fault::UnlistedWrite(len, place, breach))?;
        }
        Ok(())
    }

    pub(in crate::machine) fn check_may_free(&mut self, block: Pointee) -> Step {
        if self.contracts.leave_alone(block.object) || self.is_exiting() {
            return Ok(());
        }
        for index in self.contracts.guarding(block.object) {
            let listed = self.contracts.scopes[index].fence.freeable.iter();
            let cases: Vec<Cond> =
                listed.filter(|it| it.object == block.object).map(|it| it.when).collect();
            let is_listed = self.values.any_of(&cases);
            let (fails, place) = (self.terms().and(block.when, !is_listed), self.place(block));
            let breach = self.breach(index, block.object);
            self.check(fails, || Fault::UnlistedFree(place, breach))?;
        }
        Ok(())
    }

    fn breach(&self, index: usize, id: ObjectId) -> Breach {
        let scope = &self.contracts.scopes[index];
        Breach {
            function: scope.name.clone(),
            is_by_clause: scope.phase == Phase::Clauses,
            written_static: (id.region == Region::Global)
                .then(|| self.name(SymbolId(id.serial)).to_owned()),
        }
    }

    /// No caller sees what happens on the way out of the process.
    fn is_exiting(&self) -> bool {
        self.frames.iter().any(|frame| match frame.code.origin {
            Origin::Std => std_name::EXIT.matches(self.name(frame.code.symbol)),
            Origin::Model => self.name(frame.code.symbol) == "exit",
            Origin::User => false,
        })
    }

    fn is_bookkeeping(&self, id: ObjectId) -> bool {
        let name = (id.region == Region::Global).then(|| self.name(SymbolId(id.serial)));
        name.is_some_and(|it| {
            std_name::is_among(BOOKKEEPING, it) || it.starts_with(PROCESSOR_MODEL)
        })
    }

    /// When every byte of the write lies in one of the ranges, which are of its object.
    fn covers_write(&mut self, ranges: &[(Pointee, Term)], target: Pointee, len: Term) -> Cond {
        let (guard, mut covered) = (self.within(target.when), Cond::FALSE);
        for &(start, size) in ranges {
            let offset = self.terms().sub(target.offset, start.offset);
            let offset = self.terms().narrow(offset, guard);
            let outside = self.leaves_object(offset, len, size, guard);
            let inside = self.terms().and(start.when, !outside);
            covered = self.terms().or(covered, inside);
        }
        let is_single_byte = self.values.as_word(len) == Some(1);
        if ranges.len() < 2 || is_single_byte || !self.values.terms.intersects(guard, !covered) {
            return covered;
        }
        // If some byte is in no range, then the first such is where the write or a range's end is.
        let mut starts_of_gaps = vec![(Cond::TRUE, target.offset)];
        for &(start, size) in ranges {
            let end = self.terms().add(start.offset, size);
            starts_of_gaps.push((self.holds_byte((target.offset, len), end, guard), end));
        }
        let mut gaps = Vec::new();
        for (mut is_gap, byte) in starts_of_gaps {
            for &(start, size) in ranges {
                let holds = self.holds_byte((start.offset, size), byte, guard);
                let holds = self.terms().and(start.when, holds);
                is_gap = self.terms().and(is_gap, !holds);
            }
            gaps.push(is_gap);
        }
        !self.values.any_of(&gaps)
    }

    fn holds_byte(&mut self, (start, len): (Term, Term), byte: Term, guard: Cond) -> Cond {
        let distance = self.terms().sub(byte, start);
        self.terms().compare_under(Comparison::ULt, distance, len, guard)
    }
}
