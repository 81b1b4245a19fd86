//! Checks of Rust variables against their types, which only full debug info has.
//!
//! Instructions alone show no reference that is never used, nor that an array must be initialized.

use membound_ir::{Align, Class, Language, Promises, Style, std_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::calls;
use super::{Lowerer, Result, Scalar};
use crate::ffi::{Opcode, Shape, SourceType, Value, Variable};
use crate::link::Modules;

/// The variables of a function that stay in their slots.
#[derive(Default)]
pub(super) struct Variables {
    by_slot: FxHashMap<Value, Variable>,
    /// The slots that no instruction has mentioned yet.
    unused: FxHashSet<Value>,
}

impl Variables {
    pub fn type_in(&self, slot: Value) -> Option<SourceType> {
        self.by_slot.get(&slot).filter(|variable| variable.fills_slot())?.ty()
    }
}

/// std's generic functions are left out: they get their references from the code that is checked,
/// and would only repeat its checks many times over.
pub(super) fn are_checked(modules: &Modules, function: Value, style: Style) -> bool {
    (modules.facts(function.module()).language, style) == (Language::Rust, Style::AsWritten)
        && function.subprogram().is_some_and(|scope| !modules.std_files.file_of(scope).is_std)
}

/// Whether the type has no byte that may be uninitialized.
fn is_solid(ty: SourceType) -> bool {
    match ty.shape() {
        Shape::Array => ty.base().is_some_and(is_solid),
        Shape::Pointer | Shape::Primitive => true,
        _ => false,
    }
}

/// Whether `inst` stores to the slot or to one of its fields.
fn stores_to(inst: Value, slot: Value) -> bool {
    let is_field = |at: Value| {
        at.is_instruction() && at.opcode() == Opcode::GetElementPtr && at.operand(0) == slot
    };
    inst.opcode() == Opcode::Store && (inst.operand(1) == slot || is_field(inst.operand(1)))
}

fn is_reference(ty: SourceType) -> bool {
    ty.name().starts_with('&')
}

/// A reference, raw pointer or box to a trait object, or to a struct that ends in one.
fn has_vtable(ty: SourceType) -> bool {
    ty.shape() == Shape::Struct
        && (ty.name().starts_with(['&', '*']) || std_name::BOX.matches(&ty.name()))
        && ty.members().last().is_some_and(|member| member.name() == "vtable")
}

fn reference_to(ty: SourceType) -> Promises {
    let (align, dereferenceable) = (Align::from_bytes(ty.align()), ty.size());
    Promises { defined: true, non_null: true, align, dereferenceable, ranges: Vec::new() }
}

impl Lowerer<'_> {
    /// A variable that is assigned once is declared right after the store of its value. Of other
    /// stores nothing tells whether they are of the variable's type or go through a raw pointer.
    pub(super) fn check_declared_variables(&mut self, inst: Value) -> Result<()> {
        if self.variables.is_none() {
            return Ok(());
        }
        for variable in self.importer.linker.modules.session.variables_before(inst) {
            let (slot, Some(ty)) = (variable.slot, variable.ty()) else { continue };
            let is_assigned = inst.previous().is_some_and(|previous| stores_to(previous, slot));
            if is_assigned && (is_reference(ty) || has_vtable(ty)) && variable.fills_slot() {
                let slot = self.scalar(slot)?;
                self.check_reference(slot, ty);
            } else if ty.shape().is_aggregate() {
                let variables = self.variables.get_or_insert_default();
                variables.by_slot.insert(slot, variable);
                // A parameter that is passed in memory has its value already.
                let is_local = slot.is_instruction() && slot.opcode() == Opcode::Alloca;
                variables.unused.extend((is_local && !is_assigned).then_some(slot));
            }
        }
        Ok(())
    }

    /// Gives loops the names with which their invariants are printed.
    pub(super) fn name_variables(&mut self, function: Value) {
        if self.draft.style != Style::AsWritten || !self.draft.has_loops() {
            return;
        }
        let blocks = std::iter::successors(function.first_block(), |block| block.next());
        let code = blocks.flat_map(|b| std::iter::successors(b.first(), |inst| inst.next()));
        let session = &self.importer.linker.modules.session;
        for variable in code.flat_map(|inst| session.variables_before(inst)) {
            let slot = self.values.get(&variable.slot).and_then(|lanes| lanes.first());
            let (name, address) = (variable.name(), slot.and_then(|slot| slot.operand.reg()));
            if let Some(address) = address.filter(|_| !name.is_empty() && variable.fills_slot()) {
                self.draft.name_variable(address, &name);
            }
        }
    }

    fn word_at(&mut self, start: Scalar, index: u32) -> Scalar {
        self.load(start.width, start, index * start.width / 8, Align(0))
    }

    /// `None` is a type that rustc describes in some other way, which goes unchecked.
    fn check_reference(&mut self, slot: Scalar, ty: SourceType) -> Option<()> {
        let start = self.word_at(slot, 0);
        if ty.shape() == Shape::Pointer {
            self.require(&[start], &reference_to(ty.base()?));
            return Some(());
        }
        let [data, extra] = ty.members()[..] else { return None };
        let (referent, metadata) = (data.base()?.base()?, self.word_at(slot, 1));
        let name = ty.name();
        let target = name.strip_prefix("&mut ").unwrap_or(&name[1..]);
        let (head, count, each) = if extra.name() == "vtable" {
            self.require(&[metadata], &reference_to(extra.base()?.base()?));
            self.call_named("membound.require_vtable", &[(Class::Pointer, metadata)], &[]);
            // A struct that ends in a trait object may be packed, and a raw pointer may dangle.
            if !is_reference(ty) || !target.trim_start_matches('(').starts_with("dyn ") {
                return None;
            }
            // A vtable has the destructor, the size and the alignment first.
            let align = self.word_at(metadata, 2);
            let args = [(Class::Int, start), (Class::Int, align)];
            self.call_named("membound.require_aligned", &args, &[]);
            (0, self.word_at(metadata, 1), 1)
        } else if target == "str" || target.starts_with('[') {
            (0, metadata, referent.size())
        } else {
            // The slice that ends a struct is an array of no size, or in Rust 1.95 one element.
            let tail = *referent.members().last()?;
            let element = match tail.base()? {
                slice if slice.shape() == Shape::Array && slice.size() == 0 => slice.base()?,
                element => (element.shape() == Shape::Primitive).then_some(element)?,
            };
            (tail.offset(), metadata, element.size())
        };
        let [head, each] = [head, each].map(|bytes| self.int(start.width, bytes.into()));
        let args =
            [(Class::Pointer, start), (Class::Int, head), (Class::Int, count), (Class::Int, each)];
        self.call_named("membound.require_referent", &args, &[]);
        Some(())
    }

    /// The variable that `inst` gives its first value, if any. A variable's address cannot be taken
    /// before it has a value, so a write that is its first use is of its own type.
    pub(super) fn first_written_by(&mut self, inst: Value) -> Option<Value> {
        let unused = &mut self.variables.as_mut()?.unused;
        if unused.is_empty() || calls(inst, "llvm.lifetime.") {
            return None;
        }
        let target = match inst.opcode() {
            Opcode::Store => Some(inst.operand(1)),
            _ => calls(inst, "llvm.memcpy.").then(|| inst.operand(0)),
        };
        let first = target.filter(|slot| unused.contains(slot));
        for index in 0..inst.operand_count() {
            unused.remove(&inst.operand(index));
        }
        first
    }

    /// Comes after `write`, which gives the variable in `slot` its first value.
    pub(super) fn check_first_write(&mut self, write: Value, slot: Value) -> Result<()> {
        let ty = self.variables.as_ref().and_then(|variables| variables.type_in(slot));
        if let Some(array) = ty.filter(|&ty| is_solid(ty))
            && calls(write, "llvm.memcpy.")
            && write.operand(2).as_u64() == Some(array.size())
            && !write.operand(1).is_global()
        {
            let source = self.scalar(write.operand(1))?;
            self.require_initialized(source, array.size());
        }
        self.finish_transmute(write, slot)
    }
}
