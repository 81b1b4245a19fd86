//! Seeded random functions must behave after the passes as they were written, faults included.
//!
//! They have arbitrary control flow, irreducible loops and unwinding among it, two phis in every
//! block, and slots that are accessed in ways that do and do not allow promotion.

use std::fmt::Write;

use fastrand::Rng;
use membound_ir::{Callee, Inst, Origin, Program, verify};

use crate::interpreter::{Reply, Stop, Word, run};
use crate::support::link;

const SLOTS: usize = 3;
const SLOT_BYTES: usize = 16;
const DECISIONS: usize = 24;

#[derive(Clone, Copy)]
struct Place {
    slot: usize,
    offset: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Start,
    End,
}

#[derive(Clone, Copy)]
enum Op {
    Mark(Marker, usize),
    Store {
        to: Place,
        len: usize,
        value: u64,
    },
    Show {
        from: Place,
        len: usize,
    },
    /// Stores the first phi, and loads its next value.
    Exchange {
        to: Place,
        from: Place,
    },
    Copy {
        to: Place,
        from: Place,
        len: usize,
    },
    Fill {
        to: Place,
        len: usize,
        byte: u8,
    },
}

struct Block {
    ops: Vec<Op>,
    /// The first edge keeps the phis, and the second swaps them.
    successors: [usize; 2],
    /// A pad is entered by unwinding, which only the second edge can do.
    is_pad: bool,
}

fn generate(rng: &mut Rng) -> Vec<Block> {
    let count = rng.usize(2..8);
    let pads: Vec<_> = (0..count).map(|index| index > 1 && rng.usize(..4) == 0).collect();
    let grain = [4, 8][rng.usize(..2)];
    let op = |rng: &mut Rng| {
        let len = if rng.usize(..20) == 0 { 1 << rng.usize(..4) } else { grain };
        let mut place = |len: usize| {
            let beyond = usize::from(rng.usize(..100) == 0);
            Place { slot: rng.usize(..SLOTS), offset: len * rng.usize(..SLOT_BYTES / len + beyond) }
        };
        let (to, from, whole) = (place(len), place(len), [place(16), place(16)]);
        let halves = [place(8), place(8)];
        match rng.usize(..24) {
            0 | 1 => Op::Mark(Marker::Start, to.slot),
            2 => Op::Mark(Marker::End, to.slot),
            3..=7 => Op::Store { to, len, value: rng.u64(..) >> (64 - 8 * len) },
            8..=14 => Op::Show { from, len },
            15..=17 if grain == 8 => Op::Exchange { to: halves[0], from: halves[1] },
            18..=20 => Op::Copy { to: whole[0], from: whole[1], len: 16 },
            21 => Op::Fill { to: whole[0], len: 16, byte: rng.u8(..) },
            _ => Op::Copy { to, from, len },
        }
    };
    let block = |index: usize| {
        let starts = (0..SLOTS).filter(|_| index == 0 && rng.usize(..8) > 0);
        let mut ops: Vec<_> = starts.map(|slot| Op::Mark(Marker::Start, slot)).collect();
        ops.extend((0..rng.usize(..4)).map(|_| op(rng)));
        let first = std::iter::repeat_with(|| rng.usize(1..count)).find(|&to| !pads[to]).unwrap();
        Block { ops, successors: [first, rng.usize(1..count)], is_pad: pads[index] }
    };
    (0..count).map(block).collect()
}

