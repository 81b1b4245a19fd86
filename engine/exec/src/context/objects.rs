//! Looking up objects. Globals are loaded on first use, and a state has only those that it wrote.

use membound_ir::{Align, Holds, Layout, Origin, SymbolId, SymbolKind};
use membound_ops::word_mask;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::{Context, State};
use crate::concurrency::{Standpoint, ThreadId};
use crate::memory::{
    Background, Cell, Contents, Entry, History, Memory, Object, PAGE_BYTES, Reader, Storage, Writer,
};
use crate::value::{ObjectId, Region, Tags, Value};

/// The program's own numbers depend on what it was asked for earlier, so they are not used as
/// serial numbers, whose order has an effect on the search.
#[derive(Default)]
pub(super) struct Globals {
    /// A thread-local is a global of its own for each thread. All others count as the main thread's.
    serials: FxHashMap<(SymbolId, ThreadId), u32>,
    /// By serial number.
    all: Vec<Global>,
}

/// Starts the name of a model's static that libc does not guard from other threads either.
const UNGUARDED: &str = "unguarded ";

struct Global {
    id: ObjectId,
    symbol: SymbolId,
    thread: ThreadId,
    is_writable: bool,
    is_of_models: bool,
    /// As it is at the program's start, once it is loaded.
    initial: Option<Entry>,
}

impl Globals {
    #[inline]
    pub(super) fn initial(&self, id: ObjectId) -> Option<&Entry> {
        if id.region == Region::Global {
            self.all[id.serial as usize].initial.as_ref()
        } else {
            None
        }
    }

    #[inline]
    fn own_copy<'m>(&self, memory: &'m mut Memory, id: ObjectId) -> &'m mut Entry {
        if id.region == Region::Global && memory.get(id).is_none() {
            memory.insert(self.initial(id).expect("checking the access loaded it").clone());
        }
        memory.get_mut(id).expect("checking the access found it")
    }
}

