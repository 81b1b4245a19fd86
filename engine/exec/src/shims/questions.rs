//! Questions about a pointer, which never fail whatever it points to.

use membound_ir::protocol::tag;
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::arguments::{Arguments, size};
use super::{Contracts, Inputs};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Deed, Gap, Use};
use crate::memory::Storage;
use crate::outcome::Draw;
use crate::semantics::allocations_of;
use crate::semantics::{
    defined_integer, has_undefined_bytes, leaves_object, reject_undefined_static, spare_capacity,
};
use crate::value::{Pointee, Value};

/// Up to this many bytes, each is looked at to tell whether all are initialized.
pub const LONGEST_SCAN: u64 = 1024;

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

    pub fn answer(
        self,
        gate: &mut Gate,
        contracts: &mut Contracts,
        inputs: &mut Inputs,
        arguments: &Arguments,
    ) -> Step<Option<Value>> {
        use Question::*;
        let cx = gate.cx();
        let asker = Asker { contracts };
        let holds = match (self, arguments.values(), arguments.results()) {
            _ if !arguments.all_have_width(cx.pointer_width()) => {
                return Err(arguments.unexpected(cx));
            }
            (ResetModified, &[pointer], []) => {
                contracts.note_reset(cx)?;
                return reset_modified(gate, pointer).map(|()| None);
            }
            (CanRead | CanWrite, &[start, len], [_]) => asker.can_access(cx, self, start, len)?,
            (IsInitialized, &[start, len, probe], [_]) => {
                asker.is_initialized(cx, start, len, probe)?
            }
            (IsLive, &[pointer], [_]) => asker.holds_of(cx, pointer, liveness)?,
            (SameAllocation, &[first, second], [_]) => {
                asker.share_an_allocation(cx, first, second)?
            }
            (IsModified, &[pointer], [_]) => asker.holds_of(cx, pointer, modification)?,
            _ => return Err(arguments.unexpected(cx)),
        };
        let asked = match self {
            CanRead | CanWrite | IsInitialized => 1,
            SameAllocation => 2,
            IsLive | IsModified | ResetModified => 0,
        };
        if asked > 0 {
            contracts.distrust_denial(cx, &arguments.values()[..asked], holds)?;
            contracts.note_question(cx, &arguments.values()[..asked])?;
        }
        let holds = self.with_rights(gate, holds, arguments.values())?;
        let cx = gate.cx();
        if cx.is_replay() {
            // A native run cannot find the answer itself.
            let bits = cx.may(holds).into();
            inputs.report(cx, Draw::Scalar { tag: tag::ANSWER, width: 1, bits });
        }
        let bit = cx.terms().bit(holds);
        let bits = cx.terms().zero_extend(bit, arguments.result_width());
        Ok(Some(cx.plain(bits)))
    }

    /// A body that is not run would have used its pointers, so they must have the right to.
    fn with_rights(self, gate: &mut Gate, holds: Cond, arguments: &[Value]) -> Step<Cond> {
        let (deed, &[start, len, ..]) = (
            match self {
                Question::CanRead | Question::IsInitialized => Deed::Read,
                Question::CanWrite => Deed::Write,
                _ => return Ok(holds),
            },
            arguments,
        ) else {
            return Ok(holds);
        };
        if !gate.cx().is_testing_precondition() {
            return Ok(holds);
        }
        let len = size(gate.cx(), len)?;
        let is_forbidden = gate.forbids(deed, start, len)?;
        Ok(gate.cx().terms().and(holds, !is_forbidden))
    }
}

/// Within a postcondition, answers depend on what the call by contract has done.
struct Asker<'a> {
    contracts: &'a Contracts,
}

