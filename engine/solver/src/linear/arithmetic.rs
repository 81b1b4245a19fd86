//! Multiplying, dividing and wrapping forms.

use rustc_hash::FxHashMap;

use super::form::{Form, Sum, UNBOUNDED};
use super::problem::Problem;
use super::products::Products;
use super::quotients::Quotients;
use crate::sat::Wire;

/// A sum that may wrap this few times is taken turn by turn.
const FEW_TURNS: i128 = 4;
/// The largest power of two that is a factor in a form, unless nothing else will do.
pub const SMALL_MODULUS: i128 = 1 << 32;

#[derive(Default)]
pub struct Arithmetic {
    products: Products,
    quotients: Quotients,
    divisions: FxHashMap<[Sum; 2], [Form; 2]>,
    /// The quotients by large powers of two.
    turns: FxHashMap<(Sum, i128), Form>,
}

impl Arithmetic {
    pub fn products(&mut self) -> &mut Products {
        &mut self.products
    }

    /// The quotient, rounded towards zero, and the remainder. By zero, the former may be anything
    /// and the latter is the dividend.
    pub fn division(&mut self, problem: &mut Problem, a: &Form, b: &Form) -> Option<[Form; 2]> {
        if let Some(divisor) = b.as_constant().filter(|&divisor| divisor > 0 && a.low >= 0) {
            let quotient = self.quotients.of(problem, a, divisor)?;
            let remainder = problem.narrowed(a.plus(-divisor, &quotient)?, (0, divisor - 1))?;
            return Some([quotient, remainder]);
        }
        let key = [a.sum.clone(), b.sum.clone()];
        if !self.divisions.contains_key(&key) {
            let results = self.divide_by_product(problem, a, b)?;
            self.divisions.insert(key.clone(), results);
        }
        self.divisions.get(&key).cloned()
    }

    fn divide_by_product(
        &mut self,
        problem: &mut Problem,
        a: &Form,
        b: &Form,
    ) -> Option<[Form; 2]> {
        let (_, most) = Form { high: a.high.max(-a.low), ..a.clone() }.bounds_over(b.low.max(1));
        let quotient = problem.integer(if a.low.min(b.low) >= 0 { 0 } else { -most }, most);
        let remainder = a.plus(-1, &self.products.of(problem, &quotient, b)?)?;
        for sign in [1, -1] {
            let (a, b, signed) = (a.times(sign)?, b.times(sign)?, remainder.times(sign)?);
            let (is_not_positive, is_positive) =
                (problem.at_most(&a, 0)?, !problem.at_most(&b, 0)?);
            problem.require_at_most(is_not_positive, &signed, 0)?;
            problem.require_at_most(is_positive, &signed.plus(-1, &b)?, -1)?;
            problem.require_at_most(is_positive, &signed.times(-1)?.plus(-1, &b)?, -1)?;
        }
        // In a query without a solution, the bounds may have crossed.
        let largest = if b.low > 0 && b.is_bounded() { b.high.max(1) - 1 } else { UNBOUNDED };
        let bounds = (a.low.clamp(-largest, 0), a.high.clamp(0, largest));
        Some([quotient, problem.narrowed(remainder, bounds)?])
    }

    /// Rounded down. The divisor is a power of two.
    pub fn shifted_down(&mut self, problem: &mut Problem, form: &Form, by: i128) -> Option<Form> {
        // A product by a scaled reciprocal, or by a fraction in fixed point.
        let is_scaled = matches!(form.sum.addends[..], [(_, factor)] if factor.count_ones() > 1);
        if by <= SMALL_MODULUS || form.span() > u64::MAX.into() || is_scaled {
            return self.quotients.of(problem, form, by);
        } else if let Some(known) = self.turns.get(&(form.sum.clone(), by)) {
            return Some(known.clone());
        }
        let (first, last) = form.bounds_over(by);
        (last - first < FEW_TURNS).then_some(())?;
        let quotient = problem.integer(first, last);
        for turn in first..=last {
            let when = problem.between(&form.shifted(-turn * by)?, 0, by - 1)?;
            problem.require_equal(when, &quotient, &turn.into())?;
        }
        self.turns.insert((form.sum.clone(), by), quotient.clone());
        Some(quotient)
    }

    /// The remainder that is not negative. Of many turns of a large modulus, only those near zero
    /// are defined.
    pub fn wrapped(&mut self, problem: &mut Problem, form: &Form, modulus: i128) -> Option<Form> {
        let (first, last) = form.bounds_over(modulus);
        let is_few = form.is_bounded() && last.checked_sub(first)? < FEW_TURNS;
        if is_few && first == last {
            return form.plus(-first, &modulus.into());
        } else if !is_few && modulus <= SMALL_MODULUS {
            let turns = self.quotients.of(problem, form, modulus)?;
            return problem.narrowed(form.plus(-modulus, &turns)?, (0, modulus - 1));
        }
        let result = problem.integer(0, modulus - 1);
        for turn in if is_few { first..=last } else { first.max(-1)..=last.min(1) } {
            let unwrapped = form.plus(-turn, &modulus.into())?;
            let when = problem.between(&unwrapped, 0, modulus - 1)?;
            problem.require_equal(when, &result, &unwrapped)?;
        }
        if form.low >= 0 && !is_few {
            problem.require_at_most(Wire::TRUE, &result.plus(-1, form)?, 0)?;
        }
        Some(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_divisor_with_crossed_bounds_leaves_no_remainder() {
        let mut problem = Problem::default();
        let (dividend, divisor) = (problem.integer(0, 100), problem.integer(1, 9));
        let divisor = problem.narrowed(divisor, (0, 0)).unwrap();
        let [_, rest] = Arithmetic::default().division(&mut problem, &dividend, &divisor).unwrap();
        assert_eq!(rest.high, 0);
    }
}
