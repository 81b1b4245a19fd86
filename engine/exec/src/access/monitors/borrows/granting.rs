//! From loans to tags that have their rights, in a state that is being made up.

use membound_term::Cond;

use super::lineage::Certainty;
use super::loans::{Grain, Limits, Loan, LoanId, Loans, Pieces};
use super::protectors::Protector;
use super::{Borrows, Cells, Conflict, Probe, spans};
use crate::context::Context;
use crate::diagnosis::Deed;
use crate::memory::{Act, Fate, Span};
use crate::outcome::Clash;
use crate::value::{ObjectId, Rights, Tag};

/// A right that a tag and its descendants had lost before the history begins.
#[derive(Clone, Copy)]
pub(super) struct Ban {
    pub(super) tag: Tag,
    /// Those that are graver are banned too.
    pub(super) deed: Deed,
    pub(super) span: Span,
}

/// The tag of each loan of one object.
pub struct Grant(Vec<Tag>);

impl Grant {
    pub fn tag(&self, loan: LoanId) -> Tag {
        self.0[loan.0]
    }
}

fn rights_of(loan: &Loan) -> Rights {
    loan.hold.map(|hold| hold.rights).unwrap_or(Rights {
        is_read_only: !loan.is_mutable,
        is_exclusive: true,
        is_protected: false,
        is_lasting: true,
        has_cells: loan.limits.exclusive != Pieces::MAX,
    })
}

impl Borrows {
    /// No call has a parameter yet. The first `floor` frames get none.
    pub fn grant(
        &mut self,
        cx: &mut Context,
        all: &[(ObjectId, &Loans)],
        floor: usize,
    ) -> Vec<Grant> {
        let grants: Vec<Grant> =
            all.iter().map(|&(id, loans)| self.grant_one(cx, id, loans)).collect();
        let (mut protectors, stamp) = (Vec::new(), cx.stamp());
        for (&(object, loans), grant) in all.iter().zip(&grants) {
            for id in loans.ids() {
                let Some(hold) = loans.loan(id).hold else { continue };
                let (tag, held) = (grant.tag(id), loans.held_through(id));
                let nothing = (held == 0).then_some(Span::known(0, 0));
                for span in loans.grain.spans(held).chain(nothing) {
                    let (rights, forbids_free, runs) = (hold.rights, hold.forbids_free, Cond::TRUE);
                    let protector =
                        Protector { object, tag, rights, runs, span, forbids_free, stamp };
                    protectors.push((floor + hold.frame, protector));
                }
            }
        }
        protectors.sort_by_key(|it| (it.0, it.1.tag));
        let tags = cx.values_ref().tags();
        protectors.into_iter().for_each(|(depth, it)| self.protectors.add(it, depth, tags));
        for (&(object, _), grant) in all.iter().zip(&grants) {
            grant.0[1..].iter().for_each(|&tag| self.protectors.note_rival(object, tag, tags));
        }
        grants
    }

    fn grant_one(&mut self, cx: &mut Context, object: ObjectId, loans: &Loans) -> Grant {
        let mut tags = vec![Tag::ROOT; loans.others.len() + 1];
        if loans.is_plain() {
            return Grant(tags);
        }
        cx.history_mut(object).0.keep();
        for id in loans.by_age() {
            let loan = loans.loan(id);
            let rights = rights_of(loan);
            let tag = cx.values().tags_mut().derive(tags[loan.parent.0], rights);
            if rights.has_cells {
                let frozen = loans.grain.spans(loan.limits.exclusive).collect();
                self.cells.insert(tag, Cells { frozen, written: Vec::new() });
            }
            tags[id.0] = tag;
        }
        let limits = [loans.owner].into_iter().chain(loans.others.iter().map(|loan| loan.limits));
        for (&tag, limits) in tags.iter().zip(limits) {
            self.impose(cx, (object, tag), limits, loans.grain);
        }
        self.lent.extend(loans.is_lent.then_some(object));
        if loans.forbids_free {
            let ban = Ban { tag: Tag::ROOT, deed: Deed::Free, span: Span::ALL };
            self.bans.entry(object).or_default().push(ban);
        }
        Grant(tags)
    }

    fn impose(
        &mut self,
        cx: &mut Context,
        (object, tag): (ObjectId, Tag),
        limits: Limits,
        grain: Grain,
    ) {
        for (deed, pieces) in [(Deed::Read, limits.invalid), (Deed::Write, limits.read_only)] {
            for span in grain.spans(pieces) {
                self.bans.entry(object).or_default().push(Ban { tag, deed, span });
            }
        }
        for span in grain.spans(limits.written) {
            let probe = Probe { deed: Deed::Write, object, tag, span, when: Cond::TRUE };
            let mark = self.new_mark(cx, Act::Claim, &probe, cx.values_ref().tags().now());
            let (history, tags) = cx.history_mut(object);
            history.add(mark, tags, |_| Fate::Stays);
        }
    }

    #[inline]
    pub(super) fn bans_on(&self, object: ObjectId) -> &[Ban] {
        if self.bans.is_empty() { &[] } else { self.bans.get(&object).map_or(&[], Vec::as_slice) }
    }

    pub(super) fn with_bans(
        &mut self,
        cx: &mut Context,
        probe: &Probe,
        conflicts: &mut Vec<Conflict>,
    ) {
        for Ban { tag, deed, span } in self.bans_on(probe.object).to_vec() {
            let (applies, clash) = match deed {
                Deed::Read | Deed::Borrow => (true, Clash::AfterWrite),
                Deed::Write => (probe.writes(), Clash::ReadOnly),
                Deed::Free => (probe.deed == Deed::Free, Clash::FreesParameter),
            };
            if applies && cx.values_ref().tags().effective(tag) == tag {
                let descends = self.descents.when(cx, probe.tag, tag, Certainty::Surely);
                let meets = spans::meet(cx, &[probe.span, span]);
                let runs = cx.terms().and(descends, meets);
                conflicts.push(Conflict { runs, clash, borrow: tag, earlier: None });
            }
        }
    }
}
