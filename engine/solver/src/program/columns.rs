//! Running a program on many inputs at a time. That is several times faster, as each step is decoded
//! once for all of them.

use membound_term::{Column, Part, ROWS, Terms};

use super::{Program, Slot, Step};

/// A test with more edges searches them.
const FEW_EDGES: usize = 8;

/// For each slot of a program. That of a condition has all bits set where it holds.
pub struct Columns(Vec<Column>);

impl Columns {
    /// The program must [suit them](Program::suits_columns).
    pub fn new(program: &Program) -> Columns {
        let mut columns: Vec<Column> = program.values.iter().map(|&it| [it as u64; ROWS]).collect();
        for (part, &slot) in &program.slots {
            if matches!(part, Part::Cond(_)) {
                columns[slot] = [mask(program.values[slot] == 0); ROWS];
            }
        }
        Columns(columns)
    }

    /// Gives a row the program's current inputs.
    pub fn set_row(&mut self, program: &Program, row: usize) {
        program.inputs.iter().for_each(|it| self.0[it.slot][row] = program.values[it.slot] as u64);
    }

    /// Whether the query holds in some row. The program then has the inputs of the first.
    pub fn run(&mut self, terms: &Terms, program: &mut Program) -> bool {
        for (slot, step) in &program.steps {
            let (operands, rest) = self.0.split_at_mut(*slot);
            compute(terms, step, operands, &mut rest[0]);
        }
        let holds = |&row: &usize| program.roots.iter().all(|&root| self.0[root][row] != 0);
        let Some(row) = (0..ROWS).find(holds) else { return false };
        program.inputs.iter().for_each(|it| program.values[it.slot] = self.0[it.slot][row].into());
        true
    }
}

#[inline(always)]
fn mask(holds: bool) -> u64 {
    u64::from(holds).wrapping_neg()
}

fn compute(terms: &Terms, step: &Step, columns: &[Column], result: &mut Column) {
    match *step {
        Step::Apply(term, ref operands) => {
            terms.apply_to_columns(term, |index| &columns[operands[index]], result)
        }
        Step::Cases(ref cases) => {
            result.fill(0);
            for &(cond, leaf) in cases {
                (0..ROWS).for_each(|row| result[row] |= columns[cond][row] & columns[leaf][row]);
            }
        }
        Step::Holds(cond) => *result = columns[cond].map(|holds| holds & 1),
        Step::Decide(subject, ref edges) => decide(&columns[subject], edges, columns, result),
        Step::Read { .. } => unreachable!("such a program runs on one input at a time"),
    }
}

fn decide(subject: &Column, edges: &[(u64, u64, Slot)], columns: &[Column], result: &mut Column) {
    if edges.len() > FEW_EDGES {
        for (row, &value) in subject.iter().enumerate() {
            let edge = edges.get(edges.partition_point(|edge| edge.1 < value));
            result[row] =
                edge.filter(|edge| edge.0 <= value).map_or(0, |edge| columns[edge.2][row]);
        }
        return;
    }
    result.fill(0);
    for &(low, high, target) in edges {
        let is_taken = |row: usize| subject[row].wrapping_sub(low) <= high - low;
        (0..ROWS).for_each(|row| result[row] |= mask(is_taken(row)) & columns[target][row]);
    }
}
