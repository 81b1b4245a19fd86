//! Forking and merging within one call.
//!
//! Blocks are in weak topological order, and the waiting state that is furthest behind always runs
//! next. So all states that reach a block in one iteration meet there, and leave it as one.

use std::ops::Range;

use membound_ir::{BlockId, Fate, Reg};
use membound_term::Cond;
use smallvec::SmallVec;

use super::code::Code;
use super::cycles::Marks;
use super::loops::Progress;
use super::policy::Policy;
use super::state::{Ending, State};
use super::{Machine, Step, Stop};
use crate::value::Value;

/// What one call in progress has besides the current state.
pub struct Activation {
    pub base: usize,
    /// The current state's progress in each loop.
    pub loops: SmallVec<[Progress; 1]>,
    pub marks: Marks,
    /// By the instruction they wait at, sorted so that the last are furthest behind.
    waiting: Vec<(u32, Vec<Waiting>)>,
    exits: Vec<Exit>,
}

struct Waiting {
    /// With a block, `registers` has only those that are live at its start.
    block: Option<BlockId>,
    state: State,
    registers: Vec<Value>,
    loops: SmallVec<[Progress; 1]>,
}

impl Activation {
    #[inline]
    fn new(base: usize, loops: SmallVec<[Progress; 1]>) -> Activation {
        Activation { base, loops, marks: Marks::new(), waiting: Vec::new(), exits: Vec::new() }
    }

    fn waiting_at(&mut self, pc: u32) -> &mut Vec<Waiting> {
        let index = self.waiting.partition_point(|(other, _)| *other > pc);
        if self.waiting.get(index).is_none_or(|(other, _)| *other != pc) {
            self.waiting.insert(index, (pc, Vec::new()));
        }
        &mut self.waiting[index].1
    }
}

/// How many of the latest states at a place a newcomer is compared with.
const CANDIDATES: usize = 32;

/// A state that has left a call.
pub struct Exit {
    pub state: State,
    /// Absent when it is unwinding.
    pub results: Option<SmallVec<[Value; 2]>>,
}

