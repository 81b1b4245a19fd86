//! Models found by following a condition's diagram.

use membound_term::{Cond, Model, Terms};

/// `base`, changed as little as it takes for the inputs that `cond` tests directly to lie on a
/// path to `TRUE`. It satisfies `cond` if that is exact, and otherwise only with luck.
pub fn steer(terms: &Terms, mut cond: Cond, base: &Model) -> Model {
    let mut model = base.clone();
    let mut changes = Vec::new();
    while let Some(subject) = terms.subject(cond) {
        let value = model.value(terms, subject) as u64;
        let open = terms.edges(cond).filter(|edge| edge.target != Cond::FALSE);
        let nearest = open
            .map(|edge| (value.clamp(edge.low, edge.high), edge.target))
            .min_by_key(|&(candidate, _)| candidate.abs_diff(value));
        let (chosen, target) = nearest.expect("a node has an edge that is not false");
        if chosen != value && terms.is_input(subject) {
            changes.push((subject, chosen));
        }
        cond = target;
    }
    // Only now, because each change makes the model forget what it has computed.
    for (input, value) in changes {
        model.set(terms, input, value.into());
    }
    model
}
