//! The functions of libm that IEEE 754 does not pin down.
//!
//! On concrete operands they are the host's, as a native run's would be. On symbolic ones the result
//! is arbitrary, which can only add runs; a replay then weeds out the counterexamples that are false.

use membound_ir::Align;
use membound_ops::{Comparison, word_mask};
use membound_term::{Cond, Term, Terms};

use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Assumption;
use crate::semantics::derived;
use crate::value::{Parts, Value};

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

#[derive(Clone, Copy)]
pub struct MathFunction {
    name: &'static str,
    double: fn(f64, f64) -> f64,
    single: fn(f32, f32) -> f32,
}

macro_rules! math_functions {
    ($($name:literal => |$x:ident, $y:pat_param| $body:expr,)*) => {
        &[$(MathFunction { name: $name, double: |$x, $y| $body, single: |$x, $y| $body },)*]
    };
}

const FUNCTIONS: &[MathFunction] = math_functions! {
    "sin" => |x, _| x.sin(),
    "cos" => |x, _| x.cos(),
    "tan" => |x, _| x.tan(),
    "asin" => |x, _| x.asin(),
    "acos" => |x, _| x.acos(),
    "atan" => |x, _| x.atan(),
    "atan2" => |x, y| x.atan2(y),
    "sinh" => |x, _| x.sinh(),
    "cosh" => |x, _| x.cosh(),
    "tanh" => |x, _| x.tanh(),
    "exp" => |x, _| x.exp(),
    "exp2" => |x, _| x.exp2(),
    "expm1" => |x, _| x.exp_m1(),
    "log" => |x, _| x.ln(),
    "log2" => |x, _| x.log2(),
    "log10" => |x, _| x.log10(),
    "log1p" => |x, _| x.ln_1p(),
    "pow" => |x, y| x.powf(y),
    "cbrt" => |x, _| x.cbrt(),
    "hypot" => |x, y| x.hypot(y),
};

// Each takes any number. Before Rust 1.96, std's methods of these names are formulas that round otherwise.
unsafe extern "C" {
    safe fn asinh(x: f64) -> f64;
    safe fn asinhf(x: f32) -> f32;
    safe fn acosh(x: f64) -> f64;
    safe fn acoshf(x: f32) -> f32;
    safe fn atanh(x: f64) -> f64;
    safe fn atanhf(x: f32) -> f32;
}

const INVERSE_HYPERBOLIC: &[MathFunction] = &[
    MathFunction { name: "asinh", double: |x, _| asinh(x), single: |x, _| asinhf(x) },
    MathFunction { name: "acosh", double: |x, _| acosh(x), single: |x, _| acoshf(x) },
    MathFunction { name: "atanh", double: |x, _| atanh(x), single: |x, _| atanhf(x) },
];

impl MathFunction {
    pub fn named(name: &str) -> Option<MathFunction> {
        let is_named =
            |function: &&MathFunction| matches!(name.strip_prefix(function.name), Some("" | "f"));
        FUNCTIONS.iter().chain(INVERSE_HYPERBOLIC).find(is_named).copied()
    }
}

/// `width` is 32 or 64, for operands and result alike.
pub fn math(gate: &mut Gate, function: MathFunction, width: u32, args: &[Value]) -> Step<Value> {
    let cx = gate.cx();
    cx.ledger().assume(Assumption::HostLibm);
    let result = math_result(cx, function, width, args);
    let (smallest, infinity) = limits(width);
    let size = result.as_int().map(|bits| bits & word_mask(width - 1));
    if size.is_none_or(|size| !(smallest..infinity).contains(&size))
        && let Some(errno) = cx.program().lookup(ERRNO)
    {
        let errno = cx.address_of(errno, 0);
        let errno = cx.thread_local(errno).expect("it is a static");
        for (when, code) in math_errors(cx, function, width, args, result) {
            // Rust never reads it after such a call, so no contract is expected to name it.
            gate.unfenced(|gate| gate.store_when(when, errno, 32, Align(0), Value::int(code)))?;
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
    if matches!(function.name, "exp" | "exp2" | "pow" | "atan2") {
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

fn math_result(cx: &mut Context, function: MathFunction, width: u32, args: &[Value]) -> Value {
    if let Some(known) = args.iter().map(|arg| arg.as_int()).collect::<Option<Vec<u64>>>() {
        let (x, y) = (known.first().copied().unwrap_or(0), known.get(1).copied().unwrap_or(0));
        return Value::int(match width {
            32 => (function.single)(f32::from_bits(x as u32), f32::from_bits(y as u32))
                .to_bits()
                .into(),
            _ => (function.double)(f64::from_bits(x), f64::from_bits(y)).to_bits(),
        });
    }
    let args: Vec<Parts> = args.iter().map(|&arg| cx.integer(arg, width)).collect();
    let operands = args.iter().map(|arg| arg.bits).collect();
    let (ledger, values) = cx.ledger_and_values();
    let result =
        ledger.facts().math_result(function.name, operands, || values.terms().variable(width));
    derived(cx, result, &args)
}
