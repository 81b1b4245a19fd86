//! The lines of a schedule, and their words.

use membound_ir::Ordering;

use super::Wording;
use crate::concurrency::{EventId, StoreId, ThreadId};
use crate::memory::Manner;
use crate::value::Value;

/// What a thread did in a replay.
#[derive(Clone, Copy)]
pub enum Happening {
    Load {
        ordering: Ordering,
        width: u32,
        value: Value,
        from: StoreId,
    },
    FailedExchange {
        ordering: Ordering,
        width: u32,
        value: Value,
        from: StoreId,
    },
    Store {
        ordering: Ordering,
        width: u32,
        value: Value,
        id: EventId,
    },
    Update {
        ordering: Ordering,
        width: u32,
        values: [Value; 2],
        from: StoreId,
        id: EventId,
    },
    Fence(Ordering),
    Spawn(ThreadId),
    End,
    Waits,
    /// One side of a race.
    Access(Manner),
}

impl Happening {
    pub fn source(self) -> Option<StoreId> {
        use Happening::{FailedExchange, Load, Update};
        match self {
            Load { from, .. } | FailedExchange { from, .. } | Update { from, .. } => Some(from),
            _ => None,
        }
    }

    pub fn store(self) -> Option<EventId> {
        match self {
            Happening::Store { id, .. } | Happening::Update { id, .. } => Some(id),
            _ => None,
        }
    }
}

impl Wording<'_> {
    pub fn happening(&mut self, happening: Happening) -> String {
        match happening {
            Happening::Load { ordering, width, value, .. } => {
                format!("{ordering:?} load of {}", self.value(value, width))
            }
            Happening::FailedExchange { ordering, width, value, .. } => {
                format!("failed exchange, {ordering:?} load of {}", self.value(value, width))
            }
            Happening::Store { ordering, width, value, .. } => {
                format!("{ordering:?} store of {}", self.value(value, width))
            }
            Happening::Update { ordering, width, values, .. } => {
                let [old, new] = values.map(|value| self.value(value, width));
                format!("{ordering:?} update from {old} to {new}")
            }
            Happening::Fence(ordering) => format!("{ordering:?} fence"),
            Happening::Spawn(thread) => format!("spawns {}", thread_name(thread)),
            Happening::End => "ends".to_owned(),
            Happening::Waits => "waits for ever".to_owned(),
            Happening::Access(manner) => format!("racing {}", manner_name(manner)),
        }
    }
}

pub(super) fn thread_name(thread: ThreadId) -> String {
    if thread == ThreadId::MAIN {
        "the main thread".to_owned()
    } else {
        format!("thread {}", thread.0)
    }
}

pub(super) fn manner_name(manner: Manner) -> &'static str {
    match manner {
        Manner::Read => "read",
        Manner::Write => "write",
        Manner::AtomicRead => "atomic load",
        Manner::AtomicWrite => "atomic store",
        Manner::Borrow => "borrow",
        Manner::Hold(_) => "return",
        Manner::Allocation => "allocation",
        Manner::Free => "free",
    }
}
