//! The way that a replay takes through the user's code: its calls, decisions and assignments.

use std::collections::VecDeque;

use membound_ir::{Assignment, BlockId, Fate, Inst, Location, Origin, SymbolId};
use membound_term::{Cond, Model};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::outcome::{Assigned, Draw, Passage, Route};
use crate::thread::OWN_SOURCES;
use crate::value::Value;

/// Only the last ones are kept: they explain the fault, and a long loop has millions.
const MOST_ENTRIES: usize = 400;

#[derive(Default)]
pub struct Journal {
    /// Each with the moment at which it was made.
    entries: VecDeque<(u64, Entry)>,
    has_forgotten: bool,
    /// Of those forgotten, the last at each place that assigns: it may have made a value that is still in use.
    assignments: FxHashMap<(SymbolId, Location), (u64, Entry)>,
    is_users: FxHashMap<SymbolId, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    /// Even a replay forks, on addresses.
    runs: Cond,
    location: Location,
    depth: usize,
    /// The symbol of an [`Assignment`], with the value and its width.
    assigned: Option<(SymbolId, Value, u32)>,
}

impl Journal {
    /// The innermost frame, if there is one, is about to make a call.
    #[cold]
    pub(super) fn note_call(&mut self, cx: &Context) {
        if cx.thread().depth() > 0 {
            self.note(cx, cx.thread().pc(), None);
        }
    }

    /// The current instruction leads to `target`.
    #[cold]
    pub(super) fn note_jump(&mut self, cx: &Context, target: BlockId) {
        let (function, pc) = (cx.code().function(), cx.thread().pc());
        let block = |id: BlockId| &function.blocks[id.index()];
        let is_decision = match function.code[pc as usize] {
            // Passing an overflow or bounds check is no news.
            Inst::Branch { then, otherwise, .. } => {
                block(if target == then { otherwise } else { then }).fate == Fate::Continues
            }
            Inst::Switch { .. } => true,
            _ => false,
        };
        if is_decision {
            self.note(cx, pc, None);
            self.note(cx, block(target).start, None);
        }
    }

    pub(super) fn note(&mut self, cx: &Context, pc: u32, assigned: Option<(SymbolId, Value, u32)>) {
        let code = cx.code();
        if code.origin() != Origin::User || cx.thread().is_drawing() {
            return;
        }
        let is_users = *self.is_users.entry(code.symbol()).or_insert_with(|| {
            let frame = cx.program().frames(code.function().location).pop().unwrap_or_default();
            !frame.is_std && !frame.file.starts_with(OWN_SOURCES)
        });
        let entry = Entry {
            runs: cx.guard(),
            location: code.location_near(pc),
            depth: cx.thread().depth(),
            assigned,
        };
        if !is_users || self.entries.back().is_some_and(|(_, last)| *last == entry) {
            return;
        }
        if self.entries.len() == MOST_ENTRIES
            && let Some((moment, oldest)) = self.entries.pop_front()
        {
            self.assignments
                .extend(oldest.assigned.map(|it| ((it.0, oldest.location), (moment, oldest))));
            self.has_forgotten = true;
        }
        self.entries.push_back((cx.moment(), entry));
    }

    /// The lines that the model's run passed before the moment `until`.
    pub fn route(&self, cx: &Context, until: u64, model: &mut Model) -> Route {
        let mut passages: Vec<Passage> = Vec::new();
        // The depths of the user's calls in progress, between which std's frames may lie.
        let mut depths: Vec<usize> = Vec::new();
        let mut earlier: Vec<&(u64, Entry)> = self.assignments.values().collect();
        earlier.sort_by_key(|(moment, entry)| (*moment, entry.location));
        for (_, entry) in
            earlier.into_iter().chain(&self.entries).take_while(|(moment, _)| *moment < until)
        {
            let frame = cx.program().frames(entry.location).pop().filter(|frame| frame.line > 0);
            let Some(frame) =
                frame.filter(|_| model.holds(cx.values_ref().terms_ref(), entry.runs))
            else {
                continue;
            };
            depths.retain(|&depth| depth < entry.depth);
            let depth = depths.len() as u32;
            depths.push(entry.depth);
            let is_same_line = |last: &Passage| {
                (last.depth, last.frame.line, &last.frame.file) == (depth, frame.line, &frame.file)
            };
            if !passages.last().is_some_and(is_same_line) {
                passages.push(Passage { frame, depth, assigned: Vec::new() });
            }
            if let (Some(passage), Some(assigned)) =
                (passages.last_mut(), entry.assignment(cx, model))
            {
                passage.assigned.retain(|it| it.variable != assigned.variable);
                passage.assigned.push(assigned);
            }
        }
        Route { passages, is_whole: !self.has_forgotten }
    }
}

impl Entry {
    /// None if the value is no plain number.
    fn assignment(&self, cx: &Context, model: &mut Model) -> Option<Assigned> {
        let (symbol, value, width) = self.assigned?;
        let Assignment { variable, tag } = Assignment::of_symbol(cx.name(symbol))?;
        let bits = match value {
            Value::Plain(bits) => model.value(cx.values_ref().terms_ref(), bits),
            _ => value.as_int()?.into(),
        };
        Some(Assigned { variable: variable.to_owned(), value: Draw::Scalar { tag, width, bits } })
    }
}
