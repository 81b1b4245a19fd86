//! Confining writes and frees to what a contract names.

use membound_ir::std_name::{self, StdName};
use membound_ir::{Holds, Origin, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::Monitor;
use crate::access::Gate;
use crate::access::Serials;
use crate::context::{Context, Halt, Step};
use crate::diagnosis::{Access, Breach, Fault, Gap, Use};
use crate::semantics::{defined_integer, leaves_object, place, resolve};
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

#[derive(Default)]
pub struct Footprints {
    /// One for each part of a call under a contract that is in progress, innermost last.
    fences: Vec<Fence>,
    /// A contract is being proved for callers whose statics may hold anything.
    watches_statics: bool,
}

/// What may be changed from some moment on: whatever is made later, and what is listed.
pub struct Fence {
    function: SymbolId,
    kind: FenceKind,
    since: Serials,
    /// Each with its length.
    writable: Vec<(Pointee, Term)>,
    freeable: Vec<Pointee>,
    /// The blocks that a destructor may free, each in some runs.
    droppable: Vec<(ObjectId, Cond)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FenceKind {
    Clauses,
    Body,
    /// It forbids nothing itself. Those around it still apply.
    Open,
}

impl Fence {
    pub fn new(function: SymbolId, kind: FenceKind, since: Serials) -> Fence {
        Fence {
            function,
            kind,
            since,
            writable: Vec::new(),
            freeable: Vec::new(),
            droppable: Vec::new(),
        }
    }

    pub fn permit_writing(&mut self, cx: &mut Context, start: Value, len: Value) -> Step {
        let len = defined_integer(cx, len, cx.pointer_width(), Use::Length)?;
        self.writable.extend(resolve(cx, start, Use::Address)?.into_iter().map(|it| (it, len)));
        Ok(())
    }

    pub fn permit_freeing(&mut self, cx: &mut Context, pointer: Value) -> Step {
        self.freeable.extend(resolve(cx, pointer, Use::Address)?);
        Ok(())
    }

    pub fn permit_dropping(&mut self, block: ObjectId, when: Cond) {
        self.droppable.push((block, when));
    }

    fn breach(&self, cx: &Context, id: ObjectId) -> Breach {
        Breach {
            function: self.function,
            is_by_clause: self.kind == FenceKind::Clauses,
            written_static: cx.symbol_of(id),
        }
    }
}

impl Footprints {
    pub fn push(&mut self, fence: Fence) {
        self.fences.push(fence);
    }

    pub fn watch_statics(&mut self) {
        self.watches_statics = true;
    }

    pub fn pop(&mut self) -> Fence {
        self.fences.pop().expect("one was pushed")
    }

    /// The fences that have a say about the object.
    fn guarding(&self, id: ObjectId) -> impl Iterator<Item = &Fence> {
        self.fences
            .iter()
            .rev()
            .filter(move |it| it.kind != FenceKind::Open && !it.since.precede(id))
    }
}

impl Monitor for Footprints {
    #[inline(always)]
    fn watches(&self, access: Access, id: ObjectId) -> bool {
        self.fences.last().is_some_and(|fence| {
            access == Access::Write && !fence.since.precede(id)
                || self.watches_statics && id.region == Region::Global
        })
    }

    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
        if !self.watches(access, target.object)
            || is_bookkeeping(cx, target.object)
                && !(self.watches_statics && asks_if_panicking(cx, target.object))
            || is_exempt(cx)
        {
            return Ok(());
        }
        if self.watches_statics
            && target.object.region == Region::Global
            && cx.is_writable(target.object)
        {
            use_static(cx, target)?;
        }
        for fence in self.guarding(target.object).filter(|_| access == Access::Write) {
            let mut ranges = fence.writable.clone();
            ranges.retain(|(start, _)| start.object == target.object);
            let covered = covers_write(cx, &ranges, target, len);
            let (fails, place) = (cx.terms().and(target.when, !covered), place(cx, target));
            let breach = fence.breach(cx, target.object);
            cx.check(fails, || Fault::UnlistedWrite(len, place, breach))?;
        }
        Ok(())
    }

    fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
        if !self.watches(Access::Write, block.object) || is_exempt(cx) {
            return Ok(());
        }
        for fence in self.guarding(block.object) {
            let dropped = fence.droppable.iter().copied().filter(|_| is_dropping(cx));
            let listed = fence.freeable.iter().map(|it| (it.object, it.when)).chain(dropped);
            let listed: Vec<Cond> =
                listed.filter(|it| it.0 == block.object).map(|it| it.1).collect();
            let is_listed = cx.any_of(&listed);
            let (fails, place) = (cx.terms().and(block.when, !is_listed), place(cx, block));
            let breach = fence.breach(cx, block.object);
            cx.check(fails, || Fault::UnlistedFree(place, breach))?;
        }
        Ok(())
    }
}

