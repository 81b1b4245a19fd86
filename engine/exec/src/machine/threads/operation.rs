//! What a thread is about to do, with its operands.

use membound_ir::{AccessMode, Align, Inst, Ordering, Reg, SymbolId};
use membound_ops::Comparison;
use membound_term::{Cond, Term};
use smallvec::{SmallVec, smallvec};

use crate::concurrency::Address;
use crate::context::{Context, Step};
use crate::diagnosis::{Gap, Use};
use crate::machine::Machine;
use crate::semantics::offset::offset;
use crate::semantics::resolve;
use crate::shims::{Request, is_atomic_of_std};
use crate::value::Value;

/// Each address of one access has executions of its own.
const MOST_ADDRESSES: usize = 1024;

pub(super) enum Operation {
    Read(Read),
    Write {
        atomic: Atomic,
        ordering: Ordering,
        value: Value,
        is_update: bool,
    },
    Fence(Ordering),
    /// With the place that its first argument points to, if it takes one.
    Call {
        request: Request,
        arguments: Vec<Value>,
        address: Option<Address>,
    },
    /// The thread has not run yet.
    Start(SymbolId, Vec<Value>),
}

#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub(super) pointer: Value,
    pub(super) address: Address,
    pub(super) align: Align,
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) atomic: Atomic,
    /// For an exchange, that of its success.
    pub(super) ordering: Ordering,
    pub(super) dst: Reg,
    pub(super) purpose: Purpose,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Load,
    /// The store follows as an instruction of its own.
    Update,
    /// `weakness` is the register that is cleared if it fails spuriously.
    Exchange {
        expected: Value,
        new: Value,
        on_failure: Ordering,
        weakness: Option<Reg>,
    },
}

impl Operation {
    /// The atomic that it tries to update.
    pub fn attempted(&self) -> Option<Address> {
        let Operation::Read(Read { atomic, purpose, .. }) = *self else { return None };
        (!matches!(purpose, Purpose::Load)).then_some(atomic.address)
    }

    pub fn address(&self) -> Option<Address> {
        match *self {
            Operation::Read(Read { atomic, .. }) | Operation::Write { atomic, .. } => {
                Some(atomic.address)
            }
            Operation::Call { address, .. } => address,
            Operation::Fence(_) | Operation::Start(..) => None,
        }
    }
}

type Cases<T> = SmallVec<[(Cond, T); 1]>;

impl Machine<'_> {
    /// One for each address that the current runs may access, with the runs that do.
    pub(super) fn decode(&mut self, request: Option<Request>) -> Step<Cases<Operation>> {
        if let Some(request) = request {
            return decode_call(self.cx(), request);
        }
        let (code, pc) = (self.cx().code().clone(), self.cx().thread().pc());
        let inst = &code.function().code[pc as usize];
        let (pointer, skip, width, align) = match *inst {
            Inst::Load { ptr, offset, width, align, .. }
            | Inst::Store { ptr, offset, width, align, .. } => (ptr, offset, width, align),
            Inst::Exchange { ptr, width, align, .. } => (ptr, 0, width, align),
            Inst::Fence { ordering } => {
                return Ok(smallvec![(Cond::TRUE, Operation::Fence(ordering))]);
            }
            _ => unreachable!("{inst:?} is not atomic"),
        };
        let mut pointer = self.interp.current_operand(&code, pointer);
        if skip != 0 {
            pointer = offset(self.cx(), Default::default(), pointer, Value::int(skip.into()), 1)?;
        }
        if let Inst::Load { mode, .. } = *inst {
            self.interp.gate().check_ordering(mode, pointer, width)?;
        }
        let mut cases = Cases::new();
        for (when, address) in addresses(self.cx(), pointer, width)? {
            cases.push((when, self.access(inst, Atomic { pointer, address, align })));
        }
        Ok(cases)
    }

    fn access(&mut self, inst: &Inst, atomic: Atomic) -> Operation {
        let code = self.cx().code().clone();
        let (ordering, dst, purpose) = match *inst {
            Inst::Store {
                mode: mode @ (AccessMode::Atomic(ordering) | AccessMode::Update(ordering)),
                src,
                ..
            } => {
                let (value, is_update) =
                    (self.interp.current_operand(&code, src), mode == AccessMode::Update(ordering));
                return Operation::Write { atomic, ordering, value, is_update };
            }
            Inst::Load { mode: AccessMode::Update(ordering), dst, .. } => {
                (ordering, dst, Purpose::Update)
            }
            Inst::Load { mode: AccessMode::Atomic(ordering), dst, .. } => {
                (ordering, dst, Purpose::Load)
            }
            Inst::Exchange {
                orderings: [ordering, on_failure],
                dst,
                expected,
                new,
                may_succeed,
                ..
            } => {
                let [expected, new] =
                    [expected, new].map(|it| self.interp.current_operand(&code, it));
                let weakness = may_succeed.reg().filter(|_| !is_atomic_of_std(self.cx()));
                (ordering, dst, Purpose::Exchange { expected, new, on_failure, weakness })
            }
            _ => unreachable!("{inst:?} is no atomic access"),
        };
        Operation::Read(Read { atomic, ordering, dst, purpose })
    }
}

