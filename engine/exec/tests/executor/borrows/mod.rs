//! Generated sequences of retags and accesses, on which the executor must agree with a model that
//! keeps a permission for each tag and byte, and runs one input at a time.
//!
//! `MEMBOUND_BORROWS=COUNT` runs more than the quick round.

mod model;
mod module;

use fastrand::Rng;
use membound_exec::{FindingKind, Merging, Options, Verdict, check};
use membound_ir::Program;

/// The object has so many pieces, and the input so many values.
const PIECES: u64 = 4;
const INPUTS: u64 = 16;

/// All pointers are to the start of the object, and are kept in so many variables.
const VARIABLES: usize = 5;

/// In pieces.
#[derive(Clone, Copy, Debug)]
struct Range {
    start: u64,
    len: u64,
    /// Bits of the input, each of which adds one if it is set.
    moved_by: Option<u32>,
    grown_by: Option<u32>,
}

impl Range {
    fn at(self, input: u64) -> std::ops::Range<u64> {
        let bit = |index: Option<u32>| index.map_or(0, |index| input >> index & 1);
        let start = self.start + bit(self.moved_by);
        start..start + self.len + bit(self.grown_by)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cells {
    None,
    All,
    /// The second piece of two.
    Second,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Shared(Cells),
    Mutable(Cells),
    Box,
    Parameter { is_exclusive: bool, is_read_only: bool },
}

#[derive(Clone, Copy, Debug)]
struct Retag {
    from: usize,
    to: usize,
    kind: Kind,
    range: Range,
}

#[derive(Clone, Debug)]
enum Step {
    Read(usize, Range),
    Write(usize, Range),
    Copy {
        from: usize,
        to: usize,
    },
    Retag(Retag),
    /// It ends the run.
    Free(usize),
    /// Each of these two lasts up to the matching `End`.
    If(u32),
    Call(Vec<Retag>),
    End,
}

fn range(rng: &mut Rng, shortest: u64) -> Range {
    loop {
        let mut bit = |odds| (rng.u32(..odds) == 0).then(|| rng.u32(..INPUTS.ilog2()));
        let (moved_by, grown_by) = (bit(3), bit(6));
        let range =
            Range { start: rng.u64(..PIECES), len: rng.u64(shortest..3), moved_by, grown_by };
        if range.at(u64::MAX).end <= PIECES {
            return range;
        }
    }
}

fn retag(rng: &mut Rng, has_retags: bool) -> Retag {
    let cells =
        *rng.choice(&[Cells::None, Cells::None, Cells::None, Cells::All, Cells::Second]).unwrap();
    let kind = match rng.u32(..7) {
        _ if !has_retags => {
            Kind::Parameter { is_exclusive: rng.u32(..5) > 0, is_read_only: rng.u32(..3) == 0 }
        }
        0 => Kind::Box,
        1 | 2 => Kind::Shared(cells),
        _ => Kind::Mutable(cells),
    };
    let mut range = Range { grown_by: None, ..range(rng, 0) };
    if cells == Cells::Second {
        range = Range { start: range.start.min(1), len: 2, ..range };
    }
    Retag { from: rng.usize(..VARIABLES), to: rng.usize(1..VARIABLES), kind, range }
}

fn step(rng: &mut Rng, has_retags: bool, depth: usize) -> Step {
    let variable = rng.usize(..VARIABLES);
    match rng.u32(..40) {
        0..8 if has_retags => Step::Retag(retag(rng, true)),
        0..11 => Step::Call((0..rng.u32(1..3)).map(|_| retag(rng, has_retags)).collect()),
        11..14 => Step::If(rng.u32(..INPUTS.ilog2())),
        14..20 if depth > 0 => Step::End,
        20 => Step::Copy { from: variable, to: rng.usize(1..VARIABLES) },
        21 if rng.u32(..4) == 0 => Step::Free(variable),
        22..32 => Step::Write(variable, range(rng, 1)),
        _ => Step::Read(variable, range(rng, 1)),
    }
}

/// The inputs on which the model finds no fault, as bits.
fn passing(steps: &[Step]) -> u64 {
    (0..INPUTS).filter(|&input| model::accepts(steps, input)).map(|input| 1 << input).sum()
}

/// Most steps at random are faults, so most of those are tried again.
fn program(rng: &mut Rng) -> Vec<Step> {
    let (mut steps, mut depth, has_retags) = (Vec::new(), 0, rng.u32(..4) > 0);
    let length = rng.usize(4..40);
    while steps.len() < length && passing(&steps) != 0 {
        let before = passing(&steps);
        steps.push(step(rng, has_retags, depth));
        match steps[steps.len() - 1] {
            _ if passing(&steps) != before && rng.u32(..8) > 0 => _ = steps.pop(),
            Step::If(_) | Step::Call(_) => depth += 1,
            Step::End => depth -= 1,
            _ => {}
        }
    }
    steps.extend(std::iter::repeat_n(Step::End, depth));
    steps
}

#[test]
fn the_monitor_agrees_with_a_model_of_each_byte() {
    let count = std::env::var("MEMBOUND_BORROWS").map_or(1500, |count| count.parse().unwrap());
    let (mut proved, mut failed) = (0, 0);
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        let (steps, piece) = (program(rng), *rng.choice(&[1, 8, 40]).unwrap());
        let passing = passing(&steps);
        // Each input that fails is hidden among all that pass.
        let faulty = (0..INPUTS).map(|input| 1 << input).filter(|bit| passing & bit == 0);
        let mut sets: Vec<u64> =
            rng.choose_multiple(faulty, 3).iter().map(|bit| passing | bit).collect();
        sets.extend((passing != 0).then_some(passing));
        let text = module::text(&steps, piece, &sets);
        let mut program = crate::programs::open(&text);
        for &set in &sets {
            let entry = program.lookup(&format!("among_{set}")).unwrap();
            let merging = *rng.choice(&[Merging::Always, Merging::Always, Merging::Never]).unwrap();
            let options =
                Options { merging, allowed: vec![FindingKind::Leak], ..Options::default() };
            let outcome = check(&mut program, entry, &options);
            let is_right = match outcome.verdict() {
                Verdict::Proved => set == passing,
                Verdict::Failed => {
                    set != passing && outcome.findings[0].kind == FindingKind::Aliasing
                }
                Verdict::Inconclusive => false,
            };
            let (finding, reason) =
                (outcome.findings.first().map(|it| &it.message), outcome.reasons.first());
            let listing: String = steps.iter().map(|step| format!("\n{step:?}")).collect();
            assert!(
                is_right,
                "seed {seed}, inputs {set:#b} where {passing:#b} pass: {finding:?} {reason:?}{listing}"
            );
            *if set == passing { &mut proved } else { &mut failed } += 1;
        }
    }
    assert!(proved.min(failed) > count / 2, "{proved} proved, {failed} failed");
}
