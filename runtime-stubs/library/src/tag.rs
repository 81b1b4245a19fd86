//! What a drawn scalar stands for. The command reads this file too, to print inputs by type.

pub const UNSIGNED: u32 = 0;
pub const SIGNED: u32 = 1;
pub const BOOL: u32 = 2;
pub const CHAR: u32 = 3;
pub const FLOAT: u32 = 4;
/// The length of a vector or string.
pub const LENGTH: u32 = 5;
/// The index of an enum's variant, in the order of declaration.
pub const VARIANT: u32 = 6;
/// Whether an allocation fails, under `--malloc-may-fail`. The checker draws it.
#[allow(dead_code)]
pub const ALLOCATION_FAILS: u32 = 7;
/// An answer to a question of `mem`, or a choice of the checker's own. Reports leave it out.
pub const ANSWER: u32 = 8;
/// How many more elements a vector or string has room for.
pub const SPARE: u32 = 16;
