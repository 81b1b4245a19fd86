//! The memory model: which stores a load may read, and what happens before what.
//!
//! It is RC11 (Lahav et al., PLDI 2017) with the release sequences of C++20.

mod clock;
mod course;
mod graph;
mod location;
mod total_order;

pub use clock::{MOST_EVENTS, MOST_THREADS, Stamp, Standpoint, ThreadId};
pub use course::{Course, Outcome, Pick};
pub use graph::{EventId, Graph};
pub use location::{Address, StoreId};
