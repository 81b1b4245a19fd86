//! `cover!`: the places at which a harness asks whether a condition can hold.

use membound_ir::Callee;
use membound_ir::{Inst, OperandKind};
use membound_term::Cond;

use crate::context::Context;
use crate::ledger::Witness;
use crate::outcome::Stack;
use crate::semantics::text;
use crate::thread::Code;

/// Kani's has a body, which does nothing, so that a `const fn` can call it.
pub const PRIMITIVES: [&str; 2] = ["membound_cover", "kani::cover"];

/// Their texts and places. There is one for each place in the source, however many instances of a
/// generic function have it. The ledger has the runs that get there, by its index.
#[derive(Default)]
pub struct Covers(Vec<(String, Stack)>);

impl Covers {
    pub fn all(&self) -> &[(String, Stack)] {
        &self.0
    }

    pub fn index_of(&self, text: &str, stack: &Stack) -> Option<usize> {
        let position = |stack: &Stack| {
            stack.last().map(|frame| (frame.file.clone(), frame.line, frame.column))
        };
        self.0.iter().position(|known| known.0 == text && position(&known.1) == position(stack))
    }

    /// Lists a function's covers when it is first called, so that those never reached show too.
    pub(super) fn register(&mut self, cx: &mut Context, code: &Code) {
        for (inst, pc) in code.function().code.iter().zip(0..) {
            if let Inst::Call(call) = inst
                && let (Callee::Direct(symbol), [_, start, len]) = (call.callee, &*call.args)
                && let (OperandKind::Const(start), OperandKind::Const(len)) =
                    (start.kind(), len.kind())
                && PRIMITIVES.contains(&cx.name(symbol))
            {
                let text = text(cx, *code.constant(start), *code.constant(len));
                self.add(cx, text, code, pc);
            }
        }
    }

    fn add(&mut self, cx: &Context, text: String, code: &Code, pc: u32) -> usize {
        let stack = cx.program().source_stack(&[(code.symbol(), code.location_near(pc))]);
        self.index_of(&text, &stack).unwrap_or_else(|| {
            self.0.push((text, stack));
            self.0.len() - 1
        })
    }

    pub(super) fn reach(&mut self, cx: &mut Context, holds: Cond, text: String) {
        let index = self.add(cx, text, cx.code(), cx.thread().pc());
        let (runs, satisfying) = (cx.guard(), cx.within(holds));
        cx.ledger().witness(Witness::AtCover(index), runs);
        cx.ledger().witness(Witness::SatisfyCover(index), satisfying);
    }
}
