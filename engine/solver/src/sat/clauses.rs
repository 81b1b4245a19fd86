//! The gates that queries have needed, as clauses in a SAT solver that keeps what it learns.

use std::cell::Cell;
use std::time::{Duration, Instant};

use batsat::{Callbacks, EmptyTheory, Lit, Solver, SolverInterface, SolverOpts, Theory, lbool};
use membound_ops::Signedness;
use membound_term::Term;
use rustc_hash::FxHashSet;

use super::gates::{Circuit, Gate, Wire};
use crate::backend::Timer;

/// The solver asks at every decision, which is too often to read the clock.
const DECISIONS_PER_LOOK: u32 = 128;

/// The search is interrupted after this long, and then ever more rarely, for the caller to pause.
const FIRST_STRETCH: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Alarm {
    deadline: Option<Instant>,
    asked: Cell<u32>,
    expired: Cell<bool>,
}

impl Callbacks for Alarm {
    fn stop(&self) -> bool {
        if self.asked.replace(self.asked.get().wrapping_add(1)).is_multiple_of(DECISIONS_PER_LOOK) {
            self.expired.set(self.deadline.is_some_and(|deadline| Instant::now() >= deadline));
        }
        self.expired.get()
    }
}

pub struct Clauses {
    solver: Solver<Alarm>,
    /// For each gate that has been loaded.
    literals: Vec<Option<Lit>>,
    buffer: Vec<Lit>,
    /// The sets of terms whose order has lemmas, and those lemmas.
    pub related: FxHashSet<(Signedness, Vec<Term>)>,
    pub lemmas: FxHashSet<[Wire; 3]>,
}

impl Default for Clauses {
    fn default() -> Clauses {
        let solver = Solver::new(SolverOpts::default(), Alarm::default());
        Clauses {
            solver,
            literals: Vec::new(),
            buffer: Vec::new(),
            related: FxHashSet::default(),
            lemmas: FxHashSet::default(),
        }
    }
}

impl Clauses {
    pub fn loaded(&self) -> usize {
        self.solver.num_vars() as usize
    }

    pub fn literal(&self, wire: Wire) -> Option<Lit> {
        self.literals.get(wire.gate()).copied().flatten().map(|literal| literal ^ wire.is_negated())
    }

    /// `gates` is ascending, and has those operands of its members that are not loaded yet.
    pub fn load(&mut self, circuit: &Circuit, gates: &[usize]) {
        self.literals.resize(circuit.gates.len(), None);
        for &gate in gates {
            if self.literals[gate].is_none() {
                let output = Lit::new(self.solver.new_var_default(), true);
                self.literals[gate] = Some(output);
                self.define(output, &circuit.gates[gate]);
            }
        }
    }

    fn define(&mut self, output: Lit, gate: &Gate) {
        let of = |wire: Wire| self.literal(wire).expect("operands are loaded first");
        match *gate {
            Gate::Input => {}
            Gate::False => self.add(&[!output]),
            Gate::And(a, b) => {
                let (a, b) = (of(a), of(b));
                self.add(&[!output, a]);
                self.add(&[!output, b]);
                self.add(&[output, !a, !b]);
            }
            Gate::Xor(a, b) => {
                let (a, b) = (of(a), of(b));
                self.equal_when(a, output, !b);
                self.equal_when(!a, output, b);
            }
            Gate::Mux(cond, then, otherwise) => {
                let (cond, then, otherwise) = (of(cond), of(then), of(otherwise));
                self.equal_when(cond, output, then);
                self.equal_when(!cond, output, otherwise);
                self.add(&[output, !then, !otherwise]);
                self.add(&[!output, then, otherwise]);
            }
            Gate::Majority(a, b, c) => {
                let (a, b, c) = (of(a), of(b), of(c));
                for (first, second) in [(a, b), (a, c), (b, c)] {
                    self.add(&[output, !first, !second]);
                    self.add(&[!output, first, second]);
                }
            }
            Gate::Select(ref arms) => {
                let literals: Vec<(Lit, Lit)> =
                    arms.iter().map(|&(selector, value)| (of(selector), of(value))).collect();
                literals
                    .iter()
                    .for_each(|&(selector, value)| self.equal_when(selector, output, value));
                // Implied, but they let the output propagate back to the selectors.
                for value in [false, true] {
                    let able = literals
                        .iter()
                        .zip(&arms[..])
                        .filter(|(_, arm)| arm.1 != Wire::from(!value));
                    let clause: Vec<Lit> =
                        able.map(|(arm, _)| arm.0).chain([output ^ value]).collect();
                    self.add(&clause);
                }
            }
        }
    }

    fn equal_when(&mut self, cond: Lit, a: Lit, b: Lit) {
        self.add(&[!cond, !a, b]);
        self.add(&[!cond, a, !b]);
    }

    fn add(&mut self, clause: &[Lit]) {
        self.buffer.clear();
        self.buffer.extend_from_slice(clause);
        self.solver.add_clause_reuse(&mut self.buffer);
    }

    /// Whether the loaded wires can all hold; `None` if time runs out.
    pub fn can_hold(&mut self, wires: &[Wire], timer: Timer) -> Option<bool> {
        self.can_hold_in(&mut EmptyTheory::new(), wires, timer)
    }

    /// The same, with only the assignments that the theory accepts.
    pub fn can_hold_in(
        &mut self,
        theory: &mut impl Theory,
        wires: &[Wire],
        timer: Timer,
    ) -> Option<bool> {
        let assumptions: Vec<Lit> =
            wires.iter().map(|&wire| self.literal(wire).expect("it was loaded")).collect();
        let mut stretch = FIRST_STRETCH;
        loop {
            *self.solver.cb_mut() =
                Alarm { deadline: Some(timer.at_most(stretch).deadline), ..Alarm::default() };
            let answer = self.solver.solve_limited_th(theory, &assumptions);
            if answer == lbool::FALSE {
                // Later queries build on this one.
                self.add(&assumptions.iter().map(|&literal| !literal).collect::<Vec<Lit>>());
            }
            if answer != lbool::UNDEF {
                return Some(answer == lbool::TRUE);
            }
            if timer.is_up() {
                return None;
            }
            stretch += stretch / 2;
        }
    }

    /// For loaded wires of which one holds in every model of every query.
    pub fn assert(&mut self, wires: &[Wire]) {
        let clause: Vec<Lit> =
            wires.iter().map(|&wire| self.literal(wire).expect("it was loaded")).collect();
        self.add(&clause);
    }

    /// In the latest solution. `None` if the wire is not loaded.
    pub fn value(&self, wire: Wire) -> Option<bool> {
        self.literal(wire).map(|literal| self.solver.value_lit(literal) == lbool::TRUE)
    }
}
