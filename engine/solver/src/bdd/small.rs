//! Diagrams of the bit-blaster's own gates, with each input's bits together and the newest at the root.
//!
//! Where a few small inputs steer a program, these are tiny and settle every check at once, while a SAT
//! solver would go through the cases again for each. Otherwise one gate soon shows that they are not.

use super::functions::Functions;
use super::nodes::{Exhausted, Function, Level};
use crate::sat::{Blaster, Gate, Wire};
use crate::work::{Budget, Work};

/// They start when the SAT solver has had this much, and get this many times what it has.
const START: Work = Work::millis(3);
const SHARE: u64 = 3;

/// Those that take longer than this in all are no longer small.
const LONGEST: Work = Work::millis(120);

/// Up to this many input bits, trying them all is quicker.
const FEW_BITS: usize = 18;

/// One gate may take this, or this part of what the SAT solver has had.
const DEAR_GATE: Work = Work::millis(1);
const DEAR_PART: u64 = 50;

#[derive(Default)]
pub struct SmallDiagrams {
    functions: Functions,
    /// How many of the blaster's inputs have levels.
    placed: usize,
    spent: Work,
    /// The next try waits until the SAT solver has had this much.
    due: Work,
}

impl SmallDiagrams {
    /// Whether the wires are shown to contradict each other. `searching` is what the SAT solver has had.
    pub fn refute(
        &mut self,
        blaster: &Blaster,
        wires: &[Wire],
        searching: Work,
        budget: Budget,
    ) -> bool {
        let allowance = LONGEST.min(searching * SHARE) - self.spent;
        if searching < self.due.max(START) || allowance == Work::NONE {
            return false;
        }
        self.place_inputs(blaster);
        if self.functions.levels.len() <= FEW_BITS {
            return false;
        }
        let (before, slice) = (budget.spent(), budget.at_most(allowance));
        let each = DEAR_GATE.max(searching / DEAR_PART);
        let all = self.conjunction(blaster, wires, each, slice);
        self.spent += budget.spent() - before;
        match all {
            _ if self.spent >= LONGEST => {
                *self = SmallDiagrams { due: Work::UNLIMITED, ..Self::default() }
            }
            Err(_) if !slice.is_up() => {
                self.functions.forget_failures();
                self.due = each * DEAR_PART * 4;
            }
            _ => {}
        }
        matches!(all, Ok(Function::FALSE))
    }

    fn place_inputs(&mut self, blaster: &Blaster) {
        let mut inputs = blaster.inputs()[self.placed..].to_vec();
        self.placed += inputs.len();
        inputs.sort_unstable();
        for wire in inputs.iter().flat_map(|input| blaster.words[input].iter()) {
            if blaster.circuit.gates[wire.gate()] == Gate::Input {
                let level = self.functions.levels.len() as Level + 1;
                self.functions.levels.entry(wire.gate()).or_insert(level);
            }
        }
    }

    fn conjunction(
        &mut self,
        blaster: &Blaster,
        wires: &[Wire],
        each: Work,
        budget: Budget,
    ) -> Result<Function, Exhausted> {
        let mut all = Function::TRUE;
        for &wire in wires {
            let next = self.functions.of(&blaster.circuit, wire, each, budget)?;
            all =
                self.functions.nodes.choose([all, next, Function::FALSE], budget.at_most(each))?;
            if all == Function::FALSE {
                break;
            }
        }
        Ok(all)
    }
}
