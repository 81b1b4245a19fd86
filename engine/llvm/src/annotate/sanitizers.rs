//! clang's sanitizers show what its front end would fold or truncate away. Each of their checks is
//! a branch to a handler, which becomes a check without a branch here, or nothing if the executor
//! finds the same fault by itself.

use llvm_sys::LLVMIntPredicate::{self, LLVMIntUGE, LLVMIntULE, LLVMIntULT};
use rustc_hash::FxHashSet;

use super::fields::bytes_into_static;
use super::{Annotator, Body, calls, is, made_by, marker, type_within, without_casts};
use crate::constants::{Step, gep_steps};
use crate::ffi::{Block, Opcode, TypeKind, Value};
use crate::vtables::class_number;

/// The name of the check, if the branch is one: it goes on to its first successor unless that fails.
fn handler_of(branch: Value) -> Option<String> {
    let is_conditional = branch.opcode() == Opcode::Br && branch.successor_count() == 2;
    let call = is_conditional.then(|| branch.successor(1).first())??;
    let holds = branch.condition();
    if calls(holds, "llvm.type.test")
        && made_by(without_casts(holds.operand(0)), Opcode::Load)
            .is_some_and(|load| load.name().starts_with("vtable"))
    {
        return Some("cfi_check_fail".to_owned());
    }
    let callee = is(call, Opcode::Call).then(|| call.callee())?;
    Some(callee.name().strip_prefix("__ubsan_handle_")?.strip_suffix("_minimal")?.to_owned())
}

/// Where C++ allows a null pointer, a branch skips the check of its alignment, which null would pass.
fn skips_check_of_null(branch: Value, own_code: u32) -> bool {
    branch.opcode() == Opcode::Br
        && branch.successor_count() == 2
        && branch.metadata(own_code).is_some()
        && branch.successor(0).as_value().name().starts_with("not.null")
}

fn conjuncts(cond: Value) -> Vec<Value> {
    match is(cond, Opcode::And) {
        true => [conjuncts(cond.operand(0)), conjuncts(cond.operand(1))].concat(),
        false => vec![cond],
    }
}

fn compares(value: Value, predicate: LLVMIntPredicate) -> bool {
    is(value, Opcode::ICmp) && value.int_predicate() == predicate as u32
}

/// The call of an intrinsic whose name starts so, of whose results `value` is one.
fn result_of(value: Value, intrinsic: &str) -> Option<Value> {
    is(value, Opcode::ExtractValue).then(|| value.operand(0)).filter(|&it| calls(it, intrinsic))
}

/// The address that the block after the check of an index computes. For a static and a constant
/// index it is a constant, in the instruction that uses it.
fn element_in(next: Block) -> Option<Value> {
    let mut code = std::iter::successors(next.first(), |inst| inst.next());
    let first = code.find(|inst| !matches!(inst.opcode(), Opcode::SExt | Opcode::ZExt))?;
    let last = next.terminator()?;
    let is_handler = |block: Block| block.as_value().name().starts_with("handler.type_mismatch");
    let is_spent = first == last || calls(first, "membound.check.aligned");
    if is_spent && last.opcode() == Opcode::Br && next.next().is_some_and(is_handler) {
        // The block held only a check of alignment.
        return element_in(last.successor(0));
    }
    let is_check = !matches!(first.opcode(), Opcode::GetElementPtr | Opcode::Load);
    if is_check && handler_of(last).is_some_and(|name| name == "pointer_overflow") {
        return element_in(last.successor(0));
    }
    let address = if is(first, Opcode::Load) { first.operand(0) } else { first };
    let is_computed = address == first || address.is_expression();
    (is_computed && address.operation() == Opcode::GetElementPtr).then_some(address)
}

/// Whether the last index is a constant, and the length of its array.
fn is_past_the_end(element: Value) -> bool {
    let last = element.operand_count() - 1;
    let array = type_within(element, last);
    last > 1
        && array.kind() == TypeKind::Array
        && element.operand(last).as_u64() == Some(array.array_length())
}

