//! What instructions mean, as functions of the context. None of them changes memory.

pub mod arithmetic;
mod comparison;
mod definedness;
pub mod floats;
pub mod hints;
mod identity;
mod inspection;
pub mod known;
pub mod offset;
mod pointers;
mod registers;
mod remainder;
mod scans;

pub use arithmetic::derived;
pub use comparison::{Pair, are_equal, compare, comparison, pairs};
pub use definedness::*;
pub use inspection::*;
pub use pointers::*;
pub use registers::{are_registers, touches_register};
