//! Aliasing. Each case has no other fault, and the labels are by reasoning from the rules.
#![cfg(membound)]
#![allow(dead_code, invalid_reference_casting, static_mut_refs, unused_assignments)]

/// What every toolchain shows.
mod parameters {
    mod addresses;
    mod contracts;
    mod foreign;
    mod heaps;
    mod loops;
    mod references;
}

/// What only retags show. Without them, all of these are proved.
mod tree {
    mod addresses;
    mod broken;
    mod contracts;
    mod enums;
    mod foreign;
    mod futures;
    mod heaps;
    mod kept;
    mod loops;
    mod pairs;
    mod tails;
}