impl Annotator<'_> {
    pub(super) fn simplify_sanitizer_checks(&self, body: &Body) {
        let own_code = self.session.metadata_kind("nosanitize");
        let branches = body.blocks.iter().map(|part| part.terminator());
        let (null_tests, branches): (Vec<_>, Vec<_>) =
            branches.partition(|&it| skips_check_of_null(it, own_code));
        for branch in null_tests {
            let is_not_null = branch.condition();
            self.editor.jump_instead(branch, branch.successor(0));
            self.erase_unused(is_not_null, own_code, &mut FxHashSet::default());
        }
        let branches = branches.into_iter();
        let mut checks = Vec::from_iter(branches.filter_map(|it| Some((it, handler_of(it)?))));
        // These come between the check of an index and its element, so they must be gone by then.
        checks.sort_by_key(|(_, handler)| handler != "type_mismatch");
        for (branch, handler) in checks {
            let (holds, next) = (branch.condition(), branch.successor(0));
            match &*handler {
                "add_overflow" | "sub_overflow" | "mul_overflow" | "negate_overflow" => {
                    self.restore_signed_arithmetic(holds);
                }
                // Unless it was folded, the instruction is still there to fail.
                "divrem_overflow" | "float_cast_overflow" if !holds.is_constant() => {}
                "divrem_overflow" => self.check(branch, "division", holds),
                "float_cast_overflow" => self.check(branch, "float_cast", holds),
                "shift_out_of_bounds" => {
                    for part in conjuncts(holds) {
                        let is_of_base = is(part, Opcode::Phi);
                        self.check(branch, if is_of_base { "shifted" } else { "shift" }, part);
                    }
                }
                "vla_bound_not_positive" => self.check(branch, "array_length", holds),
                "nonnull_arg" => self.check(branch, "argument", holds),
                "out_of_bounds" => self.check_index(branch, holds, next),
                "pointer_overflow" => self.check_direction(branch, holds),
                "type_mismatch" => self.check_cast_of_array(branch, holds),
                "cfi_check_fail" => self.check_downcast(branch, holds),
                // `llvm.assume` says the same.
                "alignment_assumption" => {}
                _ => continue,
            }
            self.editor.jump_instead(branch, next);
            self.erase_unused(holds, own_code, &mut FxHashSet::default());
        }
    }

    fn check(&self, before: Value, rule: &str, holds: Value) {
        if holds.as_u64() != Some(1) {
            self.editor.mark(before, &format!("membound.check.{rule}"), &[holds]);
        }
    }

    /// `holds` tests a vtable for a class.
    fn check_downcast(&self, branch: Value, holds: Value) {
        let class = self.editor.int(64, class_number(holds.operand(1)));
        let vtable = without_casts(holds.operand(0));
        self.editor.mark(branch, "membound.check.downcast", &[vtable.operand(0), vtable, class]);
        // A test for being any vtable at all only serves the handler's report.
        let others = std::iter::successors(holds.next(), |inst| inst.next());
        for test in Vec::from_iter(others.filter(|&it| calls(it, "llvm.type.test"))) {
            if test.users().next().is_none() {
                self.editor.erase(test);
            }
        }
    }

    /// `holds` is the negated flag of an intrinsic such as `llvm.sadd.with.overflow`.
    fn restore_signed_arithmetic(&self, holds: Value) {
        let flag = if is(holds, Opcode::Xor) { holds.operand(0) } else { return };
        let markers =
            [("llvm.sadd.", marker::ADD), ("llvm.ssub.", marker::SUB), ("llvm.smul.", marker::MUL)];
        for (intrinsic, marker) in markers {
            let Some(call) = result_of(flag, intrinsic) else { continue };
            let operands = [call.operand(0), call.operand(1)];
            let new =
                self.editor.call(call, &format!("llvm.{marker}"), &operands, operands[0].ty());
            for old in call.users().filter(|&user| user != flag).collect::<Vec<_>>() {
                for user in old.users().collect::<Vec<_>>() {
                    self.editor.redirect(user, old, new);
                }
                self.editor.erase(old);
            }
        }
    }

    /// An element that is only pointed to may be the one past the end. clang takes the operand of
    /// `++` and a struct that is copied for such, so what becomes of the element is looked at too.
    fn check_index(&self, branch: Value, holds: Value, next: Block) {
        let element = element_in(next);
        let is_accessed =
            compares(holds, LLVMIntULT) || element.is_some_and(|it| self.is_accessed(it));
        let length = is(holds, Opcode::ICmp).then(|| holds.operand(1));
        let is_whole = element.is_some_and(|element| self.is_of_whole_object(element, length));
        let Some(length) = length else {
            let is_past =
                |element| is_past_the_end(element) || self.ends_array_of(next, element).is_some();
            let is_just_past = is_accessed && element.is_some_and(is_past);
            let fails = match is_whole {
                true => holds.is_zero() && is_accessed && !is_just_past,
                false => holds.is_zero() || is_just_past,
            };
            if fails {
                self.check(branch, "constant_index", self.editor.int(1, 0));
            }
            return;
        };
        let rule = match (is_whole, is_accessed) {
            (false, true) => "membound.check.index",
            (false, false) => "membound.check.position",
            (true, true) => "membound.check.far_index",
            (true, false) => return,
        };
        self.editor.mark(branch, rule, &[holds.operand(0), length]);
    }

    /// As a whole, or in a member.
    fn is_accessed(&self, element: Value) -> bool {
        element.users().filter(|user| user.is_instruction()).any(|user| match user.opcode() {
            Opcode::BitCast => self.is_accessed(user),
            Opcode::GetElementPtr => {
                user.operand_count() > 2 && user.operand(1).is_zero() && self.is_accessed(user)
            }
            _ => (0..user.operand_count())
                .any(|at| user.operand(at) == element && self.accesses(user, at)),
        })
    }

    /// Present if an address in bytes is the end of the array that it was computed from. The check of
    /// that computation, which `next` starts with, still has the array's own address.
    fn ends_array_of(&self, next: Block, element: Value) -> Option<()> {
        let base = [Opcode::ICmp, Opcode::Add, Opcode::PtrToInt]
            .into_iter()
            .try_fold(next.first()?, |value, opcode| Some(made_by(value, opcode)?.operand(0)))?;
        let ((whole, start), (_, end)) = (bytes_into_static(base)?, bytes_into_static(element)?);
        let part = self.array_at(whole, start).filter(|part| part.start == start)?;
        (start + self.data.size(part.array) == end).then_some(())
    }

    /// Whether the element's array is a variable of its own. The executor then checks the pointer and
    /// an access just past the end, and can say more of them.
    fn is_of_whole_object(&self, gep: Value, length: Option<Value>) -> bool {
        let mut base = without_casts(gep.operand(0));
        if is(base, Opcode::GetElementPtr) && base.name().starts_with("arraydecay") {
            base = without_casts(base.operand(0));
        }
        let size = match () {
            () if is(base, Opcode::Alloca) && !base.operand(0).is_constant() => return true,
            () if is(base, Opcode::Alloca) => self.data.size(base.allocated_type()),
            () if base.is_variable() => self.data.size(base.value_type()),
            () => return false,
        };
        match (length.and_then(Value::as_u64), gep_steps(self.data, gep).last()) {
            (Some(length), Some(&Step::Element { scale, .. })) => {
                length.checked_mul(scale) == Some(size)
            }
            _ => gep.operand_count() == 3 && self.data.size(gep.gep_type()) == size,
        }
    }

    /// Adding an unsigned count must not move a pointer back, nor subtracting one forth. That is all
    /// that the check says beyond `inbounds`. It compares `base + bytes` with `base`.
    fn check_direction(&self, branch: Value, holds: Value) {
        for part in conjuncts(holds) {
            let is_forwards = compares(part, LLVMIntUGE);
            if !(is_forwards || compares(part, LLVMIntULE)) || !is(part.operand(0), Opcode::Add) {
                continue;
            }
            let bytes = part.operand(0).operand(1);
            let count = result_of(bytes, "llvm.smul.").map_or(bytes, |call| call.operand(1));
            let says_so_itself = |user: Value| {
                is(user, Opcode::GetElementPtr) && user.gep_flags() & llvm_sys::LLVMGEPFlagNUW != 0
            };
            let is_plain = match (count.as_u64(), count.ty().int_width()) {
                (Some(bits), Some(width)) => bits == 0 || (bits >> (width - 1) == 0) == is_forwards,
                _ if !count.is_instruction() => false,
                _ if is_forwards => is(count, Opcode::ZExt) || count.users().any(says_so_itself),
                _ => count.name().starts_with("idx.neg") && is(count.operand(1), Opcode::ZExt),
            };
            if !is_plain {
                let rule = if is_forwards { "forwards" } else { "backwards" };
                self.editor.mark(branch, &format!("membound.check.{rule}"), &[count]);
            }
        }
    }

    /// Takes away what only served a check. `own_code` is the metadata that marks such code.
    fn erase_unused(&self, value: Value, own_code: u32, erased: &mut FxHashSet<Value>) {
        if erased.contains(&value)
            || !value.is_instruction()
            || value.metadata(own_code).is_none()
            || value.users().next().is_some()
        {
            return;
        }
        let operands: Vec<Value> = (0..value.operand_count()).map(|i| value.operand(i)).collect();
        erased.insert(value);
        self.editor.erase(value);
        operands.into_iter().for_each(|operand| self.erase_unused(operand, own_code, erased));
    }
}
