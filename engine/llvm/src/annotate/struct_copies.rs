//! A struct that is copied whole through a cast of an array must be aligned too (C17 6.3.2.3p7).
//!
//! clang gives that side of the copy the array's alignment, and checks nothing. The other side often
//! has just the struct's. Otherwise only its members are known, and nothing says whether it is
//! packed. An address that is not aligned for those then rules out a proof, and is no finding.

use super::{Annotator, Body, calls, is, made_by, without_casts};
use crate::ffi::{Declaration, Module, Opcode, Shape, SourceType, Type, TypeKind, Value};

/// The most bytes of a struct that are passed in registers.
const MOST_IN_REGISTERS: u64 = 16;

/// The slots of clang's own that it aligns for their type and no further.
const TEMPORARIES: [&str; 4] = ["retval", "tmp", "ref.tmp", ".compoundliteral"];

/// The alignment of the type, unless it is packed without that changing its layout.
fn unpacked_alignment(ty: SourceType) -> u64 {
    if let Some(align) = ty.aliases().map(SourceType::align).find(|&align| align > 0) {
        return align;
    }
    let ty = ty.plain();
    let align = if ty.has_members() {
        let of_member = |it: SourceType| Some((it.offset(), unpacked_alignment(it.base()?)));
        let members = ty.members().into_iter().filter(|it| it.is_field() || it.is_plain_base());
        let members: Vec<_> = members.filter_map(of_member).collect();
        let is_natural = members.iter().all(|(offset, align)| offset % align == 0);
        members.iter().map(|&(_, align)| align).max().filter(|_| is_natural)
    } else if ty.shape() == Shape::Array {
        ty.base().map(unpacked_alignment)
    } else {
        Some(ty.size()).filter(|size| size.is_power_of_two())
    };
    align.filter(|&align| ty.size().is_multiple_of(align)).unwrap_or(1)
}

/// The most that a struct of such a size may ask for, of those that the module casts a pointer to.
fn most_alignment(module: Module, fits: impl Fn(u64) -> bool) -> u64 {
    let pointers = module.types_of_casts().map(SourceType::plain);
    let targets = pointers.filter(|ty| ty.shape() == Shape::Pointer).filter_map(SourceType::base);
    let structs = targets.filter(|ty| ty.plain().has_members() && fits(ty.plain().size()));
    structs.map(unpacked_alignment).max().unwrap_or(1)
}

fn is_pair(ty: Type) -> bool {
    ty.kind() == TypeKind::Struct && ty.field_count() == 2 && ty.name().is_empty()
}

/// Whether clang knows no more of the address's alignment than that of its type.
fn is_aligned_by_type(address: Value, locals: &[Declaration]) -> bool {
    let address = without_casts(address);
    if !is(address, Opcode::Alloca) {
        return is(address, Opcode::Load) || address.name() == "agg.result";
    }
    match locals.iter().find(|local| local.slot == address) {
        Some(local) => {
            !local.sets_alignment() && local.ty().is_some_and(|it| it.plain().has_members())
        }
        None => TEMPORARIES.contains(&address.name().trim_end_matches(char::is_numeric)),
    }
}

impl Annotator<'_> {
    pub(super) fn align_struct_copies(&self, body: &Body, locals: &[Declaration]) {
        let [of_number, of_struct] =
            ["tbaa", "tbaa.struct"].map(|it| self.session.metadata_kind(it));
        for inst in body.code().filter(|inst| inst.debug_location().is_some()) {
            if calls(inst, "llvm.memcpy.") && inst.metadata(of_struct).is_some() {
                self.align_side(inst, [0, 1], locals);
                self.align_side(inst, [1, 0], locals);
            } else if is(inst, Opcode::Load) && inst.metadata(of_number).is_none() {
                self.align_argument(inst);
            }
        }
    }

    fn align_side(&self, copy: Value, [own, other]: [u32; 2], locals: &[Declaration]) {
        let (address, source) = (copy.operand(own), copy.operand(other));
        let Some(size) = copy.operand(2).as_u64() else { return };
        if !self.is_cast_of_array(address, size) {
            return;
        }
        let given = |side| self.attribute(copy, side, "align").map_or(1, |it| it.number());
        // A constant may have lost its way through a packed struct, of which this one is a member.
        let (marker, align) = if is_aligned_by_type(source, locals) && !address.is_constant() {
            ("membound.check.aligned", given(other))
        } else {
            let most = most_alignment(copy.block().function().module(), |it| it == size);
            let bound = if self.is_cast_of_array(source, size) { most } else { given(other) };
            ("membound.doubt.aligned", most.min(bound))
        };
        if given(own) < align {
            self.editor.mark(copy, marker, &[address, self.editor.int(64, align)]);
        }
    }

    /// A small struct is passed as one number, or as the two members of a struct without a name.
    fn align_argument(&self, load: Value) {
        let is_first_half = |gep: &Value| {
            gep.operand_count() == 3 && gep.operand(2).is_zero() && is_pair(gep.gep_type())
        };
        let pair = made_by(load.operand(0), Opcode::GetElementPtr).filter(is_first_half);
        let address = pair.unwrap_or(load).operand(0);
        let size = self.data.size(load.ty());
        let is_passed = |user| is(user, Opcode::Call) || is(user, Opcode::Invoke);
        if !load.users().any(is_passed) || !self.is_cast_of_array(address, size) {
            return;
        }
        let sizes = pair.map_or(size..=size, |_| size + 1..=MOST_IN_REGISTERS);
        let most = most_alignment(load.block().function().module(), |it| sizes.contains(&it));
        if u64::from(load.alignment()) < most {
            self.editor.mark(load, "membound.doubt.aligned", &[address, self.editor.int(64, most)]);
        }
    }
}
