//! The call stack, and naming places in it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use membound_ir::{Location, Origin, SourceFrame, SymbolId};

use super::Machine;
use super::code::Code;
use crate::Stack;

pub struct Frame {
    pub code: Rc<Code>,
    /// Where its registers start.
    pub base: usize,
    /// The call, in the frame below.
    pub call_pc: u32,
    /// Its stack slots have this serial number or a later one.
    pub first_slot: u32,
    /// The arguments beyond the fixed ones, laid out in memory.
    pub variadic: Option<crate::value::Value>,
}

/// An instruction and the calls that led to it. The same in every round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site(u64);

/// A call stack that is not yet spelled out, innermost first.
pub type Trace = Vec<(SymbolId, Location)>;

/// Deep recursion would make every check slow, and outer frames say little.
const FRAMES_KEPT: usize = 96;

impl Machine<'_> {
    #[inline]
    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("instructions run in a frame")
    }

    /// Each function in progress with the instruction it is at, innermost first.
    fn positions(&self) -> impl Iterator<Item = (&Code, u32)> {
        let pcs =
            std::iter::once(self.pc).chain(self.frames.iter().rev().map(|frame| frame.call_pc));
        self.frames.iter().rev().map(|frame| &*frame.code).zip(pcs).take(FRAMES_KEPT)
    }

    pub(super) fn site(&self, detail: u64) -> Site {
        let mut hasher = rustc_hash::FxHasher::default();
        detail.hash(&mut hasher);
        self.positions().for_each(|(code, pc)| (code.symbol, pc).hash(&mut hasher));
        Site(hasher.finish())
    }

    /// The call that leads into `any` or its kin, whoever called the function that it is in.
    pub(super) fn drawing_place(&self) -> Site {
        let positions: Vec<(&Code, u32)> = self.positions().collect();
        let outside =
            positions.iter().rposition(|(code, _)| code.makes_input).map_or(0, |index| index + 1);
        Site(
            positions
                .get(outside)
                .map_or(0, |(code, pc)| u64::from(code.symbol.0) << 32 | u64::from(*pc)),
        )
    }

    pub(super) fn trace(&self) -> Trace {
        self.positions()
            .filter(|(code, _)| code.origin != Origin::Model)
            .map(|(code, pc)| (code.symbol, code.location_near(pc)))
            .collect()
    }

    pub(super) fn source_stack(&self, trace: &[(SymbolId, Location)]) -> Stack {
        let spell = |&(symbol, location): &(SymbolId, Location)| {
            let frames = self.program.frames(location);
            if !frames.is_empty() {
                return frames;
            }
            vec![SourceFrame { function: self.name(symbol).to_owned(), ..SourceFrame::default() }]
        };
        let mut stack = trace.iter().flat_map(spell).collect();
        super::contracts::hide_shells(&mut stack);
        stack
    }

    pub(super) fn name(&self, symbol: SymbolId) -> &str {
        &self.program.symbol(symbol).name
    }

    /// The names of the functions in progress, innermost first.
    pub(super) fn callers(&self) -> impl Iterator<Item = &str> {
        self.positions().map(|(code, _)| self.name(code.symbol))
    }
}
