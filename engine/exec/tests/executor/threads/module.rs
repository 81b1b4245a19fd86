//! A program as LLVM IR. Its harness has a cover for each of the given outcomes.

use std::fmt::Write;

use super::{LOCATIONS, Op, Order, Program};

fn word(order: Order) -> &'static str {
    ["monotonic", "acquire", "release", "acq_rel", "seq_cst"][order as usize]
}

/// It leaves its result in `%r`, and ends in the block `%last`. Each name gets a suffix.
fn code(op: Op) -> String {
    let load =
        |to, at, order| format!("  %{to}# = load atomic i8, ptr @x{at} {}, align 1\n", word(order));
    let repeat = |test| {
        format!(
            "  %again# = icmp {test} i8 %r#, 0\n  br i1 %again#, label %do#, label %last#\nlast#:\n"
        )
    };
    let (zero, end) = ("  %r# = add i8 0, 0\n", "  br label %last#\nlast#:\n");
    match op {
        Op::Load(at, order) => load("r", at, order) + end,
        Op::Store(at, value, order) => {
            format!("  store atomic i8 {value}, ptr @x{at} {}, align 1\n{zero}{end}", word(order))
        }
        Op::Add(at, order) => {
            format!("  %r# = atomicrmw add ptr @x{at}, i8 1 {}\n{end}", word(order))
        }
        Op::Exchange(at, expected, orders) => exchange(at, expected, 3, orders) + end,
        Op::Fence(order) => format!("  fence {}\n{zero}{end}", word(order)),
        Op::PlainRead => format!("  %plain# = load i8, ptr @plain\n{zero}{end}"),
        Op::PlainWrite => format!("  store i8 1, ptr @plain\n{zero}{end}"),
        Op::Await(at, order) => load("r", at, order) + &repeat("eq"),
        Op::AwaitEither(order) => {
            load("a", 0, order) + &load("b", 1, order) + "  %r# = or i8 %a#, %b#\n" + &repeat("eq")
        }
        Op::Assume(at, order) => {
            load("r", at, order)
                + "  %is# = icmp ne i8 %r#, 0\n  call void @membound_assume(i1 %is#)\n"
                + end
        }
        Op::Lock(at, order, true) => {
            format!("  %r# = atomicrmw xchg ptr @x{at}, i8 1 {}\n", word(order)) + &repeat("ne")
        }
        Op::Lock(at, order, false) => exchange(at, 0, 1, [order, Order::Relaxed]) + &repeat("ne"),
    }
}

fn exchange(at: usize, expected: u8, new: u8, orders: [Order; 2]) -> String {
    let [success, failure] = orders.map(word);
    format!(
        "  %pair# = cmpxchg ptr @x{at}, i8 {expected}, i8 {new} {success} {failure}\n  \
         %r# = extractvalue {{ i8, i1 }} %pair#, 0\n"
    )
}

fn thread(text: &mut String, number: usize, ops: &[(Op, bool)], is_spawned: bool) {
    let end =
        if is_spawned { "call void @membound_end_thread()\n  unreachable" } else { "ret void" };
    write!(
        text,
        "@done{number} = global i8 0\ndefine void @thread{number}() {{\n  %v0 = add i8 0, 0\n"
    )
    .unwrap();
    for (&(op, is_conditional), index) in ops.iter().zip(1..) {
        let test =
            if is_conditional { format!("ne i8 %v{}, 0", index - 1) } else { "eq i8 0, 0".into() };
        let step = format!(
            "  br label %test#\ntest#:\n  %runs# = icmp {test}\n  br i1 %runs#, label %do#, label %next#\n\
             do#:\n{}  br label %next#\nnext#:\n  %v# = phi i8 [0, %test#], [%r#, %last#]\n  \
             store i8 %v#, ptr @result{number}.#\n",
            code(op)
        );
        *text += &step.replace('#', &index.to_string());
    }
    write!(text, "  store atomic i8 1, ptr @done{number} release, align 1\n  {end}\n}}\n").unwrap();
    (1..=ops.len())
        .for_each(|index| writeln!(text, "@result{number}.{index} = global i8 0").unwrap());
}

/// Any other outcome is a failure. The main thread itself runs the threads that are not `spawned`.
pub fn text(program: &Program, spawned: usize, outcomes: &[&Vec<u8>]) -> String {
    let mut text = "declare void @membound_spawn(ptr)\ndeclare void @membound_end_thread()\n\
        declare void @membound_outlive_others()\ndeclare void @membound_cover(i1, ptr, i64)\n\
        @plain = global i8 0\n@name = constant i8 0\n"
        .to_owned();
    (0..LOCATIONS).for_each(|at| writeln!(text, "@x{at} = global i8 0").unwrap());
    program
        .iter()
        .enumerate()
        .for_each(|(number, ops)| thread(&mut text, number, ops, number < spawned));
    text += "define void @case() {\n";
    (0..spawned)
        .for_each(|it| writeln!(text, "  call void @membound_spawn(ptr @thread{it})").unwrap());
    (spawned..program.len()).for_each(|it| writeln!(text, "  call void @thread{it}()").unwrap());
    for it in 0..program.len() {
        write!(
            text,
            "  br label %join{it}\njoin{it}:\n  %done{it} = load atomic i8, ptr @done{it} acquire, align 1\n  \
             %waits{it} = icmp eq i8 %done{it}, 0\n  br i1 %waits{it}, label %join{it}, label %joined{it}\njoined{it}:\n"
        )
        .unwrap();
    }
    let results = program
        .iter()
        .enumerate()
        .flat_map(|(t, ops)| (1..=ops.len()).map(move |i| format!("result{t}.{i}")));
    let globals: Vec<String> = results.chain((0..LOCATIONS).map(|at| format!("x{at}"))).collect();
    text += "  %sum0 = add i64 0, 0\n  %any0 = or i1 false, false\n";
    for (i, global) in globals.iter().enumerate() {
        write!(
            text,
            "  %byte{i} = load i8, ptr @{global}\n  %wide{i} = zext i8 %byte{i} to i64\n  \
             %up{i} = shl i64 %sum{i}, 4\n  %sum{} = add i64 %up{i}, %wide{i}\n",
            i + 1
        )
        .unwrap();
    }
    for (i, outcome) in outcomes.iter().enumerate() {
        let number = outcome.iter().fold(0, |sum, &it| (sum << 4) + u64::from(it));
        write!(
            text,
            "  %is{i} = icmp eq i64 %sum{}, {number}\n  call void @membound_cover(i1 %is{i}, ptr @name, i64 0)\n  \
             %any{} = or i1 %any{i}, %is{i}\n",
            globals.len(),
            i + 1
        )
        .unwrap();
    }
    let count = outcomes.len();
    text + &format!(
        "  br i1 %any{count}, label %end, label %other\nother:\n  call void @reach_error()\n  unreachable\n\
         end:\n  call void @membound_outlive_others()\n  ret void\n}}\n"
    )
}
