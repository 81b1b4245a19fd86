//! Chains of minimums and maximums, against plain evaluation.

use fastrand::Rng;
use membound_ops::{Bits, Comparison};
use membound_term::{Cond, Model, Term, Terms};

use crate::seeds;
use crate::world::COMPARISONS;

#[test]
fn comparisons_of_extremes_agree_with_their_values() {
    let mut settled = 0;
    for seed in seeds(200) {
        let (mut random, mut terms) = (Rng::with_seed(seed), Terms::new());
        let (inputs, selector) = ([(); 4].map(|()| terms.variable(32)), terms.variable(2));
        let mut numbers: Vec<Term> = inputs.to_vec();
        for _ in 0..8 {
            let [a, b] = [(); 2].map(|()| numbers[random.usize(..numbers.len())]);
            let takes_first = match random.usize(..8) {
                0 => terms.within(selector, 0, random.u128(..3)),
                _ => terms.compare(COMPARISONS[random.usize(1..6)], a, b),
            };
            numbers.push(terms.ite(takes_first, a, b));
        }
        let guard = terms.within(selector, 0, random.u128(..4));
        for _ in 0..40 {
            let [a, b] = [(); 2].map(|()| numbers[random.usize(..numbers.len())]);
            let comparison = COMPARISONS[random.usize(..6)];
            let compared = terms.compare_under(comparison, a, b, guard);
            settled += usize::from(compared.is_constant() && a != b);
            for _ in 0..20 {
                let mut model = Model::default();
                model.set(&terms, selector, random.u128(..4));
                for input in inputs {
                    model.set_bits(&terms, input, Bits::new(32, random.i32(-2..3) as u128));
                }
                let expected = comparison.on_bits(&model.bits(&terms, a), &model.bits(&terms, b));
                if model.holds(&terms, guard) {
                    assert_eq!(model.holds(&terms, compared), expected, "seed {seed}");
                }
            }
        }
    }
    assert!(settled > 200, "{settled}");
}

#[test]
fn the_greatest_of_many_bounds_each() {
    let mut terms = Terms::new();
    let samples = [(); 100].map(|()| terms.variable(64));
    let greatest = samples[1..].iter().fold(samples[0], |greatest, &sample| {
        let grows = terms.compare(Comparison::ULt, greatest, sample);
        terms.ite(grows, sample, greatest)
    });
    for sample in samples {
        assert_eq!(terms.compare_under(Comparison::ULe, sample, greatest, Cond::TRUE), Cond::TRUE);
        assert!(!terms.compare_under(Comparison::SLe, sample, greatest, Cond::TRUE).is_constant());
    }
}
