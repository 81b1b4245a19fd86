//! The interpreter: runs the states of one call stack, and merges them where they meet.
//!
//! It calls nothing above it. Whatever it cannot do by itself is an [`Event`], after which it can be
//! resumed.

mod branches;
mod calls;
mod concrete;
mod cursors;
mod exits;
mod finds;
mod general;
mod heads;
mod journal;
mod policy;
mod settling;
mod shortcuts;
mod signature;
mod splitting;
mod variadic;
mod worklist;

use std::rc::Rc;

use calls::Dispatch;
use membound_ir::{AccessMode, LoopId, Operand, OperandKind, Reg, SymbolId};
use membound_term::Cond;
use shortcuts::Shortcut;

use crate::access::Gate;
use crate::context::{Context, Step, Stop};
use crate::thread::Code;
use crate::value::{Tag, Value};
pub use exits::{Exit, Results};
pub use journal::Journal;
pub use policy::Policy;
pub use shortcuts::may_be_lookup;
pub use signature::is_plain;
pub use variadic::IN_REGISTERS;
pub use worklist::Worklist;

pub enum Event {
    /// A call of a function that has not been [defined](Interpreter::define). The thread has the
    /// arguments. The answer is a frame that is entered, or results, or the end of the state.
    Call(SymbolId),
    /// A frame that was [awaited](Interpreter::await_return) has been left by all of its states.
    Returned,
    /// The current state is at a back edge, which [`Interpreter::repeat`] takes.
    BackEdge(LoopId),
    /// The frame just entered is of a function that was in progress.
    Recursion,
    /// The thread is at an atomic access or a fence, and there may be other threads.
    Atomic,
    /// The thread is at a volatile access that may be to a device.
    Volatile,
    Checkpoint,
    /// No state is left in the outermost call, or in the innermost [range](Interpreter::enter_range).
    Done,
}

/// Where [`Interpreter::run`] goes on.
#[derive(Clone, Copy)]
enum Next {
    /// At the thread's instruction, or with a waiting state if the current one has ended.
    Instruction,
    Recursion,
    /// With the states that have left the call at the thread's instruction.
    Delivery,
}

pub struct Interpreter<'p> {
    gate: Gate<'p>,
    policy: Policy,
    /// By symbol, the functions that a call simply enters.
    defined: Vec<Option<(Rc<Code>, Option<Shortcut>)>>,
    next: Next,
    /// For the frames that have forked, innermost last.
    worklists: Vec<Worklist>,
    /// The calls in progress through pointers with several targets, innermost last.
    dispatches: Vec<Dispatch>,
    /// What the last call returned to the current state.
    results: Results,
    /// The other states that left it.
    exits: Vec<Exit>,
    /// Whether even a back edge that all runs take is an event.
    reports_every_back_edge: bool,
    /// Whether a loop's read of a constant gets a state for each offset.
    splits_on_tables: bool,
    /// Present in a replay.
    journal: Option<Journal>,
}

impl<'p> Interpreter<'p> {
    pub fn new(mut gate: Gate<'p>, policy: Policy) -> Interpreter<'p> {
        gate.cx().terms().set_budgets(policy.budgets());
        match policy {
            Policy::Always => {}
            Policy::Circuit => gate.cx().keep_to_circuit(),
            _ => gate.cx().keep_states_apart(),
        }
        if policy == Policy::ByPosition {
            gate.cx().defer_merges();
        }
        Interpreter {
            journal: gate.cx().is_replay().then(Journal::default),
            gate,
            policy,
            defined: Vec::new(),
            next: Next::Delivery,
            worklists: Vec::new(),
            dispatches: Vec::new(),
            results: Results::new(),
            exits: Vec::new(),
            reports_every_back_edge: false,
            splits_on_tables: false,
        }
    }

    #[inline(always)]
    pub fn cx(&mut self) -> &mut Context<'p> {
        self.gate.cx()
    }

