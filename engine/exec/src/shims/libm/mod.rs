//! The functions of libm that the models build the others from.
//!
//! Those that IEEE 754 does not pin down are the host's on operands with few values, as a native run's
//! would be. On others the result is arbitrary within its range, which can only add runs; a replay
//! then weeds out the counterexamples that are false.

mod functions;
mod ranges;

use membound_ir::Align;
use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term, Terms};

use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Assumption;
use crate::semantics::derived;
use crate::semantics::floats::float;
use crate::value::{Parts, Value};
pub use functions::MathFunction;
use functions::{Host, Method};

/// All values of a byte.
const FEW_VALUES: usize = 256;

/// The models' variable, and two of its values.
const ERRNO: &str = "membound.errno";
const EDOM: u64 = 33;
const ERANGE: u64 = 34;

/// The bits of the smallest normal number and of infinity.
fn limits(width: u32) -> (u64, u64) {
    match width {
        32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
    }
}

/// `width` is 32 or 64, for operands and result alike.
pub fn math(gate: &mut Gate, function: MathFunction, width: u32, args: &[Value]) -> Step<Value> {
    let cx = gate.cx();
    let result = match function.method {
        Method::Exact(op) => float(cx, op, width, args),
        Method::Host(host) => host_result(cx, function.name, host, width, args),
    };
    let (smallest, infinity) = limits(width);
    let size = result.as_int().map(|bits| bits & word_mask(width - 1));
    if function.sets_errno()
        && size.is_none_or(|size| !(smallest..infinity).contains(&size))
        && let Some(errno) = cx.program().lookup(ERRNO)
    {
        let errno = cx.address_of(errno, 0);
        let errno = cx.thread_local(errno).expect("it is a static");
        // Rust's methods promise nothing of it, so no contract is expected to name it for them.
        let is_method = cx.thread().callers().next().is_some_and(|code| cx.is_of_std(code));
        for (when, code) in math_errors(cx, function, width, args, result) {
            let store =
                |gate: &mut Gate| gate.store_when(when, errno, 32, Align(0), Value::int(code));
            if is_method { gate.unfenced(store)? } else { store(gate)? }
        }
    }
    Ok(result)
}

/// When glibc sets `errno` to what. Whether a subnormal result counts as an underflow varies.
fn math_errors(
    cx: &mut Context,
    function: MathFunction,
    width: u32,
    args: &[Value],
    result: Value,
) -> [(Cond, u64); 2] {
    let sizes: Vec<Term> = (args.iter().chain([&result]))
        .map(|&value| {
            let bits = cx.integer(value, width).bits;
            cx.terms().extract(bits, 0, width - 1)
        })
        .collect();
    let (args, result, terms) = (&sizes[..args.len()], sizes[args.len()], cx.terms());
    let (smallest, infinity) = limits(width);
    let [smallest, infinity] = [smallest, infinity].map(|it| terms.constant(width - 1, it.into()));
    let all = |terms: &mut Terms, op, first| {
        args.iter().fold(first, |all, &arg| {
            let holds = terms.compare(op, arg, infinity);
            terms.and(all, holds)
        })
    };
    let is_nan = terms.compare(Comparison::ULt, infinity, result);
    let mut leaves_range = terms.compare(Comparison::Eq, result, infinity);
    if matches!(function.name, "exp" | "exp2" | "exp10" | "pow" | "atan2" | "erfc" | "tgamma") {
        let (is_zero, counts) = (!terms.non_zero(result), terms.variable(1));
        let (is_tiny, counts) =
            (terms.compare(Comparison::ULt, result, smallest), terms.non_zero(counts));
        let (counts, is_inexact) = (terms.or(is_zero, counts), terms.non_zero(args[0]));
        let underflows = terms.and(is_tiny, counts);
        let underflows = terms.and(underflows, is_inexact);
        leaves_range = terms.or(leaves_range, underflows);
    }
    [
        (all(terms, Comparison::ULe, is_nan), EDOM),
        (all(terms, Comparison::ULt, leaves_range), ERANGE),
    ]
}

fn host_result(
    cx: &mut Context,
    name: &'static str,
    host: Host,
    width: u32,
    args: &[Value],
) -> Value {
    cx.ledger().assume(Assumption::HostLibm);
    if let Some(known) = args.iter().map(|arg| arg.as_int()).collect::<Option<Vec<u64>>>() {
        return Value::int(host.on_bits(width, &known));
    }
    let args: Vec<Parts> = args.iter().map(|&arg| cx.integer(arg, width)).collect();
    let operands: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
    let result = tabulated(cx, host, width, &operands).unwrap_or_else(|| {
        let (ledger, values) = cx.ledger_and_values();
        let fresh = || ranges::any_result(values.terms(), name, &operands);
        ledger.facts().math_result(name, operands.clone(), fresh)
    });
    derived(cx, result, &args)
}

/// The result for each of the operands' values, if they have few and none is a NaN, whose bits are open.
fn tabulated(cx: &mut Context, host: Host, width: u32, operands: &[Term]) -> Option<Term> {
    let (guard, facts) = (cx.guard(), cx.ledger().facts());
    let plain = |&bits: &Term| facts.canonical_float(bits).map_or(bits, |form| form.bits);
    let plain: Vec<Term> = operands.iter().map(plain).collect();
    let mut cases = Vec::new();
    for (when, values) in cx.terms().combinations(&plain, guard, FEW_VALUES)? {
        let values: Vec<u64> = values.into_iter().map(|bits| bits as u64).collect();
        values.iter().all(|bits| bits & word_mask(width - 1) <= limits(width).1).then_some(())?;
        cases.push((when, cx.terms().constant(width, host.on_bits(width, &values).into())));
    }
    (!cases.is_empty()).then(|| cx.terms().cases(&cases))
}
