//! `cover!`: whether a condition can hold at a place.

use std::time::{Duration, Instant};

use membound_ir::{Callee, Inst, Location, OperandKind, Origin, SymbolId};
use membound_solver::Answer;
use membound_term::Cond;

use super::Machine;
use super::code::Code;
use crate::value::Value;
use crate::{Cover, CoverStatus, Stack};

pub const PRIMITIVE: &str = "membound_cover";

/// Covers do not change the verdict, so they may not hold it up for long.
const SLICE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Covers(Vec<Point>);

/// One for each place in the source, however many instances of a generic function have it.
struct Point {
    text: String,
    stack: Stack,
    reached: Vec<Cond>,
    satisfied: Vec<Cond>,
}

impl Point {
    fn is_at(&self, text: &str, stack: &Stack) -> bool {
        let position = |stack: &Stack| {
            stack.last().map(|frame| (frame.file.clone(), frame.line, frame.column))
        };
        self.text == text && position(&self.stack) == position(stack)
    }
}

impl Machine<'_> {
    /// Lists a function's covers when it is first called, so that those never reached show too.
    pub(super) fn register_covers(&mut self, code: &Code) {
        if code.origin != Origin::User || self.is_replay() {
            return;
        }
        for (pc, inst) in code.function.code.iter().enumerate() {
            let Inst::Call(call) = inst else { continue };
            if let (Callee::Direct(symbol), [_, text, len]) = (call.callee, &*call.args)
                && let (OperandKind::Const(text), OperandKind::Const(len)) =
                    (text.kind(), len.kind())
                && self.name(symbol) == PRIMITIVE
            {
                let text = self.text(code.constants[text.index()], code.constants[len.index()]);
                self.point(text, (code.symbol, code.location_near(pc as u32)));
            }
        }
    }

    fn point(&mut self, text: String, place: (SymbolId, Location)) -> &mut Point {
        let stack = self.source_stack(&[place]);
        let points = &mut self.covers.0;
        let known = points.iter().position(|point| point.is_at(&text, &stack));
        let index = known.unwrap_or_else(|| {
            points.push(Point { text, stack, reached: Vec::new(), satisfied: Vec::new() });
            points.len() - 1
        });
        &mut points[index]
    }

    pub(super) fn cover(&mut self, cond: Cond, text: Value, len: Value) {
        if self.inducer.is_trial() {
            return;
        }
        let (text, reached, satisfied) = (self.text(text, len), self.guard(), self.within(cond));
        let code = &self.frame().code;
        let point = self.point(text, (code.symbol, code.location_near(self.pc)));
        point.reached.push(reached);
        point.satisfied.push(satisfied);
    }

    /// `is_complete` says that every run was explored to its end.
    pub(super) fn cover_statuses(&mut self, is_complete: bool) -> Vec<Cover> {
        // After a failure a run goes on with values that mean nothing.
        let mut failed: Vec<Cond> =
            self.open_checks().iter().map(|&index| self.ledger.checks[index].fails).collect();
        failed.extend(&self.ledger.closed_runs);
        let points = std::mem::take(&mut self.covers.0);
        let failed = if points.is_empty() { Cond::FALSE } else { self.values.any_of(&failed) };
        let mut can_hold = |point: &Point, runs: fn(&Point) -> &[Cond]| {
            let in_replay = |replay: &mut Machine| {
                let twin =
                    replay.covers.0.iter().find(|twin| twin.is_at(&point.text, &point.stack));
                replay.values.any_of(twin.map_or(&[], runs))
            };
            let runs = self.values.any_of(runs(point));
            let runs = self.terms().and(runs, !failed);
            let until = self.clock.deadline.min(Instant::now() + SLICE);
            match self.find_real_run(runs, until, &in_replay) {
                Ok(Answer::Satisfiable(_)) => Some(true),
                Ok(Answer::Unsatisfiable) if is_complete => Some(false),
                _ => None,
            }
        };
        let mut status = |point: &Point| {
            Some(if can_hold(point, |point| &point.satisfied)? {
                CoverStatus::Satisfied
            } else if can_hold(point, |point| &point.reached) != Some(false) {
                CoverStatus::Unsatisfiable
            } else {
                CoverStatus::Unreachable
            })
        };
        (points.into_iter())
            .map(|point| Cover {
                status: status(&point).unwrap_or(CoverStatus::Undetermined),
                text: point.text,
                stack: point.stack,
            })
            .collect()
    }
}
