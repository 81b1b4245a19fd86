//! The cases of `tests/threads`, and what a report says of a schedule.

use crate::aliasing::has_retags;
use crate::cases::{Case, cases, check};
use crate::support::*;

#[test]
fn cases_have_their_verdicts() {
    let (directory, has_retags) = (repository().join("tests/threads"), has_retags());
    let expected = |case: Case| match has_retags || !case.name.contains("::tree::") {
        true => case,
        false => Case::new(&case.name, "proved"),
    };
    check(&directory, &Vec::from_iter(cases(&directory).into_iter().map(expected)), "");
}
