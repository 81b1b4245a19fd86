//! std's channels, less their ways to pass the time. What they read and write of messages is as it
//! was compiled.

use std::sync::Arc;

use membound_ir::{Callee, ConstId, Constant, Function, Inst, std_name};
use membound_ops::BinaryOp;

use crate::context::Context;

/// Makes their loops come back to the same state, so that they are seen to spin.
///
/// They count how often they have waited, only to pause for longer. And before they try again they
/// queue up and park, which has a hundred times as many schedules as the messages do. They
/// still do so if the program parks too.
pub(super) fn without_waiting(
    mut function: Arc<Function>,
    name: &str,
    cx: &mut Context,
) -> Arc<Function> {
    if !std_name::CHANNEL.matches(name) {
        return function;
    }
    let (parks, program) = (cx.refinements().channels_park(), cx.program());
    let edited = Arc::make_mut(&mut function);
    let yes = ConstId(edited.constants.len() as u32).into();
    edited.constants.push(Constant::Bits { width: 1, words: Box::new([1]) });
    for (inst, &location) in edited.code.iter_mut().zip(&edited.locations) {
        let is_in_backoff = || {
            program
                .frames(location)
                .first()
                .is_some_and(|it| std_name::BACKOFF.matches(&it.function))
        };
        *inst = match *inst {
            Inst::Binary { op: BinaryOp::Add, dst, lhs, .. } if is_in_backoff() => {
                Inst::Move { dst, src: lhs }
            }
            // A channel without a buffer hands its message over there, and has a result.
            Inst::Call(ref call)
                if let Callee::Direct(callee) = call.callee
                    && !parks
                    && std_name::CHANNEL_WAIT.matches(&program.symbol(callee).name) =>
            {
                Inst::Assume { cond: yes }
            }
            _ => continue,
        };
    }
    function
}
