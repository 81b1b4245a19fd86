//! Aliasing: Tree Borrows, and the promises of `noalias` and `readonly` parameters.
//!
//! Tree Borrows gives each tag a permission for each byte, which every access updates. Here an access
//! only leaves a mark in its object's history, and a later one is compared with the marks that it
//! meets. So a tag that is never used again costs nothing, and offsets need not be known.

mod alternatives;
mod carrying;
mod collecting;
mod conflicts;
mod deriving;
mod exposure;
mod granting;
mod lineage;
mod loans;
mod protectors;
mod recording;
mod reviewing;
mod rewinding;

use conflicts::Conflict;
use membound_solver::Work;
use membound_term::{Cond, Term};
use protectors::Protectors;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Monitor, spans};
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Aliasing, Deed, Fault};
use crate::memory::{History, Span};
use crate::semantics::place;
use crate::value::{ObjectId, Pointee, Tag};
pub use carrying::{Ancestry, Copies, Epoch, Trail};
pub use exposure::Exposures;
pub use granting::Grant;
pub use loans::{Grain, LoanId, Loans};
pub use reviewing::Lineages;
pub use rewinding::BorrowsMark;

/// Looking at one access or retag, and comparing it with one mark.
const ACCESS: Work = Work::nanos(60);
const MARK: Work = Work::nanos(100);

#[derive(Default)]
pub struct Borrows {
    protectors: Protectors,
    /// For each tag whose target has an `UnsafeCell`.
    cells: FxHashMap<Tag, Cells>,
    exposed: Exposures,
    descents: lineage::Descents,
    /// Of the objects of a state that was made up. All states that follow from it share them.
    bans: FxHashMap<ObjectId, Vec<granting::Ban>>,
    /// Those of them that the callers of a recursive function have loans of.
    lent: FxHashSet<ObjectId>,
    /// How many marks there have been.
    order: u64,
}

struct Cells {
    /// The bytes outside them. All others count as inside, those beyond the target too.
    frozen: Vec<Span>,
    /// A mutable reference is exclusive of such bytes once they have been written through it.
    written: Vec<(Cond, Span, u64)>,
}

/// An access, as the rules see it.
#[derive(Clone, Copy)]
struct Probe {
    deed: Deed,
    object: ObjectId,
    tag: Tag,
    span: Span,
    when: Cond,
}

impl Probe {
    #[inline]
    fn writes(&self) -> bool {
        matches!(self.deed, Deed::Write | Deed::Free)
    }
}

/// An unknown tag can neither be at fault nor take a right away. Nor can the clauses of a contract.
#[inline]
fn deed_of(cx: &Context, access: Access, tag: Tag) -> Option<Deed> {
    match access {
        _ if tag == Tag::UNKNOWN || cx.is_in_clause() => None,
        Access::Read => Some(Deed::Read),
        Access::Write => Some(Deed::Write),
        Access::Reference => None,
    }
}

/// The object has been looked up.
#[inline]
fn history<'c>(cx: &'c Context, object: ObjectId) -> &'c History {
    cx.loaded_entry(object).expect("checking the access found it").history()
}

impl Borrows {
    #[inline(always)]
    pub fn tracks(&self, object: ObjectId, history: &History) -> bool {
        history.is_kept()
            || self.protectors.on(object).next().is_some()
            || self.exposed.is_unclear(object)
    }

    /// Takes a concrete access to a tracked object, unless it may be in conflict.
    #[inline(never)]
    pub fn admits(
        &mut self,
        cx: &mut Context,
        access: Access,
        object: ObjectId,
        tag: Tag,
        span: Span,
    ) -> bool {
        let Some(deed) = deed_of(cx, access, tag) else { return true };
        let probe = Probe { deed, object, tag, span, when: Cond::TRUE };
        cx.spend(ACCESS);
        let is_certain = !cx.values_ref().tags().lineage(tag).may_be_uncertain;
        let is_clear = is_certain && self.conflicts(cx, &probe).is_empty();
        if is_clear {
            self.record(cx, &probe);
        }
        is_clear
    }

    /// Returns the tag that it went through, which may be fewer of several than the probe's.
    #[inline]
    fn perform(&mut self, cx: &mut Context, probe: Probe) -> Step<Tag> {
        if cx.values_ref().tags().lineage(probe.tag).may_have_alternatives {
            cx.require_short_step()?;
        }
        let (conflicts, tag) = self.rule_on(cx, &probe);
        for Conflict { runs, clash, borrow, earlier } in conflicts {
            let (offset, end) = spans::edges(cx, probe.span);
            let (len, object) = (cx.terms().sub(end, offset), probe.object);
            let place = place(
                cx,
                Pointee { when: probe.when, object, offset, window: None, tag: probe.tag },
            );
            let aliasing = Aliasing { clash, deed: probe.deed, len, place, borrow, earlier };
            if cx.is_replay() {
                cx.check(runs, || Fault::Aliasing(aliasing))?;
            } else {
                // The runs go on, as this often comes just before a graver fault.
                cx.record_fault(runs, Fault::Aliasing(aliasing));
            }
        }
        self.record(cx, &Probe { tag, ..probe });
        Ok(tag)
    }

    /// When such an access would be a fault. It is not made.
    pub fn forbids(&mut self, cx: &mut Context, deed: Deed, target: Pointee, len: Term) -> Cond {
        let Pointee { object, when, offset, .. } = target;
        if !cx.loaded_entry(object).is_some_and(|entry| self.tracks(object, entry.history())) {
            return Cond::FALSE;
        }
        let tag = self.resolved(cx, target.tag, &[(Cond::TRUE, object)]);
        let probe = Probe { deed, object, tag, span: spans::of(cx, offset, len, when), when };
        let runs: Vec<Cond> = self.rule_on(cx, &probe).0.iter().map(|it| it.runs).collect();
        cx.any_of(&runs)
    }

    pub fn perform_at(&mut self, cx: &mut Context, deed: Deed, target: Pointee, len: Term) -> Step {
        let Pointee { object, when, offset, .. } = target;
        if !self.tracks(object, history(cx, object)) {
            return Ok(());
        }
        let tag = self.resolved(cx, target.tag, &[(Cond::TRUE, object)]);
        let span = spans::of(cx, offset, len, when);
        self.perform(cx, Probe { deed, object, tag, span, when }).map(drop)
    }
}

/// Concrete accesses come to [`Borrows::admits`] instead.
impl Monitor for Borrows {
    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
        deed_of(cx, access, target.tag)
            .map_or(Ok(()), |deed| self.perform_at(cx, deed, target, len))
    }

    fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
        let Some((_, size)) = cx.extent(block.object) else { return Ok(()) };
        let offset = cx.word(0);
        self.perform_at(cx, Deed::Free, Pointee { offset, ..block }, size)
    }
}

fn note_place_of_tag(cx: &mut Context, object: ObjectId, tag: Tag) {
    if cx.refinements().watched() == Some(object) {
        let trace = cx.thread().trace();
        cx.ledger().places().note_tag(tag, trace);
    }
}
