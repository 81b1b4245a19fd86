//! Spells out, before a function is lowered, the rules of C that clang's output only hints at.
//!
//! The hints are debug info, the names that clang gives its values, and its sanitizers' checks.
//! Each pass adds calls: of `llvm.membound.*`, which the lowering turns into instructions, or of
//! `membound.*`, which the executor defines. None takes a check away.

mod body;
mod cast_targets;
mod casts;
mod const_members;
mod containers;
mod destructors;
mod fields;
mod own_class;
mod processor;
mod progress;
mod read_only;
mod sanitizers;
mod scopes;
mod struct_copies;
mod unassigned;
mod variadic;

use membound_ir::{Language, Origin, Style};

use self::body::Body;
use crate::ffi::{
    Attribute, DataLayout, Editor, Opcode, Session, Shape, SourceType, Type, TypeKind, Value,
};
use crate::link::Facts;

/// The markers that the lowering knows, without `llvm.`.
pub(crate) mod marker {
    /// A slot without lifetime markers comes into scope, goes out of it, or is declared again.
    pub const BEGIN: &str = "membound.begin";
    pub const END: &str = "membound.end";
    pub const FORGET: &str = "membound.forget";
    /// Arithmetic with `nsw`. An instruction with constant operands would be folded.
    pub const ADD: &str = "membound.add";
    pub const SUB: &str = "membound.sub";
    pub const MUL: &str = "membound.mul";
    /// The jump that follows ends a round of a loop that must not go on without side effects.
    pub const PROGRESS: &str = "membound.progress";
    /// These come first in a function, and speak of all of it.
    pub const OPTIMISED: &str = "membound.optimised";
    pub const KEEP_LOCALS: &str = "membound.keep_locals";
}

struct Annotator<'a> {
    session: &'a Session,
    data: &'a DataLayout,
    editor: Editor,
}

/// Is called once for a function, after its body is read.
pub(crate) fn function(session: &Session, data: &DataLayout, facts: Facts, function: Value) {
    if facts.origin != Origin::User {
        return;
    }
    if facts.style == Style::Optimised {
        mark_entry(function, marker::OPTIMISED);
    } else if facts.language == Language::C {
        let annotator = Annotator { session, data, editor: Editor::new(function) };
        annotator.simplify_sanitizer_checks(&Body::of(function));
        annotator.answer_feature_tests(&Body::of(function));
        let body = Body::of(function);
        let locals = body.code().flat_map(|it| session.declarations_before(it));
        // A local that is built in the caller's variable is declared at a slot that points there.
        let locals: Vec<_> = locals.filter(|local| local.slot.name() != "result.ptr").collect();
        annotator.mark_scopes(&body, &locals);
        annotator.seal_constants(&body, &locals);
        annotator.check_member_assignments(function, &body, &locals);
        annotator.align_casts(&body);
        annotator.align_struct_copies(&body);
        annotator.check_constant_elements(&body);
        annotator.confine_to_fields(&body);
        annotator.check_variadic_reads(&body);
        annotator.mark_progress(&body);
        annotator.note_own_class(function, &body);
        annotator.mark_string_length(function, &body);
        annotator.mark_destroyed_elements(function, &body);
        annotator.mark_destroyed_members(function, &body);
        annotator.check_assignments(&Body::of(function), &locals);
    }
}

/// Runs `lower` while the function is marked to keep its locals in memory.
pub(crate) fn keeping_locals<T>(function: Value, lower: impl FnOnce() -> T) -> T {
    let mark = mark_entry(function, marker::KEEP_LOCALS);
    let lowered = lower();
    mark.into_iter().for_each(|mark| Editor::new(function).erase(mark));
    lowered
}

fn mark_entry(function: Value, marker: &str) -> Option<Value> {
    let first = function.first_block()?.first()?;
    Some(Editor::new(function).mark(first, &format!("llvm.{marker}"), &[]))
}

impl Annotator<'_> {
    fn mark(&self, before: Value, marker: &str, args: &[Value]) {
        self.editor.mark(before, &format!("llvm.{marker}"), args);
    }

    /// By debug info, in which `this` is the first parameter of a member function.
    fn pointee_of_parameter(&self, function: Value, position: usize) -> Option<SourceType> {
        let signature = self.session.source_function(function)?.signature();
        let parameter = (*signature.get(position + 1)?)?.plain();
        parameter.base().filter(|_| parameter.shape() == Shape::Pointer)
    }

    /// Of a call's argument, or of a function's parameter.
    fn attribute(&self, holder: Value, position: u32, name: &str) -> Option<Attribute> {
        let kind = self.session.attribute_kind(name);
        holder.attributes(position + 1).into_iter().find(|it| !it.is_string() && it.kind() == kind)
    }

    /// Whether the instruction itself reads or writes memory through this operand.
    fn accesses(&self, inst: Value, operand: u32) -> bool {
        match inst.opcode() {
            Opcode::Load => true,
            Opcode::Store => operand == 1,
            _ if calls(inst, "llvm.memcpy") => inst.operand(2).as_u64().is_some_and(|len| len > 0),
            Opcode::Call | Opcode::Invoke => {
                operand < inst.arg_count() && self.has_attribute(inst, operand, "byval")
            }
            _ => false,
        }
    }

    fn has_attribute(&self, holder: Value, position: u32, name: &str) -> bool {
        self.attribute(holder, position, name).is_some()
    }
}

/// The value, if an instruction or a constant expression of this kind computes it.
fn made_by(value: Value, opcode: Opcode) -> Option<Value> {
    let is_computed = value.is_instruction() || value.is_expression();
    (is_computed && value.operation() == opcode).then_some(value)
}

fn is(value: Value, opcode: Opcode) -> bool {
    value.is_instruction() && value.opcode() == opcode
}

fn calls(value: Value, prefix: &str) -> bool {
    (is(value, Opcode::Call) || is(value, Opcode::Invoke))
        && value.callee().name().starts_with(prefix)
}

/// Bitcode with typed pointers has casts between them.
fn without_casts(mut pointer: Value) -> Value {
    while is(pointer, Opcode::BitCast) {
        pointer = pointer.operand(0);
    }
    pointer
}

/// The type that a `getelementptr` has come to before its operand at `position`.
fn type_within(gep: Value, position: u32) -> Type {
    (2..position).map(|at| gep.operand(at)).fold(gep.gep_type(), |ty, index| match ty.kind() {
        TypeKind::Struct => ty.field(index.as_u64().unwrap_or(0) as u32),
        _ => ty.element(),
    })
}

/// The users of a pointer and of its casts, less the casts themselves.
fn users_past_casts(pointer: Value) -> Vec<Value> {
    let each = |user| if is(user, Opcode::BitCast) { users_past_casts(user) } else { vec![user] };
    pointer.users().flat_map(each).collect()
}

/// Whether the call only says when a slot is live.
fn is_lifetime_marker(inst: Value) -> bool {
    calls(inst, "llvm.lifetime.")
        || [marker::BEGIN, marker::END, marker::FORGET].iter().any(|name| is_marker(inst, name))
}

fn is_marker(inst: Value, marker: &str) -> bool {
    is(inst, Opcode::Call) && inst.callee().name().strip_prefix("llvm.") == Some(marker)
}
