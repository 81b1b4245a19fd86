//! Heaps of any size, which no unrolling can finish. `not-proved` marks a bug that only a long run reaches.
#![cfg(membound)]
#![allow(dead_code)]

mod growing;
mod linked;
