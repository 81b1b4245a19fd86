//! Objects that exist at the same time do not overlap, and none lies across the middle of a 64-bit
//! address space. The solver is told so only for the objects that one of its models misplaces.

use membound_ops::Comparison;
use membound_solver::Work;
use membound_term::{Cond, Model, Term};

use crate::context::{Context, Reply, Step};
use crate::value::{ObjectId, Value};

/// No 64-bit processor has addresses on both sides of this, so programs subtract them as signed numbers.
const MIDDLE: u128 = 1 << 63;

/// Looks for a run in which `cond` holds, with a layout of memory that is possible.
pub async fn find_run(cx: &mut Context<'_>, mut cond: Cond, most: Work) -> Step<Reply> {
    let end = cx.work() + most;
    loop {
        let mut reply = cx.ask(cond, end - cx.work()).await?;
        let Reply::Run(model) = &mut reply else { return Ok(reply) };
        let broken = broken_axioms(cx, cond, model)?;
        if broken == Cond::TRUE {
            return Ok(reply);
        }
        cond = cx.terms().and(cond, broken);
    }
}

/// The conjunction of the axioms that the model breaks.
fn broken_axioms(cx: &mut Context, cond: Cond, model: &mut Model) -> Step<Cond> {
    let mut placed: Vec<(u128, ObjectId)> = (cx.values().objects_tested_by(cond).into_iter())
        .map(|object| {
            let base = cx.values().base(object);
            (model.value(cx.terms(), base), object)
        })
        .collect();
    placed.sort_unstable();
    let mut broken = Cond::TRUE;
    for (index, &(start, first)) in placed.iter().enumerate() {
        let end = start + u128::from(first.room());
        let mut axioms = Vec::new();
        if start < MIDDLE && MIDDLE <= end {
            cx.refinements().track_lifetimes()?;
            axioms.push(on_one_side(cx, first));
        }
        for &(_, second) in placed[index + 1..].iter().take_while(|(start, _)| *start < end) {
            cx.refinements().track_lifetimes()?;
            axioms.push(separation(cx, first.min(second), first.max(second)));
        }
        for axiom in axioms {
            if !model.holds(cx.terms(), axiom) {
                broken = cx.terms().and(broken, axiom);
            }
        }
    }
    Ok(broken)
}

/// An object that is too large for that keeps all its addresses, so that no size is ruled out.
fn on_one_side(cx: &mut Context, id: ObjectId) -> Cond {
    let ((born, size), start) = (birth(cx, id), cx.values().base(id));
    let terms = cx.terms();
    let end = terms.add(start, size);
    let is_small = terms.within(size, 0, MIDDLE / 2);
    let [starts_below, ends_below] = [start, end].map(|it| terms.within(it, 0, MIDDLE - 1));
    cx.any_of(&[!born, !is_small, !starts_below, ends_below])
}

/// `older` was made before `newer`, if they are of one region.
fn separation(cx: &mut Context, older: ObjectId, newer: ObjectId) -> Cond {
    if cx.ledger().lifetimes().are_across_rebuild(older, newer) {
        return Cond::TRUE;
    }
    let mut excused = cx.ledger().lifetimes().ends_before(older, newer);
    for (one, other) in [(older, newer), (newer, older)] {
        let (born, size) = birth(cx, one);
        let (start, other_start) = (cx.values().base(one), cx.values().base(other));
        let end = cx.terms().add(start, size);
        excused.push(!born);
        excused.push(!cx.terms().non_zero(size));
        excused.push(cx.terms().compare(Comparison::ULe, end, other_start));
    }
    cx.any_of(&excused)
}

/// The runs in which the object exists at some time, and its size.
fn birth(cx: &mut Context, id: ObjectId) -> (Cond, Term) {
    let (born, size) = cx.ledger().lifetimes().birth(id).unwrap_or_else(|| {
        (Cond::TRUE, cx.entry(id).map_or(Value::int(1), |entry| entry.object().size()))
    });
    (born, cx.expand(size, cx.pointer_width()).bits)
}
