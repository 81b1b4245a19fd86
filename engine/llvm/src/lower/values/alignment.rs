//! Lines up a function's instructions with the statements of its MIR.
//!
//! rustc names a block `bbN` after the MIR's, and appends to it the blocks that only it leads to.
//! It names the slot or value of a temporary `_N`, and debug info has the slots of variables. Within
//! a block, writes, calls and lifetime markers are matched with statements in order, each with the
//! first that fits. So a statement may be taken to end later than it does, but not earlier.

use rustc_hash::FxHashMap;

use super::body::{blocks, instructions};
use crate::ffi::{Block, Opcode, Value, Variable};
use crate::mir::{Action, Body, Local, Place};
use crate::{retags, std_items};

/// A statement, by its block and its index there.
pub(super) type Point = (usize, usize);

#[derive(Default)]
pub(super) struct Alignment {
    /// An instruction before which the statement has ended, and no later one has had an effect.
    pub ends: FxHashMap<Point, Value>,
    /// By the block that the call ends.
    pub calls: FxHashMap<usize, Value>,
    /// The one that returns.
    pub exit: Option<Value>,
    pub variables: FxHashMap<Local, Variable>,
    /// The slots and values that are named after temporaries, with which half of a pair they are.
    pub named: FxHashMap<(Local, Option<u8>), Value>,
    /// The parameters that point to their values.
    pub indirect: Vec<Value>,
    temporaries: FxHashMap<Value, Local>,
    runs: Vec<Run>,
}

/// Statements that follow each other without a branch, and their code.
pub(super) struct Run {
    pub points: Vec<Point>,
    start: Block,
}

impl Run {
    pub fn code(&self) -> impl Iterator<Item = Value> {
        code_from(self.start)
    }
}

impl Alignment {
    pub fn run_of(&self, point: Point) -> Option<&Run> {
        self.runs.iter().find(|run| run.points.contains(&point))
    }

    /// The one that a slot or a value is named after.
    pub fn temporary_of(&self, value: Value) -> Option<Local> {
        self.temporaries.get(&value).copied()
    }

    pub fn temporary_written_by(&self, inst: Value) -> Option<Local> {
        match effect_of(inst)? {
            Effect::Write(base) if is_slot(base) => self.temporary_of(base),
            _ => None,
        }
    }
}

/// What an instruction does that a statement can be known by.
#[derive(Clone, Copy)]
enum Effect {
    Start(Value),
    End(Value),
    /// To somewhere in what this points to.
    Write(Value),
    Drop,
    Call,
}

struct Aligner<'a> {
    body: &'a Body,
    blocks: FxHashMap<usize, Block>,
    /// By slot.
    declared: FxHashMap<Value, (String, Variable)>,
    found: Alignment,
}

