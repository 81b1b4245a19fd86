//! Products of two unknown numbers. Each is an unknown of its own, and where a solution gives it a value
//! that no product could have, the linear fact that this breaks is added. That is the incremental
//! linearisation of Cimatti, Griggio, Irfan, Roveri and Sebastiani (SAT 2018).

use rustc_hash::{FxHashMap, FxHashSet};

use super::form::{Form, Sum, UNBOUNDED, product_of_bounds};
use super::problem::Problem;
use crate::sat::Wire;

/// A factor with this few values is taken value by value.
const FEW_VALUES: i128 = 17;

/// Among more products than these, the pairs and the triples are too many to look at.
const MOST_FOR_PAIRS: usize = 64;
const MOST_FOR_TRIPLES: usize = 16;

/// Facts with larger constants soon make the simplex overflow, so they come last.
const SMALL_CONSTANT: u128 = 1 << 32;

#[derive(Default)]
pub struct Products {
    /// Each product twice, with its factors in either order.
    all: Vec<Product<Form>>,
    by_factors: FxHashMap<[Sum; 2], Form>,
    stated: FxHashSet<Fact>,
}

#[derive(Clone, Copy)]
struct Product<T> {
    count: T,
    size: T,
    total: T,
}

/// About the products at these indices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// A count beyond this number gives a total beyond so many sizes.
    Scales(usize, i128),
    /// If the second has so many more of a size that is no smaller, it is so many sizes larger.
    Grows([usize; 2], i128),
    /// Of one size, two counts together compare with the third as their totals do.
    Distributes([usize; 3]),
}

impl Products {
    pub fn of(&mut self, problem: &mut Problem, a: &Form, b: &Form) -> Option<Form> {
        let (few, other) = if a.span() < b.span() { (a, b) } else { (b, a) };
        if few.span() == 0 {
            return other.times(few.low);
        } else if let Some(known) = self.by_factors.get(&[a.sum.clone(), b.sum.clone()]) {
            return Some(known.clone());
        }
        let ends = [a.low, a.high].map(|a| [b.low, b.high].map(|b| product_of_bounds(a, b)));
        let (low, high) = (ends.as_flattened().iter().min()?, ends.as_flattened().iter().max()?);
        let total = problem.integer(*low.min(&(UNBOUNDED - 1)), *high.max(&(1 - UNBOUNDED)));
        if few.span() < FEW_VALUES {
            for value in few.low..=few.high {
                let when = problem.between(few, value, value)?;
                problem.require_equal(when, &total, &other.times(value)?)?;
            }
        }
        for (count, size) in [(a, b), (b, a)] {
            self.by_factors.insert([count.sum.clone(), size.sum.clone()], total.clone());
            self.all.push(Product {
                count: count.clone(),
                size: size.clone(),
                total: total.clone(),
            });
        }
        Some(total)
    }

    /// How many facts [`refine`](Self::refine) looks at, roughly.
    pub fn candidates(&self) -> usize {
        self.all.len() * self.all.len().min(2 * MOST_FOR_PAIRS)
    }

    /// States facts that the latest solution breaks. Tells whether there were any.
    pub fn refine(&mut self, problem: &mut Problem) -> Option<bool> {
        let value = |Product { count, size, total }: &Product<Form>| {
            let [count, size, total] = [count, size, total].map(|form| problem.value(form));
            Some(Product { count: count?, size: size?, total: total? })
        };
        let values: Vec<Product<i128>> = self.all.iter().map(value).collect::<Option<_>>()?;
        for candidates in [Self::plain_facts, Self::distributions, Self::facts_at_values] {
            let mut facts = candidates(self, &values);
            facts
                .retain(|&fact| is_broken(fact, &values) == Some(true) && self.stated.insert(fact));
            for &fact in &facts {
                self.state(problem, fact)?;
            }
            if !facts.is_empty() {
                return Some(true);
            }
        }
        Some(false)
    }

    fn plain_facts(&self, _: &[Product<i128>]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (index, Product { count, .. }) in self.all.iter().enumerate() {
            let numbers = [-1, 0, 1, count.low, count.high].into_iter();
            let is_plain = |it: &i128| {
                (count.low..=count.high).contains(it) && it.unsigned_abs() <= SMALL_CONSTANT
            };
            facts.extend(numbers.filter(is_plain).map(|number| Fact::Scales(index, number)));
            if self.all.len() <= 2 * MOST_FOR_PAIRS {
                for other in (0..self.all.len()).filter(|other| other / 2 != index / 2) {
                    facts.extend([-1, 0, 1].map(|more| Fact::Grows([index, other], more)));
                }
            }
        }
        facts
    }

