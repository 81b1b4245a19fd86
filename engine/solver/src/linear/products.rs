//! What a quotient says of a product by the same number. Neither is linear, but how they compare is.

use membound_ops::{BinaryOp, Overflow};
use membound_term::{Node, Term, Terms};

use super::encode::Encoding;
use crate::query::Query;
use crate::sat::Wire;

/// A product of a divisor, as far as the query has its value and the test of whether it overflows.
struct Product {
    factor: Term,
    value: Option<Term>,
    overflows: Option<Term>,
}

fn products_by(terms: &Terms, query: &Query, divisor: Term) -> Vec<Product> {
    let mut products: Vec<Product> = Vec::new();
    for term in query.terms() {
        let (is_value, a, b) = match *terms.node(term) {
            Node::Binary(BinaryOp::Mul, a, b) => (true, a, b),
            Node::Overflows(Overflow::UMul, a, b) => (false, a, b),
            _ => continue,
        };
        let Some(factor) = (b == divisor).then_some(a).or((a == divisor).then_some(b)) else {
            continue;
        };
        let known = products.iter().position(|product| product.factor == factor);
        let index = known.unwrap_or_else(|| {
            products.push(Product { factor, value: None, overflows: None });
            products.len() - 1
        });
        let product = &mut products[index];
        *(if is_value { &mut product.value } else { &mut product.overflows }) = Some(term);
    }
    products
}

impl Encoding {
    pub(super) fn relate_products_to_quotients(
        &mut self,
        terms: &Terms,
        query: &Query,
    ) -> Option<()> {
        for quotient in query.terms() {
            let Node::Binary(BinaryOp::UDiv, dividend, divisor) = *terms.node(quotient) else {
                continue;
            };
            if terms.width(quotient) <= u64::BITS {
                for product in products_by(terms, query, divisor) {
                    self.relate(terms, [quotient, dividend, divisor], &product)?;
                }
            }
        }
        Some(())
    }

    /// A factor is at most `a / b` just when its product with `b`, unwrapped, is at most `a`.
    fn relate(&mut self, terms: &Terms, division: [Term; 3], product: &Product) -> Option<()> {
        let [quotient, dividend, divisor] = division.map(|term| self.forms[&term].clone());
        let (problem, excess) =
            (&mut self.problem, self.forms[&product.factor].plus(-1, &quotient)?);
        let by_zero = problem.at_most(&divisor, 0)?;
        let (is_within, is_below) = (problem.at_most(&excess, 0)?, problem.at_most(&excess, -1)?);
        let overflows: Wire = match product.overflows {
            Some(bit) => !problem.at_most(&self.forms[&bit], 0)?,
            None => problem.circuit.input(),
        };
        problem.require_any(vec![by_zero, !is_within, !overflows]);
        if dividend.low as u128 == membound_ops::mask(terms.width(division[0])) {
            problem.require_any(vec![by_zero, is_within, overflows]);
        }
        if let Some(value) = product.value {
            let surplus = self.forms[&value].plus(-1, &dividend)?;
            let fits = problem.at_most(&surplus, 0)?;
            let leaves_room = problem.at_most(&surplus.plus(1, &divisor)?, 0)?;
            problem.require_any(vec![by_zero, !is_within, fits]);
            problem.require_any(vec![by_zero, is_within, overflows, !fits]);
            problem.require_any(vec![by_zero, !is_below, leaves_room]);
        }
        Some(())
    }
}
