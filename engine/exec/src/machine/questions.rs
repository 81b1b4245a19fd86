//! Questions about a pointer, which never fail whatever it points to.

use membound_ir::{Align, Call, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::intrinsics::Tag;
use super::offset::Pointees;
use super::{Machine, Step};
use crate::fault::{Access, Fault, Use};
use crate::memory::{Reader, Storage};
use crate::value::{ObjectId, Pointee, Value};
use crate::{Draw, FindingKind};

/// Up to this many bytes, each is looked at to tell whether all are initialized.
const LONGEST_SCAN: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    CanRead,
    CanWrite,
    IsInitialized,
    IsLive,
    SameAllocation,
    IsModified,
    ResetModified,
}

impl Question {
    pub fn named(name: &str) -> Option<Question> {
        use Question::*;
        Some(match name {
            "membound_can_read" => CanRead,
            "membound_can_write" => CanWrite,
            "membound_is_initialized" => IsInitialized,
            "membound_is_live" => IsLive,
            "membound_same_allocation" => SameAllocation,
            "membound_is_modified" => IsModified,
            "membound_reset_modified" => ResetModified,
            _ => return None,
        })
    }
}

impl Machine<'_> {
    /// Leaves the answer, if there is one, in `self.results`.
    pub(super) fn answer(
        &mut self,
        question: Question,
        symbol: SymbolId,
        call: &Call,
        args: &[Value],
    ) -> Step {
        use Question::*;
        let are_words = call.signature.params.iter().all(|it| it.ty.width == self.pointer_width());
        let (holds, width) = match (question, args, &call.signature.results[..]) {
            _ if !are_words => return Err(self.unexpected_signature(symbol)),
            (ResetModified, &[pointer], []) => return self.reset_modified(pointer),
            (CanRead | CanWrite, &[start, len], [result]) => {
                (self.can_access(question, start, len)?, result.width)
            }
            (IsInitialized, &[start, len, probe], [result]) => {
                (self.is_initialized(start, len, probe)?, result.width)
            }
            (IsLive, &[pointer], [result]) => {
                (self.holds_of(pointer, Self::liveness)?, result.width)
            }
            (SameAllocation, &[first, second], [result]) => {
                (self.share_an_allocation(first, second)?, result.width)
            }
            (IsModified, &[pointer], [result]) => {
                (self.holds_of(pointer, Self::modification)?, result.width)
            }
            _ => return Err(self.unexpected_signature(symbol)),
        };
        if self.is_replay() {
            // A native run cannot find the answer itself.
            let bits = self.may(holds).into();
            self.report(Draw::Scalar { tag: Tag::Answer as u32, width: 1, bits });
        }
        let bit = self.terms().bit(holds);
        let bits = self.terms().zero_extend(bit, width);
        self.results.push(self.values.plain(bits));
        Ok(())
    }

    /// For uses in which having no allocation is no fault. A loop's summary forgets which addresses
    /// an integer was computed from, so it cannot tell that of one.
    pub(super) fn allocations_of(&mut self, pointer: Value) -> Step<Pointees> {
        if self.inducer.has_generalised() {
            let parts = self.defined(pointer, self.pointer_width(), Use::Address)?;
            let parts = self.values.expand(parts, self.pointer_width());
            let pointees = self.values.pointees(parts, self.state.guard);
            for integer in pointees.into_iter().filter(|it| it.object == ObjectId::NONE) {
                let guard = self.within(integer.when);
                for (when, address) in self.terms().alternatives(integer.offset, guard) {
                    let when = self.terms().and(integer.when, when);
                    if !self.values.terms.is_constant(address) && self.may(when) {
                        let what = "asking for the allocation of an integer after a loop's summary";
                        self.unsupported_when(when, what.to_owned())?;
                    }
                }
            }
        }
        self.resolve(pointer, Use::Address)
    }

    /// When the place that the pointer has passes the test.
    fn holds_of(
        &mut self,
        pointer: Value,
        test: impl Fn(&mut Self, Pointee) -> Cond,
    ) -> Step<Cond> {
        let mut cases = Vec::new();
        for pointee in self.allocations_of(pointer)? {
            self.reject_undefined_static(pointee)?;
            self.reject_made_up_pointer(pointee)?;
            let passes = test(self, pointee);
            cases.push(self.terms().and(pointee.when, passes));
        }
        Ok(self.values.any_of(&cases))
    }

    fn liveness(&mut self, pointee: Pointee) -> Cond {
        self.extent(pointee.object).map_or(Cond::FALSE, |(live, _)| live)
    }

    /// When `len` bytes from the place on lie in its object, and that is live.
    fn has_room(&mut self, place: Pointee, len: Term) -> Cond {
        let Some((live, size)) = self.extent(place.object) else { return Cond::FALSE };
        let guard = self.within(place.when);
        let outside = self.leaves_object(place.offset, len, size, guard);
        self.terms().and(live, !outside)
    }

    fn can_access(&mut self, question: Question, start: Value, len: Value) -> Step<Cond> {
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        let fits = self.holds_of(start, |machine, pointee| {
            if question == Question::CanWrite && machine.is_constant(pointee) {
                return Cond::FALSE;
            }
            machine.has_room(pointee, len)
        })?;
        let (zero, guard) = (self.values.word(0), self.guard());
        let is_empty = self.terms().compare_under(Comparison::Eq, len, zero, guard);
        Ok(self.terms().or(is_empty, fits))
    }

    fn is_initialized(&mut self, start: Value, len: Value, probe: Value) -> Step<Cond> {
        let readable = self.can_access(Question::CanRead, start, len)?;
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        let probe = self.defined_integer(probe, self.pointer_width(), Use::Length)?;
        let has_gap = self.holds_of(start, |machine, place| {
            if let Some(len) = machine.values.as_word(len).filter(|&len| len <= LONGEST_SCAN) {
                return machine.has_undefined_bytes(place, len);
            }
            // Looking where a contract has left a gap lets its postcondition rule that out.
            let mut samples = machine.contracts.gaps_in(place.object);
            samples.push((machine.terms().add(place.offset, probe), 1));
            let mut gaps = Vec::new();
            for (offset, size) in samples {
                let (guard, bytes) = (machine.within(place.when), machine.values.word(size));
                let distance = machine.terms().sub(offset, place.offset);
                let outside = machine.leaves_object(distance, bytes, len, guard);
                let when = machine.terms().and(place.when, !outside);
                gaps.push(machine.has_undefined_bytes(Pointee { when, offset, ..place }, size));
            }
            machine.values.any_of(&gaps)
        })?;
        if self.inducer.has_generalised() && self.may(has_gap) {
            let what =
                "a question about bytes that a loop's summary does not know to be initialized";
            self.unsupported_when(has_gap, what.to_owned())?;
        }
        Ok(self.terms().and(readable, !has_gap))
    }

    /// Checks that `len` bytes are there and initialized, at the same cost for any length.
    pub(super) fn require_initialized(&mut self, start: Value, len: Term) -> Step {
        for place in self.targets(start, len, Align(0), Access::Read)? {
            if self.allows(FindingKind::Uninitialized) {
                continue;
            }
            let has_gap = match self.values.as_word(len).filter(|&len| len <= LONGEST_SCAN) {
                Some(len) => self.has_undefined_bytes(place, len),
                None => {
                    let (width, guard) = (self.pointer_width(), self.guard());
                    let most = self.terms().range(len, guard).1 as u64;
                    let probe = self.unspecified(width, 0, most);
                    let terms = self.terms();
                    let is_inside = terms.compare(Comparison::ULt, probe, len);
                    let (when, offset) =
                        (terms.and(place.when, is_inside), terms.add(place.offset, probe));
                    self.has_undefined_bytes(Pointee { when, offset, ..place }, 1)
                }
            };
            self.check(has_gap, || Fault::Undefined(Use::Output))?;
        }
        Ok(())
    }

    /// Only where the pointee applies. It means nothing of bytes that are outside the object.
    pub(super) fn has_undefined_bytes(&mut self, place: Pointee, len: u64) -> Cond {
        let guard = self.within(place.when);
        let object = self.entry(place.object).map(|entry| entry.object.clone());
        let Some(object) = object.filter(|_| guard != Cond::FALSE) else { return Cond::FALSE };
        let mut gaps = Vec::new();
        for done in (0..len).step_by(8) {
            let (size, done) = ((len - done).min(8) as u32, self.values.word(done));
            let offset = self.terms().add(place.offset, done);
            let offset = self.terms().narrow(offset, guard);
            let value = Reader::new(&mut self.values, guard).read(&object.contents, offset, size);
            if !value.is_defined() {
                let parts = self.values.expand(value, size * 8);
                gaps.push(self.values.has_undefined_bits(parts));
            }
        }
        let any = self.values.any_of(&gaps);
        self.terms().and(place.when, any)
    }

    fn share_an_allocation(&mut self, first: Value, second: Value) -> Step<Cond> {
        let (seconds, zero) = (self.allocations_of(second)?, self.values.word(0));
        seconds.iter().try_for_each(|&second| self.reject_made_up_pointer(second))?;
        self.holds_of(first, |machine, first| {
            let mut cases = Vec::new();
            for &second in seconds.iter().filter(|second| second.object == first.object) {
                let inside = machine.has_room(second, zero);
                cases.push(machine.terms().and(second.when, inside));
            }
            let (first, second) = (machine.has_room(first, zero), machine.values.any_of(&cases));
            machine.terms().and(first, second)
        })
    }

    fn is_constant(&mut self, pointee: Pointee) -> bool {
        self.entry(pointee.object).is_some_and(|entry| entry.object.storage == Storage::Constant)
    }

    /// The end of an object counts as a write to it.
    fn modification(&mut self, pointee: Pointee) -> Cond {
        if self.is_constant(pointee) {
            return Cond::FALSE;
        }
        match self.entry(pointee.object).map(|entry| (entry.live, entry.object.modified)) {
            Some((live, modified)) => self.terms().or(!live, modified),
            None => pointee.object.is_allocated().into(),
        }
    }

    fn reset_modified(&mut self, pointer: Value) -> Step {
        let pointees = self.allocations_of(pointer)?;
        for &pointee in &pointees {
            self.reject_undefined_static(pointee)?;
            let before = self.entry(pointee.object).map(|entry| entry.object.modified);
            if let Some(before) = before.filter(|_| !self.is_constant(pointee)) {
                let elsewhere = if pointees.len() == 1 { Cond::FALSE } else { !pointee.when };
                self.object_mut(pointee.object).modified = self.terms().and(before, elsewhere);
            }
        }
        Ok(())
    }

    /// Notes a write that has passed its checks.
    pub(super) fn set_modified(&mut self, target: Pointee) {
        let before = self.loaded_entry(target.object).map(|entry| entry.object.modified);
        if let Some(before) = before.filter(|&before| before != Cond::TRUE) {
            let after = self.terms().or(before, target.when);
            let after = if self.may(!after) { after } else { Cond::TRUE };
            self.object_mut(target.object).modified = after;
        }
    }
}
