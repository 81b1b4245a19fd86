//! A circuit of Boolean gates, each kept once and simplified as it is made.

use std::ops::Not;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, negate: bool) -> Wire {
        Wire(self.0 ^ u32::from(negate))
    }

    fn plain(self) -> Wire {
        Wire(self.0 & !1)
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.negated_if(true)
    }
}

impl From<bool> for Wire {
    fn from(value: bool) -> Wire {
        Wire(value.into())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And(Wire, Wire),
    Xor(Wire, Wire),
    Mux(Wire, Wire, Wire),
    Majority(Wire, Wire, Wire),
    /// Pairs of a selector and a value. Exactly one selector holds.
    Select(Rc<[(Wire, Wire)]>),
}

impl Gate {
    /// An input counts as false.
    pub fn output(&self, of: impl Fn(Wire) -> bool) -> bool {
        match *self {
            Gate::False | Gate::Input => false,
            Gate::And(a, b) => of(a) && of(b),
            Gate::Xor(a, b) => of(a) != of(b),
            Gate::Mux(cond, then, otherwise) => of(if of(cond) { then } else { otherwise }),
            Gate::Majority(a, b, c) => of(if of(a) == of(b) { a } else { c }),
            Gate::Select(ref arms) => {
                arms.iter().any(|&(selector, value)| of(selector) && of(value))
            }
        }
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Wire)) {
        match *self {
            Gate::False | Gate::Input => {}
            Gate::And(a, b) | Gate::Xor(a, b) => [a, b].into_iter().for_each(visit),
            Gate::Mux(a, b, c) | Gate::Majority(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Gate::Select(ref arms) => arms.iter().for_each(|&(selector, value)| {
                visit(selector);
                visit(value);
            }),
        }
    }
}

pub struct Circuit {
    pub gates: Vec<Gate>,
    unique: FxHashMap<Gate, Wire>,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit { gates: vec![Gate::False], unique: FxHashMap::default() }
    }
}

impl Circuit {
    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire(2 * (self.gates.len() as u32 - 1))
    }

    fn intern(&mut self, gate: Gate) -> Wire {
        *self.unique.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            Wire(2 * (self.gates.len() as u32 - 1))
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (Wire::TRUE, other) => other,
            _ if a == b => a,
            _ if a == !b => Wire::FALSE,
            (a, b) => self.intern(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(Wire::FALSE, |earlier, wire| self.or(earlier, wire))
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let negate = a.is_negated() != b.is_negated();
        let output = match (a.plain().min(b.plain()), a.plain().max(b.plain())) {
            (Wire::FALSE, other) => other,
            (a, b) if a == b => Wire::FALSE,
            (a, b) => self.intern(Gate::Xor(a, b)),
        };
        output.negated_if(negate)
    }

    pub fn mux(&mut self, cond: Wire, then: Wire, otherwise: Wire) -> Wire {
        match () {
            _ if cond.is_negated() => self.mux(!cond, otherwise, then),
            _ if cond == Wire::FALSE || then == otherwise => otherwise,
            _ if then == Wire::TRUE || then == cond => self.or(cond, otherwise),
            _ if then == Wire::FALSE || then == !cond => self.and(!cond, otherwise),
            _ if otherwise == Wire::TRUE || otherwise == !cond => self.or(!cond, then),
            _ if otherwise == Wire::FALSE || otherwise == cond => self.and(cond, then),
            _ if then == !otherwise => self.xor(cond, otherwise),
            _ if then.is_negated() => !self.intern(Gate::Mux(cond, !then, !otherwise)),
            _ => self.intern(Gate::Mux(cond, then, otherwise)),
        }
    }

    pub fn majority(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        let mut sorted = [a, b, c];
        sorted.sort_unstable();
        match sorted {
            [Wire::FALSE, b, c] => self.and(b, c),
            [Wire::TRUE, b, c] => self.or(b, c),
            [a, b, c] | [c, a, b] if a.gate() == b.gate() => {
                if a == b {
                    a
                } else {
                    c
                }
            }
            [a, b, c] if a.is_negated() => !self.intern(Gate::Majority(!a, !b, !c)),
            [a, b, c] => self.intern(Gate::Majority(a, b, c)),
        }
    }

    /// The value whose selector holds. Exactly one does, whatever the inputs.
    pub fn select(&mut self, arms: &mut Vec<(Wire, Wire)>) -> Wire {
        arms.retain(|arm| arm.0 != Wire::FALSE);
        arms.sort_unstable_by_key(|&(selector, value)| (value, selector));
        match arms[..] {
            [] => Wire::FALSE,
            [(_, first), .., (_, last)] if first == last => first,
            [(_, only)] => only,
            [(selector, then), (_, other), .., (_, last)] if other == last => {
                self.mux(selector, then, other)
            }
            [(_, other), .., (selector, then)] if arms[arms.len() - 2].1 == other => {
                self.mux(selector, then, other)
            }
            _ => self.intern(Gate::Select(arms[..].into())),
        }
    }
}
