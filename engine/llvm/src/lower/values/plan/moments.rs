//! Where among the instructions a statement starts.
//!
//! An instruction is known for another statement's by its name, or by its position in the source.

use super::Planner;
use crate::ffi::{Opcode, Value};
use crate::lower::values::alignment::{Point, base_of, is_slot};
use crate::mir::{Action, Statement};
use crate::retags;

fn is_spill(store: Value) -> bool {
    base_of(store.operand(1)).name().contains(".dbg.spill")
}

fn may_access_variable(inst: Value) -> bool {
    match inst.opcode() {
        // That receives the parameters.
        _ if inst.debug_location().is_none() => false,
        // That is the result, which is loaded to be returned.
        Opcode::Load => inst.operand(0).name() != "_0",
        Opcode::Store => !is_spill(inst),
        Opcode::Call => !["llvm.assume", "llvm.expect.i1"].contains(&&*inst.callee().name()),
        // It leads to the loop of an `[x; N]`, or to retags.
        Opcode::Br | Opcode::Switch => true,
        _ => false,
    }
}

impl Planner<'_> {
    /// An instruction that follows every access of the earlier statements, and no other access. None
    /// if one may be of either side, as where a macro is used twice.
    pub(super) fn start_of(&self, point: Point) -> Option<Value> {
        let (run, end) = (self.alignment.run_of(point)?, *self.alignment.ends.get(&point)?);
        let (earlier, rest) = run.points.split_at(run.points.iter().position(|&it| it == point)?);
        let code = run.code().take_while(|&it| it != end);
        let code = Vec::from_iter(code.map(|inst| (inst, self.is_earlier(inst, earlier, rest))));
        let first = code.iter().position(|it| it.1 == Some(false)).unwrap_or(code.len());
        let (before, after) = code.split_at(first);
        let mut unknown = before.iter().rev().take_while(|it| it.1.is_none());
        let is_clear = !unknown.any(|it| may_access_variable(it.0))
            && after.iter().all(|it| it.1 != Some(true));
        is_clear.then(|| after.first().map_or(end, |it| it.0))
    }

    /// Of an instruction that comes before the end of the first of `rest`.
    fn is_earlier(&self, inst: Value, earlier: &[Point], rest: &[Point]) -> Option<bool> {
        let is_call = inst.opcode() == Opcode::Call && !retags::is_retag(inst);
        if is_call && !inst.callee().name().starts_with("llvm.") {
            return Some(true);
        }
        let side = |is_its: &dyn Fn(&Statement) -> bool| {
            let [in_earlier, in_rest] =
                [earlier, rest].map(|all| all.iter().any(|&it| is_its(self.body.statement(it))));
            (in_earlier != in_rest).then_some(in_earlier)
        };
        let by_name = || {
            let written = self.alignment.temporary_written_by(inst);
            let local = written.filter(|&it| !self.body.is_borrowed(it));
            let local = local.or(self.alignment.temporary_of(inst).filter(|_| !is_slot(inst)))?;
            side(&|it| matches!(&it.action, Action::Assign(to, _) if to.as_local() == Some(local)))
        };
        let by_marker = || {
            let name = is_call.then(|| inst.callee().name().into_owned())?;
            let local = || self.alignment.temporary_of(inst.operand(0));
            let marker = match name.strip_prefix("llvm.lifetime.")?.starts_with("start") {
                true => Action::StorageLive(local()?),
                false => Action::StorageDead(local()?),
            };
            side(&|it| it.action == marker)
        };
        let by_position = || {
            let position = self.columns.position_of(inst)?;
            // The check of an index has the position of the assignment.
            let is_write = self.bytes_assigned(inst).is_some();
            side(&|it| it.origin == Some(position) && (!is_write || self.is_assignment(it)))
        };
        by_name().or_else(by_marker).or_else(by_position)
    }

    /// To more than a temporary.
    pub(super) fn is_assignment(&self, statement: &Statement) -> bool {
        matches!(&statement.action, Action::Assign(to, _)
            if to.as_local().is_none_or(|local| self.body.name_of(local).is_some()))
    }

    /// None unless it writes to more than a temporary, or a copy for a debugger.
    pub(super) fn bytes_assigned(&self, inst: Value) -> Option<u64> {
        match inst.opcode() {
            _ if self.alignment.temporary_written_by(inst).is_some() => None,
            Opcode::Store if !is_spill(inst) => Some(self.data.size(inst.operand(0).ty())),
            Opcode::Call if inst.callee().name().starts_with("llvm.mem") => {
                inst.operand(2).as_u64()
            }
            _ => None,
        }
    }
}
