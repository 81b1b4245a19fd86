//! Checks and records that go with accesses, beyond the gate's own of bounds, liveness and alignment.

mod borrows;
mod devices;
mod footprints;
mod lifetimes;
mod modified;
mod races;
mod read_only;
mod spans;
mod summaries;
mod unmodelled;
mod vacated;

use borrows::Borrows;
use devices::Devices;
use footprints::Footprints;
use membound_term::{Cond, Term};
use races::Races;
use read_only::ReadOnly;
use summaries::Summaries;
use unmodelled::Unmodelled;

use super::Serials;
use super::folds::Folds;
use crate::context::{Context, Step};
use crate::diagnosis::Access;
use crate::value::{ObjectId, Pointee, Value};
pub use borrows::{
    Ancestry, BorrowsMark, Copies, Epoch, Exposures, Grain, Grant, Lineages, LoanId, Loans, Trail,
};
pub use footprints::{Fence, FenceKind};

/// Each hook runs once the gate's own checks have been recorded, and before memory changes.
pub(super) trait Monitor {
    /// Whether it needs to see concrete accesses to the object. A monitor whose interest differs
    /// between runs sets [`crate::memory::Object::is_watched`] instead.
    #[inline(always)]
    fn watches(&self, _: Access, _: ObjectId) -> bool {
        false
    }

    /// An access of `len` bytes, which happens when the target says so.
    fn access(&mut self, _: &mut Context, _: Access, _target: Pointee, _len: Term) -> Step {
        Ok(())
    }

    fn free(&mut self, _: &mut Context, _block: Pointee) -> Step {
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, _: &mut Context, _: ObjectId, _when: Cond, _size: Value) {}

    #[inline(always)]
    fn end(&mut self, _: &mut Context, _: ObjectId, _when: Cond, _next: Serials) {}
}

/// Declares the monitors, and has each hook reach all of them.
macro_rules! monitors {
    ($($field:ident: $monitor:ty,)*) => {
        #[derive(Default)]
        pub struct Monitors {
            $($field: $monitor,)*
        }

        impl Monitors {
            #[inline(always)]
            pub(super) fn watch(&self, access: Access, id: ObjectId) -> bool {
                $(self.$field.watches(access, id))||*
            }

            pub(super) fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
                $(self.$field.access(cx, access, target, len)?;)*
                Ok(())
            }

            pub(super) fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
                $(self.$field.free(cx, block)?;)*
                Ok(())
            }

            #[inline(always)]
            pub(super) fn begin(&mut self, cx: &mut Context, id: ObjectId, when: Cond, size: Value) {
                $(self.$field.begin(cx, id, when, size);)*
            }

            #[inline(always)]
            pub(super) fn end(&mut self, cx: &mut Context, id: ObjectId, when: Cond, next: Serials) {
                $(self.$field.end(cx, id, when, next);)*
            }
        }
    };
}

monitors! {
    folds: Folds,
    summaries: Summaries,
    unmodelled: Unmodelled,
    read_only: ReadOnly,
    devices: Devices,
    footprints: Footprints,
    races: Races,
    borrows: Borrows,
    modified: modified::Modified,
    vacated: vacated::Vacated,
    lifetimes: lifetimes::Lifetimes,
}

impl Monitors {
    #[inline(always)]
    pub(super) fn borrows(&mut self) -> &mut Borrows {
        &mut self.borrows
    }

    #[inline(always)]
    pub(super) fn races(&mut self) -> &mut Races {
        &mut self.races
    }

    #[inline(always)]
    pub(super) fn borrows_and_races(&mut self) -> (&mut Borrows, &mut Races) {
        (&mut self.borrows, &mut self.races)
    }

    #[inline(always)]
    pub fn folds(&mut self) -> &mut Folds {
        &mut self.folds
    }

    #[inline(always)]
    pub fn devices(&mut self) -> &mut Devices {
        &mut self.devices
    }

    pub fn summaries(&mut self) -> &mut Summaries {
        &mut self.summaries
    }

    pub fn unmodelled(&mut self) -> &mut Unmodelled {
        &mut self.unmodelled
    }

    pub fn read_only(&mut self) -> &mut ReadOnly {
        &mut self.read_only
    }

    pub fn footprints(&mut self) -> &mut Footprints {
        &mut self.footprints
    }
}
