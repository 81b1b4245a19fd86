//! The marks that a loop's skipped iterations would have left, and the tags that they would have made.

use std::collections::{BTreeMap, BTreeSet};

use membound_term::{Cond, Substitution, Terms};
use rustc_hash::FxHashSet;

use super::{Borrows, Cells, Probe};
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

/// Where a tag comes from.
#[derive(Default)]
pub struct Ancestry {
    /// For each way in which it may have come to be, the nearest ancestor that was asked for.
    nearest: BTreeSet<Tag>,
    /// The tags on the ways there.
    between: BTreeSet<Tag>,
    /// They are not all mere choices.
    is_derived: bool,
}

impl Ancestry {
    pub fn nearest(&self) -> &BTreeSet<Tag> {
        &self.nearest
    }

    pub fn is_derived(&self) -> bool {
        self.is_derived
    }
}

impl Epoch {
    /// The tags that any of them may be, whichever way choices go. None if one is born since the epoch.
    pub(super) fn older_candidates(self, tags: &Tags, of: &BTreeSet<Tag>) -> Option<BTreeSet<Tag>> {
        let (mut pending, mut seen) = (Vec::from_iter(of.iter().copied()), FxHashSet::default());
        let mut found = BTreeSet::new();
        while let Some(tag) = pending.pop().map(|tag| tags.effective(tag)) {
            match tags.origin(tag) {
                _ if !seen.insert(tag) => {}
                Origin::Choice(arms) | Origin::AnyOf(arms) => {
                    pending.extend(arms.iter().map(|arm| arm.1))
                }
                _ if tag >= self.moment => return None,
                _ => _ = found.insert(tag),
            }
        }
        Some(found)
    }

    /// Up to the tags that are older than the epoch, or that pass the test.
    pub fn ancestry(self, tags: &Tags, of: &[Tag], ends_at: impl Fn(Tag) -> bool) -> Ancestry {
        let (mut pending, mut found) = (of.to_vec(), Ancestry::default());
        while let Some(tag) = pending.pop().map(|tag| tags.effective(tag)) {
            if tag < self.moment || ends_at(tag) {
                found.nearest.insert(tag);
            } else if found.between.insert(tag) {
                let origin = tags.origin(tag);
                found.is_derived |= !matches!(origin, Origin::Choice(_));
                match origin {
                    Origin::Derived(parent, _) => pending.push(parent),
                    Origin::Choice(arms) | Origin::AnyOf(arms) => {
                        pending.extend(arms.iter().map(|arm| arm.1))
                    }
                    Origin::Root | Origin::Unknown => unreachable!("they are older than any epoch"),
                }
            }
        }
        found
    }
}

/// What one iteration leaves behind.
pub struct Trail {
    /// Those on the objects that outlast it, by tags that do, in their order.
    marks: Vec<(ObjectId, Mark)>,
    /// The tags of its own that do.
    born: BTreeSet<Tag>,
    /// Objects that have got their first lasting tag.
    kept: Vec<ObjectId>,
}

impl Trail {
    /// `heirs` are the tags that it hands to the next.
    pub fn between(
        cx: &Context,
        start: Epoch,
        [before, after]: [&State; 2],
        heirs: &[Tag],
    ) -> Trail {
        let tags = cx.values_ref().tags();
        let born = start.ancestry(tags, heirs, |_| false).between;
        let (mut marks, mut kept) = (Vec::new(), Vec::new());
        for object in before.memory().differing_histories(after.memory()) {
            let (Some(old), Some(entry)) =
                (cx.entry_in(before, object), cx.entry_in(after, object))
            else {
                continue;
            };
            let is_new = entry.history().is_kept() && !old.history().is_kept();
            kept.extend((!born.is_empty() && is_new).then_some(object));
            for mark in entry.history().marks_at(Span::ALL).filter(|it| it.order > start.order) {
                // If the tag of a call is gone, so are those that its end would spare.
                let is_plain = mark.act == Act::EndOfCall && !born.contains(&mark.tag);
                let act = if is_plain { Act::Write } else { mark.act };
                let nearest = start.ancestry(tags, &[mark.tag], |tag| born.contains(&tag)).nearest;
                marks.extend(nearest.into_iter().map(|tag| (object, Mark { act, tag, ..*mark })));
            }
        }
        marks.sort_by_key(|it| it.1.order);
        Trail { marks, born, kept }
    }

    pub fn has_writes(&self) -> bool {
        self.marks.iter().any(|(_, mark)| mark.act != Act::Read)
    }

    /// The iteration may then have written them before that, which has left no mark.
    pub fn keeps_more(&self) -> bool {
        !self.kept.is_empty()
    }

