//! Float operations, with the freedom that Rust and LLVM leave to the bits of their results.

use membound_ops::{BinaryOp, Comparison, FloatFormat, FloatOp};
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::value::{Parts, Value};

/// For each result whose NaN has open bits, the same with the canonical NaN. Another float
/// operation cannot tell the two apart, and is cheaper on the second.
#[derive(Default)]
pub struct CanonicalForms(FxHashMap<Term, Canonical>);

#[derive(Clone, Copy)]
struct Canonical {
    bits: Term,
    has_payload: Cond,
}

impl Machine<'_> {
    pub(super) fn float(&mut self, op: FloatOp, width: u32, args: &[Value]) -> Value {
        let guard = self.guard();
        let args: Vec<Parts> =
            args.iter().map(|&arg| self.values.integer(arg, width, guard)).collect();
        let operands: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
        let result = match op {
            FloatOp::FromInt(..) => self.terms().float(op, &operands),
            _ => {
                let forms = &self.canonical_forms.0;
                let plain = |bits: &Term| forms.get(bits).map_or(*bits, |form| form.bits);
                let plain: Vec<Term> = operands.iter().map(plain).collect();
                let result = self.terms().float(op, &plain);
                match op {
                    FloatOp::Eq | FloatOp::Lt | FloatOp::Le | FloatOp::ToInt(..) => result,
                    _ => self.with_open_nan(result, &operands),
                }
            }
        };
        self.derived(result, &args)
    }

    /// A NaN has any sign. Its payload is zero unless that of an operand is not, which NaN-boxing
    /// relies on; then it is taken to be anything.
    fn with_open_nan(&mut self, result: Term, operands: &[Term]) -> Term {
        let is_nan = self.is_nan(result);
        if is_nan == Cond::FALSE {
            return result;
        }
        let payloads: Vec<Cond> = operands.iter().map(|&bits| self.has_payload(bits)).collect();
        let any_payload = self.values.any_of(&payloads);
        let terms = self.terms();
        let width = terms.width(result);
        let format = FloatFormat::of_width(width);
        let [sign, fraction, quiet, zero] =
            [1 << (width - 1), (1 << format.fraction_bits) - 1, format.canonical_nan(), 0]
                .map(|bits| terms.constant(width, bits));
        let arbitrary = terms.variable(width);
        let payload = terms.binary(BinaryOp::And, arbitrary, fraction);
        let payload = terms.ite(any_payload, payload, zero);
        let magnitude = terms.binary(BinaryOp::Xor, quiet, payload);
        // No fraction at all would be infinity.
        let fraction = terms.binary(BinaryOp::And, magnitude, fraction);
        let is_still_nan = terms.non_zero(fraction);
        let magnitude = terms.ite(is_still_nan, magnitude, quiet);
        let sign = terms.binary(BinaryOp::And, arbitrary, sign);
        let nan = terms.binary(BinaryOp::Or, sign, magnitude);
        let open = terms.ite(is_nan, nan, result);
        let has_payload = terms.and(is_nan, any_payload);
        self.canonical_forms.0.insert(open, Canonical { bits: result, has_payload });
        open
    }

    /// Read from the bits, which spares the solver a comparison of floats.
    fn is_nan(&mut self, bits: Term) -> Cond {
        let (format, magnitude) = self.magnitude(bits);
        let infinity = format.canonical_nan() & !(1 << (format.fraction_bits - 1));
        let terms = self.terms();
        let infinity = terms.constant(terms.width(bits), infinity);
        terms.compare(Comparison::ULt, infinity, magnitude)
    }

    fn has_payload(&mut self, bits: Term) -> Cond {
        if let Some(form) = self.canonical_forms.0.get(&bits) {
            return form.has_payload;
        }
        let (is_nan, (format, magnitude)) = (self.is_nan(bits), self.magnitude(bits));
        let terms = self.terms();
        let quiet = terms.constant(terms.width(bits), format.canonical_nan());
        let differs = terms.compare(Comparison::Ne, magnitude, quiet);
        terms.and(is_nan, differs)
    }

    fn magnitude(&mut self, bits: Term) -> (FloatFormat, Term) {
        let terms = self.terms();
        let width = terms.width(bits);
        let all_but_sign = terms.constant(width, (1 << (width - 1)) - 1);
        (FloatFormat::of_width(width), terms.binary(BinaryOp::And, bits, all_but_sign))
    }
}
