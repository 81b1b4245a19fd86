//! The functions of libm that IEEE 754 does not pin down.
//!
//! On concrete operands they are the host's, as a native run's would be. On symbolic ones the result
//! is arbitrary, which can only add runs; a replay then weeds out the counterexamples that are false.

use membound_term::Term;
use rustc_hash::FxHashMap;

use super::Machine;
use crate::value::{Parts, Value};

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
        self.approximations.first.get_or_insert_with(described);
        let exact = self.values.integer(exact, width, self.state.guard);
        let result = self.terms().variable(width);
        self.derived(result, &[exact])
    }

    /// `width` is 32 or 64, for operands and result alike.
    pub(super) fn math(&mut self, function: MathFunction, width: u32, args: &[Value]) -> Value {
        self.ledger.assume(
            "libm's functions give the results of this machine's libm, and leave `errno` alone",
        );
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
        self.approximations.first.get_or_insert_with(described);
        self.derived(result, &args)
    }
}