impl Context<'_> {
    pub fn address_of(&mut self, symbol: SymbolId, offset: u64) -> Value {
        self.address_for(ThreadId::MAIN, symbol, offset)
    }

    /// The same place in the current thread's copy of a static.
    pub fn thread_local(&mut self, pointer: Value) -> Option<Value> {
        let Value::Known { object, bits, .. } = pointer else { return None };
        Some(self.address_for(self.thread_id(), self.symbol_of(object)?, bits))
    }

    /// Those of the current thread whose address some run has taken.
    pub fn thread_locals(&mut self) -> Vec<ObjectId> {
        let own = self.globals.all.iter().filter(|global| global.thread == self.thread_id());
        own.map(|global| global.id).filter(|id| id.region == Region::Global).collect()
    }

    /// Whether it belongs to the models, which the threads share as they would share a kernel.
    pub fn is_of_models(&self, id: ObjectId) -> bool {
        id.region == Region::Global && self.globals.all[id.serial as usize].is_of_models
    }

    fn address_for(&mut self, thread: ThreadId, symbol: SymbolId, offset: u64) -> Value {
        let serial = match self.globals.serials.get(&(symbol, thread)) {
            Some(&serial) => serial,
            None => self.add_global(thread, symbol),
        };
        let object = self.globals.all[serial as usize].id;
        Value::pointer(object, offset & word_mask(self.pointer_width()))
    }

    fn add_global(&mut self, thread: ThreadId, symbol: SymbolId) -> u32 {
        let layout = match self.program().symbol(symbol).kind {
            SymbolKind::Data => self.program().layout(symbol),
            SymbolKind::Function | SymbolKind::Missing => None,
        };
        let serial = self.globals.all.len() as u32;
        let id = match layout {
            Some(Layout { size, align, .. }) => ObjectId::new(Region::Global, serial, align, size),
            None => ObjectId::new(Region::Code, serial, Align(0), 1),
        };
        let is_writable = layout.is_some_and(|it| it.is_writable);
        let declared = self.program().symbol(symbol);
        let is_of_models =
            declared.origin == Origin::Model && !declared.name.starts_with(UNGUARDED);
        self.globals.all.push(Global {
            id,
            symbol,
            thread,
            is_writable,
            is_of_models,
            initial: None,
        });
        self.globals.serials.insert((symbol, thread), serial);
        serial
    }

    /// None unless it is a global or code.
    pub fn symbol_of(&self, id: ObjectId) -> Option<SymbolId> {
        matches!(id.region, Region::Global | Region::Code)
            .then(|| self.globals.all[id.serial as usize].symbol)
    }

    pub fn has_loaded_globals(&self) -> bool {
        self.globals.all.iter().any(|global| global.initial.is_some())
    }

    /// Whether a global that can change has been accessed.
    pub fn has_loaded_variables(&self) -> bool {
        self.globals.all.iter().any(|global| global.initial.is_some() && global.is_writable)
    }

    /// What the type of a static allows.
    pub fn holds(&self, id: ObjectId) -> Holds {
        let data = self.symbol_of(id).and_then(|symbol| self.program().data(symbol).ok());
        data.map_or(Holds::Other, |data| data.holds)
    }

    /// The object, unless it is dead in all of the current runs or is a global not loaded yet.
    #[inline]
    pub fn loaded_entry(&self, id: ObjectId) -> Option<&Entry> {
        self.state.memory.get(id).or_else(|| self.globals.initial(id))
    }

    /// The object, unless it is dead in all of the current runs.
    pub fn entry(&mut self, id: ObjectId) -> Option<&Entry> {
        if id.region == Region::Global && self.globals.initial(id).is_none() {
            self.load_global(id);
        }
        self.loaded_entry(id)
    }

    /// False also if it is no object, or is dead in all of the current runs. Otherwise it is loaded.
    #[inline]
    pub fn is_writable(&mut self, id: ObjectId) -> bool {
        match id.region {
            Region::Stack | Region::Heap => self.state.memory.get(id).is_some(),
            Region::Global => {
                self.globals.all[id.serial as usize].is_writable && self.entry(id).is_some()
            }
            _ => false,
        }
    }

    /// Absent if the object is dead in all of that state's runs.
    pub fn entry_in(&self, state: &State, id: ObjectId) -> Option<Entry> {
        state.memory.get(id).or_else(|| self.globals.initial(id)).cloned()
    }

    /// The object, if it is loaded and live in all of the current runs.
    #[inline(always)]
    pub fn surely_live(&mut self, id: ObjectId) -> Option<&Entry> {
        let entry = self.state.memory.get(id).or_else(|| self.globals.initial(id))?;
        let may_be_dead = entry.live() != Cond::TRUE
            && self.values.terms().intersects(self.state.guard, !entry.live());
        (!may_be_dead).then_some(entry)
    }

    /// When the object is live, and its size. Absent if it is dead, code or no object.
    pub fn extent(&mut self, id: ObjectId) -> Option<(Cond, Term)> {
        let (live, size) = self.entry(id).map(|entry| (entry.live(), entry.object().size()))?;
        Some((live, self.expand(size, self.pointer_width()).bits))
    }

    /// For the runs of `guard`, with the contents of an object that [`Context::entry`] has.
    #[inline]
    pub fn reader(&mut self, id: ObjectId, guard: Cond) -> (Reader<'_>, &Contents) {
        let entry = self.state.memory.get(id).or_else(|| self.globals.initial(id));
        (Reader::new(&mut self.values, guard), entry.expect("it was looked up").object().contents())
    }

    fn load_global(&mut self, id: ObjectId) {
        let symbol = self.globals.all[id.serial as usize].symbol;
        let data = self.program().data(symbol).expect("its address came from its data");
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
        let storage = if data.writable { Storage::Static } else { Storage::Constant };
        let mut object = Object::new(
            Value::int(data.size),
            storage,
            Background::Bytes(data.bytes.clone()).into(),
        );
        let mut writer = Writer::new(&mut self.values, Cond::TRUE, &mut object);
        cells.into_iter().for_each(|cell| writer.put(cell));
        self.globals.all[id.serial as usize].initial = Some(Entry::new(id, Cond::TRUE, object));
    }

    /// For the gate alone, like the next four: it has checked the access.
    #[inline]
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.state.memory
    }

    pub fn entry_mut(&mut self, id: ObjectId) -> (&mut Entry, &Standpoint) {
        (self.globals.own_copy(&mut self.state.memory, id), self.threading.standpoint())
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.entry_mut(id).0.object_mut()
    }

    #[inline]
    pub fn history_mut(&mut self, id: ObjectId) -> (&mut History, &Tags) {
        (self.globals.own_copy(&mut self.state.memory, id).history_mut(), self.values.tags())
    }

    #[inline]
    pub fn writer(&mut self, id: ObjectId) -> Writer<'_> {
        let object = self.globals.own_copy(&mut self.state.memory, id).object_mut();
        Writer::new(&mut self.values, self.state.guard, object)
    }

    /// For a state that is being made up, as a loop's summary is.
    pub fn object_in<'s>(&self, state: &'s mut State, id: ObjectId) -> &'s mut Object {
        self.globals.own_copy(&mut state.memory, id).object_mut()
    }

    /// The same for its bytes. No run makes these writes.
    pub fn writer_in<'s>(&'s mut self, state: &'s mut State, id: ObjectId) -> Writer<'s> {
        let guard = state.guard;
        let object = self.object_in(state, id);
        Writer::new(&mut self.values, guard, object)
    }
}