    /// Whether a mutable reference may have become exclusive of an `UnsafeCell` by it.
    pub fn claims_cells(&self, tags: &Tags) -> bool {
        (self.marks.iter())
            .any(|(_, mark)| mark.act != Act::Read && tags.lineage(mark.tag).may_have_cells)
    }

    pub fn keep_writes(&mut self, keeps_writes: bool) {
        self.marks.retain(|(_, mark)| (mark.act != Act::Read) == keeps_writes);
    }
}

/// The tag that stands for each of an iteration's own.
#[derive(Default)]
pub struct Copies(BTreeMap<Tag, Twin>);

struct Twin {
    tag: Tag,
    /// Just before it was made. A choice may come out as one of its arms, and so be older than that.
    moment: Tag,
}

impl Copies {
    pub fn of(&self, tags: &Tags, tag: Tag) -> Tag {
        let tag = tags.effective(tag);
        self.0.get(&tag).map_or(tag, |copy| copy.tag)
    }

    /// The moment that has the same copies before it.
    fn moment(&self, tags: &Tags, moment: Tag) -> Tag {
        self.0.range(moment..).next().map_or(tags.now(), |(_, copy)| copy.moment)
    }
}

fn substituted(terms: &mut Terms, values: &mut Substitution, span: Span) -> Span {
    let edges = span.edges.map(|(start, end)| (values.term(terms, start), values.term(terms, end)));
    Span { edges, ..span }
}

impl Borrows {
    pub fn epoch(&self, cx: &Context) -> Epoch {
        Epoch { order: self.order, moment: cx.values_ref().tags().now() }
    }

    pub fn has_marked_since(&self, start: Epoch) -> bool {
        self.order > start.order
    }

    pub fn choices_on(&self, cx: &Context, trail: &Trail) -> usize {
        let objects: FxHashSet<ObjectId> = trail.marks.iter().map(|it| it.0).collect();
        let choices = |object: ObjectId| self.exposed.choices(object, cx.values_ref().tags());
        objects.into_iter().map(choices).max().unwrap_or(0)
    }

    /// Adds the trail to the current state, as it is for `values` where `when` holds.
    pub fn carry(
        &mut self,
        cx: &mut Context,
        trail: Trail,
        values: &mut Substitution,
        when: Cond,
    ) -> Copies {
        let mut copies = Copies::default();
        for tag in trail.born {
            let moment = cx.values_ref().tags().now();
            let copy = Twin { tag: self.copy(cx, tag, &copies, values), moment };
            copies.0.insert(tag, copy);
        }
        trail.kept.into_iter().for_each(|object| cx.history_mut(object).0.keep());
        for (object, Mark { act, tag, runs, span, moment, .. }) in trail.marks {
            let tags = cx.values_ref().tags();
            let (tag, moment, terms) =
                (copies.of(tags, tag), copies.moment(tags, moment), cx.terms());
            let (span, runs) = (substituted(terms, values, span), values.cond(terms, runs));
            let probe = Probe { deed: Deed::Write, object, tag, span, when: terms.and(runs, when) };
            let mark = self.new_mark(cx, act, &probe, moment);
            if act == Act::Write {
                self.note_written_cells(cx, &mark);
            }
            let (history, tags) = cx.history_mut(object);
            history.add(mark, tags, |_| Fate::Stays);
        }
        copies
    }

    fn copy(
        &mut self,
        cx: &mut Context,
        tag: Tag,
        copies: &Copies,
        values: &mut Substitution,
    ) -> Tag {
        let mut arms_of = |cx: &mut Context, arms: &[(Cond, Tag)]| -> Vec<(Cond, Tag)> {
            let arm = |&(when, arm): &(Cond, Tag)| {
                (values.cond(cx.terms(), when), copies.of(cx.values_ref().tags(), arm))
            };
            arms.iter().map(arm).collect()
        };
        match cx.values_ref().tags().origin(tag) {
            Origin::Choice(arms) => {
                let arms = arms_of(cx, &arms);
                cx.values().tags_mut().choice(arms.into_iter())
            }
            Origin::AnyOf(arms) => {
                let arms = arms_of(cx, &arms);
                cx.values().tags_mut().any_of(arms.into_iter())
            }
            Origin::Derived(parent, rights) => {
                let parent = copies.of(cx.values_ref().tags(), parent);
                let copy = cx.values().tags_mut().derive(parent, rights);
                if let Some(cells) = self.cells.get(&tag) {
                    let frozen = cells.frozen.iter().map(|&it| substituted(cx.terms(), values, it));
                    self.cells
                        .insert(copy, Cells { frozen: frozen.collect(), written: Vec::new() });
                }
                copy
            }
            Origin::Root | Origin::Unknown => unreachable!("no iteration makes them"),
        }
    }
}
