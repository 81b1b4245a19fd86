//! The states that wait in one call.
//!
//! Blocks are in weak topological order, and the waiting state that is furthest behind always runs
//! next. So all states that reach a block in one iteration meet there, and leave it as one.

use std::ops::Range;

use membound_ir::{BlockId, Reg};

use super::finds::carry_find;
use super::heads::live_head;
use super::{Event, Exit, Interpreter, Policy};
use crate::context::{Context, Distance, Ending, Head, State, Step, Stop};
use crate::thread::Code;
use crate::thread::LoopCounts;
use crate::value::Value;

/// How many of the latest states at a place a newcomer is compared with.
pub(super) const CANDIDATES: usize = 32;

pub struct Worklist {
    /// How many frames there are in its call.
    depth: usize,
    /// By the instruction they wait at, sorted so that the last are furthest behind.
    waiting: Vec<(u32, Vec<Waiting>)>,
    /// The states that have left the call.
    pub(super) exits: Vec<Exit>,
    /// If it is for one iteration of a loop: where that ends, and the loops' counts before it.
    range: Option<(u32, LoopCounts)>,
}

struct Waiting {
    /// With a block, `registers` has only those that are live at its start.
    block: Option<BlockId>,
    state: State,
    registers: Vec<Value>,
    loops: LoopCounts,
    /// That of its head. The least goes on first, so that all that come to a position meet there.
    distance: Distance,
}

impl Worklist {
    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.exits.is_empty()
    }

    fn at(&mut self, pc: u32) -> &mut Vec<Waiting> {
        let index = self.waiting.partition_point(|(other, _)| *other > pc);
        if self.waiting.get(index).is_none_or(|(other, _)| *other != pc) {
            self.waiting.insert(index, (pc, Vec::new()));
        }
        &mut self.waiting[index].1
    }

    /// The state that is furthest behind, unless that is past the range.
    fn pop(&mut self) -> Option<(u32, Waiting)> {
        let end = self.range.as_ref().map_or(u32::MAX, |range| range.0);
        let (pc, states) = self.waiting.last_mut().filter(|(pc, _)| *pc < end)?;
        let next = (*pc, states.pop()?);
        self.waiting.pop_if(|(_, states)| states.is_empty());
        Some(next)
    }
}

fn count_waiting(cx: &Context, change: isize) {
    cx.ration().report(|it| it.waiting_states = it.waiting_states.saturating_add_signed(change));
}

impl<'p> Interpreter<'p> {
    /// That of the innermost frame, if it has one.
    #[inline(always)]
    pub(super) fn worklist(&self) -> Option<&Worklist> {
        self.worklists.last().filter(|worklist| worklist.depth == self.cx_ref().thread().depth())
    }

    pub(super) fn worklist_mut(&mut self) -> (&mut Worklist, &mut Context<'p>) {
        if self.worklist().is_none() {
            self.push_worklist(None);
        }
        (self.worklists.last_mut().expect("there is one now"), self.gate.cx())
    }

    fn push_worklist(&mut self, range: Option<(u32, LoopCounts)>) {
        let depth = self.cx().thread().depth();
        self.worklists.push(Worklist { depth, waiting: Vec::new(), exits: Vec::new(), range });
    }

    /// The instruction at which the current state goes on, unless another is further behind.
    #[inline(always)]
    pub(super) fn go_to(&mut self, code: &Code, target: BlockId) -> Step<u32> {
        if let Some(journal) = &mut self.journal {
            journal.note_jump(self.gate.cx_ref(), target);
        }
        let pc = code.visit(target);
        let first = self.worklist().and_then(|worklist| worklist.waiting.last());
        if first.is_none_or(|(next, _)| pc < *next) || self.policy == Policy::Never {
            return Ok(pc);
        }
        Err(self.yield_at(code, target))
    }

    #[inline(never)]
    fn yield_at(&mut self, code: &Code, target: BlockId) -> Stop {
        let state = self.cx().take_state();
        self.wait_at(code, target, state);
        self.cx().end(Ending::Moved)
    }

