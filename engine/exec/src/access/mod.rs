//! The gate: every read, write, allocation and free of the program passes here, and so its monitors.
//!
//! Concrete accesses take one short path, [`Gate::plain_access`], which no watched object gets through.

mod capacity;
mod destruction;
mod folds;
mod forgetting;
mod heap;
mod monitors;
mod pointers;
mod promises;
mod registers;
mod scalars;
mod serials;
mod slots;
mod threads;
mod transfer;

use membound_ir::Align;
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Place, Use};
use crate::memory::{Span, Storage};
use crate::semantics::{
    check_alignment, defined_when, is_null, leaves_object, place, reject_undefined_static, resolve,
};
use crate::value::{ObjectId, Pointee, Pointees, Region, Value};
pub use folds::{Block, COUNT_WIDTH, Ends, Form, Pool, Row, Segment, Word, most_nodes};
pub use heap::Release;
pub use monitors::{
    Ancestry, Copies, Epoch, Exposures, Fence, FenceKind, Grain, Grant, Lineages, LoanId, Loans,
    Monitors, Trail,
};
pub use serials::Serials;
pub use threads::GateMark;

pub struct Gate<'p> {
    cx: Context<'p>,
    serials: Serials,
    monitors: Monitors,
    forgetting: forgetting::Forgetting,
}

impl<'p> Gate<'p> {
    pub fn new(cx: Context<'p>) -> Gate<'p> {
        let (serials, monitors, forgetting) = Default::default();
        Gate { cx, serials, monitors, forgetting }
    }

    #[inline(always)]
    pub fn cx(&mut self) -> &mut Context<'p> {
        &mut self.cx
    }