fn decode_call(cx: &mut Context, request: Request) -> Step<Cases<Operation>> {
    let arguments = cx.thread().arguments().to_vec();
    cx.thread_mut().set_arguments(&[]);
    let call = |address| Operation::Call { request, arguments: arguments.clone(), address };
    match (request, &arguments[..]) {
        (Request::FutexQueue, &[word]) => Ok(addresses(cx, word, u32::BITS)?
            .into_iter()
            .map(|(when, it)| (when, call(Some(it))))
            .collect()),
        _ => Ok(smallvec![(Cond::TRUE, call(None))]),
    }
}

fn addresses(cx: &mut Context, pointer: Value, width: u32) -> Step<Cases<Address>> {
    if let Value::Known { object, bits: offset, .. } = pointer {
        return Ok(smallvec![(Cond::TRUE, Address { object, offset, width })]);
    }
    let mut cases = Cases::new();
    for pointee in resolve(cx, pointer, Use::Address)? {
        let (object, guard) = (pointee.object, cx.within(pointee.when));
        let size = cx.extent(object).map_or(0, |(_, size)| cx.terms().range(size, guard).1 as u64);
        let offsets = cx.terms().enumerate(pointee.offset, guard, MOST_ADDRESSES);
        let Some(offsets) = offsets.or_else(|| aligned_offsets(cx, pointee.offset, size, width))
        else {
            cx.give_up_when(pointee.when, Gap::TooManyAtomics)?;
            continue;
        };
        for (when, offset) in offsets {
            let when = cx.terms().and(pointee.when, when);
            cases.extend(cx.may(when).then_some((when, Address { object, offset, width })));
        }
    }
    if let [(when, _)] = &mut *cases
        && !cx.may(!*when)
    {
        *when = Cond::TRUE;
    }
    Ok(cases)
}

/// Each place in an object of that size. The last case is of all others, where the access fails.
fn aligned_offsets(
    cx: &mut Context,
    offset: Term,
    size: u64,
    width: u32,
) -> Option<Vec<(Cond, u64)>> {
    let step = u64::from(width / 8);
    (size / step < MOST_ADDRESSES as u64).then_some(())?;
    let mut cases = Vec::new();
    for known in (0..size / step).map(|index| index * step) {
        let word = cx.word(known);
        cases.push((cx.terms().compare(Comparison::Eq, offset, word), known));
    }
    let is_inside = cx.any_of(&cases.iter().map(|case| case.0).collect::<Vec<_>>());
    cases.push((!is_inside, 0));
    Some(cases)
}
