//! Which tags descend from which, where that differs between runs.

use membound_term::Cond;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::value::{Arms, Origin, Rights, Tag};

/// What is said of a tag that may be any of several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Certainty {
    /// It holds if it does for one of them.
    Possibly,
    /// It holds if it does for all.
    Surely,
}

#[derive(Default)]
pub(super) struct Descents(FxHashMap<(Tag, Tag, Certainty), Cond>);

impl Descents {
    /// When the tag is that derived one, or descends from it.
    pub fn when(
        &mut self,
        cx: &mut Context,
        mut tag: Tag,
        ancestor: Tag,
        certainty: Certainty,
    ) -> Cond {
        if cx.values_ref().tags().is_within(tag, ancestor) {
            return Cond::TRUE;
        }
        while tag > ancestor {
            match cx.values_ref().tags().origin(tag) {
                Origin::Derived(parent, _) => tag = parent,
                several => {
                    let key = (tag, ancestor, certainty);
                    if let Some(&known) = self.0.get(&key) {
                        return known;
                    }
                    let of_arm = |cx: &mut Context, arm| self.when(cx, arm, ancestor, certainty);
                    let descends = over_arms(cx, several, certainty, of_arm);
                    return *self.0.entry(key).or_insert(descends);
                }
            }
        }
        (tag == Tag::UNKNOWN && certainty == Certainty::Possibly).into()
    }
}

fn over_arms(
    cx: &mut Context,
    origin: Origin,
    certainty: Certainty,
    mut of_arm: impl FnMut(&mut Context, Tag) -> Cond,
) -> Cond {
    let (mut result, arms, is_choice): (Option<Cond>, Arms, bool) = match origin {
        Origin::Choice(arms) => (None, arms, true),
        Origin::AnyOf(arms) => (Some((certainty == Certainty::Surely).into()), arms, false),
        Origin::Root | Origin::Unknown | Origin::Derived(..) => return Cond::FALSE,
    };
    for &(when, arm) in arms.iter().rev() {
        let (holds, terms) = (of_arm(cx, arm), cx.terms());
        result = Some(match result {
            None => holds,
            Some(rest) if is_choice && rest == holds => rest,
            Some(rest) if is_choice => {
                let (here, there) = (terms.and(when, holds), terms.and(!when, rest));
                terms.or(here, there)
            }
            Some(rest) if certainty == Certainty::Surely => {
                let here = terms.or(!when, holds);
                terms.and(here, rest)
            }
            Some(rest) => {
                let here = terms.and(when, holds);
                terms.or(here, rest)
            }
        });
    }
    result.unwrap_or(Cond::FALSE)
}

/// Says when a tag with those rights objects, or gives none if neither it nor an ancestor can.
pub(super) type Objection<'a> = dyn FnMut(&mut Context, Tag, Rights) -> Option<Cond> + 'a;

/// When the tag or one of its ancestors objects, and the first that may.
pub(super) fn objection(
    cx: &mut Context,
    tag: Tag,
    objects: &mut Objection,
) -> Option<(Cond, Tag)> {
    let mut climb = Climb { objects, first: None, known: FxHashMap::default() };
    let runs = climb.from(cx, tag);
    climb.first.filter(|_| runs != Cond::FALSE).map(|first| (runs, first))
}

struct Climb<'a, 'o> {
    objects: &'a mut Objection<'o>,
    first: Option<Tag>,
    known: FxHashMap<Tag, Cond>,
}

impl Climb<'_, '_> {
    fn from(&mut self, cx: &mut Context, mut tag: Tag) -> Cond {
        let mut runs = Cond::FALSE;
        while runs != Cond::TRUE {
            match cx.values_ref().tags().origin(tag) {
                Origin::Derived(parent, rights) if !rights.is_protected && !rights.is_lasting => {
                    tag = parent
                }
                Origin::Derived(parent, rights) => {
                    let Some(own) = (self.objects)(cx, tag, rights) else { break };
                    self.first = self.first.or((own != Cond::FALSE).then_some(tag));
                    (runs, tag) = (cx.terms().or(runs, own), parent);
                }
                Origin::Root | Origin::Unknown => break,
                several => {
                    let known = self.known.get(&tag).copied();
                    let above = known.unwrap_or_else(|| {
                        over_arms(cx, several, Certainty::Surely, |cx, arm| self.from(cx, arm))
                    });
                    self.known.insert(tag, above);
                    return cx.terms().or(runs, above);
                }
            }
        }
        runs
    }
}

/// The arm of a choice that the current runs have, if they all have the same.
pub(super) fn settled(cx: &mut Context, mut tag: Tag) -> Tag {
    while let Origin::Choice(arms) = cx.values_ref().tags().origin(tag) {
        let [ref earlier @ .., (_, last)] = *arms else { break };
        match earlier.iter().find(|&&(when, _)| cx.may(when)) {
            Some(&(when, _)) if cx.may(!when) => break,
            found => tag = found.map_or(last, |&(_, arm)| arm),
        }
    }
    tag
}