fn to_text(blocks: &[Block]) -> Result<String, std::fmt::Error> {
    let mut out = String::from(
        "declare i1 @decide()\ndeclare void @throw()\ndeclare void @show(...)\n\
         define void @f() personality ptr @throw {\n",
    );
    for (index, block) in blocks.iter().enumerate() {
        writeln!(out, "block{index}:")?;
        let mut phis = [Vec::new(), Vec::new()];
        for (from, block) in blocks.iter().enumerate() {
            for edge in (0..2).filter(|&edge| block.successors[edge] == index) {
                let values = if edge == 0 { ["x", "b"] } else { ["b", "x"] };
                let swaps = block.successors[0] == index && edge == 1;
                let label = if swaps { "swap" } else { "block" };
                for (phi, value) in phis.iter_mut().zip(values) {
                    phi.push(format!("[%{value}{from}, %{label}{from}]"));
                }
            }
        }
        for ((name, phi), start) in ["a", "b"].into_iter().zip(&phis).zip(1..) {
            match phi.is_empty() {
                true if !block.is_pad => writeln!(out, "%{name}{index} = add i64 {start}, 0")?,
                _ => writeln!(out, "%{name}{index} = phi i64 {}", phi.join(", "))?,
            }
        }
        if block.is_pad {
            writeln!(out, "%pad{index} = landingpad {{ptr, i32}} cleanup")?;
        }
        for slot in (0..SLOTS).filter(|_| index == 0) {
            writeln!(out, "%s{slot} = alloca [{SLOT_BYTES} x i8], align 8")?;
        }
        writeln!(out, "call void (...) @show(i64 %a{index}, i64 %b{index})")?;
        let mut first = format!("%a{index}");
        for (step, &op) in block.ops.iter().enumerate() {
            write_op(&mut out, &format!("{index}.{step}"), op, &mut first)?;
        }
        writeln!(out, "%x{index} = bitcast i64 {first} to i64")?;
        let [keep, swap] = block.successors;
        if blocks[swap].is_pad {
            writeln!(out, "invoke void @throw() to label %block{keep} unwind label %block{swap}")?;
            continue;
        }
        writeln!(out, "%c{index} = call i1 @decide()")?;
        if keep == swap {
            writeln!(out, "br i1 %c{index}, label %swap{index}, label %block{keep}")?;
            writeln!(out, "swap{index}: br label %block{swap}")?;
        } else {
            writeln!(out, "br i1 %c{index}, label %block{swap}, label %block{keep}")?;
        }
    }
    Ok(out + "}")
}

fn write_op(out: &mut String, id: &str, op: Op, first: &mut String) -> std::fmt::Result {
    let gep = |name, Place { slot, offset }| {
        format!("%{name}{id} = getelementptr i8, ptr %s{slot}, i64 {offset}")
    };
    let lines = match op {
        Op::Mark(marker, slot) => {
            let name = if marker == Marker::Start { "start" } else { "end" };
            vec![format!("call void @llvm.lifetime.{name}.p0(ptr %s{slot})")]
        }
        Op::Store { to, len, value } => {
            vec![gep("to", to), format!("store i{} {value}, ptr %to{id}, align 1", 8 * len)]
        }
        Op::Show { from, len } => vec![
            gep("from", from),
            format!("%v{id} = load i{}, ptr %from{id}, align 1", 8 * len),
            format!("call void (...) @show(i{} %v{id})", 8 * len),
        ],
        Op::Exchange { to, from } => vec![
            gep("from", from),
            format!("%v{id} = load i64, ptr %from{id}, align 8"),
            gep("to", to),
            format!(
                "store i64 {}, ptr %to{id}, align 8",
                std::mem::replace(first, format!("%v{id}"))
            ),
        ],
        Op::Copy { to, from, len } => vec![
            gep("to", to),
            gep("from", from),
            format!(
                "call void @llvm.memmove.p0.p0.i64(ptr %to{id}, ptr %from{id}, i64 {len}, i1 0)"
            ),
        ],
        Op::Fill { to, len, byte } => vec![
            gep("to", to),
            format!("call void @llvm.memset.p0.i64(ptr %to{id}, i8 {byte}, i64 {len}, i1 0)"),
        ],
    };
    writeln!(out, "{}", lines.join("\n"))
}

struct Memory(Vec<Option<[Option<u8>; SLOT_BYTES]>>);

impl Memory {
    fn at(&mut self, place: Place, len: usize) -> Option<&mut [Option<u8>]> {
        self.0[place.slot].as_mut()?.get_mut(place.offset..place.offset + len)
    }
}

