//! The rights of all pointers into one object, without the history that led to them.
//!
//! Tags that no pointer has are left out: those on one branch of the tree see the same accesses from
//! now on, so one *loan* with the restrictions of them all stands for them. Wherever it is not exact a
//! loan forbids more than its tags do, which can cost a proof but hides no fault.

use std::ops::BitOrAssign;

use crate::memory::Span;
use crate::value::Rights;

/// A set of an object's 64 equal pieces.
pub(super) type Pieces = u64;

/// Which loan of its object a pointer has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LoanId(pub(super) usize);

impl LoanId {
    /// All others descend from it, so no access is foreign to it.
    pub const OWNER: LoanId = LoanId(0);
}

/// How large a piece is, as a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grain(u32);

impl Grain {
    /// The first piece is all of any object.
    pub const WHOLE: Grain = Grain(u64::BITS - Pieces::BITS.ilog2());

    pub fn for_size(size: u64) -> Grain {
        Grain(size.div_ceil(Pieces::BITS.into()).next_power_of_two().ilog2())
    }

    /// Those that the span may touch.
    pub(super) fn pieces(self, span: Span) -> Pieces {
        let below = |piece: u64| !Pieces::MAX.unbounded_shl(piece.min(Pieces::BITS.into()) as u32);
        match span.low < span.high {
            true => below(span.high.div_ceil(1 << self.0)) & !below(span.low >> self.0),
            false => 0,
        }
    }

    pub(super) fn spans(self, mut pieces: Pieces) -> impl Iterator<Item = Span> {
        let edge = move |piece: u32| u64::from(piece).saturating_mul(1 << self.0);
        std::iter::from_fn(move || {
            let first = (pieces != 0).then(|| pieces.trailing_zeros())?;
            let past = first + (pieces >> first).trailing_ones();
            pieces &= Pieces::MAX.unbounded_shl(past);
            Some(Span::known(edge(first), edge(past)))
        })
    }
}

/// The more pieces there are in any of these, the more is forbidden.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Limits {
    /// A foreign write invalidates them.
    pub(super) exclusive: Pieces,
    /// A foreign read makes them read-only.
    pub(super) written: Pieces,
    /// A call holds them.
    pub(super) held: Pieces,
    pub(super) read_only: Pieces,
    pub(super) invalid: Pieces,
}

impl Limits {
    fn all_mut(&mut self) -> [&mut Pieces; 5] {
        let Limits { exclusive, written, held, read_only, invalid } = self;
        [exclusive, written, held, read_only, invalid]
    }
}

impl BitOrAssign for Limits {
    fn bitor_assign(&mut self, mut other: Limits) {
        self.all_mut().into_iter().zip(other.all_mut()).for_each(|(ours, theirs)| *ours |= *theirs);
    }
}

