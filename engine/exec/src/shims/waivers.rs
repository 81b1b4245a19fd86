//! Adapts functions to the kinds that the harness allows. Above all it removes the checks that
//! rustc and std insert, which end in a panic, so that there would be no carrying on after one.

use std::sync::Arc;

use membound_ir::std_name::{self, is_among};
use membound_ir::{
    BlockId, Callee, ConstId, Constant, Flags, Function, Inst, Operand, Promises, Reg, Style,
};

use crate::context::SharedProgram;
use crate::outcome::FindingKind;

/// Gives the same function if there is nothing to change.
pub fn apply(
    function: Arc<Function>,
    name: &str,
    program: &SharedProgram,
    allowed: &[FindingKind],
) -> Arc<Function> {
    use FindingKind::{Leak, Misaligned, PointerArithmetic, Uninitialized};
    if allowed.iter().all(|&kind| kind == Leak) {
        return function;
    }
    let callee = |inst: &Inst| match inst {
        Inst::Call(call) => match call.callee {
            Callee::Direct(symbol) => program.symbol(symbol).name.as_str(),
            Callee::Indirect(_) => "",
        },
        _ => "",
    };
    let reports_misalignment = |block: BlockId| {
        let body = function.code[function.blocks[block.index()].start as usize..].iter();
        let mut body = body.take_while(|inst| {
            matches!(inst, Inst::Require { .. } | Inst::Move { .. } | Inst::Call(_))
        });
        body.any(|inst| std_name::MISALIGNED_PANIC.matches(callee(inst)))
    };
    let is_check = is_among(&[std_name::PRECONDITION_CHECK, std_name::UB_CHECKS], name);
    let waives_alignment = allowed.contains(&Misaligned);
    let waives_counts = allowed.contains(&PointerArithmetic) && counts_elements(name);

    let mut waived = Function::clone(&function);
    let yes = Operand::from(ConstId(waived.constants.len() as u32));
    waived.constants.push(Constant::Bits { width: 1, words: Box::new([1]) });
    let mut is_changed = false;
    for inst in &mut waived.code {
        let called = callee(inst);
        *inst = match *inst {
            Inst::Branch { then, otherwise, .. }
                if waives_alignment && reports_misalignment(otherwise) =>
            {
                Inst::Jump { target: then }
            }
            Inst::Call(ref call)
                if waives_alignment && is_check && std_name::IS_ALIGNED_TO.matches(called) =>
            {
                let [dst] = *call.results else { continue };
                Inst::Move { dst, src: yes }
            }
            Inst::Call(_)
                if precondition_kind(called).is_some_and(|kind| allowed.contains(&kind)) =>
            {
                Inst::Assume { cond: yes }
            }
            Inst::Call(_) if waives_alignment && called == "membound.require_aligned" => {
                Inst::Assume { cond: yes }
            }
            Inst::Binary { op, width, dst, lhs, rhs, .. } if waives_counts => {
                Inst::Binary { op, flags: Flags::NONE, width, dst, lhs, rhs }
            }
            _ => continue,
        };
        is_changed = true;
    }
    if allowed.contains(&Uninitialized) && waived.style == Style::AsWritten {
        fix_undefined_integers(&mut waived);
        is_changed = true;
    }
    if is_changed { Arc::new(waived) } else { function }
}

/// Whether this is a method of pointers that does unchecked arithmetic on a number of elements.
fn counts_elements(function: &str) -> bool {
    function.rsplit_once("::").is_some_and(|(owner, method)| {
        is_among(&[std_name::POINTER_METHOD, std_name::NON_NULL_METHOD], owner)
            && matches!(method, "sub" | "byte_sub" | "offset_from" | "offset_from_unsigned")
    })
}

/// Where an integer must be defined, it gets an arbitrary value that its later uses agree on.
fn fix_undefined_integers(function: &mut Function) {
    let only_defined = Promises { defined: true, ..Promises::default() };
    for pc in 0..function.code.len() {
        let (width, src) = match function.code[pc] {
            Inst::Require { width, src, ref promises } if **promises == only_defined => {
                (width, src)
            }
            _ => continue,
        };
        let dst = match (src.reg(), &mut function.code[pc + 1]) {
            (Some(reg), _) => reg,
            (None, Inst::Return { values }) if **values == [src] => {
                let reg = Reg(function.registers.len() as u32);
                function.registers.push(width);
                values[0] = reg.into();
                reg
            }
            _ => continue,
        };
        function.code[pc] = Inst::Freeze { width, dst, src };
    }
}

/// The kind of fault that a precondition check of std's looks for, if it has one of its own.
pub fn precondition_kind(function: &str) -> Option<FindingKind> {
    use std_name::*;
    let kinds: [(&[StdName], FindingKind); 3] = [
        (&[UNREACHABLE_CHECK, ASSERT_CHECK], FindingKind::Unreachable),
        (&[OFFSET_CHECK, DISTANCE_CHECK], FindingKind::PointerArithmetic),
        (&[ARITHMETIC_CHECK], FindingKind::Arithmetic),
    ];
    kinds.into_iter().find_map(|(checks, kind)| is_among(checks, function).then_some(kind))
}
