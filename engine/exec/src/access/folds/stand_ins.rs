//! A pointer into a segment, a row or a pool only stands in for the real one, which it becomes when it
//! is loaded as one word. Runs that would see its bits by another way are given up.

use std::ops::Range;

use membound_term::Term;

use super::Folds;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Gap;
use crate::memory::Cell;
use crate::value::{ObjectId, Pointee, Value};

fn may_point_to(cx: &mut Context, value: Value, is_wanted: impl Fn(ObjectId) -> bool) -> bool {
    match value {
        Value::Known { object, .. } => is_wanted(object),
        _ if cx.values_ref().tag_of(value).is_none() => false,
        _ => {
            let (parts, guard) = (cx.expand(value, cx.pointer_width()), cx.guard());
            cx.values().pointees(parts, guard).iter().any(|it| is_wanted(it.object))
        }
    }
}

/// Where the object has such pointers.
fn words_to(
    cx: &mut Context,
    id: ObjectId,
    is_wanted: impl Fn(ObjectId) -> bool,
) -> Vec<Range<u64>> {
    let size = cx.pointer_width() / 8;
    let cells = cx.loaded_entry(id).into_iter().flat_map(|it| it.object().contents().cells());
    let mut cells: Vec<Cell> = cells.filter(|cell| cell.size == size).collect();
    cells.retain(|cell| may_point_to(cx, cell.value, &is_wanted));
    cells.iter().map(|cell| cell.offset..cell.end()).collect()
}

/// Whether a write or a copy of unknown extent has put such a pointer where no cell shows it.
fn has_layered(cx: &mut Context, id: ObjectId, is_wanted: impl Fn(ObjectId) -> bool) -> bool {
    let mut values = Vec::new();
    if let Some(entry) = cx.loaded_entry(id) {
        entry.object().contents().any_layered_value(&mut |value| {
            values.push(value);
            false
        });
    }
    values.into_iter().any(|value| may_point_to(cx, value, &is_wanted))
}

impl Folds {
    fn stands_in(&self, id: ObjectId) -> bool {
        self.segments.contains_key(&id)
            || self.registers.contains(&id)
            || self.pools.contains_key(&id)
    }

    pub(super) fn refuse_part_of_stand_in(
        &self,
        cx: &mut Context,
        target: Pointee,
        len: Term,
    ) -> Step {
        let word = u64::from(cx.pointer_width() / 8);
        let is_cut = match (cx.as_word(target.offset), cx.as_word(len)) {
            (Some(start), Some(len)) => {
                let words = words_to(cx, target.object, |id| self.stands_in(id));
                let cuts = |at: u64| words.iter().any(|word| word.start < at && at < word.end);
                cuts(start) || cuts(start.saturating_add(len))
            }
            (None, Some(len)) if len < word => {
                !words_to(cx, target.object, |id| self.stands_in(id)).is_empty()
            }
            _ => self.has_pool_words(cx, target.object),
        };
        // The words of a row are always in layers, and are found there when they are loaded.
        let is_narrow = cx.as_word(len).is_some_and(|len| len < word);
        let is_hidden = |id| self.stands_in(id) && (is_narrow || !self.registers.contains(&id));
        let is_cut = is_cut || has_layered(cx, target.object, is_hidden);
        if is_cut { cx.give_up_when(target.when, Gap::HiddenLink) } else { Ok(()) }
    }

    fn has_pool_words(&self, cx: &mut Context, id: ObjectId) -> bool {
        !self.pools.is_empty() && !words_to(cx, id, |id| self.pools.contains_key(&id)).is_empty()
    }
}

impl Gate<'_> {
    /// For a value that is used without being unfolded.
    pub(in crate::access) fn refuse_stand_ins(&mut self, value: Value, width: u32) -> Step {
        let (folds, word, guard) =
            (self.monitors.folds(), self.cx.pointer_width(), self.cx.guard());
        if !folds.is_active || width < word {
            return Ok(());
        }
        for low in (0..=width - word).step_by(8) {
            let part = self.cx.values().slice(value, width, low, word, guard);
            if may_point_to(&mut self.cx, part, |id| folds.stands_in(id)) {
                return Err(self.cx.give_up(Gap::HiddenLink));
            }
        }
        Ok(())
    }

    /// For a copy to an unknown place, where no later access would find them.
    pub(in crate::access) fn refuse_pool_words(&mut self, source: Pointee) -> Step {
        match self.monitors.folds().has_pool_words(&mut self.cx, source.object) {
            true => self.cx.give_up_when(source.when, Gap::HiddenLink),
            false => Ok(()),
        }
    }
}
