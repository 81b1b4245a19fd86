//! Quotients by constants. Those that must be equal share one unknown, as no splitting on fractions
//! would show that `s / 60 / 60` is `s / 3600`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::form::{Form, Sum};
use super::fraction::greatest_common_divisor;
use super::problem::Problem;
use crate::sat::Wire;

#[derive(Default)]
pub struct Quotients {
    /// By dividend and divisor.
    known: FxHashMap<Sum, BTreeMap<i128, Form>>,
    /// The reverse.
    origins: FxHashMap<Sum, (Sum, i128)>,
}

impl Quotients {
    /// Rounded down. The divisor is positive.
    pub fn of(&mut self, problem: &mut Problem, form: &Form, divisor: i128) -> Option<Form> {
        let [whole, rest] = form.sum.split(divisor);
        let mut quotient = problem.form(&whole)?;
        if !rest.addends.is_empty() {
            let common = greatest_common_divisor(rest.stride(), divisor as u128) as i128;
            let rest = problem.form(&rest.over(common))?;
            quotient = quotient.plus(1, &self.of_reduced(problem, &rest, divisor / common)?)?;
        }
        problem.narrowed(quotient, form.bounds_over(divisor))
    }

    fn of_reduced(&mut self, problem: &mut Problem, form: &Form, divisor: i128) -> Option<Form> {
        let (dividend, total) =
            self.unnested(&form.sum, divisor).unwrap_or((form.sum.clone(), divisor));
        let siblings = self.known.entry(dividend.clone()).or_default();
        let quotient = match siblings.get(&total) {
            Some(known) => known.clone(),
            None => {
                let (low, high) = form.bounds_over(divisor);
                let quotient = problem.integer(low, high);
                if let Some((by, finer)) = siblings.iter().rfind(|it| total % it.0 == 0) {
                    require_quotient(problem, finer, total / by, &quotient)?;
                }
                if let Some((by, coarser)) = siblings.iter().find(|it| it.0 % total == 0) {
                    require_quotient(problem, &quotient, by / total, coarser)?;
                }
                siblings.insert(total, quotient.clone());
                self.origins.insert(quotient.sum.clone(), (dividend, total));
                quotient
            }
        };
        require_quotient(problem, form, divisor, &quotient)?;
        Some(quotient)
    }

    /// `(x / a + c) / b` is `(x + a * c) / (a * b)`.
    fn unnested(&self, sum: &Sum, divisor: i128) -> Option<(Sum, i128)> {
        let (inner, by) = self.origins.get(&Sum { constant: 0, ..sum.clone() })?;
        let constant = inner.constant.checked_add(sum.constant.checked_mul(*by)?)?;
        Some((Sum { constant, ..inner.clone() }, by.checked_mul(divisor)?))
    }
}

fn require_quotient(problem: &mut Problem, of: &Form, by: i128, quotient: &Form) -> Option<()> {
    problem.require_between(Wire::TRUE, &of.plus(-by, quotient)?, (0, by - 1))
}