fn number_after(prefix: &str, name: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

pub(super) fn is_slot(value: Value) -> bool {
    value.is_instruction() && value.opcode() == Opcode::Alloca
}

pub(super) fn base_of(mut pointer: Value) -> Value {
    while pointer.is_instruction() && pointer.opcode() == Opcode::GetElementPtr {
        pointer = pointer.operand(0);
    }
    pointer
}

fn effect_of(inst: Value) -> Option<Effect> {
    // The code that receives the parameters has no location.
    inst.debug_location()?;
    match inst.opcode() {
        Opcode::Store => return Some(Effect::Write(base_of(inst.operand(1)))),
        Opcode::Call | Opcode::Invoke if !retags::is_retag(inst) => {}
        _ => return None,
    }
    let callee = inst.callee();
    let name = callee.name();
    // A symbol has the length of each identifier before it.
    let is_named = |glue: &&str| name.contains(&format!("{}{glue}", glue.len()));
    Some(match name.strip_prefix("llvm.") {
        Some(name) if name.starts_with("lifetime.start") => Effect::Start(inst.operand(0)),
        Some(name) if name.starts_with("lifetime.end") => Effect::End(inst.operand(0)),
        Some(name) => name.starts_with("mem").then(|| Effect::Write(base_of(inst.operand(0))))?,
        None if std_items::DROP_GLUE.iter().any(is_named) => Effect::Drop,
        None => Effect::Call,
    })
}

/// The instructions of a block, and of those that the loop of an `[x; N]` or the retag of an enum
/// splits it into.
pub(super) fn code_from(block: Block) -> impl Iterator<Item = Value> {
    let rest = |block: &Block| {
        let last = instructions(*block).last()?;
        let mut successors = (0..last.successor_count()).map(|index| last.successor(index));
        successors.find(|next| {
            let name = next.as_value().name().into_owned();
            name.starts_with("repeat_loop_header")
                || name.starts_with("repeat_loop_next")
                || retags::is_join(*next)
        })
    };
    std::iter::successors(Some(block), rest).flat_map(instructions)
}

/// None if the names do not fit the body, or may mean something else.
pub(super) fn align(function: Value, body: &Body, variables: &[Variable]) -> Option<Alignment> {
    let mut aligner = Aligner {
        body,
        blocks: FxHashMap::default(),
        declared: FxHashMap::default(),
        found: Alignment::default(),
    };
    aligner.read_variables(variables)?;
    aligner.read_names(function)?;
    for block in 0..body.blocks.len() {
        if let Some(&code) = aligner.blocks.get(&block) {
            aligner.walk(block, code);
        }
    }
    Some(aligner.found)
}

impl Aligner<'_> {
    fn read_variables(&mut self, variables: &[Variable]) -> Option<()> {
        for &variable in variables {
            let name = variable.name();
            self.found.indirect.extend(
                Some(variable.slot).filter(|it| !it.is_instruction() && variable.fills_slot()),
            );
            // A variable that a closure captures is declared in the slot of the closure.
            if name.is_empty() || !variable.slot.name().starts_with(&name) {
                continue;
            }
            let all = 0..self.body.locals.len();
            let mut locals = all.filter(|&local| self.body.name_of(local) == Some(&name));
            let is_free = |local: &Local| !self.found.variables.contains_key(local);
            // The parameters are declared first. Other namesakes are told apart by their writes.
            let parameter = locals.clone().find(|it| *it <= self.body.parameters && is_free(it));
            let only = locals.next().filter(|_| locals.next().is_none());
            self.found.variables.extend(parameter.or(only).map(|local| (local, variable)));
            self.declared.insert(variable.slot, (name, variable));
        }
        Some(())
    }

    fn read_names(&mut self, function: Value) -> Option<()> {
        let parameters = (0..function.value_type().param_count()).map(|at| function.param(at));
        let values = parameters.chain(blocks(function).flat_map(instructions));
        // A variable that is named like a temporary makes LLVM add digits to one of the two.
        let names = || self.body.locals.iter().filter_map(|local| local.name.as_deref());
        let taken: Vec<&str> = names().filter(|name| number_after("_", name).is_some()).collect();
        let mut like_blocks = Vec::new();
        for value in values {
            let name = value.name();
            like_blocks.extend(number_after("bb", &name).map(|_| name.clone().into_owned()));
            let (name, half) = match name.split_once('.') {
                Some((name, half @ ("0" | "1"))) => (name, half.parse().ok()),
                _ => (&*name, None),
            };
            let is_clear = || !taken.iter().any(|taken| name.starts_with(taken));
            if let Some(local) = number_after("_", name).filter(|_| is_clear()) {
                self.body.locals.get(local)?;
                self.found.named.insert((local, half), value);
                self.found.temporaries.insert(value, local);
            }
        }
        for (index, block) in blocks(function).enumerate() {
            let name = block.as_value().name().into_owned();
            let mut number = number_after("bb", &name);
            // The same goes for a block. Its own name may then be that of another.
            if let Some(own) =
                like_blocks.iter().find(|it| number.is_some() && name.starts_with(*it))
            {
                (number? >= self.body.blocks.len()).then_some(())?;
                number = number_after("bb", own);
            }
            if let Some(number) = number.or((index == 0).then_some(0)) {
                self.body.blocks.get(number)?;
                self.blocks.insert(number, block);
            }
        }
        Some(())
    }

    fn walk(&mut self, first: usize, code: Block) {
        let body = self.body;
        let appended =
            |&block: &usize| body.blocks[block].next.filter(|next| !self.blocks.contains_key(next));
        let chain = std::iter::successors(Some(first), appended);
        let chain = chain.take_while(|&block| block < body.blocks.len()).take(body.blocks.len());
        let points: Vec<Point> = chain
            .flat_map(|block| (0..body.blocks[block].statements.len()).map(move |at| (block, at)))
            .collect();
        let action = |point: Point| &body.statement(point).action;

        // The statements before `ended` have their ends, and those before `next` fit nothing more.
        let (mut ended, mut next, mut last) = (0, 0, None);
        for inst in code_from(code) {
            last = Some(inst);
            let Some(effect) = effect_of(inst) else { continue };
            let fits = |&at: &usize| self.fits(effect, action(points[at]));
            let Some(at) = (next..points.len()).find(fits) else { continue };
            self.found.ends.extend(points[ended..at].iter().map(|&point| (point, inst)));
            // One statement may write many times.
            (ended, next) = (at, at + usize::from(!matches!(effect, Effect::Write(_))));
            match (effect, action(points[at])) {
                (Effect::Write(slot), Action::Assign(place, _)) if !place.is_indirect() => {
                    self.bind(place.local, slot);
                }
                (_, Action::Call(call)) => {
                    self.found.calls.insert(points[at].0, inst);
                    if let Some(local) = call.destination.filter(|_| inst.arg_count() > 0) {
                        self.bind(local, inst.operand(0));
                    }
                }
                _ => {}
            }
        }
        self.found.exit = self.found.exit.or(last.filter(|it| it.opcode() == Opcode::Ret));
        // What follows a call that may unwind is in another block.
        if let Some(last) = last.filter(|last| last.opcode() != Opcode::Invoke) {
            self.found.ends.extend(points[ended..].iter().map(|&point| (point, last)));
        }
        self.found.runs.push(Run { points, start: code });
    }

    fn bind(&mut self, local: Local, slot: Value) {
        let is_free = self.found.variables.values().all(|variable| variable.slot != slot);
        if let Some(&(_, variable)) = self.declared.get(&slot)
            && is_free
            && self.may_hold(slot, local)
        {
            self.found.variables.insert(local, variable);
        }
    }

    fn may_hold(&self, slot: Value, local: Local) -> bool {
        match (self.declared.get(&slot), self.found.variables.get(&local)) {
            (Some(_), Some(variable)) => variable.slot == slot,
            (Some((name, _)), None) => self.body.name_of(local) == Some(name),
            (None, _) => self.found.temporary_of(slot) == Some(local),
        }
    }

    fn may_write(&self, base: Value, place: &Place) -> bool {
        if !place.is_indirect() {
            return self.may_hold(base, place.local);
        }
        // rustc makes slots of its own to pass arguments in, and to keep parameters for a debugger.
        !is_slot(base)
            || self.declared.contains_key(&base)
            || self.found.temporary_of(base).is_some()
    }

    fn fits(&self, effect: Effect, action: &Action) -> bool {
        let drops = |function: &str| std_items::DROP_GLUE.contains(&function);
        match (effect, action) {
            (Effect::Start(slot), &Action::StorageLive(local))
            | (Effect::End(slot), &Action::StorageDead(local)) => self.may_hold(slot, local),
            (Effect::Write(base), Action::Assign(place, _)) => self.may_write(base, place),
            (Effect::Drop, Action::Drop(_)) => true,
            // Dropping what needs no drop is compiled to nothing.
            (Effect::Drop, Action::Call(call)) => drops(&call.function),
            (Effect::Call, Action::Call(call)) => !drops(&call.function),
            _ => false,
        }
    }
}