    /// Leaves a state, with the current registers, at the start of a block.
    pub(super) fn wait_at(&mut self, code: &Code, target: BlockId, mut state: State) {
        state.set_head(live_head(self.cx(), state.head(), code.visit(target)));
        let depth = self.cx().thread().depth();
        carry_find(self.cx(), &mut state, depth);
        let (policy, (worklist, cx)) = (self.policy, self.worklist_mut());
        let (function, frame) = (code.function(), cx.thread().frame());
        let live = &function.blocks[target.index()].live;
        let registers: Vec<Value> =
            live.iter().map(|&reg| *cx.thread().register(frame.base(), reg)).collect();
        let (loops, others) = (frame.loops().clone(), worklist.at(code.visit(target)));
        let distance = state.head().map(Head::distance).unwrap_or_default();
        let place = others.partition_point(|other| other.distance >= distance);
        let suits = |other: &&mut Waiting| {
            other.block.is_some()
                && policy.may_merge(cx, (&other.state, &other.registers), (&state, &registers))
        };
        let near = (place + 1).min(others.len());
        match others[..near].iter_mut().rev().take(CANDIDATES).find(suits) {
            Some(other) => {
                let widths = live.iter().map(|reg| function.registers[reg.index()]);
                cx.merge((&mut other.state, &mut other.registers), (state, &registers), widths);
            }
            None => {
                let block = Some(target);
                others.insert(place, Waiting { block, state, registers, loops, distance });
                count_waiting(cx, 1);
            }
        }
    }

    /// Leaves a state at any instruction, with some registers changed. It merges with none there.
    pub(super) fn wait_within_block(
        &mut self,
        pc: u32,
        state: State,
        changes: impl IntoIterator<Item = (Reg, Value)>,
    ) {
        let (worklist, cx) = self.worklist_mut();
        let mut registers = cx.thread_mut().registers().to_vec();
        changes.into_iter().for_each(|(reg, value)| registers[reg.index()] = value);
        let loops = cx.thread().frame().loops().clone();
        worklist.at(pc).push(Waiting {
            block: None,
            state,
            registers,
            loops,
            distance: Distance::default(),
        });
        count_waiting(cx, 1);
    }

    /// Goes on with a waiting state, or leaves the frame if it has none.
    pub(super) fn wake(&mut self) -> Step<Option<Event>> {
        if self.worklist().is_none() {
            return Ok(self.leave_frame());
        }
        let worklist = self.worklist_mut().0;
        if let Some((pc, waiting)) = worklist.pop() {
            let block = waiting.block.filter(|_| self.policy == Policy::ByCursors);
            self.resume(waiting);
            if let Some(block) = block {
                self.cx().thread_mut().set_pc(pc);
                self.meet_after_loop(block)?;
            }
            // Thousands of states may each run through code that has no loop and no fork.
            return Ok(self.checkpoint_at(pc));
        }
        if worklist.range.is_some() {
            return Ok(Some(Event::Done));
        }
        self.exits = self.worklists.pop().expect("it was just used").exits;
        Ok(self.leave_frame())
    }

    fn resume(&mut self, waiting: Waiting) {
        let (code, cx) = (self.cx().code().clone(), self.cx());
        count_waiting(cx, -1);
        let registers = cx.thread_mut().registers();
        match waiting.block {
            Some(block) => {
                let live = code.function().blocks[block.index()].live.iter();
                live.zip(waiting.registers).for_each(|(reg, value)| registers[reg.index()] = value);
            }
            None => registers.copy_from_slice(&waiting.registers),
        }
        cx.thread_mut().frame_mut().set_loops(waiting.loops);
        cx.resume(waiting.state);
    }

    /// Has the current state run alone through these instructions of the innermost frame, which
    /// are those of a loop. [`Event::Done`] says when no state is left in them.
    pub fn enter_range(&mut self, range: Range<u32>) {
        let loops = self.cx().thread().frame().loops().clone();
        self.push_worklist(Some((range.end, loops)));
        // With a place to wait at, even an empty one, every state that jumps past it waits too.
        self.worklist_mut().0.at(range.end);
        self.cx().thread_mut().set_pc(range.start);
    }

    /// Returns the states that have left the range.
    pub fn leave_range(&mut self) -> Worklist {
        let mut leavers = self.worklists.pop().expect("a range was entered");
        let (end, loops) = leavers.range.take().expect("it is the innermost");
        self.cx().thread_mut().frame_mut().set_loops(loops);
        self.cx().thread_mut().set_pc(end - 1);
        leavers
    }

    /// Has the states that left a range go on in its frame.
    pub fn adopt(&mut self, leavers: Worklist) {
        let code = self.cx().code().clone();
        for waiting in leavers.waiting.into_iter().flat_map(|(_, states)| states) {
            let block = waiting.block.expect("a loop is left by a jump");
            self.resume(waiting);
            self.yield_at(&code, block);
        }
        let (policy, (worklist, cx)) = (self.policy, self.worklist_mut());
        for exit in leavers.exits {
            exit.join(cx, policy, &mut worklist.exits, &[]);
        }
    }

    /// Drops the states that left a range in a trial.
    pub fn discard(&mut self, leavers: Worklist) {
        let count: usize = leavers.waiting.iter().map(|(_, states)| states.len()).sum();
        count_waiting(self.cx(), -(count as isize));
    }
}
