//! Merging by cursors, for a decoder whose output is forgotten.
//!
//! Its future depends on where it reads and where it writes. So between two iterations of its
//! outermost loop, each choice of those gets a state, and all runs that come to one meet there. Within
//! an iteration, lengths and distances stay functions of the few bytes that it reads.

use membound_ir::{BlockId, Inst, LoopId};

use super::Interpreter;
use super::heads::{holds_data, scans};
use super::settling::{Settling, seal_current};
use crate::context::{Ending, Head, State, Step};
use crate::thread::Code;
use crate::value::Value;

/// A copy of so few bytes is the load of a number that is not aligned.
const LONGEST_NUMBER: u64 = 4;

/// A union of guards from different iterations would be large, unless both are sealed.
pub(super) fn are_in_step(ours: &State, theirs: &State) -> bool {
    let place = |state: &State| {
        let head = state.head()?;
        Some((head.object, head.offset, head.cursors.ok_or(head.origin)))
    };
    place(ours) == place(theirs)
}

impl Interpreter<'_> {
    /// Before an instruction that may load. Each place of an input that it may read gets a state.
    #[inline(never)]
    pub(super) fn move_cursor(&mut self, code: &Code, base: usize, inst: &Inst) -> Step {
        let (source, skipped, size) = match *inst {
            Inst::Load { ptr, offset, width, .. } => (ptr, offset.into(), (width / 8).into()),
            Inst::Copy { from, len, .. } => match self.stored(code, base, len).as_int() {
                Some(size @ ..=LONGEST_NUMBER) => (from, 0, size),
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        let pointer = self.operand(code, base, source);
        let Value::Known { object, bits, .. } = self.split_pointer(source, pointer, skipped)?
        else {
            return Ok(());
        };
        let (offset, cx) = (bits.wrapping_add(skipped), self.cx());
        let earlier = cx.state().head();
        let is_copy = earlier.is_some_and(|head| head.may_have_copy_in(object));
        if !is_copy && holds_data(cx, object, offset) {
            let origin = earlier.and_then(|head| head.origin);
            cx.state()
                .set_head(Some(Head { origin, ..Head::at(object, offset.wrapping_add(size)) }));
        }
        Ok(())
    }

    /// At a back edge. Only a state whose cursors are settled goes on.
    #[inline(never)]
    pub(super) fn pass_back_edge(&mut self, code: &Code, of: LoopId) -> Step {
        let (cx, function) = (self.gate.cx(), code.function());
        let is_inner =
            function.loops[..of.index()].iter().any(|it| of.index() < it.nested_end.index())
                || scans(cx).nth(1).is_some();
        let latch = function.blocks.binary_search_by_key(&cx.thread().pc(), |block| block.start);
        let (Some(head), Ok(latch), false) = (cx.state().head(), latch, is_inner) else {
            return Ok(());
        };
        let latch = BlockId(latch as u32);
        if head.cursors.is_none() {
            return self.settle(code, latch, head);
        }
        let origin = Some(cx.guard());
        seal_current(cx, code, latch);
        cx.state().set_head(Some(Head { cursors: None, origin, ..head }));
        Ok(())
    }

    /// The current state has waited at the block. Those that have left the loop meet there too.
    #[inline(never)]
    pub(super) fn meet_after_loop(&mut self, block: BlockId) -> Step {
        let (code, cx) = (self.cx().code().clone(), self.cx());
        match cx.state().head().filter(|head| head.origin.is_some()) {
            Some(head) if scans(cx).next().is_none() => {
                self.settle(&code, block, Head::at(head.object, u64::MAX))
            }
            _ => Ok(()),
        }
    }

    /// Ends the current state. One for each value of its cursors waits at the block.
    fn settle(&mut self, code: &Code, block: BlockId, head: Head) -> Step {
        let mut settling = Settling::new(self.cx(), code, block);
        while let Some((mut state, digest)) = settling.next(self.cx()) {
            state.set_head(Some(Head { cursors: Some(digest), ..head }));
            self.wait_at(code, block, state);
        }
        Err(self.cx().end(Ending::Moved))
    }
}
