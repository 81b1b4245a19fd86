//! Loops over buffers of any size: the cases of `tests/unbounded`, and generated loops on which
//! induction is compared with unrolling.
//!
//! `MEMBOUND_LOOPS=FIRST..END` chooses other seeds than those of the quick round.

use std::ops::Range;

use fastrand::Rng;

use crate::cases::Case;
use crate::support::*;

const QUICK_ROUND: Range<u64> = 0..40;

/// Unrolling covers every size up to this, and every late fault shows below it.
const SMALL: u32 = 10;

#[test]
fn rust_cases() {
    let directory = repository().join("tests/unbounded/rust");
    crate::cases::check(&directory, &crate::cases::cases(&directory), "--merging inductive");
}

#[test]
fn c_cases() {
    crate::files::check_programs("tests/unbounded", "--merging inductive");
}

/// The fault of a `not-proved` case is so deep that unrolling would go on until the timeout.
#[test]
fn the_default_strategy_decides_the_cases_too() {
    let directory = repository().join("tests/unbounded/rust");
    let mut cases = crate::cases::cases(&directory);
    cases.retain(Case::is_decided);
    crate::cases::check(&directory, &cases, "");
    crate::files::check_some_programs("tests/unbounded", "", Case::is_decided);
}

const COUNT_DOWN: &str = "
#[membound::proof]
#[membound::terminates]
fn count_down() {
    let total: u32 = membound::any();
    let (mut left, mut done) = (total, 0u32);
    while left > 0 {
        left -= 1;
        done += STEP;
    }
    membound::cover!(done == 70);
    assert!(done == total);
}";

#[test]
fn a_proof_says_that_it_rests_on_induction() {
    let project = Project::new(&format!("const STEP: u32 = 1;{COUNT_DOWN}"));
    let harness = &project.json("").harnesses()[0];
    assert_eq!(harness["verdict"], "proved");
    assert_eq!(harness["covers"][0]["status"], "satisfied");
    assert_eq!(harness["inductions"][0]["stack"][0]["line"], 7);
    assert_eq!(harness["inductions"][0]["ranking"], "left");
    let report = project.run("-v").stdout;
    for words in ["by induction over 1 loop", "done == 1 + round", "left == total - 1 - round"] {
        assert!(report.contains(words), "no `{words}` in:\n{report}");
    }
    assert_eq!(project.verdicts("--unwind 8"), ["count_down inconclusive bound-reached"]);
}

#[test]
fn a_proof_says_if_its_loop_may_not_end() {
    const NOTE: &str = "assumed: a loop that was summarised may not end";
    let source = format!("const STEP: u32 = 1;{COUNT_DOWN}");
    let project = Project::new(&source.replace("#[membound::terminates]", ""));
    assert!(project.run("--merging inductive").stdout.contains(NOTE));
    let ending = project.run("--merging inductive --termination").stdout;
    assert!(ending.contains("by induction") && !ending.contains(NOTE), "{ending}");
}

#[test]
fn a_check_that_the_invariant_cannot_carry_is_named() {
    let project = Project::new(
        "#[membound::proof]
        fn squares() {
            let (mut square, rounds) = (0u64, membound::any::<u16>());
            for root in 0..u64::from(rounds) { square = square.wrapping_add(2 * root + 1); }
            assert!(square != 2);
        }",
    );
    let harness = &project.json("--merging inductive").harnesses()[0];
    assert_eq!(harness["verdict"], "inconclusive");
    let reason = &harness["reasons"][0];
    assert!(text(&reason["message"]).contains("does not rule out"), "{reason}");
    assert!(reason["stack"].as_array().unwrap().iter().any(|frame| frame["line"] == 5), "{reason}");
}

#[test]
fn a_cover_first_met_in_a_summarised_loop_is_listed() {
    let project = Project::new(
        "fn late(round: u32) { membound::cover!(round == 0); }
        #[membound::proof]
        fn rounds() { for round in 0..membound::any() { if round > 1 << 20 { late(round) } } }",
    );
    let harness = &project.json("--merging inductive").harnesses()[0];
    assert_eq!(harness["verdict"], "proved");
    assert_eq!(harness["covers"][0]["status"], "unsatisfiable");
}

