//! Questions about a pointer, which never fail whatever it points to.

use membound_ir::{Call, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::intrinsics::Tag;
use super::{Machine, Step};
use crate::Draw;
use crate::fault::Use;
use crate::memory::Storage;
use crate::value::{Pointee, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    CanRead,
    CanWrite,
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
        if self.is_replay() && !self.contracts.is_in_clause() {
            // A native run cannot find the answer itself. It evaluates no clause.
            let bits = self.may(holds).into();
            self.report(Draw::Scalar { tag: Tag::Answer as u32, width: 1, bits });
        }
        let bit = self.terms().bit(holds);
        let bits = self.terms().zero_extend(bit, width);
        self.results.push(self.values.plain(bits));
        Ok(())
    }

    /// When the place that the pointer has passes the test.
    fn holds_of(
        &mut self,
        pointer: Value,
        test: impl Fn(&mut Self, Pointee) -> Cond,
    ) -> Step<Cond> {
        let mut cases = Vec::new();
        for pointee in self.resolve(pointer, Use::Address)? {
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

    fn share_an_allocation(&mut self, first: Value, second: Value) -> Step<Cond> {
        let (seconds, zero) = (self.resolve(second, Use::Address)?, self.values.word(0));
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
        let pointees = self.resolve(pointer, Use::Address)?;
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
