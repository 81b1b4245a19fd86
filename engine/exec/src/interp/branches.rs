//! Splitting a state between the targets of a branch.

use membound_ir::{BlockId, Fate, Inst};
use membound_term::Cond;
use smallvec::SmallVec;

use super::{Interpreter, Policy};
use crate::context::{Ending, Head, Step};
use crate::semantics::hints::switch_edges;
use crate::semantics::truth;
use crate::thread::Code;

impl Interpreter<'_> {
    /// For a branch or a switch. Other targets get states of their own.
    #[inline(never)]
    pub(super) fn choose_target(&mut self, code: &Code, base: usize, inst: &Inst) -> Step<BlockId> {
        match *inst {
            Inst::Branch { cond, then, otherwise } => {
                let cond = self.operand(code, base, cond);
                if let Some(bit) = cond.as_int() {
                    return Ok(if bit == 0 { otherwise } else { then });
                }
                let cond = truth(self.cx(), cond)?;
                self.fork(code, &mut [(cond, then), (!cond, otherwise)])
            }
            Inst::Switch { width, value, ref cases, default } => {
                let value = self.operand(code, base, value);
                if let Some(bits) = value.as_int() {
                    return Ok(cases
                        .iter()
                        .find(|case| case.0 == bits.into())
                        .map_or(default, |case| case.1));
                }
                let mut edges = switch_edges(self.cx(), width, value, cases, default)?;
                self.fork(code, &mut edges)
            }
            _ => unreachable!("{inst:?} has no choice of targets"),
        }
    }

    /// Splits the current state between edges whose conditions partition it. It takes one of them
    /// itself, whose target is returned.
    fn fork(&mut self, code: &Code, edges: &mut [(Cond, BlockId)]) -> Step<BlockId> {
        edges.iter().try_for_each(|&(cond, _)| self.gate.require_remembered(cond))?;
        let (policy, cx) = (self.policy, self.cx());
        cx.count_symbolic_instruction();
        cx.ration().report(|standing| standing.has_forked |= !cx.is_replay());
        edges.sort_by_key(|&(_, target)| target);
        let mut possible: SmallVec<[(Cond, BlockId); 2]> = SmallVec::new();
        let mut has_lanes = false;
        for &(cond, target) in edges.iter() {
            if !cx.may(cond) {
                continue;
            }
            let whole = cx.without_lanes(cond);
            has_lanes |= whole.is_some();
            let cond = whole.unwrap_or_else(|| cx.exactly(cond));
            match possible.last_mut() {
                _ if !cx.may(cond) => {}
                Some((earlier, last)) if *last == target => {
                    *earlier = cx.terms().or(*earlier, cond)
                }
                _ => possible.push((cond, target)),
            }
        }
        let fate = |target: BlockId| code.function().blocks[target.index()].fate;
        let Some(best) = possible.iter().map(|&(_, target)| fate(target)).max() else {
            return Err(cx.end(Ending::Impossible));
        };
        let mut taken: SmallVec<[(Cond, BlockId); 2]> = SmallVec::new();
        for (cond, target) in possible {
            let is_doomed = fate(target) < best && fate(target) != Fate::Continues;
            if !(is_doomed && cx.rule_out(cond, target, fate(target))?) {
                taken.push((cond, target));
            } else if has_lanes {
                // That some lane is set bounds the position of the first.
                cx.restrict(!cond)?;
            }
        }
        if taken.len() > 1 && policy == Policy::ByPosition {
            let head = cx.state().head().map(|head| Head { is_tested: true, ..head });
            cx.state().set_head(head);
        }
        for &(cond, target) in &taken[1..] {
            if let Some(state) = self.cx().copy_where(cond) {
                self.wait_at(code, target, state);
            }
        }
        // The first edge also gets the runs that were ruled out, so the guards join up again.
        taken[1..].iter().try_for_each(|&(cond, _)| self.cx().restrict(!cond))?;
        Ok(taken[0].1)
    }
}
