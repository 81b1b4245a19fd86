//! A call stack as data: frames, their registers, and the instruction at hand.

mod code;
mod progress;

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use membound_ir::{Inst, Location, LoopId, Origin, Reg, SymbolId, Unwind};
use membound_term::Cond;
use smallvec::SmallVec;

use crate::value::{ObjectId, Value};
pub use code::{Code, OWN_SOURCES, Owner};
pub use progress::Progress;

/// An instruction and the calls that led to it. It is the same in every pass over the harness.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site(u64);

/// A call stack that is not yet spelled out, innermost first.
pub type Trace = Vec<(SymbolId, Location)>;

/// The progress in each loop of a function. It is empty until one of them repeats.
pub type LoopCounts = SmallVec<[Progress; 1]>;

/// Deep recursion would make every check slow, and outer frames say little.
const FRAMES_KEPT: usize = 96;

#[derive(Clone, Default)]
pub struct Thread {
    frames: Vec<Frame>,
    /// Those of all frames, innermost last, and then the arguments of the call being made.
    registers: Vec<Value>,
    /// The instruction being run in the innermost frame.
    pc: u32,
}

#[derive(Clone)]
pub struct Frame {
    code: Rc<Code>,
    /// Where its registers start.
    base: usize,
    /// The call, in the frame below.
    call_pc: u32,
    /// Its stack slots have this serial number or a later one.
    first_slot: u32,
    /// The slot that holds the arguments beyond the fixed ones.
    variadic: Option<ObjectId>,
    /// Whether one of the calls that led to it would catch a panic.
    is_under_catch: bool,
    /// Whether it makes an input, or one of its callers does.
    is_drawing: bool,
    on_return: OnReturn,
    loops: LoopCounts,
    /// The recursion of its function as it was before the call.
    outer: Option<Progress>,
}

/// What has to be done when a frame is left, besides going on in the caller.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct OnReturn {
    /// The results have other types than the call expects.
    pub reshapes: bool,
    /// A shim waits for the call to end.
    pub is_awaited: bool,
    /// The call goes through a pointer that has other targets too.
    pub is_one_of_several: bool,
}

impl Frame {
    #[inline]
    pub fn code(&self) -> &Rc<Code> {
        &self.code
    }

    #[inline]
    pub fn base(&self) -> usize {
        self.base
    }

    #[inline]
    pub fn first_slot(&self) -> u32 {
        self.first_slot
    }

    pub fn variadic(&self) -> Option<ObjectId> {
        self.variadic
    }

    #[inline]
    pub fn on_return(&self) -> OnReturn {
        self.on_return
    }

    pub fn on_return_mut(&mut self) -> &mut OnReturn {
        &mut self.on_return
    }

    /// The slot was made just before the frame, and ends with it.
    pub fn set_variadic(&mut self, slot: Option<ObjectId>) {
        self.first_slot = slot.map_or(self.first_slot, |slot| slot.serial);
        self.variadic = slot;
    }

    pub fn begin_drawing(&mut self) {
        self.is_drawing = true;
    }

    pub fn loops(&self) -> &LoopCounts {
        &self.loops
    }

    pub fn set_loops(&mut self, loops: LoopCounts) {
        self.loops = loops;
    }

    /// The progress of a loop whose back edge is being taken. Those within it start anew.
    #[inline]
    pub fn repeat(&mut self, of: LoopId) -> &mut Progress {
        let loops = &self.code.function().loops;
        if self.loops.is_empty() {
            self.loops.resize(loops.len(), Progress::LOOP);
        }
        self.loops[of.index() + 1..loops[of.index()].nested_end.index()].fill(Progress::LOOP);
        &mut self.loops[of.index()]
    }

    pub fn recursion(&self) -> Progress {
        self.code.recursion.get().expect("its function is in progress")
    }

    pub fn set_recursion(&mut self, progress: Progress) {
        self.code.recursion.set(Some(progress));
    }

    fn swap_recursion(&mut self) {
        self.outer = self.code.recursion.replace(self.outer);
    }

    fn catches_at(&self, pc: u32) -> bool {
        self.is_under_catch || self.has_pad_that_catches(pc)
    }

    fn has_pad_that_catches(&self, pc: u32) -> bool {
        let function = self.code.function();
        matches!(&function.code[pc as usize], Inst::Call(call)
                if matches!(call.unwind, Unwind::ToPad(pad) if function.blocks[pad.index()].catches))
    }
}

impl Thread {
    /// Enters a function, whose arguments are the registers from `base` on.
    #[inline]
    pub fn push(&mut self, code: Rc<Code>, base: usize, first_slot: u32, guard: Cond) {
        let outer = code.recursion.get();
        code.recursion.set(outer.or(Some(Progress::first_call(guard))));
        self.registers.resize(base + code.function().registers.len(), Value::Undefined);
        let (is_under_catch, is_drawing) = (self.would_catch(), self.is_drawing());
        let (call_pc, (variadic, on_return, loops)) =
            (std::mem::take(&mut self.pc), Default::default());
        self.frames.push(Frame {
            code,
            base,
            call_pc,
            first_slot,
            variadic,
            is_under_catch,
            is_drawing,
            on_return,
            loops,
            outer,
        });
    }

    /// Leaves the innermost frame for the call that made it.
    #[inline]
    pub fn pop(&mut self) {
        let frame = self.frames.last().expect("there is a frame to leave");
        frame.code.recursion.set(frame.outer);
        self.registers.truncate(frame.base);
        self.pc = frame.call_pc;
        self.frames.truncate(self.frames.len() - 1);
    }

