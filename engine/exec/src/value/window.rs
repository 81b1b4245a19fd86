//! Pointers that are good for only a part of their object: an array in a C struct, or one row.
//!
//! The window's number is a part of the provenance, so it goes wherever the pointer does. Such a
//! pointer is never [`super::Value::Known`], which keeps it off the paths that check nothing more.

use membound_ops::Comparison;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::object::{OBJECT_BITS, PROVENANCE_WIDTH};
use super::{Parts, Pointee, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// An offset in the object.
    pub start: Term,
    pub len: u64,
}

/// They are numbered from one.
#[derive(Default)]
pub(super) struct Windows {
    all: Vec<Window>,
    numbers: FxHashMap<Window, u32>,
}

impl Windows {
    pub fn of(&self, provenance: u128) -> Option<Window> {
        Some(self.all[((provenance >> OBJECT_BITS) as usize).checked_sub(1)?])
    }
}

impl Values {
    /// The pointer, good for `len` bytes from where it points. None if the numbers have run out.
    pub fn confined(&mut self, pointer: Parts, len: u64, guard: Cond) -> Option<Parts> {
        if pointer.provenance.is_none() || self.pointees(pointer, guard).is_empty() {
            return Some(pointer);
        }
        let provenance = self.map_pointees(pointer, guard, |values, pointee| {
            let window = Some(Window { start: pointee.offset, len });
            values.provenance_of(Pointee { window, ..pointee })
        });
        let fits = self.windows.all.len() < 1 << (PROVENANCE_WIDTH - OBJECT_BITS);
        fits.then_some(Parts { provenance: Some(provenance), ..pointer })
    }

    /// The pointer, freed of its window where it is at the start of that or before it. Taking a
    /// member of a struct from there is how `container_of` gets back to the whole.
    pub fn released(&mut self, pointer: Parts, guard: Cond) -> Parts {
        if self.windows.all.is_empty()
            || self.pointees(pointer, guard).iter().all(|pointee| pointee.window.is_none())
        {
            return pointer;
        }
        let provenance = self.map_pointees(pointer, guard, |values, pointee| {
            let whole = values.provenance(pointee.object);
            let Some(Window { start, .. }) = pointee.window else { return whole };
            let is_past_start =
                values.terms.compare_under(Comparison::ULt, start, pointee.offset, guard);
            let confined = values.provenance_of(pointee);
            values.terms.ite(is_past_start, confined, whole)
        });
        Parts { provenance: Some(provenance), ..pointer }
    }

    fn provenance_of(&mut self, pointee: Pointee) -> Term {
        let Windows { all, numbers } = &mut self.windows;
        let number = pointee.window.filter(|_| pointee.object.is_object()).map_or(0, |window| {
            *numbers.entry(window).or_insert_with(|| {
                all.push(window);
                all.len() as u32
            })
        });
        let bits = pointee.object.encode() | u128::from(number) << OBJECT_BITS;
        self.terms.constant(PROVENANCE_WIDTH, bits)
    }
}
