//! Removes the checks that rustc and std insert for kinds that the harness allows. They end in a
//! panic, so there would be no carrying on after one.

use std::sync::Arc;

use membound_ir::{BlockId, Callee, ConstId, Constant, Function, Inst, Operand, Program};

use crate::FindingKind;

pub fn apply(
    function: Arc<Function>,
    name: &str,
    program: &dyn Program,
    allowed: &[FindingKind],
) -> Arc<Function> {
    use FindingKind::{Arithmetic, Misaligned, PointerArithmetic};
    if !allowed.iter().any(|kind| matches!(kind, Arithmetic | Misaligned | PointerArithmetic)) {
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
        body.any(|inst| callee(inst) == "core::panicking::panic_misaligned_pointer_dereference")
    };
    let is_check = name.ends_with("::precondition_check") || name.starts_with("core::ub_checks::");
    let waives_alignment = allowed.contains(&Misaligned);

    let mut waived = Function::clone(&function);
    let yes = Operand::from(ConstId(waived.constants.len() as u32));
    waived.constants.push(Constant::Bits { width: 1, words: Box::new([1]) });
    for inst in &mut waived.code {
        let called = callee(inst);
        *inst = match *inst {
            Inst::Branch { then, otherwise, .. }
                if waives_alignment && reports_misalignment(otherwise) =>
            {
                Inst::Jump { target: then }
            }
            Inst::Call(ref call)
                if waives_alignment && is_check && called.ends_with("::is_aligned_to") =>
            {
                let [dst] = *call.results else { continue };
                Inst::Move { dst, src: yes }
            }
            Inst::Call(_)
                if precondition_kind(called).is_some_and(|kind| allowed.contains(&kind)) =>
            {
                Inst::Assume { cond: yes }
            }
            _ => continue,
        };
    }
    Arc::new(waived)
}

/// The kind of fault that a precondition check of std's looks for, if it has one of its own.
pub fn precondition_kind(function: &str) -> Option<FindingKind> {
    let (owner, checked) = function.strip_suffix("::precondition_check")?.rsplit_once("::")?;
    match checked {
        "unreachable_unchecked" | "assert_unchecked" => Some(FindingKind::Unreachable),
        "offset" | "add" | "sub" | "offset_from_unsigned" if owner.starts_with("<*") => {
            Some(FindingKind::PointerArithmetic)
        }
        _ => checked.starts_with("unchecked_").then_some(FindingKind::Arithmetic),
    }
}
