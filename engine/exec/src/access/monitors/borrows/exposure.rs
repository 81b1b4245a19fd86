//! Pointers that go through integers. One that comes back may have any tag that was exposed.

use std::collections::BTreeSet;

use membound_term::Cond;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Borrows, Epoch};
use crate::context::Context;
use crate::diagnosis::{Doubt, Obstacle};
use crate::value::{Arms, ObjectId, Origin, Pointee, Pointees, Tag, Tags, Value};

#[derive(Clone, Default)]
pub struct Exposures {
    /// The tags of each object that have been exposed, each with the runs in which it was.
    made: FxHashMap<ObjectId, Vec<(Cond, Tag)>>,
    /// Those that the skipped iterations of a loop may have exposed.
    skipped: FxHashMap<ObjectId, BTreeSet<Tag>>,
    /// The objects of which they may have exposed tags of their own too.
    unclear: FxHashSet<ObjectId>,
    /// The most of them that one iteration has.
    per_iteration: FxHashMap<ObjectId, usize>,
}

impl Exposures {
    pub(super) fn tags(&self) -> impl Iterator<Item = Tag> {
        let made = self.made.values().flatten().map(|it| it.1);
        made.chain(self.skipped.values().flatten().copied())
    }

    /// Among how many tags an address in the object may have to choose.
    pub(super) fn choices(&self, object: ObjectId, tags: &Tags) -> usize {
        let made = self.made.get(&object).into_iter().flatten();
        let distinct: FxHashSet<Tag> = made.map(|it| tags.effective(it.1)).collect();
        distinct.len() + self.per_iteration.get(&object).copied().unwrap_or(0)
    }

    /// What a trial has exposed since `before` excuses no access, as it has not happened yet.
    fn end_trial(&mut self, before: Exposures, start: Option<Epoch>, tags: &Tags) {
        for (object, all) in std::mem::replace(&mut self.made, before.made) {
            let (old, new) = all.split_at(self.made.get(&object).map_or(0, Vec::len));
            let [old, new]: [BTreeSet<Tag>; 2] =
                [old, new].map(|made| made.iter().map(|it| tags.effective(it.1)).collect());
            let most = self.per_iteration.entry(object).or_default();
            *most = new.difference(&old).count().max(*most);
            match start.and_then(|start| start.older_candidates(tags, &new)) {
                _ if new.is_empty() => {}
                Some(older) => self.skipped.entry(object).or_default().extend(older),
                None => _ = self.unclear.insert(object),
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_unclear(&self, object: ObjectId) -> bool {
        !self.unclear.is_empty() && self.unclear.contains(&object)
    }
}

fn objects_behind(cx: &mut Context, value: Value) -> Pointees {
    if cx.values_ref().tag_of(value).is_none() {
        return Pointees::new();
    }
    let (parts, guard) = (cx.expand(value, cx.pointer_width()), cx.guard());
    let mut pointees = cx.values().pointees(parts, guard);
    pointees.retain(|pointee| pointee.object.is_object());
    pointees
}

impl Borrows {
    pub fn begin_trial(&self) -> Exposures {
        self.exposed.clone()
    }

    /// There is no `start` if the trial's pointers may lack tags that earlier iterations give them.
    pub fn end_trial(&mut self, cx: &Context, before: Exposures, start: Option<Epoch>) {
        self.exposed.end_trial(before, start, cx.values_ref().tags());
    }

    pub fn expose(&mut self, cx: &mut Context, pointer: Value) {
        for Pointee { object, when, tag, .. } in objects_behind(cx, pointer) {
            if tag == Tag::EXPOSED {
                continue;
            }
            let tag = self.resolved(cx, tag, &[(when, object)]);
            let (runs, tags) = (cx.within(when), self.exposed.made.entry(object).or_default());
            if !tags
                .iter()
                .rev()
                .take(4)
                .any(|it| it.1 == tag && (it.0 == runs || it.0 == Cond::TRUE))
            {
                tags.push((runs, tag));
            }
        }
    }

    /// The pointer was an integer that has kept its provenance.
    pub fn recover(&mut self, cx: &mut Context, pointer: Value) -> Value {
        self.expose(cx, pointer);
        cx.values().with_tag(pointer, Tag::EXPOSED)
    }

    /// The tag, with those that have been exposed by now in the place of [`Tag::EXPOSED`].
    #[inline]
    pub(super) fn resolved(&self, cx: &mut Context, tag: Tag, objects: &[(Cond, ObjectId)]) -> Tag {
        if !cx.values_ref().tags().lineage(tag).may_be_uncertain {
            return tag;
        }
        self.resolve(cx, tag, objects, &mut FxHashMap::default())
    }

    fn resolve(
        &self,
        cx: &mut Context,
        tag: Tag,
        objects: &[(Cond, ObjectId)],
        known: &mut FxHashMap<Tag, Tag>,
    ) -> Tag {
        if let Some(&resolved) = known.get(&tag) {
            return resolved;
        }
        let mut each = |cx: &mut Context, arms: &Arms| -> Vec<(Cond, Tag)> {
            arms.iter().map(|&(when, arm)| (when, self.resolve(cx, arm, objects, known))).collect()
        };
        let resolved = match cx.values_ref().tags().origin(tag) {
            _ if !cx.values_ref().tags().lineage(tag).may_be_uncertain => tag,
            _ if tag == Tag::EXPOSED => self.any_exposed(cx, objects),
            Origin::Choice(arms) => {
                let arms = each(cx, &arms);
                cx.values().tags_mut().choice(arms.into_iter())
            }
            Origin::AnyOf(arms) => {
                let arms = each(cx, &arms);
                cx.values().tags_mut().any_of(arms.into_iter())
            }
            Origin::Root | Origin::Unknown | Origin::Derived(..) => tag,
        };
        *known.entry(tag).or_insert(resolved)
    }

    fn any_exposed(&self, cx: &mut Context, objects: &[(Cond, ObjectId)]) -> Tag {
        let mut arms = Vec::new();
        objects.iter().for_each(|&(when, object)| self.add_exposed(cx, object, when, &mut arms));
        // std's precompiled code, and a copy of bytes, make an address without a cast that is seen.
        let any = cx.any_of(&arms.iter().map(|arm| arm.0).collect::<Vec<_>>());
        if cx.may(!any) {
            if objects.iter().any(|it| self.exposed.is_unclear(it.1)) {
                cx.doubt(Doubt::NotInductive(Obstacle::HidesPointer));
            }
            let skipped = objects.iter().filter_map(|it| self.exposed.skipped.get(&it.1)).flatten();
            let tags: Vec<Tag> = skipped.copied().chain([Tag::UNKNOWN]).collect();
            arms.push((!any, cx.values().arbitrary_tag(&tags)));
        }
        cx.values().tags_mut().any_of(arms.into_iter())
    }

    fn add_exposed(
        &self,
        cx: &mut Context,
        object: ObjectId,
        when: Cond,
        arms: &mut Vec<(Cond, Tag)>,
    ) {
        for &(runs, tag) in self.exposed.made.get(&object).into_iter().flatten() {
            let (runs, tag) = (cx.terms().and(runs, when), cx.values_ref().tags().effective(tag));
            if cx.may(runs) && !arms.contains(&(Cond::TRUE, tag)) {
                arms.push((if cx.may(!runs) { runs } else { Cond::TRUE }, tag));
            }
        }
    }
}
