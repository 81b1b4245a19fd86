//! The way that a replay takes through the user's code: its calls and its decisions.

use std::collections::VecDeque;

use membound_ir::{BlockId, Fate, Inst, Location, Origin, SymbolId};
use membound_term::{Cond, Model};
use rustc_hash::FxHashMap;

use super::Machine;
use super::code::Code;
use crate::{Passage, Route};

/// Only the last ones are kept: they explain the fault, and a long loop has millions.
const MOST_ENTRIES: usize = 400;

/// Where the sources of the harness library are said to be. Its generic functions are compiled
/// into the user's modules.
const OWN_SOURCES: &str = "/membound/";

#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Entry>,
    forgotten: usize,
    is_users: FxHashMap<SymbolId, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    /// Even a replay forks, on addresses.
    runs: Cond,
    location: Location,
    depth: usize,
}

impl Journal {
    /// Names the present moment.
    pub fn count(&self) -> usize {
        self.forgotten + self.entries.len()
    }
}

impl Machine<'_> {
    /// The innermost frame is about to make a call.
    #[cold]
    pub(super) fn note_call(&mut self) {
        if let Some(code) = self.frames.last().map(|frame| frame.code.clone()) {
            self.note(&code, self.pc);
        }
    }

    /// The current instruction leads to `target`.
    #[cold]
    pub(super) fn note_jump(&mut self, code: &Code, target: BlockId) {
        let block = |id: BlockId| &code.function.blocks[id.index()];
        let is_decision = match code.function.code[self.pc as usize] {
            // Passing an overflow or bounds check is no news.
            Inst::Branch { then, otherwise, .. } => {
                block(if target == then { otherwise } else { then }).fate == Fate::Continues
            }
            Inst::Switch { .. } => true,
            _ => false,
        };
        if is_decision {
            self.note(code, self.pc);
            self.note(code, block(target).start);
        }
    }

    fn note(&mut self, code: &Code, pc: u32) {
        let Some(history) = &mut self.history else { return };
        if code.origin != Origin::User || self.inputs.is_drawing() {
            return;
        }
        let journal = &mut history.journal;
        let is_users = *journal.is_users.entry(code.symbol).or_insert_with(|| {
            let frame = self.program.frames(code.function.location).pop().unwrap_or_default();
            !frame.is_std && !frame.file.starts_with(OWN_SOURCES)
        });
        if !is_users {
            return;
        }
        let (runs, depth) = (self.state.guard, self.frames.len());
        let entry = Entry { runs, location: code.location_near(pc), depth };
        if journal.entries.back() == Some(&entry) {
            return;
        }
        if journal.entries.len() == MOST_ENTRIES {
            journal.entries.pop_front();
            journal.forgotten += 1;
        }
        journal.entries.push_back(entry);
    }

    /// The lines that the model's run passed before the moment `until`.
    pub(super) fn route(&self, journal: &Journal, until: usize, model: &mut Model) -> Route {
        let mut passages: Vec<Passage> = Vec::new();
        // The depths of the user's calls in progress, between which std's frames may lie.
        let mut depths: Vec<usize> = Vec::new();
        for entry in journal.entries.iter().take(until.saturating_sub(journal.forgotten)) {
            let frame = self.program.frames(entry.location).pop().filter(|frame| frame.line > 0);
            let Some(frame) = frame.filter(|_| model.holds(&self.values.terms, entry.runs)) else {
                continue;
            };
            depths.retain(|&depth| depth < entry.depth);
            let depth = depths.len() as u32;
            depths.push(entry.depth);
            let is_same_line = |last: &Passage| {
                (last.depth, last.frame.line, &last.frame.file) == (depth, frame.line, &frame.file)
            };
            if !passages.last().is_some_and(is_same_line) {
                passages.push(Passage { frame, depth });
            }
        }
        Route { passages, is_whole: journal.forgotten == 0 }
    }
}
