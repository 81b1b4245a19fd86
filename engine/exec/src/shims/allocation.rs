//! The primitives of the allocators. Requests that no process can have fail, and any if the options say so.

use membound_ir::protocol::{Allocator, UNSTATED, tag};
use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term};

use super::Inputs;
use super::arguments::{Arguments, size};
use crate::access::{Gate, Release};
use crate::context::{Context, Step, survive};
use crate::diagnosis::Assumption;
use crate::interp::Interpreter;
use crate::ledger::Witness;
use crate::memory::Contents;
use crate::options::Allocation;
use crate::options::Panics;
use crate::value::Value;

/// Linux gives a process on x86-64 addresses of this many bits.
const ADDRESS_BITS: u32 = 47;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Request {
    Allocate,
    Zeroed,
    /// One that never fails.
    Surely,
    Free,
    Reallocate,
    AcceptRefusal,
}

impl Request {
    pub fn named(name: &str) -> Option<Request> {
        Some(match name {
            "membound_allocate" => Request::Allocate,
            "membound_allocate_zeroed" => Request::Zeroed,
            "membound_allocate_surely" => Request::Surely,
            "membound_free" => Request::Free,
            "membound_reallocate" => Request::Reallocate,
            "membound_accept_refusal" => Request::AcceptRefusal,
            _ => return None,
        })
    }

    pub fn serve(
        self,
        interp: &mut Interpreter,
        inputs: &mut Inputs,
        arguments: &Arguments,
    ) -> Step {
        use Request::*;
        let cx = interp.cx();
        match (self, arguments.values()) {
            (Allocate | Zeroed | Surely, &[len, align, allocator]) => {
                let (len, align) = (size(cx, len)?, size(cx, align)?);
                let fails =
                    if self == Surely { Cond::FALSE } else { refusal(cx, inputs, len, align)? };
                allocate_unless(
                    interp,
                    fails,
                    |_| Ok(()),
                    |gate| {
                        let contents = if self == Zeroed {
                            Contents::filled(Value::int(0))
                        } else {
                            gate.uninitialized()
                        };
                        gate.allocate(len, align, allocator_numbered(allocator), contents)
                    },
                )
            }
            (Free, &[pointer, len, align, allocator]) => {
                let release = release(cx, len, align, allocator)?;
                interp.gate().free(pointer, &release)
            }
            (Reallocate, &[pointer, len, align, allocator, new_len]) => {
                let release = release(cx, len, align, allocator)?;
                let (new_len, align) = (size(cx, new_len)?, size(cx, align)?);
                let fails = refusal(cx, inputs, new_len, align)?;
                let check = |gate: &mut Gate| gate.releasable_blocks(pointer, &release).map(drop);
                allocate_unless(interp, fails, check, |gate| {
                    gate.reallocate(pointer, &release, new_len, align)
                })
            }
            (AcceptRefusal, &[len]) => {
                let len = size(cx, len)?;
                accept_refusal(cx, len)
            }
            _ => Err(arguments.unexpected(cx)),
        }
    }
}

fn allocator_numbered(number: Value) -> Allocator {
    number.as_int().and_then(Allocator::numbered).unwrap_or(Allocator::Malloc)
}

fn release(cx: &mut Context, len: Value, align: Value, allocator: Value) -> Step<Release> {
    let allocator = allocator_numbered(allocator);
    let unstated = Value::int(UNSTATED as u64 & word_mask(cx.pointer_width()));
    let mut stated = |value: Value| {
        let is_unstated = match allocator {
            Allocator::Malloc => true,
            Allocator::New
            | Allocator::NewArray
            | Allocator::AlignedNew
            | Allocator::AlignedNewArray => value == unstated,
            _ => false,
        };
        (!is_unstated).then(|| size(cx, value)).transpose()
    };
    Ok(Release { allocator, size: stated(len)?, align: stated(align)? })
}

fn is_impossible(cx: &mut Context, size: Term) -> Cond {
    let bits = ADDRESS_BITS.min(cx.pointer_width() - 1);
    let (limit, guard) = (cx.word(1 << bits), cx.guard());
    cx.terms().compare_under(Comparison::ULe, limit, size, guard)
}

/// When a request for `len` bytes is refused.
fn refusal(cx: &mut Context, inputs: &mut Inputs, len: Term, align: Term) -> Step<Cond> {
    if cx.options().allocation == Allocation::Succeeds {
        cx.ledger().assume(Assumption::AllocationsSucceed);
    }
    let [too_large, too_strict] = [len, align].map(|it| is_impossible(cx, it));
    let mut fails = cx.terms().or(too_large, too_strict);
    // One query costs less than a pointer that may be null in all that follows.
    let runs = cx.within(fails);
    if !cx.is_possible_now(runs)? {
        fails = Cond::FALSE;
    }
    // An input exists before the checked code runs, so it is one that there is room for.
    if cx.thread().is_drawing() {
        return cx.assume(!fails).map(|()| Cond::FALSE);
    }
    if cx.options().allocation == Allocation::MayFail {
        let drawn = inputs.scalar_for(cx, cx.code().symbol(), tag::ALLOCATION_FAILS, 1)?;
        let is_drawn = cx.terms().non_zero(drawn);
        fails = cx.terms().or(fails, is_drawn);
    }
    Ok(fails)
}

/// Rust aborts when a request is refused. For a size that no process can have, that is as safe
/// as the panic for a capacity that overflows, so a harness that accepts panics accepts it.
fn accept_refusal(cx: &mut Context, len: Term) -> Step {
    if cx.options().panics == Panics::Fail {
        return Ok(());
    }
    let is_impossible = is_impossible(cx, len);
    cx.end_when(is_impossible, Witness::Finished)
}

/// Returns what `allocate` gives, or null in the runs where the request fails.
fn allocate_unless(
    interp: &mut Interpreter,
    fails: Cond,
    check_refused: impl FnOnce(&mut Gate) -> Step,
    allocate: impl FnOnce(&mut Gate) -> Step<Value>,
) -> Step {
    let refused = interp.cx().copy_where(fails);
    let block = interp.cx().restrict(!fails).and_then(|()| allocate(interp.gate()));
    let Some(refused) = refused else { return block.map(|block| interp.give(block)) };
    if survive(block.map(|block| interp.give(block)))? {
        interp.set_return_aside();
    }
    interp.cx().resume(refused);
    if survive(check_refused(interp.gate()))? {
        interp.give(Value::int(0));
        interp.set_return_aside();
    }
    Ok(())
}
