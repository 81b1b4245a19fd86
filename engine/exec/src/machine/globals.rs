//! Globals as they are when the program starts, loaded on first access.

use std::rc::Rc;

use membound_ir::{Align, SymbolId, SymbolKind};
use membound_ops::word_mask;
use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::Machine;
use crate::memory::{
    Background, Cell, Contents, Entry, Memory, Object, PAGE_BYTES, Storage, Writer,
};
use crate::value::{ObjectId, Region, Value};

#[derive(Default)]
pub struct Globals(FxHashMap<u32, Entry>);

impl Globals {
    #[inline]
    pub fn initial(&self, id: ObjectId) -> Option<&Entry> {
        if id.region == Region::Global { self.0.get(&id.serial) } else { None }
    }

    #[inline]
    fn own_copy<'m>(&self, memory: &'m mut Memory, id: ObjectId) -> &'m mut Object {
        if id.region == Region::Global && memory.get(id).is_none() {
            memory.insert(self.initial(id).expect("checking the access loaded it").clone());
        }
        Rc::make_mut(&mut memory.get_mut(id).expect("checking the access found it").object)
    }
}

impl Machine<'_> {
    pub(super) fn address_of(&mut self, symbol: SymbolId, offset: u64) -> Value {
        let layout = match self.program.symbol(symbol).kind {
            SymbolKind::Data => self.program.layout(symbol),
            SymbolKind::Function | SymbolKind::Missing => None,
        };
        let object = match layout {
            Some((size, align)) => ObjectId::new(Region::Global, symbol.0, align, size),
            None => ObjectId::new(Region::Code, symbol.0, Align(0), 1),
        };
        Value::Known { object, bits: offset & word_mask(self.pointer_width()) }
    }

    /// The object, unless it is dead in all of the current runs or is a global not loaded yet.
    #[inline]
    pub(super) fn loaded_entry(&self, id: ObjectId) -> Option<&Entry> {
        self.state.memory.get(id).or_else(|| self.globals.initial(id))
    }

    /// The object, unless it is dead in all of the current runs.
    pub(super) fn entry(&mut self, id: ObjectId) -> Option<&Entry> {
        if id.region == Region::Global && self.globals.initial(id).is_none() {
            self.load_global(id);
        }
        self.loaded_entry(id)
    }

    /// Whether the object is a global with these bytes in it. Its contents are not asked for, so
    /// that a cached verdict does not rest on the line numbers in a `Location` that nothing reads.
    pub(super) fn global_holds(
        &mut self,
        id: ObjectId,
        start: u64,
        len: u64,
        align: Align,
    ) -> bool {
        id.region == Region::Global
            && align <= id.align.at(start)
            && self
                .program
                .layout(SymbolId(id.serial))
                .is_some_and(|(size, _)| start.checked_add(len).is_some_and(|end| end <= size))
    }

    fn load_global(&mut self, id: ObjectId) {
        let data = self.program.data(SymbolId(id.serial)).expect("its address came from its data");
        let pointer_size = self.pointer_width() / 8;
        let mut cells = Vec::new();
        for gap in &data.undefined {
            cells.extend(gap.clone().step_by(PAGE_BYTES as usize).map(|offset| Cell {
                offset,
                size: (gap.end - offset).min(PAGE_BYTES) as u32,
                value: Value::Undefined,
            }));
        }
        for pointer in &data.pointers {
            let value = self.address_of(pointer.symbol, pointer.offset);
            cells.push(Cell { offset: pointer.at, size: pointer_size, value });
        }
        let (mut contents, size) =
            (Contents::from(Background::Bytes(data.bytes.clone())), Value::int(data.size));
        let mut writer =
            Writer { values: &mut self.values, guard: Cond::TRUE, contents: &mut contents, size };
        cells.into_iter().for_each(|cell| writer.put(cell));
        let storage = if data.writable { Storage::Static } else { Storage::Constant };
        let object = Rc::new(Object::new(size, storage, contents));
        self.globals.0.insert(id.serial, Entry { id, live: Cond::TRUE, object });
    }

    /// The current state's own copy of an object that [`Machine::entry`] has.
    pub(super) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.globals.own_copy(&mut self.state.memory, id)
    }

    /// A writer for an object that [`Machine::entry`] has.
    #[inline]
    pub(super) fn writer(&mut self, id: ObjectId) -> Writer<'_> {
        let object = self.globals.own_copy(&mut self.state.memory, id);
        Writer {
            values: &mut self.values,
            guard: self.state.guard,
            contents: &mut object.contents,
            size: object.size,
        }
    }
}
