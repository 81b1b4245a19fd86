//! Keeping apart the states that have found something in different vectors.
//!
//! Each of their positions is a simple sum, and the checks on a choice between them all are hard for
//! the solver. They stay apart until the call from which one goes on to a loop, which would be
//! summarised once for each.

use super::Interpreter;
use crate::context::{Context, Find, Halt, State, Step};

/// Before the state waits in the frame at `depth`, or returns to it.
pub(super) fn carry_find(cx: &mut Context, state: &mut State, depth: usize) {
    let Some(find) = state.find().filter(|find| depth <= find.depth) else { return };
    let function = cx.thread().callers().nth(cx.thread().depth() - depth).map(|it| it.symbol());
    let goes_on = function.is_some_and(|it| !cx.refinements().merges_finds_in(it));
    state.set_find(goes_on.then_some(Find { depth, ..find }));
}

pub(super) fn have_one_find(ours: &State, theirs: &State) -> bool {
    ours.find().map(|it| it.count) == theirs.find().map(|it| it.count)
}

impl Interpreter<'_> {
    /// At a back edge.
    pub fn end_find(&mut self) -> Step {
        let cx = self.cx();
        let Some(find) = cx.state().find() else { return Ok(()) };
        cx.state().set_find(None);
        let level = cx.thread().depth().saturating_sub(find.depth);
        let function = cx.thread().callers().nth(level).map(|it| it.symbol());
        match function.is_some_and(|it| cx.refinements().merge_finds_in(it)) {
            true => Err(Halt::Restart.into()),
            false => Ok(()),
        }
    }
}
