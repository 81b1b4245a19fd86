//! `mem::device`, and the volatile accesses that may go to one. Each read of a register is an input.

use membound_ir::Inst;
use membound_ir::protocol::tag;

use super::Shims;
use super::arguments::size;
use crate::access::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Gap, Use};
use crate::interp::Interpreter;
use crate::semantics::resolve;
use crate::value::{Pointee, Value};

pub(super) fn declare(gate: &mut Gate, start: Value, len: Value) -> Step {
    gate.monitors().devices().declare();
    let cx = gate.cx();
    // The blocks are no part of the state that a summary carries from one iteration to the next.
    if cx.is_generalised() {
        let what = "registers that are declared in or after a loop of unbounded length";
        return Err(cx.give_up(Gap::Described(what.into())));
    }
    let len = size(cx, len)?;
    for place in resolve(cx, start, Use::Address)? {
        let when = cx.within(place.when);
        cx.ledger().facts().declare_registers(Pointee { when, ..place }, len);
    }
    Ok(())
}

fn as_volatile<T>(gate: &mut Gate, access: impl FnOnce(&mut Gate) -> T) -> T {
    gate.monitors().devices().set_volatile(true);
    let result = access(gate);
    gate.monitors().devices().set_volatile(false);
    result
}

impl Shims {
    /// Answers an [`crate::interp::Event::Volatile`].
    pub fn access_volatile(&mut self, interp: &mut Interpreter) -> Step {
        let (code, pc) = (interp.cx().code().clone(), interp.cx().thread().pc());
        let (access, width, align, ptr, offset) = match code.function().code[pc as usize] {
            Inst::Load { width, align, ptr, offset, .. } => {
                (Access::Read, width, align, ptr, offset)
            }
            Inst::Store { width, align, ptr, offset, .. } => {
                (Access::Write, width, align, ptr, offset)
            }
            ref other => unreachable!("{other:?} is no access"),
        };
        let (pointer, len) =
            (interp.current_operand(&code, ptr), interp.cx().word(width.div_ceil(8).into()));
        let [to_registers, to_memory] =
            interp.gate().route_volatile(pointer, offset, len, align, access)?;
        let cx = interp.cx();
        if cx.may(to_memory) && cx.may(!to_memory) {
            cx.give_up_when(!to_memory, Gap::RegisterOrMemory)?;
        }
        let (is_in_memory, may_be_register) = (cx.may(to_memory), cx.may(to_registers));
        match code.function().code[pc as usize] {
            Inst::Load { dst, .. } => {
                let mut value = Value::Undefined;
                if is_in_memory {
                    value =
                        as_volatile(interp.gate(), |it| it.load(pointer, offset, width, align))?;
                }
                let cx = interp.cx();
                if may_be_register && (width > 128 || cx.may(!to_registers)) {
                    cx.give_up_when(to_registers, Gap::RegisterOrMemory)?;
                } else if may_be_register {
                    let bits = self.inputs.scalar_for(cx, code.symbol(), tag::UNSIGNED, width)?;
                    value = cx.plain(bits);
                }
                interp.set_result(dst, value)?;
            }
            Inst::Store { src, .. } if is_in_memory => {
                let value = interp.current_operand(&code, src);
                as_volatile(interp.gate(), |it| it.store(pointer, offset, width, align, value))?;
            }
            _ => interp.cx().note_side_effect(),
        }
        interp.cx().thread_mut().set_pc(pc + 1);
        Ok(())
    }
}