    #[inline(always)]
    pub fn cx_ref(&self) -> &Context<'p> {
        self.gate.cx_ref()
    }

    pub fn gate(&mut self) -> &mut Gate<'p> {
        &mut self.gate
    }

    pub fn journal(&self) -> Option<&Journal> {
        self.journal.as_ref()
    }

    /// `symbol` is that of a [`membound_ir::Assignment`].
    pub fn note_assignment(&mut self, symbol: SymbolId, value: Value, width: u32) {
        let cx = self.gate.cx_ref();
        if let Some(journal) = &mut self.journal {
            journal.note(cx, cx.thread().pc(), Some((symbol, value, width)));
        }
    }

    pub fn report_every_back_edge(&mut self) {
        self.reports_every_back_edge = true;
    }

    pub fn split_on_tables(&mut self) {
        self.splits_on_tables = true;
    }

    /// From now on, a call of the symbol enters the code without an event, unless a table
    /// [may have its results](may_be_lookup).
    pub fn define(&mut self, symbol: SymbolId, code: Rc<Code>) {
        let index = symbol.index();
        if self.defined.len() <= index {
            self.defined.resize(index + 1, None);
        }
        let shortcut = Shortcut::of(self.cx_ref().name(symbol), &code.function().signature);
        self.defined[index] = Some((code, shortcut));
    }

    pub fn run(&mut self) -> Step<Event> {
        loop {
            let step = match self.next {
                Next::Instruction if self.cx_ref().guard() == Cond::FALSE => self.wake(),
                Next::Instruction => self.interpret(),
                Next::Delivery => self.deliver(),
                Next::Recursion => {
                    self.next = Next::Instruction;
                    Ok(Some(Event::Recursion))
                }
            };
            match step {
                Ok(Some(event)) => return Ok(event),
                Ok(None) | Err(Stop::Ended(_)) => {}
                Err(halted) => return Err(halted),
            }
        }
    }

    /// Takes the back edge of an [`Event::BackEdge`].
    pub fn repeat(&mut self, of: LoopId) {
        let code = self.cx_ref().code();
        let head = code.visit(code.function().loops[of.index()].head);
        self.cx().thread_mut().set_pc(head);
    }

    /// Whether the current state is the only one that the calls in progress have.
    pub fn is_alone(&self) -> bool {
        self.dispatches.is_empty()
            && self.exits.is_empty()
            && self.worklists.iter().all(Worklist::is_empty)
    }

    /// Goes on at the instruction of whichever thread the context has now. No state may be waiting.
    pub fn adopt_thread(&mut self) {
        self.worklists.clear();
        self.next =
            if self.cx_ref().thread().depth() == 0 { Next::Delivery } else { Next::Instruction };
    }

    /// One of the instruction at hand, as it is in the current runs.
    pub fn current_operand(&mut self, code: &Code, operand: Operand) -> Value {
        self.operand(code, self.cx_ref().thread().frame().base(), operand)
    }

    /// The operand as it is stored.
    #[inline(always)]
    fn stored<'v>(&'v self, code: &'v Code, base: usize, operand: Operand) -> &'v Value {
        match operand.kind() {
            OperandKind::Reg(reg) => self.cx_ref().thread().register(base, reg),
            OperandKind::Const(constant) => code.constant(constant),
        }
    }

    /// The operand as it is in the current runs.
    #[inline(always)]
    fn operand(&mut self, code: &Code, base: usize, operand: Operand) -> Value {
        let value = *self.stored(code, base, operand);
        self.cx().narrow(value)
    }

    /// The pointer that an access in this mode goes through.
    #[inline(always)]
    fn for_mode(&mut self, mode: AccessMode, pointer: Value) -> Value {
        match mode {
            AccessMode::Inspection => self.cx().values().with_tag(pointer, Tag::UNKNOWN),
            _ => pointer,
        }
    }

    #[inline(always)]
    fn set(&mut self, base: usize, reg: Reg, value: Value) {
        self.cx().thread_mut().set_register(base, reg, value);
    }
}
