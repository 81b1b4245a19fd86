//! Pointers that are good for only a part of their object: an array in a C struct, or one row.
//!
//! The window is a part of the provenance, so it goes wherever the pointer does. Such a
//! pointer is never [`super::Value::Known`], which keeps it off the paths that check nothing more.

use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::{ObjectId, Parts, Pointee, Provenance, Value, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// An offset in the object.
    pub start: Term,
    pub len: u64,
}

impl Values {
    /// The pointer, good for `len` bytes from where it points.
    pub fn confined(&mut self, pointer: Parts, len: u64, guard: Cond) -> Parts {
        if pointer.provenance.is_none() || self.pointees(pointer, guard).is_empty() {
            return pointer;
        }
        let provenance = self.map_pointees(pointer, guard, |values, pointee| {
            let window = Some(Window { start: pointee.offset, len });
            values.provenance_of(Pointee { window, ..pointee })
        });
        Parts { provenance: Some(provenance), ..pointer }
    }

    /// The pointer, freed of its window where it is at the start of that or before it. Taking a
    /// member of a struct from there is how `container_of` gets back to the whole.
    pub fn released(&mut self, pointer: Parts, guard: Cond) -> Parts {
        if !self.provenances.has_windows()
            || self.pointees(pointer, guard).iter().all(|pointee| pointee.window.is_none())
        {
            return pointer;
        }
        let provenance = self.map_pointees(pointer, guard, |values, pointee| {
            let whole = values.provenance_of(Pointee { window: None, ..pointee });
            let Some(Window { start, .. }) = pointee.window else { return whole };
            let is_past_start =
                values.terms.compare_under(Comparison::ULt, start, pointee.offset, guard);
            let confined = values.provenance_of(pointee);
            values.terms.ite(is_past_start, confined, whole)
        });
        Parts { provenance: Some(provenance), ..pointer }
    }

    /// The value, with the second object wherever it points to the first.
    pub fn moved(&mut self, value: Value, (from, to): (ObjectId, ObjectId), guard: Cond) -> Value {
        match value {
            Value::Known { object, tag, bits } if object == from => {
                Value::Known { object: to, tag, bits }
            }
            Value::Pointer { .. } | Value::Flawed(_) if self.tag_of(value).is_some() => {
                let pointer = self.expand(value, 0);
                if self.pointees(pointer, guard).iter().all(|pointee| pointee.object != from) {
                    return value;
                }
                let provenance = self.map_pointees(pointer, guard, |values, pointee| {
                    let object = if pointee.object == from { to } else { pointee.object };
                    values.provenance_of(Pointee { object, ..pointee })
                });
                let moved = self.pack(Parts { provenance: Some(provenance), ..pointer });
                self.narrow(moved, guard)
            }
            _ => value,
        }
    }

    pub(super) fn provenance_of(&mut self, Pointee { object, window, .. }: Pointee) -> Term {
        self.number(Provenance { object, window: window.filter(|_| object.is_object()) })
    }
}
