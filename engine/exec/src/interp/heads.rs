//! Merging by position: states stay apart just while they read at different places of their input.
//!
//! A parser's future depends on where it is, and little on how it got there. So its reads are made
//! at known offsets, each in a state of its own, and all else is merged.

use membound_ir::{Inst, Operand, OperandKind};
use membound_term::Cond;

use super::Interpreter;
use crate::context::{Context, Halt, Head, Scan, State, Step};
use crate::thread::Code;
use crate::value::{ObjectId, Parts, Region, Value};

/// A read with more possible offsets than this stays symbolic.
const MOST_POSITIONS: usize = 130;

/// The state's head, if that should keep it apart at `pc` of the innermost frame. That of an outer
/// loop does not, as the inner one would be repeated for each.
pub(super) fn live_head(cx: &mut Context, head: Option<Head>, pc: u32) -> Option<Head> {
    let (head, depth) = (head?, cx.thread().depth());
    // A scan's test comes within the iteration, unless the guard has settled it and nothing forks.
    let is_back_edge = cx.code().loop_around(pc).is_some_and(|(_, last)| last == pc);
    let awaits_test = !(head.is_tested || is_back_edge && head.scan.is_some());
    let goes_on = |scan: Scan| scan.contains(depth, pc) && !cx.refinements().is_outer(scan);
    (awaits_test || head.scan.is_some_and(goes_on)).then_some(head)
}

pub(super) fn are_at_one_position(cx: &Context, ours: &State, theirs: &State) -> bool {
    let position = |state: &State| state.head().map(|head| (head.object, head.offset));
    let is_same = position(ours) == position(theirs);
    cx.ration().report(|standing| standing.follows_positions |= !is_same);
    is_same
}

/// The loops in progress, innermost first.
pub(super) fn scans<'a>(cx: &'a Context) -> impl Iterator<Item = Scan> + 'a {
    let depths = (1..=cx.thread().depth()).rev();
    cx.thread().positions().zip(depths).filter_map(|((frame, pc), depth)| {
        let code = frame.code();
        Some(Scan { depth, function: code.symbol(), span: code.loop_around(pc)? })
    })
}

/// Whether the byte is part of an input, and not of a pointer, a count or a constant.
pub(super) fn holds_data(cx: &mut Context, object: ObjectId, offset: u64) -> bool {
    let guard = cx.guard();
    if !matches!(object.region, Region::Stack | Region::Heap)
        || cx.loaded_entry(object).is_none()
        || cx.forgets(object)
    {
        return false;
    }
    let (mut reader, contents) = cx.reader(object, guard);
    let byte = reader.read_known(contents, offset, 1);
    matches!(byte, Value::Plain(_) | Value::Flawed(_)) && {
        let bits = cx.expand(byte, 8).bits;
        cx.terms().is_input(bits)
    }
}

impl Interpreter<'_> {
    /// Before an instruction that reads memory. If it may read at several places of an input, each
    /// gets a state that runs the instruction again.
    #[inline(never)]
    pub(super) fn move_head(&mut self, code: &Code, base: usize, inst: &Inst) -> Step {
        let (source, skipped) = match *inst {
            Inst::Load { ptr, offset, .. } => (ptr, u64::from(offset)),
            Inst::Copy { from, .. } => (from, 0),
            _ => return Ok(()),
        };
        let pointer = self.operand(code, base, source);
        let Value::Known { object, bits, .. } = self.split_pointer(source, pointer, skipped)?
        else {
            return Ok(());
        };
        let (offset, cx) = (bits.wrapping_add(skipped), self.gate.cx());
        let (head, pc) = (cx.state().head(), cx.thread().pc());
        let earlier = live_head(cx, head, pc);
        let is_copy = earlier.is_some_and(|head| head.may_have_copy_in(object));
        if is_copy || !holds_data(cx, object, offset) {
            return Ok(());
        }
        let (scan, earlier) = (scans(cx).next(), earlier.filter(|head| head.object == object));
        if let Some(outer) = earlier.and_then(|head| head.scan)
            && scans(cx).skip(1).any(|around| around == outer)
            && cx.refinements().note_outer(outer)
        {
            return Err(Halt::Restart.into());
        }
        let goes_back = earlier.is_some_and(|head| {
            head.scan == scan && (head.offset > offset || head.offset == offset && head.goes_back)
        });
        cx.state().set_head(Some(Head { scan, goes_back, ..Head::at(object, offset) }));
        Ok(())
    }

    /// Returns the pointer in the current state.
    pub(super) fn split_pointer(
        &mut self,
        operand: Operand,
        pointer: Value,
        skipped: u64,
    ) -> Step<Value> {
        let (OperandKind::Reg(reg), Value::Pointer { .. }) = (operand.kind(), pointer) else {
            return Ok(pointer);
        };
        let cx = self.gate.cx();
        let (guard, parts) = (cx.guard(), cx.expand(pointer, cx.pointer_width()));
        let [pointee] = cx.values().pointees(parts, guard)[..] else { return Ok(pointer) };
        if !matches!(pointee.object.region, Region::Stack | Region::Heap) {
            return Ok(pointer);
        }
        let offsets =
            cx.terms().enumerate(pointee.offset, guard, MOST_POSITIONS).unwrap_or_default();
        if !offsets.iter().any(|&(_, at)| holds_data(cx, pointee.object, at.wrapping_add(skipped)))
        {
            return Ok(pointer);
        }
        let at = |(when, offset): (Cond, u64)| {
            let bits = cx.word(offset);
            (cx.exactly(when), cx.pack(Parts { bits, ..parts }))
        };
        let cases = offsets.into_iter().map(at).collect();
        self.split(reg, cases, pointer)
    }
}
