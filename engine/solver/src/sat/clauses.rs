//! The gates that queries have needed, as clauses in a SAT solver that keeps what it learns.

use batsat::{EmptyTheory, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashSet;

use super::alarm::{Alarm, MeteredTheory, Prices};
use super::gates::{Circuit, Gate, Wire};
use super::orders::Family;
use crate::work::{Budget, Work};

/// Propagating a variable takes this for each clause that there is to a variable.
const PROPAGATION: Work = Work::nanos(35);
const CONFLICT: Work = Work::nanos(4000);

/// What a decision or a conflict is taken to cost, until the solver has a history.
const FIRST_EVENT: Work = Work::nanos(3000);

/// An interruption restarts the search, so the deadline is looked at only this often.
const LONGEST_STRETCH: Work = Work::millis(500);

/// How far a stretch may overrun, when its decisions cost far more than the earlier ones did.
const GRACE: Work = Work::millis(50);

/// A conflict may come only after this part of the variables has been propagated.
const DEAR_CONFLICT_PART: u64 = 16;

/// The solver keeps at least so many. Its own limit is a third of the clauses, and grows only within
/// one stretch, so a small circuit that is hard would keep losing what it has learnt.
const LEARNT_CLAUSES: i32 = 20_000;

/// What the gates that are being loaded do with one of them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    None,
    /// It is a conjunction, and only part of one larger conjunction. So it needs no variable.
    Conjunct,
    Other,
}

pub struct Clauses {
    solver: Solver<Alarm>,
    /// For each gate that has been loaded.
    literals: Vec<Option<Lit>>,
    /// [`Use::None`] between two loads.
    uses: Vec<Use>,
    loaded: usize,
    buffer: Vec<Lit>,
    /// The families of terms that have lemmas of transitivity, and those lemmas.
    pub related: FxHashSet<Family>,
    pub lemmas: FxHashSet<[Wire; 3]>,
}

impl Default for Clauses {
    fn default() -> Clauses {
        let options = SolverOpts { min_learnts_lim: LEARNT_CLAUSES, ..SolverOpts::default() };
        let solver = Solver::new(options, Alarm::default());
        Clauses {
            solver,
            literals: Vec::new(),
            uses: Vec::new(),
            loaded: 0,
            buffer: Vec::new(),
            related: FxHashSet::default(),
            lemmas: FxHashSet::default(),
        }
    }
}

impl Clauses {
    /// How many gates have been.
    pub fn loaded(&self) -> usize {
        self.loaded
    }

    pub fn literal(&self, wire: Wire) -> Option<Lit> {
        self.literals.get(wire.gate()).copied().flatten().map(|literal| literal ^ wire.is_negated())
    }

    /// Gives the wires literals, with all that they depend on. Returns how many gates that took.
    pub fn load(&mut self, circuit: &Circuit, wires: impl IntoIterator<Item = Wire>) -> usize {
        self.literals.resize(circuit.gates.len(), None);
        self.uses.resize(circuit.gates.len(), Use::None);
        let (mut gates, mut pending) = (Vec::<usize>::new(), Vec::<(Wire, Use)>::new());
        pending.extend(wires.into_iter().map(|wire| (wire, Use::Other)));
        while let Some((wire, how)) = pending.pop() {
            let index = wire.gate();
            if self.literals[index].is_some() {
                continue;
            } else if self.uses[index] != Use::None {
                self.uses[index] = Use::Other;
                continue;
            }
            let gate = &circuit.gates[index];
            let is_and = matches!(gate, Gate::And(..));
            self.uses[index] = if is_and && !wire.is_negated() { how } else { Use::Other };
            let how = if is_and { Use::Conjunct } else { Use::Other };
            gate.for_each_operand(|operand| pending.push((operand, how)));
            gates.push(index);
        }
        gates.sort_unstable();
        for &gate in &gates {
            if std::mem::replace(&mut self.uses[gate], Use::None) == Use::Other {
                let output = Lit::new(self.solver.new_var_default(), true);
                self.literals[gate] = Some(output);
                self.define(output, circuit, gate);
            }
        }
        self.loaded += gates.len();
        gates.len()
    }

    fn define(&mut self, output: Lit, circuit: &Circuit, gate: usize) {
        let of = |wire: Wire| self.literal(wire).expect("operands are loaded first");
        match circuit.gates[gate] {
            Gate::Input => {}
            Gate::False => self.add(&[!output]),
            Gate::And(a, b) => {
                let (mut pending, mut sufficient) = (vec![a, b], vec![output]);
                while let Some(wire) = pending.pop() {
                    match self.literal(wire) {
                        Some(conjunct) => {
                            self.add(&[!output, conjunct]);
                            sufficient.push(!conjunct);
                        }
                        None => circuit.gates[wire.gate()].for_each_operand(|it| pending.push(it)),
                    }
                }
                self.add(&sufficient);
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

    /// Whether the loaded wires can all hold; `None` if the budget runs out.
    pub fn can_hold(&mut self, wires: &[Wire], budget: Budget) -> Option<bool> {
        self.can_hold_in(&mut EmptyTheory::new(), wires, budget)
    }

    /// The same, with only the assignments that the theory accepts.
    pub fn can_hold_in(
        &mut self,
        theory: &mut impl MeteredTheory,
        wires: &[Wire],
        budget: Budget,
    ) -> Option<bool> {
        let assumptions: Vec<Lit> =
            wires.iter().map(|&wire| self.literal(wire).expect("it was loaded")).collect();
        loop {
            let (each, events) = (self.work_to_propagate(), self.solver.cb().events());
            let before = self.work(each) + theory.work();
            let per_event = ((before + FIRST_EVENT * 100) / (events + 100)).units().max(1);
            // A search stops being cheap as it goes deeper, so no estimate is trusted far ahead.
            let length = budget.left().min(LONGEST_STRETCH);
            let stretch = (length.units() / per_event).clamp(64, events + 4000);
            let conflict = each * self.solver.num_vars().into() / DEAR_CONFLICT_PART;
            let prices = Prices { assignment: each, conflict };
            let mut watched = self.solver.cb_mut().set(stretch, length * 2 + GRACE, prices, theory);
            let answer = self.solver.solve_limited_th(&mut watched, &assumptions);
            budget.spend(self.work(each) + theory.work() - before);
            if answer == lbool::FALSE {
                // Later queries build on this one.
                self.add(&assumptions.iter().map(|&literal| !literal).collect::<Vec<Lit>>());
            }
            if answer != lbool::UNDEF {
                return Some(answer == lbool::TRUE);
            }
            if budget.is_up() {
                return None;
            }
        }
    }

    fn work_to_propagate(&self) -> Work {
        let clauses = self.solver.num_clauses();
        PROPAGATION * (clauses + 1) / (u64::from(self.solver.num_vars()) + 1) + PROPAGATION
    }

    fn work(&self, to_propagate: Work) -> Work {
        to_propagate * self.solver.num_propagations() + CONFLICT * self.solver.num_conflicts()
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
