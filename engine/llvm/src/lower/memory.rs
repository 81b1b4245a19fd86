//! Stack slots, loads, stores and address computations.

use membound_ir::{
    AccessMode, Align, Class, Constant, Draft, Flags, Inst, Language, Overlap, Passing, Style,
};
use membound_ops::Signedness;
use smallvec::smallvec;

use super::atomics::mode_of;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::annotate::marker;
use crate::attributes::Traits;
use crate::constants::{Step, gep_steps};
use crate::ffi::{Opcode, Type, TypeKind, Value};
use crate::layout::Part;

/// What the lifetime markers of a slot do. Those of any other slot forget its contents.
#[derive(Clone, Copy)]
pub(super) enum Markers {
    BeginAndEnd { size: u64, align: Align },
    OnlyEnd,
}

pub(super) fn align_of(access: Value) -> Align {
    Align::from_bytes(access.alignment().into())
}

pub(super) fn calls(inst: Value, prefix: &str) -> bool {
    inst.opcode() == Opcode::Call && inst.callee().name().starts_with(prefix)
}

/// Bitcode with typed pointers reaches the marker through a cast.
fn has_start_marker(pointer: Value) -> bool {
    pointer.users().any(|user| {
        calls(user, "llvm.lifetime.start")
            || calls(user, "llvm.") && user.callee().name().ends_with(marker::BEGIN)
            || user.opcode() == Opcode::BitCast && has_start_marker(user)
    })
}