/// A call in progress has the loan as a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Hold {
    /// It counts from the outermost frame that is looked at, which is 1.
    pub(super) frame: usize,
    pub(super) rights: Rights,
    pub(super) forbids_free: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Loan {
    pub(super) parent: LoanId,
    pub(super) is_mutable: bool,
    pub(super) hold: Option<Hold>,
    pub(super) limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loans {
    pub(super) grain: Grain,
    /// Its `written` is all that a recursive call has written so far, if the object `is_lent`.
    pub(super) owner: Limits,
    /// Each comes after its parent.
    pub(super) others: Vec<Loan>,
    /// The callers of that call have loans of their own, which are left out.
    pub(super) is_lent: bool,
    /// One of those forbids it.
    pub(super) forbids_free: bool,
}

impl Loans {
    /// Whether every pointer may do anything, as to a new object.
    pub fn is_plain(&self) -> bool {
        self.others.is_empty() && self.owner == Limits::default() && !self.is_lent
    }

    /// Whether what counts as the owner here may be a mere loan to the callers.
    pub fn is_lent(&self) -> bool {
        self.is_lent
    }

    pub fn is_held(&self) -> bool {
        self.others.iter().any(|loan| loan.hold.is_some())
    }

    pub(super) fn loan(&self, id: LoanId) -> &Loan {
        &self.others[id.0 - 1]
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = LoanId> + use<> {
        (1..=self.others.len()).map(LoanId)
    }

    /// The loan and its ancestors, without the owner's.
    fn lineage(&self, id: LoanId) -> impl Iterator<Item = LoanId> {
        let parent = |&id: &LoanId| (id != LoanId::OWNER).then(|| self.loan(id).parent);
        std::iter::successors(Some(id), parent).filter(|&id| id != LoanId::OWNER)
    }

    fn is_within(&self, id: LoanId, ancestor: LoanId) -> bool {
        ancestor == LoanId::OWNER || self.lineage(id).any(|it| it == ancestor)
    }

    /// The nearest loan that they all descend from.
    fn common(&self, ids: &[LoanId]) -> LoanId {
        let mut candidates = ids.first().into_iter().flat_map(|&first| self.lineage(first));
        candidates.find(|&it| ids.iter().all(|&id| self.is_within(id, it))).unwrap_or_default()
    }

    /// Each comes after its parent, and a call's parameter before those of the calls that it makes.
    pub(super) fn by_age(&self) -> Vec<LoanId> {
        let mut ids = Vec::from_iter(self.ids());
        ids.sort_by_key(|&id| self.loan(id).hold.map_or(usize::MAX, |hold| hold.frame));
        let mut order = Vec::new();
        for id in ids {
            let new = Vec::from_iter(self.lineage(id).take_while(|it| !order.contains(it)));
            order.extend(new.into_iter().rev());
        }
        order
    }

    /// What a call holds, the calls that it has its parameter from hold too.
    pub(super) fn held_through(&self, id: LoanId) -> Pieces {
        let holds = self.ids().filter(|&it| self.is_within(it, id) && self.loan(it).hold.is_some());
        holds.fold(0, |all, it| all | self.loan(it).limits.held)
    }

    fn limits_mut(&mut self) -> impl Iterator<Item = &mut Limits> {
        self.others.iter_mut().map(|loan| &mut loan.limits).chain([&mut self.owner])
    }

    /// Leaves only what [`Loans::join`] needs to be the same.
    pub fn keep_outline(&mut self) {
        self.limits_mut().for_each(|limits| *limits = Limits::default());
    }

    pub fn join(&mut self, other: &mut Loans) {
        self.limits_mut().zip(other.limits_mut()).for_each(|(ours, theirs)| *ours |= *theirs);
    }

    /// Keeps what matters to pointers with those loans, in an order that only theirs decides. Gives
    /// their new ones.
    pub fn reduce(&mut self, used: &[LoanId]) -> Vec<LoanId> {
        let mut held = Vec::from_iter(self.ids().filter(|&id| self.loan(id).hold.is_some()));
        held.sort_by_key(|&id| self.loan(id).hold.map(|hold| hold.frame));
        // What a call holds ends with the call, so it is not merged with its parent.
        let parents = held.iter().map(|&id| self.loan(id).parent);
        let mut kept = [used, &held, &parents.collect::<Vec<_>>()].concat();
        let top = self.common(&kept);
        for id in self.lineage(top).collect::<Vec<_>>() {
            let Limits { read_only, invalid, .. } = self.loan(id).limits;
            self.owner |= Limits { read_only, invalid, ..Limits::default() };
        }
        let mut order = vec![top];
        for &id in &kept {
            let new = Vec::from_iter(self.lineage(id).take_while(|it| !order.contains(it)));
            order.extend(new.into_iter().rev());
        }
        let forks =
            |id: LoanId| order[1..].iter().filter(|&&it| self.loan(it).parent == id).count() > 1;
        kept.extend(order.iter().filter(|&&id| id == top || forks(id)));
        order.retain(|id| kept.contains(id));
        let place = |id: LoanId| order.iter().position(|&it| it == id).map(LoanId);
        let merged = |&id: &LoanId| {
            let mut loan = *self.loan(id);
            while place(loan.parent).is_none() {
                let above = self.loan(loan.parent);
                (loan.parent, loan.is_mutable) = (above.parent, loan.is_mutable | above.is_mutable);
                loan.limits |= above.limits;
            }
            Loan { parent: place(loan.parent).expect("the loop ends at one"), ..loan }
        };
        self.others = order[1..].iter().map(merged).collect();
        if self.is_plain() {
            *self = Loans::default();
        }
        used.iter().map(|&id| place(id).expect("it is kept")).collect()
    }

    /// Makes them those of a recursive call whose pointers have the `used` ones. Gives the loan that it
    /// gets the object by, or none if a caller's parameter would see both its own and foreign writes.
    pub fn lend(&mut self, used: &[LoanId]) -> Option<LoanId> {
        let anchor = self.common(used);
        (self.is_lent, self.owner.written) = (self.is_lent || !self.others.is_empty(), 0);
        for id in self.ids() {
            let Loan { hold: Some(hold), is_mutable, mut limits, .. } = *self.loan(id) else {
                continue;
            };
            let is_used = used.iter().any(|&it| self.is_within(it, id));
            if self.is_within(anchor, id) {
                self.forbids_free |= hold.forbids_free;
            } else if is_used && is_mutable {
                return None;
            } else {
                limits.held |= if is_used { Pieces::MAX } else { 0 };
                self.owner.read_only |= limits.held & limits.exclusive;
                self.owner.invalid |= limits.written;
            }
            self.others[id.0 - 1].hold = None;
            self.others[id.0 - 1].limits.held = 0;
        }
        Some(anchor)
    }

    /// Adds those that the call has left, which may have read every byte. Gives what becomes of its own.
    pub fn take_back(
        &mut self,
        anchor: LoanId,
        mut left: Loans,
    ) -> impl Fn(LoanId) -> LoanId + use<> {
        if self.grain != left.grain && !self.is_plain() {
            for limits in self.limits_mut().chain(left.limits_mut()) {
                let coarsen = |it: &mut Pieces| *it = if *it == 0 { 0 } else { Pieces::MAX };
                limits.all_mut().into_iter().for_each(coarsen);
            }
        }
        // The call may hand back a copy of one. A write through either must count for both, as a claim.
        let is_copyable =
            |id| id != anchor && self.is_within(id, anchor) && self.loan(id).is_mutable;
        let copyable = Vec::from_iter(self.ids().filter(|&id| is_copyable(id)));
        if !copyable.is_empty() && left.others.iter().any(|it| it.is_mutable) {
            copyable.iter().for_each(|id| self.others[id.0 - 1].limits.exclusive = Pieces::MAX);
            let copies = left.others.iter_mut().filter(|it| it.is_mutable);
            copies.for_each(|it| it.limits.exclusive = Pieces::MAX);
        }
        let (written, count) = (left.owner.written, self.others.len());
        (self.grain, self.owner.written) = (left.grain, self.owner.written | written);
        for id in self.ids() {
            let is_own = self.is_within(anchor, id);
            let Loan { is_mutable, hold, limits, .. } = &mut self.others[id.0 - 1];
            let claimed = if *is_mutable { written } else { 0 };
            if is_own {
                limits.held = if hold.is_some() { Pieces::MAX } else { 0 };
                (limits.written, limits.exclusive) =
                    (limits.written | claimed, limits.exclusive | claimed);
            } else {
                // The call may have used a copy of it, and read more through that.
                limits.held |= if hold.is_some() && !*is_mutable { Pieces::MAX } else { 0 };
                limits.read_only |=
                    if hold.is_some() && *is_mutable { Pieces::MAX } else { limits.written };
                limits.invalid |= claimed | written & limits.exclusive;
            }
        }
        if !self.is_lent {
            self.owner.written = 0;
        }
        let moved =
            move |id: LoanId| if id == LoanId::OWNER { anchor } else { LoanId(id.0 + count) };
        self.others
            .extend(left.others.into_iter().map(|it| Loan { parent: moved(it.parent), ..it }));
        moved
    }
}
