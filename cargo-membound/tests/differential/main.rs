//! Runs generated programs natively and under membound. The results must agree, and a wrong result
//! must be refuted.
//!
//! `MEMBOUND_DIFFERENTIAL=FIRST..END` chooses other seeds than those of the quick round.

mod generate;
#[allow(dead_code, reason = "the tests of the command use the rest")]
#[path = "../command/support.rs"]
mod support;

use std::ops::Range;
use std::process::Command;

use fastrand::Rng;
use support::{Project, explanations, finish, kinds, seeds_from, text};

const QUICK_ROUND: Range<u64> = 0..10;
const PROGRAMS_IN_A_CRATE: usize = 20;

/// One generated function, and four inputs that differ in two bits.
struct Program {
    seed: u64,
    source: String,
    inputs: [u64; 3],
    /// Which input has each of the two bits, and where.
    free_bits: [(usize, u32); 2],
}

impl Program {
    fn new(seed: u64) -> Program {
        let mut rng = Rng::with_seed(seed);
        let source = generate::function(&mut rng, &format!("program_{seed}"));
        let inputs = [(); 3].map(|()| match rng.u32(..4) {
            0 => rng.u64(..16),
            1 => (1u64 << ((8 << rng.u32(..4)) - 1)).wrapping_sub(rng.u64(..2)),
            _ => rng.u64(..),
        });
        let free_bits = [(rng.usize(..3), rng.u32(..2)), (rng.usize(..3), rng.u32(2..8))];
        Program { seed, source, inputs, free_bits }
    }

    /// An expression for the inputs, given the two low bits of a `u8` called `choice`.
    fn chosen_inputs(&self) -> String {
        let mut inputs = self.inputs.map(|input| format!("{input}u64"));
        for (bit, (input, place)) in self.free_bits.into_iter().enumerate() {
            inputs[input] += &format!(" ^ u64::from(choice >> {bit} & 1) << {place}");
        }
        format!("[{}]", inputs.join(", "))
    }

    fn print_results(&self) -> String {
        let (seed, inputs) = (self.seed, self.chosen_inputs());
        format!("for choice in 0..4u8 {{ println!(\"{{}}\", program_{seed}({inputs})); }}\n")
    }

    /// Each way of giving the inputs, with a twin that expects one wrong bit in one result.
    fn harnesses(&self, results: &[u64]) -> String {
        let (seed, inputs, chosen) = (self.seed, self.inputs, self.chosen_inputs());
        let codes = inputs.map(|input| input ^ input >> 1);
        let ways = [
            // A Gray code has one source, which only the solver can find.
            (
                "pinned_for_the_solver",
                format!(
                    "let (choice, mut inputs) = (0u8, {inputs:?});
                     inputs[{index}] = any_where(|input: &u64| input ^ input >> 1 == {code});",
                    index = seed % 3,
                    code = codes[seed as usize % 3],
                ),
            ),
            ("concrete", format!("let (choice, inputs) = (0u8, {inputs:?});")),
            (
                "pinned",
                format!(
                    "let (choice, inputs) = (0u8, any::<[u64; 3]>());
                     for (input, value) in inputs.into_iter().zip({inputs:?}) {{ assume(input == value); }}"
                ),
            ),
            // Only `choice == 0` gets through, but that takes the product of two variables to see.
            (
                "obscurely_pinned",
                format!(
                    "let (choice, key): (u8, u8) = any();
                     assume(choice.wrapping_mul(key | 1) == 0);
                     let inputs = {chosen};"
                ),
            ),
            ("merged", format!("let choice = any::<u8>(); assume(choice < 4); let inputs = {chosen};")),
        ];
        let mut text = String::new();
        for (way, setup) in ways {
            let mut wrong = results.to_vec();
            wrong[if way == "merged" { seed as usize % 4 } else { 0 }] ^= 1 << (seed % 64);
            for (verdict, results) in [("proved", results), ("failed", &wrong)] {
                text += &format!(
                    "#[membound::proof]\nfn seed_{seed}_{way}_{verdict}() {{\n{setup}
                     let results: [u64; 4] = {results:?};
                     assert!(program_{seed}(inputs) == results[usize::from(choice)]);\n}}\n"
                );
            }
        }
        text
    }
}

fn native_results(project: &Project, source: &str) -> Vec<u64> {
    project.write("native.rs", source);
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2021", "--cap-lints=allow", "native.rs"]).current_dir(project.path(""));
    let compiled = finish(&mut rustc);
    assert_eq!(compiled.status, Some(0), "{}", compiled.stderr);
    let ran = finish(&mut Command::new(project.path("native")));
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

/// A line for each harness whose verdict is not the one in its name.
fn disagreements(seeds: &[u64]) -> Vec<String> {
    let programs: Vec<Program> = seeds.iter().copied().map(Program::new).collect();
    let mut source = format!("#![allow(warnings)]{}", generate::PRELUDE);
    source.extend(programs.iter().map(|program| program.source.as_str()));

    let project = Project::new("");
    let prints: String = programs.iter().map(Program::print_results).collect();
    let results = native_results(&project, &format!("{source}fn main() {{\n{prints}}}"));
    source += "use membound::{any, any_where, assume};\n";
    source.extend(programs.iter().zip(results.chunks(4)).map(|(p, results)| p.harnesses(results)));
    let harnesses = project.write("src/lib.rs", &source).json("").harnesses();
    assert_eq!(harnesses.len(), 10 * seeds.len());

    let mut lines = Vec::new();
    for harness in &harnesses {
        let (name, verdict) = (text(&harness["name"]), text(&harness["verdict"]));
        let explanations = explanations(harness);
        // Some programs are too much for the solver at full width. None in the quick round is.
        let is_hard = name.contains("for_the_solver") && seeds[seeds.len() - 1] >= QUICK_ROUND.end;
        if is_hard && kinds(harness) == ["timeout"] {
            eprintln!("{name} was not decided");
        } else if !name.ends_with(verdict)
            || explanations.iter().any(|one| one["kind"] != "assertion")
        {
            let messages: Vec<_> = explanations.iter().map(|one| text(&one["message"])).collect();
            lines.push(format!("{name}: {verdict} {messages:?}"));
        }
    }
    if !lines.is_empty() {
        let kept = format!("{}/differential_{}.rs", env!("CARGO_TARGET_TMPDIR"), seeds[0]);
        std::fs::write(&kept, source).unwrap();
        lines.push(format!("these are in {kept}"));
    }
    lines
}

#[test]
fn generated_programs_agree_with_native_runs() {
    let seeds: Vec<u64> = seeds_from("MEMBOUND_DIFFERENTIAL", QUICK_ROUND).collect();
    let wrong: Vec<String> = seeds.chunks(PROGRAMS_IN_A_CRATE).flat_map(disagreements).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
