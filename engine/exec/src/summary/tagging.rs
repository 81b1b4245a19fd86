//! What a summary says of the pointers whose tags change.

use std::collections::BTreeSet;

use membound_ops::Comparison;

use super::Subject;
use super::shape::{Home, Summary, value_at};
use crate::access::Ancestry;
use crate::context::Context;
use crate::machine::Snapshot;
use crate::value::{Rights, Tag};

#[derive(Clone, Default)]
pub(super) struct Tagging {
    /// An iteration may leave it any of these, which are older than the summary.
    older: BTreeSet<Tag>,
    /// Or the one that any of these pointers had when the iteration began.
    pointers: Vec<Home>,
    /// Or a descendant of those. Only then are there such `pointers`, and they all are reborrowed too.
    is_reborrowed: bool,
}

impl Tagging {
    pub(super) fn is_reborrowed(&self) -> bool {
        self.is_reborrowed
    }
}

pub(super) fn tag_at(cx: &mut Context, snapshot: &Snapshot, home: Home) -> Option<Tag> {
    let value = value_at(cx, snapshot, home);
    cx.values_ref().tag_of(value).map(|tag| cx.values_ref().tags().effective(tag))
}

/// The tag at `home` in the state after any number of iterations.
///
/// The tags that skipped iterations have made in between are left out: [`super::borrows`] brings in
/// those that a conflict needs. One without any effect stands for them, and tells this pointer's
/// descendants from those of the others.
pub(super) fn general_tag(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    home: Home,
) -> Tag {
    let (mut reached, mut tags, mut pending) = (Vec::new(), BTreeSet::new(), vec![home]);
    while let Some(tagging) = pending.pop().and_then(|it| summary.tagging(it)) {
        tags.extend(&tagging.older);
        let new =
            Vec::from_iter(tagging.pointers.iter().filter(|it| !reached.contains(*it)).copied());
        tags.extend(new.iter().filter_map(|&it| tag_at(cx, &subject.origin, it)));
        reached.extend(&new);
        pending.extend(new);
    }
    let any = cx.values().arbitrary_tag(&Vec::from_iter(tags.iter().copied()));
    let is_reborrowed = summary.tagging(home).is_some_and(Tagging::is_reborrowed);
    let Some(own) = tag_at(cx, &subject.origin, home).filter(|_| is_reborrowed) else { return any };
    let is_next = cx.terms().compare(Comparison::Eq, summary.counter, subject.tagged_at);
    let is_own = if tags.is_empty() { true.into() } else { is_next };
    let arms = [(is_own, own), (!is_own, if tags.is_empty() { own } else { any })];
    let parent = cx.values().tags_mut().choice(arms.into_iter());
    cx.values().tags_mut().derive(parent, Rights { is_lasting: true, ..Rights::default() })
}

/// What the tagging of `home` has to allow if an iteration goes from `before` to `after`.
fn observed(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    [before, after]: [&Snapshot; 2],
    home: Home,
) -> Option<Tagging> {
    let new = tag_at(cx, after, home)?;
    let heads: Vec<(Tag, Home)> =
        summary.reborrowed().filter_map(|it| Some((tag_at(cx, before, it)?, it))).collect();
    let head = |tag: Tag| heads.iter().find(|it| it.0 == tag).map(|it| it.1);
    let ancestry: Ancestry =
        subject.start.ancestry(cx.values_ref().tags(), &[new], |tag| head(tag).is_some());
    let pointers: Vec<Home> = ancestry.nearest().iter().filter_map(|&tag| head(tag)).collect();
    let older = ancestry.nearest().iter().copied().filter(|&tag| head(tag).is_none()).collect();
    Some(Tagging { older, is_reborrowed: ancestry.is_derived() || !pointers.is_empty(), pointers })
}

/// `before` is a general state, or both are the origin.
pub(super) fn tag_fits(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    states @ [before, after]: [&Snapshot; 2],
    home: Home,
) -> bool {
    let [Some(old), Some(new)] = states.map(|it| tag_at(cx, it, home)) else { return true };
    let Some(known) = summary.tagging(home) else { return old == new || old == Tag::UNKNOWN };
    known.is_reborrowed && std::ptr::eq(before, after)
        || observed(cx, subject, summary, states, home).is_none_or(|seen| {
            seen.older.is_subset(&known.older)
                && seen.pointers.iter().all(|it| known.pointers.contains(it))
                && seen.is_reborrowed <= known.is_reborrowed
        })
}

/// Lets the pointer have the tags that it has in both states.
pub(super) fn widen_tagging(
    cx: &mut Context,
    subject: &Subject,
    summary: &mut Summary,
    states @ [before, _]: [&Snapshot; 2],
    home: Home,
) {
    let mut known = summary.tagging(home).cloned().unwrap_or_default();
    let seen = observed(cx, subject, summary, states, home).unwrap_or_default();
    if seen.is_reborrowed && !known.is_reborrowed {
        // Only the next trial shows which of the older tags are just those of other pointers.
        known = Tagging { is_reborrowed: true, ..Tagging::default() };
    } else {
        if !known.is_reborrowed {
            let first = observed(cx, subject, summary, [before, before], home);
            known.older.extend(first.into_iter().flat_map(|it| it.older));
        }
        known.older.extend(seen.older);
        known.pointers.retain(|it| !seen.pointers.contains(it));
        known.pointers.extend(seen.pointers);
    }
    summary.retagged.retain(|it| it.0 != home);
    summary.retagged.push((home, known));
}
