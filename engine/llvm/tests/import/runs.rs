//! Runs the functions in `runs/*.ll`, to check that lowerings keep their meaning.
//!
//! A line `; run: ARG.. = RESULT` is about the function defined last before it. Values are in hex,
//! with as many digits as their type needs, and a vector's first lane is in the lowest bits. The
//! result may be `poison`. The other results are those of the same IR compiled for x86-64 by LLVM.

use membound_ir::{Call, Function, Origin, Program};

use crate::interpreter::{Reply, Stop, Word, run};
use crate::support::{cases, link};

fn evaluate(function: &Function, args: &str) -> String {
    let mut widths = function.signature.params.iter().map(|param| param.ty.width as usize);
    let mut words = Vec::new();
    for mut digits in args.split_whitespace() {
        while !digits.is_empty() {
            let (rest, lane) = digits.split_at(digits.len() - widths.next().unwrap().div_ceil(4));
            words.push(Word::new(u128::from_str_radix(lane, 16).unwrap()));
            digits = rest;
        }
    }
    // An atomic instruction tells the executor that it is a side effect.
    let host = |call: &Call, _: &[Word]| match call.results[..] {
        [] => Reply::Return(Vec::new()),
        _ => Reply::Halt,
    };
    let lanes = match run(function, &words, host) {
        Ok(lanes) => lanes,
        Err(Stop::Poison) => return "poison".to_owned(),
        Err(stop) => panic!("{stop:?}"),
    };
    let lanes = lanes.iter().zip(&function.signature.results).rev();
    lanes.map(|(lane, ty)| format!("{:01$x}", lane.bits, ty.width.div_ceil(4) as usize)).collect()
}

#[test]
fn lowerings_compute_what_llvm_does() {
    let mut wrong = Vec::new();
    for case in cases("runs") {
        let text = std::fs::read_to_string(&case).unwrap();
        let mut program = link(&[(Origin::User, &text)]);
        let mut name = "";
        for line in text.lines() {
            if line.starts_with("define") {
                name = line.split(['@', '(']).nth(1).unwrap();
            }
            let Some(run) = line.strip_prefix("; run: ") else { continue };
            let (args, expected) = run.split_once(" = ").unwrap();
            let id = program.lookup(name).unwrap();
            let actual = evaluate(&program.function(id).unwrap(), args);
            if actual != expected {
                wrong.push(format!("{name} {args} = {actual}, not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
