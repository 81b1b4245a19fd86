//! Accesses through a tag that may stand for any of several, whichever suits the program.

use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::{Borrows, Conflict, Probe};
use crate::context::Context;
use crate::value::{Arms, Origin, Tag};

/// The conflicts of an access, and its tag less the alternatives that forbid it.
type Ruling = (Vec<Conflict>, Tag);
type Combination = fn(&mut Context, Vec<(Cond, Ruling)>) -> Ruling;
type Rulings = FxHashMap<Tag, Ruling>;

impl Borrows {
    #[inline]
    pub(super) fn rule_on(&mut self, cx: &mut Context, probe: &Probe) -> Ruling {
        if cx.values_ref().tags().lineage(probe.tag).may_have_alternatives {
            self.rule_on_tag(cx, probe, probe.tag, &mut Rulings::default())
        } else {
            (self.conflicts(cx, probe), probe.tag)
        }
    }

    fn rule_on_tag(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        tag: Tag,
        known: &mut Rulings,
    ) -> Ruling {
        if let Some(ruling) = known.get(&tag) {
            return ruling.clone();
        }
        let tags = cx.values_ref().tags();
        let (arms, combine): (Arms, Combination) = match tags.origin(tag) {
            Origin::AnyOf(arms) => (arms, any_of),
            Origin::Choice(arms) if tags.lineage(tag).may_have_alternatives => (arms, choice),
            _ => {
                let conflicts = self.conflicts(cx, &Probe { tag, ..*probe });
                return known.entry(tag).or_insert((conflicts, tag)).clone();
            }
        };
        let of_arm = |&(when, arm): &(Cond, Tag)| (when, self.rule_on_tag(cx, probe, arm, known));
        let rulings: Vec<(Cond, Ruling)> = arms.iter().map(of_arm).collect();
        // Nearly always so, and the conditions of the arms may be large.
        let is_clear = (rulings.iter().zip(&arms[..]))
            .all(|((_, (conflicts, narrowed)), arm)| conflicts.is_empty() && *narrowed == arm.1);
        let ruling = if is_clear { (Vec::new(), tag) } else { combine(cx, rulings) };
        known.entry(tag).or_insert(ruling).clone()
    }
}

fn any_of(cx: &mut Context, arms: Vec<(Cond, Ruling)>) -> Ruling {
    let (mut all, mut allowing) = (Vec::new(), Vec::new());
    for (when, (conflicts, tag)) in arms.into_iter().rev() {
        let fails = cx.any_of(&conflicts.iter().map(|it| it.runs).collect::<Vec<_>>());
        let allows = cx.terms().and(when, !fails);
        allowing.extend(cx.may(allows).then_some((allows, tag)));
        gather(cx, &mut all, conflicts, when);
    }
    let is_allowed = cx.any_of(&allowing.iter().map(|arm| arm.0).collect::<Vec<_>>());
    all.iter_mut().for_each(|it| it.runs = cx.terms().and(it.runs, !is_allowed));
    (all, cx.values().tags_mut().any_of(allowing.into_iter()))
}

/// Merged states each have alternatives of their own.
fn choice(cx: &mut Context, arms: Vec<(Cond, Ruling)>) -> Ruling {
    let (mut all, mut narrowed, mut rest, count) = (Vec::new(), Vec::new(), Cond::TRUE, arms.len());
    for (when, (conflicts, tag)) in arms {
        narrowed.push((when, tag));
        let here = if narrowed.len() == count { rest } else { cx.terms().and(rest, when) };
        rest = cx.terms().and(rest, !when);
        gather(cx, &mut all, conflicts, here);
    }
    (all, cx.values().tags_mut().choice(narrowed.into_iter()))
}

/// Adds the conflicts where `when` holds. Arms share their ancestors, so each conflict is kept once.
fn gather(cx: &mut Context, all: &mut Vec<Conflict>, conflicts: Vec<Conflict>, when: Cond) {
    let key = |it: &Conflict| (it.clash, it.borrow, it.earlier);
    for conflict in conflicts {
        let runs = cx.terms().and(conflict.runs, when);
        match all.iter_mut().find(|it| key(it) == key(&conflict)) {
            Some(same) => same.runs = cx.terms().or(same.runs, runs),
            None => all.push(Conflict { runs, ..conflict }),
        }
    }
}
