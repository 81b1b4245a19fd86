//! The functions of the harness library that stand between a call and the body under a contract.

use crate::outcome::Stack;

const LIBRARY: &str = "membound::contract::";

/// The start of the names of the functions that test a postcondition.
pub const ENSURES_FUNCTION: &str = "membound::contract::ensures::";

/// `enter` for `membound::contract::rust::enter::<..>`, and so on.
pub fn library_function(name: &str) -> Option<&str> {
    name.strip_prefix(LIBRARY)?.split("::").nth(1)
}

/// Leaves out the frames that only lead from a function to its clauses, and on to its body.
pub fn hide_shells(stack: &mut Stack) {
    let is =
        |stack: &Stack, index: usize, name| library_function(&stack[index].function) == Some(name);
    // A broken clause is shown at the clause, and what a stand-in does at the call.
    let clauses = ["requires", "ensures::"];
    let is_clause = |name: &str| {
        name.strip_prefix(LIBRARY).is_some_and(|rest| clauses.iter().any(|it| rest.starts_with(it)))
    };
    let makes_value = |index: usize| stack[index].function.contains("Arbitrary>::any");
    let inner = (0..stack.len()).take_while(|&index| !makes_value(index));
    let stand_in = inner.filter(|&index| is(stack, index, "stand_in")).min();
    let innermost = stand_in.or(stack.first().filter(|it| is_clause(&it.function)).map(|_| 0));
    stack.drain(..innermost.map_or(0, |index| index + 1));
    // A proof without a harness starts in the library, which calls a closure of the function's.
    if stack.len() > 2 && is(stack, stack.len() - 1, "run") {
        stack.truncate(stack.len() - 2);
    }
    let mut at = 1;
    while at + 1 < stack.len() {
        if !is(stack, at, "evaluate") {
            at += 1;
        } else if at >= 2 && is(stack, at - 2, "outcome") {
            stack.drain(at - 2..at + 2);
            at = (at - 2).max(1);
        } else {
            stack[at - 1].function = stack[at + 1].function.clone();
            stack.drain(at..at + 2);
        }
    }
}
