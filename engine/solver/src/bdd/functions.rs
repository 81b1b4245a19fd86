//! The diagrams of a circuit's gates.

use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::{Exhausted, Function, Level, Nodes};
use crate::sat::{Circuit, Gate, Wire};
use crate::work::{Budget, Work};

/// All its tables are by the number of the gate.
#[derive(Default)]
pub struct Functions {
    pub nodes: Nodes,
    pub levels: FxHashMap<usize, Level>,
    built: FxHashMap<usize, Function>,
    /// Those that took more than one gate may.
    too_large: FxHashSet<usize>,
}

impl Functions {
    /// Of the wires, up to the first that makes it false. No one step may take more than `most`.
    pub fn conjunction(
        &mut self,
        circuit: &Circuit,
        wires: impl Iterator<Item = Wire>,
        most: Work,
        budget: Budget,
    ) -> Result<Function, Exhausted> {
        let mut all = Function::TRUE;
        for wire in wires {
            let next = self.of(circuit, wire, most, budget)?;
            all = self.nodes.choose([all, next, Function::FALSE], budget.at_most(most))?;
            if all == Function::FALSE {
                break;
            }
        }
        Ok(all)
    }

    pub fn of(
        &mut self,
        circuit: &Circuit,
        wire: Wire,
        for_each_gate: Work,
        budget: Budget,
    ) -> Result<Function, Exhausted> {
        let mut pending = vec![wire.gate()];
        while let Some(&gate) = pending.last() {
            let waiting = pending.len();
            if self.too_large.contains(&gate) {
                return Err(Exhausted::Budget);
            }
            if !self.built.contains_key(&gate) {
                circuit.gates[gate].for_each_operand(|operand| {
                    pending.extend(Some(operand.gate()).filter(|it| !self.built.contains_key(it)));
                });
                if pending.len() > waiting {
                    continue;
                }
                let function = self.output(circuit, gate, budget.at_most(for_each_gate));
                if matches!(function, Err(Exhausted::Budget)) && !budget.is_up() {
                    self.too_large.insert(gate);
                }
                self.built.insert(gate, function?);
            }
            pending.pop();
        }
        Ok(self.built[&wire.gate()].negated_if(wire.is_negated()))
    }

    /// The gate's operands have their functions.
    fn output(
        &mut self,
        circuit: &Circuit,
        gate: usize,
        budget: Budget,
    ) -> Result<Function, Exhausted> {
        let of = |wire: Wire| self.built[&wire.gate()].negated_if(wire.is_negated());
        let mut choose = |operands| self.nodes.choose(operands, budget);
        match circuit.gates[gate] {
            Gate::False => Ok(Function::FALSE),
            Gate::Input => self.nodes.input(*self.levels.get(&gate).ok_or(Exhausted::Room)?),
            Gate::And(a, b) => choose([of(a), of(b), Function::FALSE]),
            Gate::Xor(a, b) => choose([of(a), !of(b), of(b)]),
            Gate::Mux(condition, a, b) => choose([of(condition), of(a), of(b)]),
            Gate::Majority(a, b, c) => {
                let differ = choose([of(a), !of(b), of(b)])?;
                choose([differ, of(c), of(a)])
            }
            Gate::Select(ref arms) => arms
                .iter()
                .try_fold(Function::FALSE, |rest, arm| choose([of(arm.0), of(arm.1), rest])),
        }
    }
}
