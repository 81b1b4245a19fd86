//! The functions of libm that IEEE 754 does not pin down.
//!
//! On concrete operands they are the host's, as a native run's would be. On symbolic ones the result
//! is arbitrary, which can only add runs; a replay then weeds out the counterexamples that are false.

use membound_ops::{Comparison, word_mask};
use membound_term::{Term, Terms};
use rustc_hash::FxHashMap;

use super::Machine;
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

// Before Rust 1.96, std's methods of these names are formulas that round otherwise.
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

/// Equal operands give equal results.
#[derive(Clone, Default)]
pub struct Approximations {
    results: FxHashMap<(&'static str, Vec<Term>), Term>,
    /// In words for the user.
    first: Option<String>,
}

impl Approximations {
    pub fn note(&mut self, described: impl FnOnce() -> String) {
        self.first.get_or_insert_with(described);
    }

    pub fn first(&self) -> Option<&str> {
        self.first.as_deref()
    }
}

impl Machine<'_> {
    /// The result of an operation that the compiler may rewrite. A replay has the `exact` one.
    pub(super) fn inexact(&mut self, exact: Value, width: u32) -> Value {
        if self.is_replay() {
            return exact;
        }
        let described = || "the result of an algebraic or fast-math operation".to_owned();
        self.approximations.note(described);
        let exact = self.values.integer(exact, width, self.state.guard);
        let result = self.terms().variable(width);
        self.derived(result, &[exact])
    }

    /// `width` is 32 or 64, for operands and result alike.
    pub(super) fn math(&mut self, function: MathFunction, width: u32, args: &[Value]) -> Value {
        self.ledger.assume("libm's functions give the results of this machine's libm");
        let result = self.math_result(function, width, args);
        let (smallest, infinity) = limits(width);
        let size = result.as_int().map(|bits| bits & word_mask(width - 1));
        if size.is_none_or(|size| !(smallest..infinity).contains(&size)) {
            self.report_math_error(function, width, args, result);
        }
        result
    }

    /// Sets `errno` as glibc does. Whether a subnormal result counts as an underflow varies.
    fn report_math_error(
        &mut self,
        function: MathFunction,
        width: u32,
        args: &[Value],
        result: Value,
    ) {
        let Some(errno) = self.program.lookup(ERRNO) else { return };
        let sizes: Vec<Term> = (args.iter().chain([&result]))
            .map(|&value| {
                let bits = self.values.integer(value, width, self.state.guard).bits;
                self.terms().extract(bits, 0, width - 1)
            })
            .collect();
        let (args, result, terms) = (&sizes[..args.len()], sizes[args.len()], self.terms());
        let (smallest, infinity) = limits(width);
        let [smallest, infinity] =
            [smallest, infinity].map(|it| terms.constant(width - 1, it.into()));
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
        let errors = [
            (all(terms, Comparison::ULe, is_nan), EDOM),
            (all(terms, Comparison::ULt, leaves_range), ERANGE),
        ];
        let (Value::Known { object, .. }, start) = (self.address_of(errno, 0), self.values.word(0))
        else {
            unreachable!("a symbol has one address")
        };
        for (when, code) in errors {
            if self.may(when) && self.entry(object).is_some() {
                self.writer(object).store(when, start, 4, Value::int(code));
            }
        }
    }

    fn math_result(&mut self, function: MathFunction, width: u32, args: &[Value]) -> Value {
        if let Some(known) = args.iter().map(|arg| arg.as_int()).collect::<Option<Vec<u64>>>() {
            let (x, y) = (known.first().copied().unwrap_or(0), known.get(1).copied().unwrap_or(0));
            return Value::int(match width {
                32 => (function.single)(f32::from_bits(x as u32), f32::from_bits(y as u32))
                    .to_bits()
                    .into(),
                _ => (function.double)(f64::from_bits(x), f64::from_bits(y)).to_bits(),
            });
        }
        let args: Vec<Parts> =
            args.iter().map(|&arg| self.values.integer(arg, width, self.state.guard)).collect();
        let key = (function.name, args.iter().map(|arg| arg.bits).collect());
        let result = *self
            .approximations
            .results
            .entry(key)
            .or_insert_with(|| self.values.terms.variable(width));
        let described = || format!("`{}` of a symbolic value", function.name);
        self.approximations.note(described);
        self.derived(result, &args)
    }
}