    #[inline(always)]
    pub fn cx_ref(&self) -> &Context<'p> {
        &self.cx
    }

    /// Those that the next slot and the next block will get.
    #[inline]
    pub fn serials(&self) -> Serials {
        self.serials
    }

    pub fn monitors(&mut self) -> &mut Monitors {
        &mut self.monitors
    }

    /// The object and offset of a concrete access that plainly passes every check. It counts as made.
    #[inline(always)]
    fn plain_access(
        &mut self,
        access: Access,
        pointer: Value,
        skip: u32,
        len: u64,
        align: Align,
    ) -> Option<(ObjectId, u64)> {
        let Value::Known { object: id, tag, bits } = pointer else { return None };
        let offset = bits.checked_add(skip.into())?;
        let (stamp, is_forgotten) = (self.cx.stamp(), self.cx.forgets(id));
        let (entry, end) = (self.cx.surely_live(id)?, offset.checked_add(len)?);
        let object = entry.object();
        let spare_from = object.spare_from();
        let is_plain = end <= object.size().as_int()?
            && align <= id.align
            && offset & (align.bytes() - 1) == 0
            && !(access == Access::Write && object.storage() == Storage::Constant)
            && !object.is_watched()
            && !(access == Access::Write && is_forgotten)
            && !self.monitors.watch(access, id);
        let (borrows, races) = self.monitors.borrows_and_races();
        let is_tracked =
            is_plain && access != Access::Reference && borrows.tracks(id, entry.history());
        let (span, may_race) = (Span::known(offset, end), entry.birth() != stamp);
        (is_plain
            && spare_from.is_none_or(|it| self.cx.as_word(it).is_some_and(|it| end <= it))
            && (!may_race || races.admits(&mut self.cx, access, id, tag, span))
            && (!is_tracked || borrows.admits(&mut self.cx, access, id, tag, span)))
        .then_some((id, offset))
    }

    fn scalar_targets(
        &mut self,
        pointer: Value,
        skip: u32,
        size: u32,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        let mut pointees = resolve(&mut self.cx, pointer, Use::Address)?;
        let (skip, len) = (self.cx.word(skip.into()), self.cx.word(size.into()));
        for pointee in pointees.iter_mut().filter(|pointee| pointee.object.is_object()) {
            pointee.offset = self.cx.terms().add(pointee.offset, skip);
        }
        self.check_access(pointees, len, align, access)
    }

    /// Checks an access of `len` bytes, which needs no object where that is zero. Returns the
    /// objects that it may reach.
    pub fn targets(
        &mut self,
        pointer: Value,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        let (zero, guard) = (self.cx.word(0), self.cx.guard());
        let happens = self.cx.terms().compare_under(Comparison::Ne, len, zero, guard);
        if !self.cx.may(happens) {
            return Ok(Pointees::new());
        }
        let width = self.cx.pointer_width();
        let pointer = defined_when(&mut self.cx, happens, pointer, width, Use::Address)?;
        let pointees = resolve(&mut self.cx, pointer, Use::Address)?;
        self.check_access(pointees, len, align, access)
    }

    fn check_access(
        &mut self,
        pointees: Pointees,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<Pointees> {
        self.cx.count_symbolic_instruction();
        let (zero, guard) = (self.cx.word(0), self.cx.guard());
        let happens = self.cx.terms().compare_under(Comparison::Ne, len, zero, guard);
        let mut targets = Pointees::new();
        for pointee in pointees {
            let when = self.cx.terms().and(pointee.when, happens);
            if self.cx.may(when)
                && self.check_target(Pointee { when, ..pointee }, len, align, access)?
            {
                targets.push(pointee);
            }
        }
        // Every run that goes elsewhere has failed, or accesses nothing.
        if let [only] = &mut *targets {
            only.when = Cond::TRUE;
        }
        Ok(targets)
    }

    /// False if the access fails wherever it happens.
    fn check_target(
        &mut self,
        target: Pointee,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<bool> {
        let place = place(&mut self.cx, target);
        let Some((live, size)) = self.cx.extent(target.object) else {
            reject_undefined_static(&mut self.cx, target)?;
            let target = self.except_registers(target, len, align, access)?;
            let null = is_null(&mut self.cx, target);
            self.cx.check(null, || Fault::Null(access, len))?;
            self.cx.check(target.when, || match target.object.region {
                Region::Stack | Region::Heap => Fault::Dead(access, len, place),
                Region::Code => Fault::OutOfBounds(access, len, place),
                _ => Fault::NoProvenance(access, len, place),
            })?;
            return Ok(false);
        };

        let dead = self.cx.terms().and(target.when, !live);
        self.cx.check(dead, || Fault::Dead(access, len, Place { size: None, ..place }))?;

        let guard = self.cx.within(target.when);
        let outside = leaves_object(&mut self.cx, target.offset, len, size, guard);
        let fails = self.cx.terms().and(target.when, outside);
        self.cx.check(fails, || Fault::OutOfBounds(access, len, place))?;
        if outside != Cond::FALSE {
            self.cx.ledger().facts().note_in_bounds(target.object, target.offset, guard);
        }
        if let Some(window) = target.window {
            // From before its array a pointer may be on its way back to the struct.
            let (room, terms) = (self.cx.word(window.len), self.cx.terms());
            let applies = terms.compare_under(Comparison::ULe, window.start, target.offset, guard);
            let (applies, offset) =
                (terms.and(target.when, applies), terms.sub(target.offset, window.start));
            let leaves = leaves_object(&mut self.cx, offset, len, room, guard);
            let fails = self.cx.terms().and(applies, leaves);
            self.cx.check(fails, || Fault::PastArray(access, len, place, window))?;
        }

        self.reject_spare_capacity(target, len, access)?;
        if access == Access::Write && self.reject_constant(target, len)? {
            return Ok(false);
        }
        check_alignment(&mut self.cx, target, align, access)?;
        self.monitors.access(&mut self.cx, access, target, len)?;
        Ok(outside != Cond::TRUE)
    }

    /// Tells whether the object is read-only.
    fn reject_constant(&mut self, target: Pointee, len: Term) -> Step<bool> {
        let storage = self.cx.entry(target.object).map(|entry| entry.object().storage());
        if storage == Some(Storage::Constant) {
            let place = place(&mut self.cx, target);
            self.cx.check(target.when, || Fault::ReadOnly(len, place))?;
        }
        Ok(storage == Some(Storage::Constant))
    }
}