/// Runs the blocks as they are. None if an access fails.
fn model(blocks: &[Block], decisions: &[bool], shown: &mut Vec<Word>) -> Option<()> {
    let ops = || blocks.iter().flat_map(|block| &block.ops);
    let has_start = |slot| ops().any(|op| matches!(*op, Op::Mark(Marker::Start, s) if s == slot));
    let fresh = [None; SLOT_BYTES];
    let mut memory = Memory((0..SLOTS).map(|slot| (!has_start(slot)).then_some(fresh)).collect());
    let (mut block, mut phis) = (&blocks[0], [Word::new(1), Word::new(2)]);
    let mut decisions = decisions.iter();
    loop {
        shown.extend(phis);
        for &op in &block.ops {
            match op {
                Op::Mark(marker, slot) => {
                    memory.0[slot] = (marker == Marker::Start).then_some(fresh)
                }
                Op::Store { to, len, value } => {
                    memory.at(to, len)?.copy_from_slice(&Word::new(value.into()).to_bytes(len));
                }
                Op::Show { from, len } => shown.push(Word::from_bytes(memory.at(from, len)?)),
                Op::Exchange { to, from } => {
                    let loaded = Word::from_bytes(memory.at(from, 8)?);
                    memory.at(to, 8)?.copy_from_slice(&phis[0].to_bytes(8));
                    phis[0] = loaded;
                }
                Op::Copy { to, from, len } => {
                    let bytes = memory.at(from, len)?.to_vec();
                    memory.at(to, len)?.copy_from_slice(&bytes);
                }
                Op::Fill { to, len, byte } => memory.at(to, len)?.fill(Some(byte)),
            }
        }
        let Some(&swaps) = decisions.next() else { return Some(()) };
        phis.rotate_left(swaps.into());
        block = &blocks[block.successors[usize::from(swaps)]];
    }
}

#[test]
fn passes_keep_behaviour_and_faults() {
    let (mut faults, mut fully_promoted) = (0, 0);
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut blocks = generate(&mut rng);
        // A phi needs a predecessor, so a block that has none cannot be a pad.
        for index in 0..blocks.len() {
            blocks[index].is_pad &= blocks.iter().any(|block| block.successors[1] == index);
        }
        let text = to_text(&blocks).unwrap();
        let mut program = link(&[(Origin::User, &text)]);
        let id = program.lookup("f").unwrap();
        let function = program.function(id).unwrap_or_else(|error| panic!("{error}\n{text}"));
        verify(&function, program.target()).unwrap();
        let makes_slot = |inst: &Inst| matches!(inst, Inst::Slot { .. } | Inst::BeginSlot { .. });
        fully_promoted += usize::from(!function.code.iter().any(makes_slot));

        for _ in 0..4 {
            let decisions: Vec<_> = (0..DECISIONS).map(|_| rng.bool()).collect();
            let (mut expected, mut shown, mut left) = (Vec::new(), Vec::new(), decisions.iter());
            let ending = model(&blocks, &decisions, &mut expected);
            faults += usize::from(ending.is_none());
            let stop = run(&function, &[], |call, args| {
                let Callee::Direct(callee) = call.callee else { panic!("an indirect call") };
                let name = &*program.symbol(callee).name;
                for (arg, param) in args.iter().zip(&call.signature.params) {
                    shown.push(Word::from_bytes(&arg.to_bytes(param.ty.width as usize / 8)));
                }
                match if name == "show" { Some(&false) } else { left.next() } {
                    None => Reply::Halt,
                    Some(true) if name == "throw" => Reply::Unwind,
                    Some(&decision) => Reply::Return(vec![Word::new(decision.into())]),
                }
            });
            let ending = Err(ending.map_or(Stop::BadAccess, |()| Stop::Halted));
            assert_eq!((stop, shown), (ending, expected), "seed {seed}\n{text}\n{function}");
        }
    }
    assert!(faults > 500 && fully_promoted > 200, "too tame: {faults}, {fully_promoted}");
}
