//! Heaps of any size: the cases of `tests/heaps`, and generated list programs on which folding is
//! compared with unrolling.
//!
//! `MEMBOUND_LISTS=N` generates so many programs.

use fastrand::Rng;

use crate::cases::{Case, cases, check};
use crate::files::{check_programs, check_some_programs};
use crate::support::*;

#[test]
fn rust_cases() {
    let directory = repository().join("tests/heaps/rust");
    check(&directory, &cases(&directory), "--merging folding");
}

#[test]
fn c_cases() {
    check_programs("tests/heaps", "--merging folding");
}

#[test]
fn the_default_strategy_decides_the_cases_too() {
    check_some_programs("tests/heaps", "", Case::is_decided);
}

#[test]
fn a_shape_does_not_forget_whose_panic_a_payload_is() {
    let harness = |name: &str, panics: &str| {
        format!(
            "#[membound::proof] #[membound::may_panic] fn {name}() {{
                let payload = std::panic::catch_unwind(|| {panics}).unwrap_err();
                let (mut block, mut round, rounds) = (Box::new(0u8), 0, membound::any::<u64>());
                while round < rounds {{ block = Box::new(*block); round += 1 }}
                if rounds == 123_456 {{ std::panic::resume_unwind(payload) }}
            }}"
        )
    };
    let harnesses = [harness("foreign", "refuse()"), harness("own", "assert!(false)")].concat();
    let project = Project::new(&format!("fn refuse() {{ panic!() }} {harnesses}"));
    let verdicts = project.verdicts("--merging folding");
    assert_eq!(verdicts[0], "foreign proved");
    assert!(verdicts[1].starts_with("own inconclusive"), "{verdicts:?}");
}

#[test]
fn a_recursion_does_not_keep_the_rights_of_a_constructor() {
    let project = Project::new("");
    project.write(
        "level.c",
        "#include <membound.h>
        int level;
        void descend(unsigned long depth) {
            if (__VERIFIER_nondet_bool()) descend(depth + 1);
            else if (depth == 5000000) level = 1;
        }
        __attribute__((constructor)) static void start(void) { descend(0); }",
    );
    for (declaration, expected) in [("static mut", "proved"), ("static", "inconclusive")] {
        let harness = format!(
            "extern \"C\" {{ {declaration} level: i32; fn descend(depth: u64); }}
            #[membound::proof] fn late() {{ unsafe {{ descend(0); std::hint::black_box(level); }} }}"
        );
        let verdicts =
            project.write("late.rs", &harness).verdicts("file late.rs level.c --merging folding");
        assert!(verdicts[0].starts_with(&format!("late {expected}")), "{verdicts:?}");
    }
}

#[test]
fn a_proof_shows_its_shapes() {
    let directory = repository().join("tests/heaps");
    let report = finish(&mut membound(&directory, "file lists.c --entry reversed -v")).stdout;
    for words in ["by induction over 3 loops", "head -> node -> list", "done -> node -> list"] {
        assert!(report.contains(words), "no `{words}` in:\n{report}");
    }
    let page =
        finish(&mut membound(&directory, "file lists.c --entry reversed --format html")).stdout;
    assert!(
        page.contains(
            r#"head → <span class="block">node</span> → <span class="segment">list</span>"#
        )
    );
}

/// Unrolling covers so many nodes, and every late fault shows below that.
const SMALL: u32 = 7;

const PRELUDE: &str = "#include <assert.h>
#include <membound.h>
#include <stdlib.h>
struct node { struct node *next, *prev; int *own; int mark; };
#define more() (made < MOST && __VERIFIER_nondet_bool())
#define late (round == 4)
static struct node *make(void) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){NULL, NULL, malloc(sizeof(int)), 1};
    *node->own = 0;
    return node;
}
static void drop(struct node *node) { free(node->own), free(node); }
static void drop_all(struct node *node) { if (node) drop_all(node->next), drop(node); }
";

/// The statement, or now and then with a fault that only a later iteration has.
fn shaky(rng: &mut Rng, statement: &str, faults: &[&str]) -> String {
    match rng.u32(..4) {
        0 => {
            format!("if (late) {{ {} }} else {{ {statement} }}", faults[rng.usize(..faults.len())])
        }
        _ => statement.to_owned(),
    }
}

