//! Making and ending objects of any kind.

use membound_ir::Align;
use membound_term::Cond;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::Gap;
use crate::memory::{Entry, Object, Storage};
use crate::value::{ObjectId, Region, Value};

/// The numbers that the next stack slot and heap block get.
#[derive(Clone, Copy, Default)]
pub struct Serials {
    slots: u32,
    blocks: u32,
}

impl Serials {
    #[inline]
    pub fn next(self, region: Region) -> u32 {
        if region == Region::Stack { self.slots } else { self.blocks }
    }

    /// Whether the object was made after these were current.
    #[inline]
    pub fn precede(self, id: ObjectId) -> bool {
        id.is_allocated() && id.serial >= self.next(id.region)
    }
}

impl Gate<'_> {
    #[inline]
    pub fn create(&mut self, live: Cond, align: Align, object: Object) -> Step<Value> {
        let (region, counter) = match object.storage() {
            Storage::Stack => (Region::Stack, &mut self.serials.slots),
            _ => (Region::Heap, &mut self.serials.blocks),
        };
        let serial = *counter;
        let Some(next) = serial.checked_add(1) else {
            return Err(self.cx.give_up(Gap::TooManyObjects));
        };
        *counter = next;
        let largest = match object.size() {
            Value::Plain(size) => {
                let guard = self.cx.guard();
                self.cx.terms().range(size, guard).1 as u64
            }
            size => size.as_int().unwrap_or(0),
        };
        // No object is larger than half of the address space.
        let largest = largest.min((1 << (self.cx.pointer_width() - 1)) - 1);
        let id = ObjectId::new(region, serial, align, largest);
        self.monitors.begin(&mut self.cx, id, live, object.size());
        let entry = Entry::new(id, live, object).born_at(self.cx.stamp());
        self.cx.memory_mut().insert(entry);
        Ok(Value::pointer(id, 0))
    }

    #[inline]
    pub(super) fn destroy(&mut self, id: ObjectId, when: Cond) {
        let Some(entry) = self.cx.memory().get(id) else { return };
        let live = entry.live();
        if id.region == Region::Stack && entry.birth() != self.cx.stamp() {
            let entry = entry.clone();
            self.monitors.races().note_end(&mut self.cx, &entry, when);
        }
        self.monitors.end(&mut self.cx, id, when, self.serials);
        if when != Cond::TRUE {
            let live = self.cx.terms().and(live, !when);
            if self.cx.may(live) {
                self.cx.memory_mut().get_mut(id).expect("it was just found").set_live(live);
                return;
            }
        }
        self.cx.memory_mut().remove(id);
    }
}