    /// Takes its calls out of the functions' counts of recursion, which are for the thread that runs.
    pub fn suspend(&mut self) {
        self.frames.iter_mut().rev().for_each(Frame::swap_recursion);
    }

    pub fn resume(&mut self) {
        self.frames.iter_mut().for_each(Frame::swap_recursion);
    }

    /// Puts the results of the call at hand into its registers, and moves on from it.
    #[inline(always)]
    pub fn finish_call(&mut self, results: &[Value]) {
        let frame = self.frames.last().expect("a call is made in a frame");
        for (reg, &value) in frame.code.call_at(self.pc).results.iter().zip(results) {
            self.registers[frame.base + reg.index()] = value;
        }
        self.pc += 1;
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    #[inline]
    pub fn frame(&self) -> &Frame {
        self.frames.last().expect("instructions run in a frame")
    }

    #[inline]
    pub fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("instructions run in a frame")
    }

    /// The functions in progress, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = &Code> {
        self.frames.iter().rev().map(|frame| &*frame.code)
    }

    #[inline]
    pub fn pc(&self) -> u32 {
        self.pc
    }

    #[inline]
    pub fn set_pc(&mut self, pc: u32) {
        self.pc = pc;
    }

    #[inline(always)]
    pub fn register(&self, base: usize, reg: Reg) -> &Value {
        &self.registers[base + reg.index()]
    }

    #[inline(always)]
    pub fn set_register(&mut self, base: usize, reg: Reg, value: Value) {
        self.registers[base + reg.index()] = value;
    }

    pub fn clear_registers(&mut self) {
        self.registers.fill(Value::Undefined);
    }

    /// The slots of the frame at this index are made anew, from this serial number on.
    pub fn renumber_slots(&mut self, frame: usize, first: u32) {
        self.frames[frame].first_slot = first;
    }

    pub fn all_registers(&self) -> &[Value] {
        &self.registers
    }

    /// Those of the innermost frame.
    pub fn registers(&mut self) -> &mut [Value] {
        let range = self.frame().base..self.arguments_start();
        &mut self.registers[range]
    }

    #[inline]
    pub fn arguments_start(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.base + frame.code.function().registers.len())
    }

    /// Those of the call being made.
    pub fn arguments(&self) -> &[Value] {
        &self.registers[self.arguments_start()..]
    }

    #[inline]
    pub fn push_argument(&mut self, value: Value) {
        self.registers.push(value);
    }

    pub fn set_arguments(&mut self, values: &[Value]) {
        self.registers.truncate(self.arguments_start());
        self.registers.extend_from_slice(values);
    }

    /// Whether a panic that starts here would be caught.
    #[inline]
    pub fn would_catch(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.catches_at(self.pc))
    }

    /// How many of the calls in progress would.
    pub fn catchers(&self) -> usize {
        self.positions().filter(|(frame, pc)| frame.has_pad_that_catches(*pc)).count()
    }

    /// Whether unwinding would run code outside the models.
    pub fn has_cleanups(&self) -> bool {
        self.positions().filter(|it| it.0.code.origin() != Origin::Model).any(|(frame, pc)| {
            matches!(&frame.code.function().code[pc as usize], Inst::Call(call)
                if matches!(call.unwind, Unwind::ToPad(_)))
        })
    }

    /// Whether a call of `any` or its kin is in progress.
    #[inline]
    pub fn is_drawing(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.is_drawing)
    }

    /// Each frame with the instruction that it is at, innermost first.
    pub fn positions(&self) -> impl Iterator<Item = (&Frame, u32)> {
        let calls = self.frames.iter().rev().map(|frame| frame.call_pc);
        self.frames.iter().rev().zip(std::iter::once(self.pc).chain(calls))
    }

    /// `detail` tells apart what happens at one instruction.
    pub fn site(&self, detail: u64) -> Site {
        let mut hasher = rustc_hash::FxHasher::default();
        detail.hash(&mut hasher);
        for (frame, pc) in self.positions().take(FRAMES_KEPT) {
            (frame.code.symbol(), pc).hash(&mut hasher);
        }
        Site(hasher.finish())
    }

    /// The call that leads into `any` or its kin, whoever called the function that it is in.
    pub fn drawing_place(&self) -> Site {
        let outside = self.positions().find(|(frame, _)| !frame.is_drawing);
        Site(
            outside.map_or(0, |(frame, pc)| u64::from(frame.code.symbol().0) << 32 | u64::from(pc)),
        )
    }

    /// The models' frames are left out, here and below.
    pub fn trace(&self) -> Trace {
        self.trace_from(0)
    }

    /// Without so many of the innermost frames.
    pub fn trace_from(&self, skipped: usize) -> Trace {
        (self.positions().skip(skipped).take(FRAMES_KEPT))
            .filter(|(frame, _)| frame.code.origin() != Origin::Model)
            .map(|(frame, pc)| (frame.code.symbol(), frame.code.location_near(pc)))
            .collect()
    }

    /// With one of the innermost frame's loops in the place of its instruction.
    pub fn loop_trace(&self, of: LoopId) -> Trace {
        let (mut trace, code) = (self.trace(), &self.frame().code);
        if let Some(innermost) = trace.first_mut().filter(|frame| frame.0 == code.symbol()) {
            innermost.1 = code.function().loops[of.index()].location;
        }
        trace
    }
}