impl Machine<'_> {
    /// Runs the innermost frame. If a state returns, it is the current one afterwards; any others
    /// that leave are added to `self.exits`.
    #[inline]
    pub(super) fn activate(&mut self, code: &Code, base: usize) -> Step {
        let mut activation = Activation::new(base, SmallVec::new());
        let mut pc = 0;
        loop {
            match self.interpret(code, &mut activation, pc) {
                Ok(()) => {
                    self.end_frame_slots();
                    if activation.waiting.is_empty() && activation.exits.is_empty() {
                        return Ok(());
                    }
                    let widths = code.function.signature.results.iter().map(|ty| ty.width);
                    self.add_return(&mut activation.exits, widths);
                }
                Err(Stop::Ended(_)) => {}
                Err(Stop::Halted) => return Err(Stop::Halted),
            }
            match self.wake(code, &mut activation)? {
                Some(next) => pc = next,
                None => return self.leave_with(activation.exits),
            }
        }
    }

    /// Runs the current state alone through the instructions of a loop. The states that leave
    /// them are in the result.
    pub(super) fn run_range(
        &mut self,
        code: &Code,
        outer: &Activation,
        range: Range<u32>,
    ) -> Step<Activation> {
        let mut activation = Activation::new(outer.base, outer.loops.clone());
        // With a place to wait at, even an empty one, every state that jumps past it waits too.
        activation.waiting_at(range.end);
        let mut next = Some(range.start);
        while let Some(pc) = next {
            let returned = super::call::survive(self.interpret(code, &mut activation, pc))?;
            assert!(!returned, "a block that returns is in no loop");
            let is_inside = activation.waiting.last().is_some_and(|(pc, _)| *pc < range.end);
            next = if is_inside { self.wake(code, &mut activation)? } else { None };
        }
        Ok(activation)
    }

    /// Moves the states that [`Machine::run_range`] has left to the call that it ran in.
    pub(super) fn hand_over(&mut self, code: &Code, from: Activation, to: &mut Activation) {
        for waiting in from.waiting.into_iter().flat_map(|(_, states)| states) {
            let block = waiting.block.expect("a loop is left by a jump");
            self.resume(code, to, waiting);
            let state = std::mem::take(&mut self.state);
            self.wait_at(code, to, block, state);
        }
        for exit in from.exits {
            self.add_exit(&mut to.exits, exit, std::iter::empty());
        }
    }

    /// Moves the current state, which has just returned, among `exits`.
    #[inline(never)]
    pub(super) fn add_return(&mut self, exits: &mut Vec<Exit>, widths: impl Iterator<Item = u32>) {
        let results = Some(std::mem::take(&mut self.results));
        let exit = Exit { state: std::mem::take(&mut self.state), results };
        self.add_exit(exits, exit, widths);
    }

    fn add_exit(&mut self, exits: &mut Vec<Exit>, exit: Exit, widths: impl Iterator<Item = u32>) {
        let suits = |other: &&mut Exit| {
            other.results.is_some() == exit.results.is_some()
                && self.may_merge(
                    (&other.state, other.results.as_deref().unwrap_or_default()),
                    (&exit.state, exit.results.as_deref().unwrap_or_default()),
                )
        };
        match exits.iter_mut().rev().take(CANDIDATES).find(suits) {
            Some(Exit { state, results }) => self.merge(
                (state, results.as_deref_mut().unwrap_or_default()),
                (exit.state, exit.results.as_deref().unwrap_or_default()),
                widths,
            ),
            _ => exits.push(exit),
        }
    }

    /// Makes a returning state current, and hands the others to the caller.
    #[inline(never)]
    pub(super) fn leave_with(&mut self, mut exits: Vec<Exit>) -> Step {
        let returning = exits.iter().position(|exit| exit.results.is_some());
        let returning = returning.map(|index| exits.swap_remove(index));
        self.exits.append(&mut exits);
        let Some(Exit { state, results: Some(results) }) = returning else {
            return Err(self.end(Ending::Moved));
        };
        (self.state, self.results) = (state, results);
        Ok(())
    }

    /// The current state unwinds out of the innermost frame.
    pub(super) fn unwind_out_of(&mut self, activation: &mut Activation) -> Stop {
        self.end_frame_slots();
        let exit = Exit { state: std::mem::take(&mut self.state), results: None };
        self.add_exit(&mut activation.exits, exit, std::iter::empty());
        self.end(Ending::Moved)
    }

    /// The instruction at which the current state goes on, unless another is further behind.
    #[inline(always)]
    pub(super) fn go_to(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        target: BlockId,
    ) -> Step<u32> {
        if self.is_replay() {
            self.note_jump(code, target);
        }
        let pc = code.function.blocks[target.index()].start;
        code.visited[target.index()].set(true);
        if activation.waiting.last().is_none_or(|(next, _)| pc < *next)
            || self.task.policy == Policy::Never
        {
            return Ok(pc);
        }
        Err(self.yield_at(code, activation, target))
    }

    #[inline(never)]
    fn yield_at(&mut self, code: &Code, activation: &mut Activation, target: BlockId) -> Stop {
        let state = std::mem::take(&mut self.state);
        self.wait_at(code, activation, target, state);
        self.end(Ending::Moved)
    }

    /// Leaves a state, with the current registers, at the start of a block.
    pub(super) fn wait_at(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        target: BlockId,
        state: State,
    ) {
        let block = &code.function.blocks[target.index()];
        code.visited[target.index()].set(true);
        let value = |reg: &Reg| self.registers[activation.base + reg.index()];
        let registers: Vec<Value> = block.live.iter().map(value).collect();
        let loops = activation.loops.clone();
        let others = activation.waiting_at(block.start);
        let suits = |other: &&mut Waiting| {
            other.block.is_some()
                && self.may_merge((&other.state, &other.registers), (&state, &registers))
        };
        match others.iter_mut().rev().take(CANDIDATES).find(suits) {
            Some(other) => {
                let widths = block.live.iter().map(|reg| code.function.registers[reg.index()]);
                self.merge((&mut other.state, &mut other.registers), (state, &registers), widths);
            }
            None => {
                others.push(Waiting { block: Some(target), state, registers, loops });
                self.waiting_states += 1;
            }
        }
    }

    /// Leaves a state at any instruction, with some registers changed. It merges with none there.
    pub(super) fn wait_within_block(
        &mut self,
        activation: &mut Activation,
        pc: u32,
        state: State,
        results: &[(Reg, Value)],
    ) {
        let mut registers = self.registers[activation.base..].to_vec();
        results.iter().for_each(|&(reg, value)| registers[reg.index()] = value);
        let loops = activation.loops.clone();
        self.waiting_states += 1;
        activation.waiting_at(pc).push(Waiting { block: None, state, registers, loops });
    }

    #[inline(never)]
    fn wake(&mut self, code: &Code, activation: &mut Activation) -> Step<Option<u32>> {
        let next =
            activation.waiting.last_mut().and_then(|(pc, states)| Some((*pc, states.pop()?)));
        let Some((pc, waiting)) = next else { return Ok(None) };
        activation.waiting.pop_if(|(_, states)| states.is_empty());
        self.resume(code, activation, waiting);
        // Thousands of states may each run through code that has no loop and no fork.
        self.pc = pc;
        self.keep_time()?;
        Ok(Some(pc))
    }

    fn resume(&mut self, code: &Code, activation: &mut Activation, waiting: Waiting) {
        self.waiting_states -= 1;
        let registers = &mut self.registers[activation.base..];
        match waiting.block {
            Some(block) => {
                let live = code.function.blocks[block.index()].live.iter();
                live.zip(waiting.registers).for_each(|(reg, value)| registers[reg.index()] = value);
            }
            None => registers.copy_from_slice(&waiting.registers),
        }
        (self.state, activation.loops) = (waiting.state, waiting.loops);
    }

    /// Splits the current state between edges whose conditions partition it. It takes one of them
    /// itself, whose target is returned.
    #[inline(never)]
    pub(super) fn fork(
        &mut self,
        code: &Code,
        activation: &mut Activation,
        edges: &mut [(Cond, BlockId)],
    ) -> Step<BlockId> {
        self.stats.symbolic_instructions += 1;
        self.has_forked = true;
        self.keep_time()?;
        edges.sort_by_key(|&(_, target)| target);
        let mut possible: SmallVec<[(Cond, BlockId); 2]> = SmallVec::new();
        for &(cond, target) in edges.iter() {
            match possible.last_mut() {
                _ if !self.may(cond) => {}
                Some((earlier, last)) if *last == target => {
                    *earlier = self.terms().or(*earlier, cond)
                }
                _ => possible.push((cond, target)),
            }
        }
        let fate = |target: BlockId| code.function.blocks[target.index()].fate;
        let Some(best) = possible.iter().map(|&(_, target)| fate(target)).max() else {
            return Err(self.end(Ending::Impossible));
        };
        let mut taken: SmallVec<[(Cond, BlockId); 2]> = SmallVec::new();
        for (cond, target) in possible {
            let is_doomed = fate(target) < best && fate(target) != Fate::Continues;
            if !(is_doomed && self.rule_out(cond, target, fate(target))?) {
                taken.push((cond, target));
            }
        }
        // The first edge also gets the runs that were ruled out, so the guards join up again.
        let mut rest = self.guard();
        for &(cond, target) in &taken[1..] {
            let guard = self.within(cond);
            if guard != Cond::FALSE {
                self.wait_at(code, activation, target, State { guard, ..self.state.clone() });
            }
            rest = self.terms().and(rest, !cond);
        }
        self.state.guard = rest;
        if rest == Cond::FALSE { Err(self.end(Ending::Impossible)) } else { Ok(taken[0].1) }
    }
}
