//! Which functions there are, and how each is computed.

use membound_ops::{FloatOp, Rounding};

#[derive(Clone, Copy)]
pub struct MathFunction {
    /// That of the form for `double`.
    pub(super) name: &'static str,
    pub(super) method: Method,
}

#[derive(Clone, Copy)]
pub(super) enum Method {
    Exact(FloatOp),
    Host(Host),
}

/// The forms for `double` and for `float`.
#[derive(Clone, Copy)]
pub(super) enum Host {
    Unary(extern "C" fn(f64) -> f64, extern "C" fn(f32) -> f32),
    Binary(extern "C" fn(f64, f64) -> f64, extern "C" fn(f32, f32) -> f32),
}

const EXACT: [(&str, FloatOp); 10] = [
    ("sqrt", FloatOp::Sqrt),
    ("fmod", FloatOp::Rem),
    ("fma", FloatOp::MulAdd),
    ("floor", FloatOp::ToIntegral(Rounding::Down)),
    ("ceil", FloatOp::ToIntegral(Rounding::Up)),
    ("trunc", FloatOp::ToIntegral(Rounding::TowardZero)),
    ("round", FloatOp::ToIntegral(Rounding::NearestAway)),
    ("roundeven", FloatOp::ToIntegral(Rounding::NearestEven)),
    ("rint", FloatOp::ToIntegral(Rounding::NearestEven)),
    ("nearbyint", FloatOp::ToIntegral(Rounding::NearestEven)),
];

macro_rules! host_functions {
    ($($arity:ident $double:ident $single:ident($($operand:ident),+);)*) => {
        // Each takes any number.
        unsafe extern "C" {$(
            safe fn $double($($operand: f64),+) -> f64;
            safe fn $single($($operand: f32),+) -> f32;
        )*}

        const HOST: &[(&str, Host)] = &[$((stringify!($double), Host::$arity($double, $single)),)*];
    };
}

host_functions! {
    Unary sin sinf(x); Unary cos cosf(x); Unary tan tanf(x);
    Unary asin asinf(x); Unary acos acosf(x); Unary atan atanf(x); Binary atan2 atan2f(x, y);
    Unary sinh sinhf(x); Unary cosh coshf(x); Unary tanh tanhf(x);
    Unary asinh asinhf(x); Unary acosh acoshf(x); Unary atanh atanhf(x);
    Unary exp expf(x); Unary exp2 exp2f(x); Unary exp10 exp10f(x); Unary expm1 expm1f(x);
    Unary log logf(x); Unary log2 log2f(x); Unary log10 log10f(x); Unary log1p log1pf(x);
    Binary pow powf(x, y); Unary cbrt cbrtf(x); Binary hypot hypotf(x, y);
    Binary remainder remainderf(x, y);
    Unary erf erff(x); Unary erfc erfcf(x); Unary tgamma tgammaf(x); Unary lgamma lgammaf(x);
    Unary j0 j0f(x); Unary j1 j1f(x); Unary y0 y0f(x); Unary y1 y1f(x);
}

impl MathFunction {
    pub fn named(name: &str) -> Option<MathFunction> {
        let exact = EXACT.iter().map(|&(name, op)| (name, Method::Exact(op)));
        let mut all = exact.chain(HOST.iter().map(|&(name, host)| (name, Method::Host(host))));
        let (name, method) = all.find(|it| matches!(name.strip_prefix(it.0), Some("" | "f")))?;
        Some(MathFunction { name, method })
    }

    pub fn arity(self) -> usize {
        match self.method {
            Method::Exact(FloatOp::MulAdd) => 3,
            Method::Exact(FloatOp::Rem) | Method::Host(Host::Binary(..)) => 2,
            Method::Exact(_) | Method::Host(Host::Unary(..)) => 1,
        }
    }

    pub(super) fn sets_errno(self) -> bool {
        !matches!(self.method, Method::Exact(FloatOp::MulAdd | FloatOp::ToIntegral(_)))
    }
}

impl Host {
    pub fn on_bits(self, width: u32, operands: &[u64]) -> u64 {
        let double = |index: usize| f64::from_bits(operands[index]);
        let single = |index: usize| f32::from_bits(operands[index] as u32);
        match (self, width) {
            (Host::Unary(_, function), 32) => function(single(0)).to_bits().into(),
            (Host::Unary(function, _), _) => function(double(0)).to_bits(),
            (Host::Binary(_, function), 32) => function(single(0), single(1)).to_bits().into(),
            (Host::Binary(function, _), _) => function(double(0), double(1)).to_bits(),
        }
    }
}
