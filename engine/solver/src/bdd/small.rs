//! Diagrams of the bit-blaster's own gates, with each input's bits together and the newest at the root.
//!
//! Where a few small inputs steer a program, these are tiny and settle every check at once, while a SAT
//! solver would go through the cases again for each. Otherwise one gate soon shows that they are not.

use super::functions::Functions;
use super::nodes::{Function, Level};
use crate::sat::{Blaster, Gate, Wire};
use crate::work::{Budget, Work};

/// They start when the SAT solver has had this much, and get this many times what it has.
const START: Work = Work::millis(3);
const SHARE: u64 = 3;

/// Those that take longer than this, in all or for one gate, are not small.
const LONGEST: Work = Work::millis(50);
const DEAR_GATE: Work = Work::millis(1);

/// Up to this many input bits, trying them all is quicker.
const FEW_BITS: usize = 18;

#[derive(Default)]
pub struct SmallDiagrams {
    functions: Functions,
    /// How many of the blaster's inputs have levels.
    placed: usize,
    spent: Work,
    has_given_up: bool,
}

impl SmallDiagrams {
    /// Whether the wires are shown to contradict each other. `searching` is what the SAT solver has had.
    pub fn refute(
        &mut self,
        blaster: &Blaster,
        wires: impl Iterator<Item = Wire>,
        searching: Work,
        budget: Budget,
    ) -> bool {
        let allowance = LONGEST.min(searching * SHARE) - self.spent;
        if self.has_given_up || searching < START || allowance == Work::NONE {
            return false;
        }
        self.place_inputs(blaster);
        if self.functions.levels.len() <= FEW_BITS {
            return false;
        }
        let (before, slice) = (budget.spent(), budget.at_most(allowance));
        let all = self.functions.conjunction(&blaster.circuit, wires, DEAR_GATE, slice);
        self.spent += budget.spent() - before;
        if self.spent >= LONGEST || all.is_err() && !slice.is_up() {
            *self = SmallDiagrams { has_given_up: true, ..Self::default() };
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
}