#[test]
fn allowing_uninitialized_bytes_does_not_turn_a_lost_pointer_into_a_number() {
    let project = Project::new(
        "use membound::{any, mem};
        #[membound::proof]
        #[membound::allow(uninitialized)]
        fn late_pointer() {
            let (target, mut pointer) = (0u8, std::ptr::null::<u8>());
            for round in 0..any::<u64>() { if round == 1 << 30 { pointer = &target } }
            assert!(!mem::is_live(pointer));
        }
        #[membound::proof]
        #[membound::allow(uninitialized)]
        fn late_number() {
            let mut last = std::mem::MaybeUninit::<u64>::uninit();
            for round in 0..any::<u64>() { if round == 1 << 30 { last.write(round); } }
            let _ = unsafe { last.assume_init() };
        }",
    );
    let expected = ["late_number proved", "late_pointer inconclusive bound-reached"];
    assert_eq!(project.verdicts("--merging inductive"), expected);
}

#[test]
fn an_address_hidden_in_a_summarised_integer_is_not_taken_for_no_allocation() {
    let project = Project::new(
        "use membound::{any, mem};
        fn hide(target: &u8) -> *const u8 {
            let mut word: usize = any();
            for round in 0..any::<u64>() {
                word = if round > 1 << 30 { target as *const u8 as usize ^ 1 } else { word / 3 };
            }
            (word ^ 1) as *const u8
        }
        #[membound::proof]
        fn integer() { let target = 0; assert!(!mem::is_live(hide(&target))) }
        #[membound::proof]
        fn pointer() { let target = 0; hide(&target); assert!(mem::is_live(&target)) }",
    );
    let expected = ["integer inconclusive unsupported", "pointer proved"];
    assert_eq!(project.verdicts("--merging inductive"), expected);
}

#[test]
fn a_counterexample_has_a_buffer_that_can_be_allocated() {
    let project = Project::new(
        "#[membound::proof]
        fn truncated_length() {
            let len: usize = membound::any();
            let (from, mut to) = (membound::any_slice::<u8>(len), [0u8; 16]);
            if len as u8 <= 16 { unsafe { from.as_ptr().copy_to(to.as_mut_ptr(), len) } }
        }",
    );
    let harness = &project.json("").harnesses()[0];
    let len: u64 = text(&harness["findings"][0]["inputs"][0]["value"]).parse().unwrap();
    assert!((256..=272).contains(&len) || len == 512, "{len}");
}

/// Picks the first choice mostly, so that a program has few deviations, and often none.
fn mostly<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    if rng.u32(..6) == 0 { choices[rng.usize(1..choices.len())] } else { choices[0] }
}

/// The body of a function that has `n` bytes at `in`, and as many at `out`, not yet initialized.
fn generated_loop(rng: &mut Rng) -> String {
    let late = mostly(rng, &["", "if (rounds == 6) k++;", "if (rounds == 7) continue;"]);
    let read = mostly(rng, &["i", "i + 1", "i - 1", "i + (rounds == 6)"]);
    let store =
        ["out[k++] = x;", "if (x) out[k++] = x;", "out[k] = x; k += x > 9;"][rng.usize(..3)];
    let body = format!("unsigned char x = in[{read}]; {late} {store}");
    let less = mostly(rng, &["<", "<="]);
    let walk = match rng.u32(..6) {
        0 => format!("for (size_t i = 0; i {less} n; i++, rounds++) {{ {body} }}"),
        1 => {
            let (test, step) = (mostly(rng, &["i + 1 < n", "i != n", "i + 1 <= n"]), rng.u32(2..4));
            format!("for (size_t i = 0; {test}; i += {step}, rounds++) {{ {body} }}")
        }
        2 => {
            let start = mostly(rng, &["n", "n + 1"]);
            format!("for (size_t i = {start}; i-- > 0; rounds++) {{ {body} }}")
        }
        3 => format!(
            "for (unsigned char *p = in; p {less} in + n; p++, rounds++) {{ size_t i = p - in; {body} }}"
        ),
        4 => {
            let end = mostly(rng, &["in[n - 1] = 0;", "if (n < 8) in[n - 1] = 0;"]);
            format!("{end} for (size_t i = 0; in[i]; i++, rounds++) {{ {body} }}")
        }
        _ => {
            let step = mostly(rng, &["1 + (in[i] & 1)", "in[i] & 1"]);
            format!("for (size_t i = 0; i {less} n; i += {step}, rounds++) {{ {body} }}")
        }
    };
    let written = mostly(rng, &["at < k", "at <= k && at < n && k > 5", "at < n && at > 5"]);
    let claim = mostly(rng, &["k <= n", "k < n || n < 7", "k != 8"]);
    format!(
        "size_t k = 0, rounds = 0, at = __VERIFIER_nondet_size_t();
        {walk}
        if ({written}) {{ if (out[at] == 1) out[at] = 2; }}
        assert({claim});"
    )
}

