//! std's channels count how often they have waited, only to pause for longer. With the count at
//! zero, their loops come back to the same state, and so are seen to spin.

use std::sync::Arc;

use membound_ir::{Function, Inst, std_name};
use membound_ops::BinaryOp;

use crate::context::SharedProgram;

pub(super) fn without_counter(
    mut function: Arc<Function>,
    name: &str,
    program: &SharedProgram,
) -> Arc<Function> {
    if !std_name::CHANNEL.matches(name) {
        return function;
    }
    for pc in 0..function.code.len() {
        if let Inst::Binary { op: BinaryOp::Add, dst, lhs, .. } = function.code[pc]
            && let Some(frame) = program.frames(function.locations[pc]).first()
            && frame.is_std
            && std_name::BACKOFF.matches(&frame.function)
        {
            Arc::make_mut(&mut function).code[pc] = Inst::Move { dst, src: lhs };
        }
    }
    function
}