    fn distributions(&self, _: &[Product<i128>]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (whole, Product { size, .. }) in self.all.iter().enumerate() {
            let is_part = |&index: &usize| index != whole && self.all[index].size.sum == size.sum;
            let parts: Vec<usize> = (0..self.all.len()).filter(is_part).collect();
            if parts.len() < MOST_FOR_TRIPLES {
                for (place, &one) in parts.iter().enumerate() {
                    let triple = |&other| Fact::Distributes([one, other, whole]);
                    facts.extend(parts[place..].iter().map(triple));
                }
            }
        }
        facts
    }

    /// These have no end, but the simplex mostly leaves a count at a bound that matters.
    fn facts_at_values(&self, values: &[Product<i128>]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (index, (product, value)) in self.all.iter().zip(values).enumerate() {
            if value.count.unsigned_abs() <= value.size.unsigned_abs().max(SMALL_CONSTANT) {
                facts.push(Fact::Scales(index, value.count));
            }
            facts.extend(
                product.count.is_bounded().then_some(Fact::Scales(index, product.count.high)),
            );
            if self.all.len() <= 2 * MOST_FOR_PAIRS {
                let alike = values.iter().enumerate().filter(|it| it.1.size == value.size);
                facts.extend(alike.filter_map(|(other, it)| {
                    let more = it.count.checked_sub(value.count)?;
                    (more.unsigned_abs() <= SMALL_CONSTANT)
                        .then_some(Fact::Grows([index, other], more))
                }));
            }
        }
        facts
    }

    fn state(&self, problem: &mut Problem, fact: Fact) -> Option<()> {
        match fact {
            Fact::Scales(index, number) => {
                let Product { count, size, total } = &self.all[index];
                let (excess, surplus) = (count.shifted(-number)?, total.plus(-number, size)?);
                require_sign_of_product(problem, [&excess, size], &surplus)
            }
            Fact::Grows(pair, more) => {
                let [small, large] = pair.map(|index| &self.all[index]);
                let when = all_at_most_zero(
                    problem,
                    &[
                        small.count.shifted(more)?.plus(-1, &large.count)?,
                        small.size.plus(-1, &large.size)?,
                        small.size.times(-1)?,
                        large.count.times(-1)?,
                    ],
                )?;
                let shortfall = small.total.plus(more, &small.size)?.plus(-1, &large.total)?;
                problem.require_at_most(when, &shortfall, 0)
            }
            Fact::Distributes(triple) => {
                let [a, b, whole] = triple.map(|index| &self.all[index]);
                let excess = a.count.plus(1, &b.count)?.plus(-1, &whole.count)?;
                let surplus = a.total.plus(1, &b.total)?.plus(-1, &whole.total)?;
                require_sign_of_product(problem, [&excess, &whole.size], &surplus)
            }
        }
    }
}

/// `None` if the numbers are too large to tell.
fn is_broken(fact: Fact, values: &[Product<i128>]) -> Option<bool> {
    let has_wrong_sign = |[a, b]: [i128; 2], product: i128| {
        let sign = a.signum() * b.signum();
        sign >= 0 && product < 0 || sign <= 0 && product > 0
    };
    Some(match fact {
        Fact::Scales(index, number) => {
            let Product { count, size, total } = values[index];
            let surplus = total.checked_sub(number.checked_mul(size)?)?;
            has_wrong_sign([count.checked_sub(number)?, size], surplus)
        }
        Fact::Grows(pair, more) => {
            let [small, large] = pair.map(|index| values[index]);
            small.count.checked_add(more)? <= large.count
                && (0..=large.size).contains(&small.size)
                && large.count >= 0
                && small.total.checked_add(more.checked_mul(small.size)?)? > large.total
        }
        Fact::Distributes(triple) => {
            let [a, b, whole] = triple.map(|index| values[index]);
            let excess = a.count.checked_add(b.count)?.checked_sub(whole.count)?;
            let surplus = a.total.checked_add(b.total)?.checked_sub(whole.total)?;
            has_wrong_sign([excess, whole.size], surplus)
        }
    })
}

fn require_sign_of_product(
    problem: &mut Problem,
    [a, b]: [&Form; 2],
    product: &Form,
) -> Option<()> {
    for [of_a, of_b] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
        let when = all_at_most_zero(problem, &[a.times(of_a)?, b.times(of_b)?])?;
        problem.require_at_most(when, &product.times(-of_a * of_b)?, 0)?;
    }
    Some(())
}

fn all_at_most_zero(problem: &mut Problem, forms: &[Form]) -> Option<Wire> {
    forms.iter().try_fold(Wire::TRUE, |all, form| {
        let holds = problem.at_most(form, 0)?;
        Some(problem.circuit.and(all, holds))
    })
}