impl Gate<'_> {
    /// Does something that no contract has to name.
    pub fn unfenced(&mut self, action: impl FnOnce(&mut Self) -> Step) -> Step {
        let footprints = std::mem::take(self.monitors.footprints());
        let done = action(self);
        *self.monitors.footprints() = footprints;
        done
    }
}

/// Starts again with any value in the static, if its type has one for all bytes.
fn use_static(cx: &mut Context, target: Pointee) -> Step {
    let Some(symbol) = cx.symbol_of(target.object) else { return Ok(()) };
    match cx.holds(target.object) {
        Holds::Other if cx.setup().subject().is_some() => {
            cx.give_up_when(target.when, Gap::StaticOfCaller(cx.name(symbol).to_owned()))
        }
        Holds::Numbers | Holds::Bool if cx.refinements().make_arbitrary(symbol) => {
            Err(Halt::Restart.into())
        }
        _ => Ok(()),
    }
}

fn is_dropping(cx: &Context) -> bool {
    cx.thread().callers().any(|code| std_name::DESTRUCTOR.matches(cx.name(code.symbol())))
}

/// No caller sees what happens on the way out of the process, and no contract can name the buffer
/// of `strerror`.
fn is_exempt(cx: &Context) -> bool {
    cx.thread().callers().any(|code| match code.origin() {
        Origin::Std => std_name::EXIT.matches(cx.name(code.symbol())),
        Origin::Model => matches!(cx.name(code.symbol()), "exit" | "strerror"),
        Origin::User => false,
    })
}

/// Whether std's count of panics is used, other than to raise one.
fn asks_if_panicking(cx: &Context, id: ObjectId) -> bool {
    cx.symbol_of(id).is_some_and(|it| std_name::STD_PANICKING.matches(cx.name(it)))
        && !cx
            .thread()
            .callers()
            .any(|code| std_name::CORE_PANICKING.matches(cx.name(code.symbol())))
}

fn is_bookkeeping(cx: &Context, id: ObjectId) -> bool {
    let name = cx.symbol_of(id).map(|symbol| cx.name(symbol));
    name.is_some_and(|it| std_name::is_among(BOOKKEEPING, it) || it.starts_with(PROCESSOR_MODEL))
}

/// When every byte of the write lies in one of the ranges, which are of its object.
fn covers_write(cx: &mut Context, ranges: &[(Pointee, Term)], target: Pointee, len: Term) -> Cond {
    let (guard, mut covered) = (cx.within(target.when), Cond::FALSE);
    for &(start, size) in ranges {
        let offset = cx.terms().sub(target.offset, start.offset);
        let offset = cx.terms().narrow(offset, guard);
        let outside = leaves_object(cx, offset, len, size, guard);
        let inside = cx.terms().and(start.when, !outside);
        covered = cx.terms().or(covered, inside);
    }
    let is_single_byte = cx.as_word(len) == Some(1);
    if ranges.len() < 2 || is_single_byte || !cx.terms().intersects(guard, !covered) {
        return covered;
    }
    // If some byte is in no range, then the first such is where the write or a range's end is.
    let mut starts_of_gaps = vec![(Cond::TRUE, target.offset)];
    for &(start, size) in ranges {
        let end = cx.terms().add(start.offset, size);
        starts_of_gaps.push((holds_byte(cx, (target.offset, len), end, guard), end));
    }
    let mut gaps = Vec::new();
    for (mut is_gap, byte) in starts_of_gaps {
        for &(start, size) in ranges {
            let holds = holds_byte(cx, (start.offset, size), byte, guard);
            let holds = cx.terms().and(start.when, holds);
            is_gap = cx.terms().and(is_gap, !holds);
        }
        gaps.push(is_gap);
    }
    !cx.any_of(&gaps)
}

fn holds_byte(cx: &mut Context, (start, len): (Term, Term), byte: Term, guard: Cond) -> Cond {
    let distance = cx.terms().sub(byte, start);
    cx.terms().compare_under(Comparison::ULt, distance, len, guard)
}
