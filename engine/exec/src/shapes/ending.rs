//! That no run goes from head to head for ever, by the size-change principle of Lee, Jones and
//! Ben-Amram: around every cycle, some measure comes back smaller. Measures are unsigned, so any will do.

use std::collections::BTreeMap;
use std::rc::Rc;

use membound_ops::Comparison;
use membound_solver::Work;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::facts::{Facts, QUESTION, Sum};
use super::graph::{Body, Graph, Place, Role};
use crate::context::{Context, Reply, Step};

const MOST_PATHS: usize = 20_000;
const COMPOSITION: Work = Work::nanos(5000);

/// Runs that go from one head to the next, with the numbers that they have at each.
pub(super) struct Transition {
    pub(super) heads: [usize; 2],
    pub(super) numbers: [Rc<[Term]>; 2],
    pub(super) runs: Cond,
}

/// For a measure before and one after that is no greater: whether it is less.
type Change = BTreeMap<(usize, usize), bool>;

/// How many nodes each segment has, each block leads to, and there are in all; then those of the facts.
pub(super) fn measures(graph: &Graph, facts: &Facts) -> Vec<Sum> {
    let roles = graph.numbers();
    let blocks = Vec::from_iter(
        (0..graph.nodes.len()).filter(|&it| matches!(graph.nodes[it].place, Place::Heap(..))),
    );
    let is_segment = |&node: &usize| matches!(graph.nodes[node].body, Body::Segment(_));
    let weight = |nodes: Vec<usize>| {
        let is_counted =
            |it: &usize| matches!(roles[*it].0, Role::Count(node) if nodes.contains(&node));
        let singles = nodes.iter().filter(|it| blocks.contains(it) && !is_segment(it)).count();
        Sum((0..roles.len()).filter(is_counted).map(|it| (it, 1)).collect(), singles as u64)
    };
    let own = blocks.iter().filter(|it| is_segment(it)).map(|&it| vec![it]);
    let groups =
        own.chain(blocks.iter().map(|&it| graph.reached_from([it]))).chain([blocks.clone()]);
    let mut measures = Vec::new();
    for measure in groups.map(weight).chain(facts.measures()) {
        if !measures.contains(&measure) {
            measures.push(measure);
        }
    }
    measures
}

/// Those that lie on a cycle.
pub(super) fn cyclic<'t>(transitions: &[&'t Transition]) -> Vec<&'t Transition> {
    let mut graph = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
    graph.extend(transitions.iter().map(|it| (it.heads[0], it.heads[1])));
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate();
    let component: FxHashMap<usize, usize> = components
        .flat_map(|(index, heads)| heads.into_iter().map(move |it| (it, index)))
        .collect();
    transitions
        .iter()
        .copied()
        .filter(|it| component[&it.heads[0]] == component[&it.heads[1]])
        .collect()
}

/// A head that a run may come back to for ever. `measures` has those of each head.
pub(super) async fn endless_head(
    cx: &mut Context<'_>,
    transitions: &[&Transition],
    measures: &[Vec<Sum>],
) -> Step<Option<usize>> {
    let mut steps: Vec<([usize; 2], Change)> = Vec::new();
    for transition in cyclic(transitions) {
        let step = (transition.heads, change(cx, transition, measures).await?);
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    // Only the weakest changes between two heads matter.
    let (mut known, mut pending) = (FxHashMap::<[usize; 2], Vec<Change>>::default(), steps.clone());
    let mut count = 0;
    while let Some(([from, to], change)) = pending.pop() {
        let others = known.entry([from, to]).or_default();
        if others.iter().any(|other| implies(&change, other)) {
            continue;
        }
        count += 1;
        if from == to && !descends(&change) || count > MOST_PATHS {
            return Ok(Some(from));
        }
        for (heads, next) in steps.iter().filter(|step| step.0[0] == to) {
            cx.spend(COMPOSITION);
            pending.push(([from, heads[1]], compose(&change, next)));
        }
        others.retain(|other| !implies(other, &change));
        others.push(change);
        cx.checkpoint().await?;
    }
    Ok(None)
}

async fn change(
    cx: &mut Context<'_>,
    transition: &Transition,
    measures: &[Vec<Sum>],
) -> Step<Change> {
    let [before, after] = [0, 1].map(|side| {
        let sums = measures[transition.heads[side]].iter();
        Vec::from_iter(sums.map(|sum| sum.term(cx.terms(), &transition.numbers[side])))
    });
    let mut claims = Vec::new();
    for (from, &old) in before.iter().enumerate() {
        for (to, &new) in after.iter().enumerate() {
            for op in [Comparison::ULe, Comparison::ULt] {
                claims.push(((from, to), op == Comparison::ULt, cx.terms().compare(op, new, old)));
            }
        }
    }
    claims.retain(|claim| claim.2 != Cond::FALSE);
    // One at a time, as each is a small linear problem, and a run that breaks one often breaks many.
    let mut change = Change::new();
    while let Some((pair, falls, holds)) = claims.pop() {
        if change.contains_key(&pair) {
            continue;
        }
        let broken = cx.terms().and(transition.runs, !holds);
        match cx.ask(broken, QUESTION).await? {
            Reply::Never => _ = change.insert(pair, falls),
            Reply::Run(mut model) => claims.retain(|claim| model.holds(cx.terms(), claim.2)),
            Reply::Unknown | Reply::Failed => {}
        }
    }
    Ok(change)
}

fn implies(strong: &Change, weak: &Change) -> bool {
    weak.iter().all(|(pair, falls)| strong.get(pair).is_some_and(|it| it >= falls))
}

fn compose(first: &Change, second: &Change) -> Change {
    let mut both = Change::new();
    for (&(from, via), &falls) in first {
        for (&(_, to), &falls_next) in second.range((via, 0)..(via + 1, 0)) {
            *both.entry((from, to)).or_default() |= falls || falls_next;
        }
    }
    both
}

/// Whether repeating it makes some measure less than it was.
fn descends(change: &Change) -> bool {
    let mut repeated = change.clone();
    loop {
        if repeated.iter().any(|(&(from, to), &falls)| from == to && falls) {
            return true;
        }
        let longer = compose(&repeated, change);
        if implies(&repeated, &longer) {
            return false;
        }
        longer.into_iter().for_each(|(pair, falls)| *repeated.entry(pair).or_default() |= falls);
    }
}
