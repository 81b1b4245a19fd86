//! How far a state has come in a loop.
//!
//! A parser reaches one position after different numbers of iterations. If the state that is least
//! far goes round first, all that come to a position meet there, and what follows is run once.

use std::cell::Cell;

use crate::context::{Context, State};
use crate::memory::Memory;
use crate::value::Value;

/// A state at a back edge, from which the others are measured.
pub(super) struct Origin {
    memory: Memory,
    registers: Vec<Value>,
}

impl Origin {
    pub fn new(state: &State, registers: &[Value]) -> Origin {
        Origin { memory: state.memory().clone(), registers: registers.to_vec() }
    }

    /// By how much the known numbers and offsets have changed, all together. Cursors and counts
    /// move one way, so this grows with them.
    pub fn distance(&self, cx: &mut Context, state: &State, registers: &[Value]) -> u64 {
        cx.spend(state.handling_cost() / 2);
        let total = Cell::new(0u64);
        let add = |now: Value, then: Value| {
            if let (Value::Known { object, bits, .. }, Value::Known { object: was, bits: from, .. }) =
                (now, then)
                && object == was
            {
                total.update(|total| total.saturating_add(bits.abs_diff(from)));
            }
            true
        };
        registers.iter().zip(&self.registers).for_each(|(&now, &then)| _ = add(now, then));
        state.memory().is_alike(&self.memory, &add);
        total.get()
    }
}
