//! Generated programs that borrow, read and write in chosen iterations. Both kinds of induction are
//! compared with unrolling.
//!
//! `MEMBOUND_REBORROWS=N` generates so many programs.

use fastrand::Rng;

use crate::aliasing::has_retags;
use crate::support::*;

/// No step waits for a later iteration, so unrolling a little further shows every fault of those steps.
const LAST_ROUND: u32 = 8;

const PRELUDE: &str = "#![allow(unused, invalid_reference_casting)]
type Pair = *mut [u8; 2];
fn more(round: u64) -> bool { membound::any() }
fn pass_on(pair: &mut [u8; 2]) -> Pair { pair }
fn set(pair: &mut [u8; 2], at: usize) -> Pair { pair[at] = 1; pair }
";

fn step(rng: &mut Rng) -> String {
    let [to, from] = [(); 2].map(|()| ["a", "b", "c"][rng.usize(..3)]);
    let at = rng.usize(..2);
    match rng.u32(..16) {
        0..3 => format!("{to} = &mut *{from};"),
        3 => format!("{to} = &mut *{to};"),
        4 => format!("{to} = std::ptr::from_ref(&*{from}).cast_mut();"),
        5 => format!("{to} = pass_on(&mut *{from});"),
        6 => format!("{to} = set(&mut *{from}, {at});"),
        7..9 => format!("{to} = {from};"),
        9..12 => format!("let _read = (*{from})[{at}];"),
        _ => format!("(*{from})[{at}] = 1;"),
    }
}

fn steps(rng: &mut Rng, most: u32) -> String {
    (0..rng.u32(..=most)).map(|_| step(rng)).collect()
}

/// Its parameter `held` is a reference, so that there are faults without retags too.
fn generated_program(rng: &mut Rng, name: &str) -> String {
    let timed = |rng: &mut Rng| match rng.u32(..5) {
        0 => step(rng),
        _ => {
            format!("if round == {} {{ {} {} }}", rng.u32(3..=LAST_ROUND), step(rng), steps(rng, 1))
        }
    };
    let body: String = (0..rng.u32(2..6)).map(|_| timed(rng)).collect();
    let (before, after, returning) = (steps(rng, 2), steps(rng, 2), timed(rng));
    let repetition = match rng.u32(..4) {
        0 => format!(
            "fn again(round: u64, mut a: Pair, mut b: Pair, mut c: Pair) -> Pair {{ unsafe {{
                if more(round) {{ {body} c = again(round.saturating_add(1), a, b, c); {returning} }}
                c
            }} }}
            c = again(0, a, b, c);"
        ),
        1 => format!(
            "fn again(round: u64, held: &mut [u8; 2], mut c: Pair) {{ unsafe {{
                let (mut a, mut b): (Pair, Pair) = (held, held);
                if more(round) {{ {body} again(round.saturating_add(1), &mut *a, c); {returning} }}
            }} }}
            again(0, &mut *a, c);"
        ),
        _ => format!(
            "let mut round = 0; while more(round) {{ {body} round = round.saturating_add(1); }}"
        ),
    };
    let (third, other) =
        (["a", "a", "other"][rng.usize(..3)], ["raw", "raw.add(1)"][rng.usize(..2)]);
    let kind = ["&mut", "&mut", "&mut", "&"][rng.usize(..4)];
    let start = match rng.bool() {
        true => format!("(held as {kind} [u8; 2] as *const [u8; 2]).cast_mut()"),
        false => "other".to_owned(),
    };
    format!(
        "#[membound::proof] fn {name}() {{
            fn run(held: {kind} [u8; 2], other: Pair) {{ unsafe {{
                let mut a: Pair = {start};
                let (mut b, mut c): (Pair, Pair) = (a, {third});
                {before} {repetition} {after}
            }} }}
            let mut pairs = [[0u8; 2]; 2];
            let raw: Pair = (&raw mut pairs).cast();
            unsafe {{ run({kind} *raw, {other}) }}
        }}\n"
    )
}

#[test]
fn induction_proves_nothing_that_unrolling_refutes() {
    let count = std::env::var("MEMBOUND_REBORROWS").map_or(120, |count| count.parse().unwrap());
    let program = |seed| generated_program(&mut Rng::with_seed(seed), &format!("seed_{seed:05}"));
    let project = Project::new(&(PRELUDE.to_owned() + &String::from_iter((0..count).map(program))));
    let verdicts = |flags: &str| {
        let harnesses = project.json(flags).harnesses();
        Vec::from_iter(harnesses.iter().map(|it| text(&it["verdict"]).to_owned()))
    };
    let unrolled = verdicts(&format!("--merging never --unwind {}", LAST_ROUND + 4));
    let refuted = unrolled.iter().filter(|it| *it == "failed").count();
    assert!(refuted * if has_retags() { 4 } else { 12 } >= unrolled.len(), "{refuted}");
    for merging in ["inductive", "folding"] {
        let induced = verdicts(&format!("--merging {merging}"));
        let proved = (0..induced.len()).filter(|&it| induced[it] == "proved");
        let (wrong, right): (Vec<_>, Vec<_>) = proved.partition(|&it| unrolled[it] == "failed");
        assert_eq!(wrong, [0usize; 0], "these seeds are proved wrongly by {merging}");
        assert!(right.len() * 4 >= unrolled.len() - refuted, "{merging}: {}", right.len());
    }
}
