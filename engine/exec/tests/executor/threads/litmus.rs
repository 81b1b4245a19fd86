//! The classic litmus tests. Whether RC11 allows each one's weak outcome is from the literature, above
//! all Lahav et al., "Repairing Sequential Consistency in C/C++11" (PLDI 2017).

use super::Op::{self, *};
use super::Order::{self, *};
use super::{Program, disagreement, naive};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// `weak` has the results of all operations, and may go on with the last values.
#[track_caller]
fn litmus(is_allowed: bool, threads: &[&[Op]], weak: &[u8]) {
    let program: Program =
        threads.iter().map(|ops| ops.iter().map(|&op| (op, false)).collect()).collect();
    let naive = naive::explore(&program);
    assert_eq!(naive.outcomes.keys().any(|it| it.starts_with(weak)), is_allowed);
    assert_eq!(disagreement(&program, &naive), None);
}

fn set(at: usize, order: Order) -> Op {
    Store(at, 1, order)
}

#[test]
fn store_buffering() {
    for (store, load, is_allowed) in
        [(Release, Acquire, true), (SeqCst, Acquire, true), (SeqCst, SeqCst, false)]
    {
        litmus(
            is_allowed,
            &[&[set(X, store), Load(Y, load)], &[set(Y, store), Load(X, load)]],
            &[0; 4],
        );
    }
    for (fence, is_allowed) in [(AcqRel, true), (SeqCst, false)] {
        let side = |own, other| [set(own, Relaxed), Fence(fence), Load(other, Relaxed)];
        litmus(is_allowed, &[&side(X, Y), &side(Y, X)], &[0; 6]);
        litmus(is_allowed, &[&side(X, Y), &[set(Y, SeqCst), Load(X, SeqCst)]], &[0; 5]);
    }
}

#[test]
fn message_passing() {
    for (store, load, is_allowed) in
        [(Release, Acquire, false), (Relaxed, Acquire, true), (Release, Relaxed, true)]
    {
        litmus(
            is_allowed,
            &[&[set(X, Relaxed), set(Y, store)], &[Load(Y, load), Load(X, Relaxed)]],
            &[0, 0, 1, 0],
        );
    }
    let (writer, reader) = (
        [set(X, Relaxed), Fence(Release), set(Y, Relaxed)],
        [Load(Y, Relaxed), Fence(Acquire), Load(X, Relaxed)],
    );
    litmus(false, &[&writer, &reader], &[0, 0, 0, 1, 0, 0]);
}

/// Since C++20 a later store of the same thread does not continue one.
#[test]
fn release_sequences() {
    let reader = [Load(Y, Acquire), Load(X, Relaxed)];
    litmus(
        false,
        &[&[set(X, Relaxed), set(Y, Release)], &[Add(Y, Relaxed)], &reader],
        &[0, 0, 1, 2, 0],
    );
    litmus(
        true,
        &[&[set(X, Relaxed), set(Y, Release), Store(Y, 2, Relaxed)], &reader],
        &[0, 0, 0, 2, 0],
    );
}

#[test]
fn load_buffering() {
    litmus(
        false,
        &[&[Load(X, Relaxed), set(Y, Relaxed)], &[Load(Y, Relaxed), set(X, Relaxed)]],
        &[1, 0, 1, 0],
    );
}

#[test]
fn coherence() {
    let twice = [Load(X, Relaxed); 2];
    litmus(false, &[&[set(X, Relaxed)], &twice], &[0, 1, 0]);
    litmus(
        false,
        &[&[set(X, Relaxed)], &[Store(X, 2, Relaxed)], &twice, &twice],
        &[0, 0, 1, 2, 2, 1],
    );
    litmus(false, &[&[Add(X, Relaxed)], &[Add(X, Relaxed)]], &[0, 0]);
}

#[test]
fn two_plus_two_writes() {
    for (order, is_allowed) in [(Release, true), (SeqCst, false)] {
        let side = |first, second| [set(first, order), Store(second, 2, order)];
        litmus(is_allowed, &[&side(X, Y), &side(Y, X)], &[0, 0, 0, 0, 1, 1]);
    }
}

#[test]
fn write_to_read_causality() {
    for (store, is_allowed) in [(Release, false), (Relaxed, true)] {
        let (middle, last) =
            ([Load(X, Relaxed), set(Y, store)], [Load(Y, Acquire), Load(X, Relaxed)]);
        litmus(is_allowed, &[&[set(X, Relaxed)], &middle, &last], &[0, 1, 0, 1, 0]);
    }
}

#[test]
fn independent_reads_of_independent_writes() {
    for (first, is_allowed) in [(Acquire, true), (SeqCst, false)] {
        let reader = |a, b| [Load(a, first), Load(b, SeqCst)];
        litmus(
            is_allowed,
            &[&[set(X, SeqCst)], &[set(Y, SeqCst)], &reader(X, Y), &reader(Y, X)],
            &[0, 0, 1, 0, 1, 0],
        );
    }
    let reader = |a, b| [Load(a, Relaxed), Fence(SeqCst), Load(b, Relaxed)];
    litmus(
        false,
        &[&[set(X, Relaxed)], &[set(Y, Relaxed)], &reader(X, Y), &reader(Y, X)],
        &[0, 0, 1, 0, 0, 1, 0, 0],
    );
}

#[test]
fn read_to_write_causality() {
    let last = [set(Y, Relaxed), Fence(SeqCst), Load(X, Relaxed)];
    litmus(
        false,
        &[&[set(X, Relaxed)], &[Load(X, Relaxed), Fence(SeqCst), Load(Y, Relaxed)], &last],
        &[0, 1, 0, 0, 0, 0, 0],
    );
    let middle = [Load(Z, Acquire), Fence(SeqCst), Load(Y, Relaxed)];
    litmus(
        false,
        &[&[set(X, Relaxed), set(Z, Release)], &middle, &last],
        &[0, 0, 1, 0, 0, 0, 0, 0],
    );
}

/// C11 forbade it, though POWER shows it.
#[test]
fn z6_u() {
    let threads = [
        [set(X, SeqCst), set(Y, Release)],
        [Add(Y, SeqCst), Load(Y, Relaxed)],
        [Store(Y, 3, SeqCst), Load(X, SeqCst)],
    ];
    litmus(true, &threads.each_ref().map(|it| &it[..]), &[0, 0, 1, 3, 0, 0]);
}