fn generated_program(rng: &mut Rng) -> String {
    let is_double = rng.bool();
    let back = |rng: &mut Rng, of: &str, to: &str| match is_double {
        true => shaky(rng, &format!("if ({of}) {of}->prev = {to};"), &[""]),
        false => String::new(),
    };
    let link = match rng.bool() {
        true => format!("at->next = head; {} head = at;", back(rng, "head", "at")),
        false => {
            format!("*(last ? &last->next : &head) = at; {} last = at;", back(rng, "at", "last"))
        }
    };
    let count = shaky(
        rng,
        "len++;",
        &["", "len++; at->mark = 2;", "len++; free(at->own);", "len++; at->next = at;"],
    );
    let mut text =
        format!("for (round = 0; more(); round++, made++) {{ at = make(); {link} {count} }}");
    for _ in 0..rng.u32(..3) {
        let step = match rng.u32(..3) {
            0 => format!(
                "if (__VERIFIER_nondet_bool()) {{ *(last ? &last->next : &head) = next; {} {} {} }} else last = at;",
                back(rng, "next", "last"),
                shaky(rng, "drop(at);", &["free(at);", "", "drop(at); last = at;"]),
                shaky(rng, "len--;", &[""]),
            ),
            1 => format!(
                "{} {} {} head = last = at;",
                shaky(rng, "at->next = last;", &["at->next = NULL;"]),
                back(rng, "last", "at"),
                back(rng, "at", "NULL")
            ),
            _ => shaky(
                rng,
                "assert(at->mark == 1); *at->own = 1;",
                &["at->mark = 0;", "next->mark = 1;", "at->own = NULL;"],
            ),
        };
        text += &format!(
            "for (round = 0, last = NULL, at = head; at; at = next, round++) {{ next = at->next; {step} }}"
        );
    }
    text + match rng.u32(..4) {
        0 => "drop_all(head);",
        1 => "for (; len > 0; len--, head = next) next = head->next, drop(head);",
        2 if is_double => {
            "for (at = head; at && at->next;) at = at->next; for (; at; at = next) next = at->prev, drop(at);"
        }
        _ => "for (; head; head = next) assert(head->mark == 1), next = head->next, drop(head);",
    }
}

#[test]
fn folding_proves_nothing_that_unrolling_refutes() {
    let count = std::env::var("MEMBOUND_LISTS").map_or(60, |count| count.parse().unwrap());
    let (project, mut source, mut entries) = (Project::new(""), PRELUDE.to_owned(), String::new());
    for seed in 0..count {
        let body = generated_program(&mut Rng::with_seed(seed));
        source += &format!(
            "void lists_{seed:05}(void) {{ struct node *head = NULL, *last = NULL, *at, *next;
                unsigned round, made = 0; size_t len = 0; {body} }}\n"
        );
        entries += &format!(" --entry lists_{seed:05}");
    }
    project.write("lists.c", &source);
    let verdicts = |flags: &str| {
        let harnesses =
            project.run(&format!("file lists.c --format json{entries} {flags}")).harnesses();
        Vec::from_iter(harnesses.iter().map(|it| text(&it["verdict"]).to_owned()))
    };
    let folded = verdicts("--merging folding -D MOST=made+1ul");
    let unrolled = verdicts(&format!("--merging never --unwind 12 -D MOST={SMALL}"));
    let having = |pair: [&str; 2]| {
        Vec::from_iter((0..folded.len()).filter(|&it| [&folded[it], &unrolled[it]] == pair))
    };
    assert_eq!(having(["proved", "failed"]), [0usize; 0], "these seeds are proved wrongly");
    let [proved, missed] = ["proved", "inconclusive"].map(|it| having([it, "proved"]).len());
    let refuted = unrolled.iter().filter(|it| *it == "failed").count();
    assert!(
        proved >= 4 * missed && proved.min(refuted) * 6 >= folded.len(),
        "{proved} {missed} {refuted}"
    );
}
