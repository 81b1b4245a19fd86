//! The stores to one atomic, in their modification order.

use smallvec::SmallVec;

use super::EventId;
use super::clock::Clock;
use crate::value::{ObjectId, Value};

/// Atomics of different sizes are different, even where they overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub object: ObjectId,
    pub offset: u64,
    pub width: u32,
}

/// The event that made it. None stands for whatever was there before the first atomic store.
pub type StoreId = Option<EventId>;

#[derive(Default)]
pub(super) struct Store {
    pub(super) id: StoreId,
    pub(super) value: Value,
    /// What a thread that acquires it comes to know.
    pub(super) released: Clock,
    pub(super) readers: SmallVec<[EventId; 2]>,
    /// It is made by an update, so no store can come between it and the one before.
    pub(super) is_update: bool,
}

pub(super) struct Location {
    pub(super) stores: Vec<Store>,
    /// By thread.
    pub(super) reads: Vec<Vec<EventId>>,
}

impl Default for Location {
    fn default() -> Location {
        Location { stores: vec![Store::default()], reads: Vec::new() }
    }
}

impl Location {
    pub fn position(&self, id: StoreId) -> Option<usize> {
        self.stores.iter().rposition(|store| store.id == id)
    }

    pub fn store_mut(&mut self, id: StoreId) -> &mut Store {
        let position = self.position(id).expect("the store is of this address");
        &mut self.stores[position]
    }

    /// The update that has read the store at this position, if one has.
    pub fn update_of(&self, position: usize) -> Option<EventId> {
        self.stores.get(position + 1).filter(|next| next.is_update)?.id
    }
}
