//! Pointers that go through integers. One that comes back may have any tag that was exposed.

use membound_term::Cond;

use rustc_hash::FxHashMap;

use super::{Borrows, Conflict, Probe};
use crate::context::Context;
use crate::value::{Arms, ObjectId, Origin, Pointee, Pointees, Tag, Value};

/// The tags of each object that have been exposed, each with the runs in which it was.
#[derive(Clone, Default)]
pub struct Exposures(FxHashMap<ObjectId, Vec<(Cond, Tag)>>);

impl Exposures {
    pub(super) fn tags(&self) -> impl Iterator<Item = Tag> {
        self.0.values().flatten().map(|it| it.1)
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
    pub fn exposures(&mut self) -> &mut Exposures {
        &mut self.exposed
    }

    pub fn expose(&mut self, cx: &mut Context, pointer: Value) {
        for Pointee { object, when, tag, .. } in objects_behind(cx, pointer) {
            if tag == Tag::EXPOSED {
                continue;
            }
            let tag = self.resolved(cx, tag, &[(when, object)]);
            let (runs, tags) = (cx.within(when), self.exposed.0.entry(object).or_default());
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
        arms.extend(cx.may(!any).then_some((!any, Tag::UNKNOWN)));
        cx.values().tags_mut().any_of(arms.into_iter())
    }

    /// The conflicts of an access that may go through any of several tags, and those that allow it.
    pub(super) fn narrow(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        arms: &Arms,
    ) -> (Vec<Conflict>, Tag) {
        let (mut all, mut allowing) = (Vec::new(), Vec::new());
        for &(when, tag) in arms.iter().rev() {
            let conflicts = self.conflicts(cx, &Probe { tag, ..*probe });
            let fails = cx.any_of(&conflicts.iter().map(|it| it.runs).collect::<Vec<_>>());
            let allows = cx.terms().and(when, !fails);
            allowing.extend(cx.may(allows).then_some((allows, tag)));
            all.extend(conflicts);
        }
        let is_allowed = cx.any_of(&allowing.iter().map(|arm| arm.0).collect::<Vec<_>>());
        all.iter_mut().for_each(|it| it.runs = cx.terms().and(it.runs, !is_allowed));
        (all, cx.values().tags_mut().any_of(allowing.into_iter()))
    }

    fn add_exposed(
        &self,
        cx: &mut Context,
        object: ObjectId,
        when: Cond,
        arms: &mut Vec<(Cond, Tag)>,
    ) {
        for &(runs, tag) in self.exposed.0.get(&object).into_iter().flatten() {
            let (runs, tag) = (cx.terms().and(runs, when), cx.values_ref().tags().effective(tag));
            if cx.may(runs) && !arms.contains(&(Cond::TRUE, tag)) {
                arms.push((if cx.may(!runs) { runs } else { Cond::TRUE }, tag));
            }
        }
    }
}