impl Asker<'_> {
    /// When the place that the pointer has passes the test.
    fn holds_of(
        &self,
        cx: &mut Context,
        pointer: Value,
        test: impl Fn(&mut Context, Pointee) -> Cond,
    ) -> Step<Cond> {
        let mut cases = Vec::new();
        for pointee in allocations_of(cx, pointer)? {
            reject_undefined_static(cx, pointee)?;
            self.contracts.reject_made_up_pointer(cx, pointee)?;
            let passes = test(cx, pointee);
            cases.push(cx.terms().and(pointee.when, passes));
        }
        Ok(cx.any_of(&cases))
    }

    fn can_access(
        &self,
        cx: &mut Context,
        question: Question,
        start: Value,
        len: Value,
    ) -> Step<Cond> {
        let len = defined_integer(cx, len, cx.pointer_width(), Use::Length)?;
        let fits = self.holds_of(cx, start, |cx, pointee| {
            if question == Question::CanWrite && is_constant(cx, pointee) {
                return Cond::FALSE;
            }
            let (fits, spare) = (has_room(cx, pointee, len), spare_capacity(cx, pointee, len));
            cx.terms().and(fits, spare.map_or(Cond::TRUE, |(_, is_reached)| !is_reached))
        })?;
        let (zero, guard) = (cx.word(0), cx.guard());
        let is_empty = cx.terms().compare_under(Comparison::Eq, len, zero, guard);
        Ok(cx.terms().or(is_empty, fits))
    }

    fn is_initialized(
        &self,
        cx: &mut Context,
        start: Value,
        len: Value,
        probe: Value,
    ) -> Step<Cond> {
        let readable = self.can_access(cx, Question::CanRead, start, len)?;
        let len = defined_integer(cx, len, cx.pointer_width(), Use::Length)?;
        let probe = defined_integer(cx, probe, cx.pointer_width(), Use::Length)?;
        let has_gap = self.holds_of(cx, start, |cx, place| {
            if let Some(len) = cx.as_word(len).filter(|&len| len <= LONGEST_SCAN) {
                return has_undefined_bytes(cx, place, len);
            }
            // Looking where a contract has left a gap lets its postcondition rule that out.
            let mut samples = self.contracts.gaps_in(place.object);
            samples.push((cx.terms().add(place.offset, probe), 1));
            let mut gaps = Vec::new();
            for (offset, size) in samples {
                let (guard, bytes) = (cx.within(place.when), cx.word(size));
                let distance = cx.terms().sub(offset, place.offset);
                let outside = leaves_object(cx, distance, bytes, len, guard);
                let when = cx.terms().and(place.when, !outside);
                gaps.push(has_undefined_bytes(cx, Pointee { when, offset, ..place }, size));
            }
            cx.any_of(&gaps)
        })?;
        if cx.is_generalised() && cx.may(has_gap) {
            cx.give_up_when(has_gap, Gap::ForgottenInitialization)?;
        }
        Ok(cx.terms().and(readable, !has_gap))
    }

    fn share_an_allocation(&self, cx: &mut Context, first: Value, second: Value) -> Step<Cond> {
        let (seconds, zero) = (allocations_of(cx, second)?, cx.word(0));
        seconds.iter().try_for_each(|&second| self.contracts.reject_made_up_pointer(cx, second))?;
        self.holds_of(cx, first, |cx, first| {
            let mut cases = Vec::new();
            for &second in seconds.iter().filter(|second| second.object == first.object) {
                let inside = has_room(cx, second, zero);
                cases.push(cx.terms().and(second.when, inside));
            }
            let (first, second) = (has_room(cx, first, zero), cx.any_of(&cases));
            cx.terms().and(first, second)
        })
    }
}

fn liveness(cx: &mut Context, pointee: Pointee) -> Cond {
    cx.extent(pointee.object).map_or(Cond::FALSE, |(live, _)| live)
}

/// When `len` bytes from the place on lie in its object, and that is live.
fn has_room(cx: &mut Context, place: Pointee, len: Term) -> Cond {
    let Some((live, size)) = cx.extent(place.object) else { return Cond::FALSE };
    let guard = cx.within(place.when);
    let outside = leaves_object(cx, place.offset, len, size, guard);
    cx.terms().and(live, !outside)
}

fn is_constant(cx: &mut Context, pointee: Pointee) -> bool {
    cx.entry(pointee.object).is_some_and(|entry| entry.object().storage() == Storage::Constant)
}

/// The end of an object counts as a write to it.
fn modification(cx: &mut Context, pointee: Pointee) -> Cond {
    if is_constant(cx, pointee) {
        return Cond::FALSE;
    }
    match cx.entry(pointee.object).map(|entry| (entry.live(), entry.object().modified())) {
        Some((live, modified)) => cx.terms().or(!live, modified),
        None => pointee.object.is_allocated().into(),
    }
}

fn reset_modified(gate: &mut Gate, pointer: Value) -> Step {
    let pointees = allocations_of(gate.cx(), pointer)?;
    for &pointee in &pointees {
        reject_undefined_static(gate.cx(), pointee)?;
        gate.reset_modified(
            pointee.object,
            if pointees.len() == 1 { Cond::TRUE } else { pointee.when },
        );
    }
    Ok(())
}