fn program(seed: u64) -> String {
    let body = generated_loop(&mut Rng::with_seed(seed));
    format!(
        "void loop_{seed:05}(void) {{
            size_t n = __VERIFIER_nondet_size_t();
            __VERIFIER_assume(1 <= n && n <= LONGEST);
            unsigned char *in = malloc(n), *out = malloc(n);
            __VERIFIER_nondet_memory(in, n);
            {body}
            free(in);
            free(out);
        }}\n"
    )
}

#[test]
fn induction_never_proves_what_unrolling_refutes() {
    let seeds = seeds_from("MEMBOUND_LOOPS", QUICK_ROUND);
    let project = Project::empty();
    let programs: String = seeds.clone().map(program).collect();
    let headers = "#include <assert.h>\n#include <stdlib.h>\n#include <membound.h>\n";
    project.write("loops.c", &format!("{headers}{programs}"));
    let entries: String = seeds.clone().map(|seed| format!(" --entry loop_{seed:05}")).collect();
    let verdicts =
        |flags: &str| project.json(&format!("file loops.c {flags}{entries}")).harnesses();
    let unrolled = verdicts(&format!("-DLONGEST={SMALL} --unwind {}", SMALL + 2));
    let inductive = verdicts("-DLONGEST=0x100000000 --merging inductive");

    let (mut refuted, mut proved) = (0, 0);
    for ((seed, unrolled), inductive) in seeds.zip(&unrolled).zip(&inductive) {
        let is_proved = inductive["verdict"] == "proved";
        assert!(!kinds(inductive).contains(&"internal-error"), "{inductive}\n{}", program(seed));
        assert!(!(is_proved && unrolled["verdict"] == "failed"), "{unrolled}\n{}", program(seed));
        refuted += usize::from(unrolled["verdict"] == "failed");
        proved += usize::from(is_proved && inductive["inductions"][0].is_object());
    }
    println!("of {}, {refuted} were refuted and {proved} proved by induction", unrolled.len());
    assert!(refuted.min(proved) * 5 >= unrolled.len(), "{refuted} refuted, {proved} proved");
}

#[test]
fn registers_declared_in_a_loop_are_not_forgotten() {
    let project = Project::new(
        "fn count(declared: u64) {
             let (mut level, mut at, end) = (0u32, 0u64, membound::any());
             let place = &raw mut level;
             if declared == 0 { membound::mem::device(place, 1) }
             while at < end {
                 if declared != 0 && at == declared { membound::mem::device(place, 1) }
                 at += 1;
             }
             assert!(unsafe { place.read_volatile() } == 0 || declared == 0);
         }
         #[membound::proof] fn before() { count(0) }
         #[membound::proof] #[membound::unwind(8)] fn within() { count(1000) }",
    );
    let verdicts = project.verdicts("");
    assert_eq!(verdicts[0], "before proved");
    assert!(verdicts[1].starts_with("within inconclusive"), "{verdicts:?}");
}

#[test]
fn an_endless_loop_that_no_input_steers_is_left_behind() {
    let harness = |(name, len)| {
        format!(
            "#[membound::proof] fn {name}() {{
                let index: usize = membound::any();
                if index >= 4 {{ loop {{}} }}
                std::hint::black_box([0u8; {len}][index]);
            }}\n"
        )
    };
    let project = Project::new(&[("a", 4), ("b", 3)].map(harness).concat());
    assert_eq!(project.verdicts(""), ["a proved", "b failed panic"]);
}
