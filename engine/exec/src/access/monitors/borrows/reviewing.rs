//! From the tags and the history of an object to its loans.

use membound_term::Cond;

use super::lineage::Certainty::{Possibly, Surely};
use super::loans::{Grain, Hold, Limits, Loan, LoanId, Loans, Pieces};
use super::{Borrows, MARK, history};
use crate::context::Context;
use crate::diagnosis::Deed;
use crate::memory::{Act, Mark, Span};
use crate::value::{ObjectId, Origin, Rights, Tag};

/// The tags of one object that still count, each with its parent.
#[derive(Default)]
pub struct Lineages(Vec<(Tag, LoanId)>);

impl Lineages {
    /// The lineage begins with a pointer's own tag.
    pub fn add(&mut self, lineage: &[Tag]) -> LoanId {
        lineage.iter().rev().fold(LoanId::OWNER, |parent, &tag| {
            let known = self.0.iter().position(|it| it.0 == tag);
            self.0.extend(known.is_none().then_some((tag, parent)));
            LoanId(known.map_or(self.0.len(), |index| index + 1))
        })
    }
}

impl Borrows {
    pub fn parameters(&self) -> Vec<(ObjectId, Tag, Cond)> {
        self.protectors
            .of_frame(1)
            .map(|it| it.protector)
            .map(|it| (it.object, it.tag, it.runs))
            .collect()
    }

    pub fn standing_for(&self, cx: &mut Context, object: ObjectId, tag: Tag) -> Tag {
        self.resolved(cx, tag, &[(Cond::TRUE, object)])
    }

    /// The first `floor` frames are left out, and have no parameters.
    pub fn review(
        &mut self,
        cx: &mut Context,
        object: ObjectId,
        lineages: &Lineages,
        (grain, floor): (Grain, usize),
    ) -> Loans {
        let mut marks: Vec<Mark> = history(cx, object).marks_at(Span::ALL).copied().collect();
        marks.retain(|mark| cx.may(mark.runs));
        marks.sort_by_key(|mark| mark.order);
        cx.spend(MARK * (marks.len() * lineages.0.len()) as u64);
        let loan = |&(tag, parent): &(Tag, LoanId)| {
            let Origin::Derived(_, rights) = cx.values_ref().tags().origin(tag) else {
                unreachable!("a lineage has no other tags")
            };
            let mut limits = self.limits_at_birth(cx, (tag, rights), grain);
            limits |= self.banned(object, tag, grain);
            for mark in marks.iter().filter(|mark| mark.moment > tag) {
                self.apply(cx, (tag, rights), mark, grain, &mut limits);
            }
            let mut hold = None;
            for held in self.protectors.on(object).filter(|it| it.protector.tag == tag) {
                let (frame, forbids_free) = (held.depth() - floor, held.protector.forbids_free);
                hold = Some(Hold { frame, rights, forbids_free });
                limits.held |= grain.pieces(held.protector.span);
            }
            Loan { parent, is_mutable: !rights.is_read_only, hold, limits }
        };
        let others = lineages.0.iter().map(loan).collect();
        let (mut owner, is_lent) =
            (self.banned(object, Tag::ROOT, grain), self.lent.contains(&object));
        for mark in marks.iter().filter(|mark| is_lent && mark.act != Act::Read) {
            owner.written |= grain.pieces(mark.span);
        }
        let forbids_free = self.bans_on(object).iter().any(|ban| ban.deed == Deed::Free);
        let loans = Loans { grain, owner, others, is_lent, forbids_free };
        if loans.is_plain() { Loans::default() } else { loans }
    }

    /// With the cells that have been claimed since.
    fn limits_at_birth(
        &self,
        cx: &mut Context,
        (tag, rights): (Tag, Rights),
        grain: Grain,
    ) -> Limits {
        let mut plain: Pieces = Pieces::MAX;
        if rights.has_cells {
            let cells = &self.cells[&tag];
            let claimed = cells.written.iter().filter(|it| cx.may(it.0)).map(|it| &it.1);
            plain = cells.frozen.iter().chain(claimed).fold(0, |all, &it| all | grain.pieces(it));
        }
        let only_if = |holds: bool| if holds { plain } else { 0 };
        let (exclusive, read_only) = (only_if(rights.is_exclusive), only_if(rights.is_read_only));
        Limits { exclusive, read_only, ..Limits::default() }
    }

    fn banned(&self, object: ObjectId, tag: Tag, grain: Grain) -> Limits {
        let of = |deed: Deed| {
            let bans = self.bans_on(object).iter().filter(|ban| (ban.tag, ban.deed) == (tag, deed));
            bans.fold(0, |all, ban| all | grain.pieces(ban.span))
        };
        Limits { read_only: of(Deed::Write), invalid: of(Deed::Read), ..Limits::default() }
    }

    /// What [`Borrows::conflicts`] would make of the mark, for any later access.
    fn apply(
        &mut self,
        cx: &mut Context,
        (tag, rights): (Tag, Rights),
        mark: &Mark,
        grain: Grain,
        limits: &mut Limits,
    ) {
        let (pieces, is_mutable) =
            (grain.pieces(mark.span), rights.is_exclusive && !rights.is_read_only);
        let is_own = self.descents.when(cx, mark.tag, tag, Surely);
        if cx.may(is_own) {
            limits.held |= if rights.is_protected { pieces } else { 0 };
            limits.written |= if is_mutable && mark.act != Act::Read { pieces } else { 0 };
        }
        let is_foreign = !self.descents.when(cx, mark.tag, tag, Possibly);
        let is_struck = !self.descents.when(cx, tag, mark.tag, Possibly);
        match mark.act {
            _ if !cx.may(is_foreign) => {}
            Act::EndOfCall if !cx.may(is_struck) => {}
            Act::Write | Act::EndOfCall => limits.invalid |= pieces & limits.exclusive,
            Act::Read if is_mutable && rights.is_protected => limits.read_only |= pieces,
            Act::Read => limits.read_only |= pieces & limits.written,
            Act::Claim => {}
        }
    }
}