impl Lowerer<'_> {
    /// Copies a `byval` parameter.
    pub(super) fn receive(&mut self, param: Lanes, traits: &Traits) -> Lanes {
        let (Passing::ByValue(size), [from]) = (traits.passing, &param[..]) else { return param };
        let align = traits.promises.align;
        let copy = self.slot(size, align);
        let len = self.int(copy.width, size.into()).operand;
        let (to, from, overlap) = (copy.operand, from.operand, Overlap::Allowed);
        self.push(Inst::Copy { overlap, to_align: align, from_align: Align(0), to, from, len });
        smallvec![copy]
    }

    fn slot(&mut self, size: u64, align: Align) -> Scalar {
        let count = self.int(self.pointer_width(), 1);
        self.define(count.width, |dst| Inst::Slot {
            is_dynamic: false,
            align,
            dst,
            size,
            count: count.operand,
        })
    }

    pub(super) fn alloca(&mut self, inst: Value) -> Result<Lanes> {
        let (size, align) =
            (self.importer.layouts.data.size(inst.allocated_type()), align_of(inst));
        let width = self.pointer_width();
        let total = inst.operand(0).as_u64().and_then(|count| count.checked_mul(size));
        let Some(size) = total.filter(|_| self.current == Draft::ENTRY) else {
            let count = self.scalar(inst.operand(0))?;
            let count = self.resize(Signedness::Unsigned, count, width).operand;
            let is_dynamic = total.is_none();
            let slot = |dst| Inst::Slot { is_dynamic, align, dst, size, count };
            return Ok(smallvec![self.define(width, slot)]);
        };
        if self.draft.style == Style::Optimised {
            return Ok(smallvec![self.slot(size, align)]);
        }
        let (slot, markers) = if has_start_marker(inst) {
            let src = self.undefined(width).operand;
            (
                self.define(width, |dst| Inst::Move { dst, src }),
                Markers::BeginAndEnd { size, align },
            )
        } else {
            (self.slot(size, align), Markers::OnlyEnd)
        };
        self.slots.extend(slot.operand.reg().map(|reg| (reg, markers)));
        Ok(smallvec![slot])
    }

    pub(super) fn lifetime_start(&mut self, pointer: Scalar) {
        let Some(dst) = pointer.operand.reg() else { return };
        self.push(match self.slots.get(&dst) {
            Some(&Markers::BeginAndEnd { size, align }) => Inst::BeginSlot { align, dst, size },
            _ => Inst::ClearSlot { slot: pointer.operand },
        });
    }

    pub(super) fn lifetime_end(&mut self, pointer: Scalar) {
        let Some(slot) = pointer.operand.reg() else { return };
        self.push(match self.slots.get(&slot) {
            Some(_) => Inst::EndSlot { slot },
            None => Inst::ClearSlot { slot: pointer.operand },
        });
    }

    pub(super) fn load(
        &mut self,
        width: u32,
        pointer: Scalar,
        offset: u32,
        align: Align,
    ) -> Scalar {
        self.load_as(AccessMode::Plain, width, pointer, offset, align)
    }

    pub(super) fn store(&mut self, value: Scalar, pointer: Scalar, offset: u32, align: Align) {
        self.store_as(AccessMode::Plain, value, pointer, offset, align);
    }

    pub(super) fn load_as(
        &mut self,
        mode: AccessMode,
        width: u32,
        pointer: Scalar,
        offset: u32,
        align: Align,
    ) -> Scalar {
        let align = align.at(offset.into());
        self.define(width, |dst| Inst::Load {
            mode,
            width,
            align,
            dst,
            ptr: pointer.operand,
            offset,
        })
    }

    pub(super) fn store_as(
        &mut self,
        mode: AccessMode,
        value: Scalar,
        pointer: Scalar,
        offset: u32,
        align: Align,
    ) {
        let (width, align) = (value.width, align.at(offset.into()));
        self.push(Inst::Store {
            mode,
            width,
            align,
            src: value.operand,
            ptr: pointer.operand,
            offset,
        });
    }

    pub(super) fn load_value(
        &mut self,
        mode: AccessMode,
        ty: Type,
        pointer: Scalar,
        align: Align,
    ) -> Result<Lanes> {
        let parts = self.importer.layouts.parts(ty)?;
        if is_bit_packed(ty, &parts)? {
            let width = parts[0].ty.width;
            let whole = self.load_as(mode, width * parts.len() as u32, pointer, 0, align);
            return Ok(self.regroup(&[whole], width));
        }
        Ok(parts
            .iter()
            .map(|part| self.load_as(mode, part.ty.width, pointer, part.offset, align))
            .collect())
    }

    pub(super) fn load_instruction(&mut self, inst: Value) -> Result<Lanes> {
        let pointer = self.scalar(inst.operand(0))?;
        let lanes = self.load_value(mode_of(inst), inst.ty(), pointer, align_of(inst))?;
        self.require(&lanes, &self.importer.attributes.of_load(inst));
        Ok(lanes)
    }

    pub(super) fn store_instruction(&mut self, inst: Value) -> Result<Lanes> {
        let (mut lanes, pointer) = (self.lanes(inst.operand(0))?, self.scalar(inst.operand(1))?);
        let ty = inst.operand(0).ty();
        let parts = self.importer.layouts.parts(ty)?;
        if is_bit_packed(ty, &parts)? {
            lanes = self.regroup(&lanes, parts[0].ty.width * parts.len() as u32);
        }
        for (lane, part) in lanes.into_iter().zip(parts.iter()) {
            self.store_as(mode_of(inst), lane, pointer, part.offset, align_of(inst));
        }
        self.announce_assignment(inst);
        Ok(Lanes::new())
    }

    /// `inbounds` binds every partial sum, so constant steps are only added up while they go one
    /// way: then the sums that are skipped lie between two that are checked.
    pub(super) fn element_pointer(&mut self, gep: Value) -> Result<Lanes> {
        let known = [
            (llvm_sys::LLVMGEPFlagInBounds, Flags::IN_BOUNDS),
            (llvm_sys::LLVMGEPFlagNUSW, Flags::NO_SIGNED_WRAP),
            (llvm_sys::LLVMGEPFlagNUW, Flags::NO_UNSIGNED_WRAP),
        ];
        let set = known.into_iter().filter(|(bit, _)| gep.gep_flags() & bit != 0);
        let mut flags = set.fold(Flags::NONE, |flags, (_, flag)| flags | flag);
        let steps = gep_steps(&self.importer.layouts.data, gep);
        if self.draft.language == Language::C && matches!(steps.get(1), Some(Step::Field { .. })) {
            flags = flags | Flags::TO_MEMBER;
        }
        if let Some(address) = self.address_within_global(gep.operand(0), &steps) {
            return Ok(smallvec![address]);
        }

        let count = self.importer.layouts.parts(gep.ty())?.len();
        let mut pointers: Lanes =
            self.lanes(gep.operand(0))?.iter().copied().cycle().take(count).collect();
        let limit = 1i128 << (self.pointer_width() - 1);
        let advance = |this: &mut Self, pointers: &mut Lanes, bytes: i128| {
            for pointer in pointers.iter_mut().filter(|_| bytes != 0) {
                let index = this.int(pointer.width, bytes as u128);
                *pointer = this.offset(flags, *pointer, index, 1);
            }
        };
        let mut sum = 0;
        for step in steps {
            match (step.constant().filter(|bytes| bytes.abs() < limit), step) {
                (Some(bytes), _) if bytes.signum() * sum >= 0 && (sum + bytes).abs() < limit => {
                    sum += bytes
                }
                (Some(bytes), _) => {
                    advance(self, &mut pointers, std::mem::replace(&mut sum, bytes))
                }
                (None, Step::Element { index, scale }) => {
                    advance(self, &mut pointers, std::mem::take(&mut sum));
                    let indices = self.lanes(index)?;
                    for (pointer, &index) in pointers.iter_mut().zip(indices.iter().cycle()) {
                        *pointer = self.offset(flags, *pointer, index, scale);
                    }
                }
                (None, Step::Field { .. }) => {
                    return Err("a field beyond the address space".to_owned());
                }
            }
        }
        advance(self, &mut pointers, sum);
        Ok(pointers)
    }

    /// The size and alignment of `value`, if it is a variable that nothing displaces.
    pub(super) fn extent_of_global(&mut self, value: Value) -> Option<(u64, Align)> {
        (value.is_variable() && self.importer.linker.is_own_definition(value))
            .then(|| (self.importer.layouts.data.size(value.value_type()), align_of(value)))
    }

    /// A constant for an address that breaks no flag.
    fn address_within_global(&mut self, base: Value, steps: &[Step]) -> Option<Scalar> {
        let (size, _) = self.extent_of_global(base).filter(|_| !base.is_thread_local())?;
        let offset = steps.iter().try_fold(0u64, |sum, step| {
            sum.checked_add(step.constant()?.try_into().ok()?).filter(|&sum| sum <= size)
        })?;
        let symbol = self.importer.linker.resolve(base)?;
        let operand = self.draft.constant(Constant::Address { symbol, offset });
        Some(Scalar { operand, width: self.pointer_width() })
    }
}

fn is_bit_packed(ty: Type, parts: &[Part]) -> Result<bool> {
    let is_packed =
        parts.iter().any(|p| p.ty.class == Class::Lane && !p.ty.width.is_multiple_of(8));
    if is_packed && ty.kind() != TypeKind::Vector {
        return Err(format!("an access to memory of type `{}`", ty.text()));
    }
    Ok(is_packed)
}
