//! The marks that a loop's skipped iterations would have left.

use membound_term::{Cond, Substitution};
use rustc_hash::FxHashSet;

use super::{Borrows, Probe};
use crate::context::{Context, State};
use crate::diagnosis::Deed;
use crate::memory::{Act, Fate, Mark, Span};
use crate::value::{ObjectId, Origin, Tag, Tags};

/// A point in a pass.
#[derive(Clone, Copy)]
pub struct Epoch {
    order: u64,
    moment: Tag,
}

impl Epoch {
    /// The tags from before it that this one is a choice among. None if it may be a newer one.
    pub fn older_arms(self, tags: &Tags, tag: Tag) -> Option<Vec<Tag>> {
        let (mut pending, mut seen, mut found) = (vec![tag], FxHashSet::default(), Vec::new());
        while let Some(tag) = pending.pop().map(|tag| tags.effective(tag)) {
            match tags.origin(tag) {
                _ if !seen.insert(tag) => {}
                _ if tag < self.moment => found.push(tag),
                Origin::Choice(arms) => pending.extend(arms.iter().map(|arm| arm.1)),
                _ => return None,
            }
        }
        Some(found)
    }
}

/// The marks of one iteration on the objects that outlast it, by tags that do.
pub struct Trail(Vec<(ObjectId, Mark)>);

impl Trail {
    pub fn between(cx: &Context, start: Epoch, before: &State, after: &State) -> Trail {
        let mut marks = Vec::new();
        for object in before.memory().differing_histories(after.memory()) {
            let (Some(_), Some(entry)) = (cx.entry_in(before, object), cx.entry_in(after, object))
            else {
                continue;
            };
            for mark in entry.history().marks_at(Span::ALL).filter(|it| it.order > start.order) {
                let tags = older_ancestors(cx.values_ref().tags(), mark.tag, start.moment);
                marks.extend(tags.into_iter().map(|tag| (object, Mark { tag, ..*mark })));
            }
        }
        Trail(marks)
    }

    pub fn has_writes(&self) -> bool {
        self.0.iter().any(|(_, mark)| mark.act != Act::Read)
    }

    /// Whether a mutable reference may have become exclusive of an `UnsafeCell` by it.
    pub fn claims_cells(&self, tags: &Tags) -> bool {
        self.0
            .iter()
            .any(|(_, mark)| mark.act != Act::Read && tags.lineage(mark.tag).may_have_cells)
    }

    pub fn keep_writes(&mut self, keeps_writes: bool) {
        self.0.retain(|(_, mark)| (mark.act != Act::Read) == keeps_writes);
    }
}

/// For each way in which the tag may have come to be, its nearest ancestor from before the moment.
fn older_ancestors(tags: &Tags, tag: Tag, moment: Tag) -> Vec<Tag> {
    let (mut pending, mut seen, mut found) = (vec![tag], FxHashSet::default(), Vec::new());
    while let Some(tag) = pending.pop() {
        match tags.origin(tag) {
            _ if !seen.insert(tag) => {}
            Origin::Derived(parent, _) if tag >= moment => pending.push(parent),
            Origin::Choice(arms) | Origin::AnyOf(arms) if tag >= moment => {
                pending.extend(arms.iter().map(|arm| arm.1))
            }
            _ => found.push(tag),
        }
    }
    found
}

impl Borrows {
    pub fn epoch(&self, cx: &Context) -> Epoch {
        Epoch { order: self.order, moment: cx.values_ref().tags().now() }
    }

    pub fn has_marked_since(&self, start: Epoch) -> bool {
        self.order > start.order
    }

    pub fn choices_on(&self, cx: &Context, trail: &Trail) -> usize {
        let tags = cx.values_ref().tags();
        trail.0.iter().map(|&(object, _)| self.exposed.choices(object, tags)).max().unwrap_or(0)
    }

    /// Adds the trail to the current state, as it is for `values` where `when` holds.
    pub fn carry(&mut self, cx: &mut Context, trail: Trail, values: &mut Substitution, when: Cond) {
        for (object, Mark { act, tag, runs, mut span, .. }) in trail.0 {
            let terms = cx.terms();
            span.edges =
                span.edges.map(|(start, end)| (values.term(terms, start), values.term(terms, end)));
            let runs = values.cond(terms, runs);
            let probe = Probe { deed: Deed::Write, object, tag, span, when: terms.and(runs, when) };
            // The tag of a call that has ended is gone, and with it those that its end would spare.
            let act = if act == Act::Read { act } else { Act::Write };
            let mark = self.new_mark(cx, act, &probe, cx.values_ref().tags().now());
            if act == Act::Write {
                self.note_written_cells(cx, &mark);
            }
            let (history, tags) = cx.history_mut(object);
            history.add(mark, tags, |_| Fate::Stays);
        }
    }
}
