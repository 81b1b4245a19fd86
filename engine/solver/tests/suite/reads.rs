//! Reads of constant tables, and many reads of one array.

use membound_ops::Comparison;
use membound_solver::{Answer, Procedure};
use membound_term::{Cond, Table, Terms};

use crate::{solver, unlimited};

fn can_hold(procedure: Procedure, terms: &mut Terms, cond: Cond) -> bool {
    match solver().ask_backend(procedure, terms, cond, unlimited()) {
        Answer::Satisfiable(_) => true,
        Answer::Unsatisfiable => false,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_table_has_its_own_bytes_and_then_zeros() {
    let bytes: Vec<u8> = (0..300u32).map(|index| (1 + index * index % 23) as u8).collect();
    let table = Table::new([&[99], &bytes[..], &[99]].concat().into(), 1..301);
    for procedure in [Procedure::BitBlasting, Procedure::Cvc5] {
        let mut terms = Terms::new();
        let index = terms.variable(40);
        let (byte, is_inside) = (terms.lookup(&table, index), terms.within(index, 0, 299));
        for value in 0..25 {
            let has_it = terms.within(byte, value.into(), value.into());
            let [inside, outside] = [is_inside, !is_inside].map(|side| terms.and(side, has_it));
            assert_eq!(can_hold(procedure, &mut terms, inside), bytes.contains(&value));
            assert_eq!(can_hold(procedure, &mut terms, outside), value == 0);
        }
    }
}

/// Each of 30 reads has a byte of its own, at an index of at most `last`.
fn can_all_differ(last: u64, pinned: usize) -> bool {
    let mut terms = Terms::new();
    let (array, mut all) = (terms.array(), Cond::TRUE);
    for number in 0..30 {
        let last = if number < pinned { last } else { 1000 };
        let index = terms.bounded_variable(64, 0, last, 0);
        let (byte, own) = (terms.select(array, index), terms.constant(8, number as u128));
        let has_it = terms.compare(Comparison::Eq, byte, own);
        all = terms.and(all, has_it);
    }
    can_hold(Procedure::BitBlasting, &mut terms, all)
}

#[test]
fn many_reads_agree_at_equal_indices() {
    assert!(can_all_differ(2, 3));
    assert!(!can_all_differ(2, 4));
}
