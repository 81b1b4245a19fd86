//! The members of a C++ object have no values once its destructor has returned.

use membound_ir::Align;

use super::Gate;
use crate::context::Step;
use crate::memory::{Cell, Contents};
use crate::value::{Region, Value};

impl Gate<'_> {
    /// The storage may be used again, so a write to it is no fault.
    pub fn end_members(&mut self, start: Value, len: u64) -> Step {
        let kept = self.blocks_held_by_static(start, len);
        self.overwrite(start, Align(0), Value::int(len), &Contents::default())?;
        if let Value::Known { object, .. } = start {
            kept.into_iter().for_each(|cell| self.cx.writer(object).put(cell));
        }
        Ok(())
    }

    /// What a static points to at the end is no leak, even if the static has a destructor.
    fn blocks_held_by_static(&mut self, start: Value, len: u64) -> Vec<Cell> {
        let Value::Known { object, bits, .. } = start else { return Vec::new() };
        let entry = self.cx.loaded_entry(object).filter(|_| object.region == Region::Global);
        let mut cells =
            Vec::from_iter(entry.into_iter().flat_map(|it| it.object().contents().cells()));
        cells.retain(|cell| {
            let is_of_static =
                matches!(cell.value, Value::Known { object, .. } if object.region == Region::Global);
            cell.offset.wrapping_sub(bits) < len
                && !is_of_static
                && self.cx.values().may_be_pointer(cell.value)
        });
        cells
    }
}
