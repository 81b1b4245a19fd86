//! A pointer into an array must stay in that array, even if it is a member of a struct or a row of
//! a larger array (C17 6.5.6p8). A member that is a number counts as an array of one.
//!
//! clang's sanitizer checks an index that is applied to the array itself. Where a pointer to the
//! array goes elsewhere, it is confined here, and the executor checks each access through it.

use super::{Annotator, Body, calls, is, made_by, type_within, users_past_casts, without_casts};
use crate::ffi::{Opcode, Type, TypeKind, Value};

/// Whether the pointer is used other than to load or store an element that is named outright.
fn goes_elsewhere(pointer: Value) -> bool {
    pointer.users().any(|user| is_other_use(user, pointer))
}

fn is_other_use(user: Value, pointer: Value) -> bool {
    match user.opcode() {
        Opcode::Load | Opcode::ICmp | Opcode::PtrToInt => false,
        Opcode::Store => user.operand(0) == pointer,
        _ if user.name().starts_with("arrayinit") => false,
        Opcode::GetElementPtr if user.operand_count() == 2 => true,
        Opcode::GetElementPtr | Opcode::BitCast => goes_elsewhere(user),
        _ if calls(user, "llvm.mem") => !user.operand(2).is_constant(),
        _ => !calls(user, "llvm.") && !calls(user, "membound."),
    }
}

/// Such a function is given a string, never a whole struct or table of which that is the start.
fn takes_strings(call: Value) -> bool {
    const FUNCTIONS: &str = "strcpy strncpy stpcpy stpncpy strlcpy strcat strncat strlcat strlen \
                             strcmp strdup strchr strrchr sprintf snprintf vsprintf vsnprintf \
                             strcasecmp strcoll strstr strspn strcspn strpbrk strtok strtok_r \
                             printf fprintf puts fputs sscanf __isoc99_sscanf __isoc23_sscanf \
                             atoi atol atoll atof strtol strtoul strtoll strtoull strtod";
    is(call, Opcode::Call) && FUNCTIONS.split_whitespace().any(|name| call.callee().name() == name)
}

/// An array of one element at most is the old way to write a flexible member.
pub(super) fn is_bounded(ty: Type) -> bool {
    ty.kind() == TypeKind::Array && ty.array_length() > 1
}

/// The innermost member, if the address is that of its start and it is an array or a number. A pointer
/// to a number that comes first may stand for the struct (C17 6.7.2.1p15).
fn member(gep: Value) -> Option<Type> {
    let (mut ty, mut found) = (gep.gep_type(), None);
    for index in (2..gep.operand_count()).map(|position| gep.operand(position)) {
        if ty.kind() == TypeKind::Struct {
            // libstdc++ reads the two counts of a `shared_ptr` as one.
            let is_plain = ty.name().starts_with("struct.") && !index.is_zero();
            ty = ty.field(index.as_u64()? as u32);
            let is_number = matches!(ty.kind(), TypeKind::Integer | TypeKind::IeeeFloat);
            found = (is_bounded(ty) || is_number && is_plain).then_some(ty);
        } else {
            (ty, found) = (ty.element(), found.filter(|_| index.is_zero()));
        }
    }
    found
}

/// The row that `gep` takes an element of. The first row often stands for the whole table: as
/// `&table[0][0]`, or when it is given to `memset` and its kin.
fn row_indexed_by(gep: Value) -> Option<Type> {
    let (row, ty) = (without_casts(gep.operand(0)), gep.gep_type());
    if gep.operand_count() != 3 || !is_bounded(ty) || !is(row, Opcode::GetElementPtr) {
        return None;
    }
    let is_first = row.operand(row.operand_count() - 1).is_zero();
    let is_table = is_first
        && (gep.name().starts_with("arrayidx") && !gep.users().any(takes_strings)
            || users_past_casts(gep).into_iter().any(|user| calls(user, "mem")));
    (row.name().starts_with("arrayidx") && !is_table).then_some(ty)
}

/// The array of characters at the very start of a struct or table.
fn leading_text(whole: Type) -> Option<Type> {
    let first = |ty: &Type| match ty.kind() {
        TypeKind::Struct if ty.field_count() > 0 && ty.name().starts_with("struct.") => {
            Some(ty.field(0))
        }
        TypeKind::Array => Some(ty.element()),
        _ => None,
    };
    let mut parts = std::iter::successors(Some(whole), first).skip(1);
    parts.find(|&ty| is_bounded(ty) && ty.element().int_width() == Some(8))
}

/// An array within a static.
pub(super) struct Part {
    pub(super) array: Type,
    pub(super) start: u64,
    /// Whether it is a row, or the first member of its struct.
    is_first: bool,
}

/// From version 23 on, clang gives a constant address as so many bytes into a static, of this type.
pub(super) fn bytes_into_static(address: Value) -> Option<(Type, u64)> {
    if address.is_variable() {
        return Some((address.value_type(), 0));
    }
    let is_gep = address.is_expression() && address.operation() == Opcode::GetElementPtr;
    let is_in_bytes =
        is_gep && address.operand_count() == 2 && address.gep_type().int_width() == Some(8);
    let variable = is_in_bytes.then(|| address.operand(0)).filter(|it| it.is_variable())?;
    Some((variable.value_type(), address.operand(1).as_u64()?))
}

impl Annotator<'_> {
    pub(super) fn confine_to_fields(&self, body: &Body) {
        for inst in body.code().filter(|inst| inst.opcode() != Opcode::Phi) {
            if is(inst, Opcode::GetElementPtr) && inst.ty().kind() == TypeKind::Pointer {
                if let Some(member) = member(inst).filter(|_| goes_elsewhere(inst)) {
                    let users: Vec<Value> = inst.users().collect();
                    let next = inst.next().expect("a block ends with a terminator");
                    let confined = self.confine(next, inst, member);
                    users.into_iter().for_each(|user| self.editor.redirect(user, inst, confined));
                } else if let Some(row) = row_indexed_by(inst).filter(|_| goes_elsewhere(inst)) {
                    self.confine_operand(inst, inst.operand(0), row);
                }
            }
            self.confine_constants(inst);
        }
    }

    /// The sanitizer lets the position just past an array pass if a struct is copied there, or if it
    /// is written as a sum. In a static, nothing links that check to the access.
    pub(super) fn check_constant_elements(&self, body: &Body) {
        for inst in body.code() {
            let is_past = |at| self.ends_part_of_static(inst.operand(at));
            if (0..inst.operand_count()).any(|at| is_past(at) && self.accesses(inst, at)) {
                self.editor.mark(inst, "membound.check.constant_index", &[self.editor.int(1, 0)]);
            }
        }
    }

    /// The end of a whole variable is left to the executor, which can say more of it.
    fn ends_part_of_static(&self, address: Value) -> bool {
        if !address.is_expression() || address.operation() != Opcode::GetElementPtr {
            return false;
        }
        let (base, last) = (address.operand(0), address.operand_count() - 1);
        let array = match last {
            1 => made_by(base, Opcode::GetElementPtr)
                .and_then(member)
                .filter(|&array| is_bounded(array) && array.element() == address.gep_type()),
            // With typed pointers, a struct that is cast to numbers looks like its first array.
            3.. if address.operand(last - 1).is_zero()
                && type_within(address, last + 1).kind() != TypeKind::Struct =>
            {
                None
            }
            _ => Some(type_within(address, last)).filter(|&array| is_bounded(array)),
        };
        array.is_some_and(|array| {
            address.operand(last).as_u64() == Some(array.array_length())
                && !(base.is_variable()
                    && self.data.size(base.value_type()) == self.data.size(array))
        })
    }

    /// The address of a part of a static is a constant, and that of its first part is its own.
    fn confine_constants(&self, inst: Value) {
        for index in 0..inst.operand_count() {
            let address = inst.operand(index);
            if let Some((whole, offset)) = bytes_into_static(address).filter(|it| it.1 > 0) {
                let size = self.room_in_array(whole, offset, takes_strings(inst));
                if let Some(size) = size.filter(|_| is_other_use(inst, address)) {
                    self.editor.redirect(inst, address, self.confine_bytes(inst, address, size));
                }
                continue;
            }
            let array = if address.is_variable() {
                takes_strings(inst).then(|| leading_text(address.value_type())).flatten()
            } else if address.is_expression() && address.operation() == Opcode::GetElementPtr {
                let whole = type_within(address, address.operand_count());
                let text = || constant_row(address).or_else(|| leading_text(whole));
                member(address).or_else(|| takes_strings(inst).then(text)?)
            } else {
                None
            };
            if let Some(array) = array.filter(|_| is_other_use(inst, address)) {
                self.confine_operand(inst, address, array);
            }
        }
    }

    fn confine_operand(&self, user: Value, start: Value, array: Type) {
        let confined = self.confine(user, start, array);
        self.editor.redirect(user, start, confined);
    }

    fn confine(&self, before: Value, start: Value, array: Type) -> Value {
        self.confine_bytes(before, start, self.data.size(array))
    }

    fn confine_bytes(&self, before: Value, start: Value, size: u64) -> Value {
        self.editor.call(
            before,
            "membound.confine",
            &[start, self.editor.int(64, size)],
            start.ty(),
        )
    }

    /// An array that starts a struct or a table may stand for the whole, unless it is given as a string.
    fn room_in_array(&self, whole: Type, offset: u64, is_text: bool) -> Option<u64> {
        let Part { array, start, is_first } = self.array_at(whole, offset)?;
        let is_meant = if is_text {
            array.element().int_width() == Some(8)
        } else {
            !is_first && start == offset
        };
        is_meant.then(|| start + self.data.size(array) - offset)
    }

    /// The innermost one that has the byte, short of the whole.
    pub(super) fn array_at(&self, whole: Type, offset: u64) -> Option<Part> {
        let (mut ty, mut start, mut found) = (whole, 0, None);
        loop {
            let (inner, skipped, is_first) = match ty.kind() {
                TypeKind::Struct if ty.name().starts_with("struct.") => {
                    let at = |index| self.data.field_offset(ty, index);
                    let index = (0..ty.field_count()).rfind(|&it| start + at(it) <= offset)?;
                    (ty.field(index), at(index), index == 0)
                }
                TypeKind::Array => {
                    let stride = self.data.size(ty.element());
                    (ty.element(), (offset - start).checked_div(stride)? * stride, true)
                }
                _ => return found,
            };
            (ty, start) = (inner, start + skipped);
            if offset >= start + self.data.size(ty) || offset >= self.data.size(whole) {
                return None;
            }
            if is_bounded(ty) {
                found = Some(Part { array: ty, start, is_first });
            }
        }
    }
}

/// A row of characters in a static table, if the address is that of its start.
fn constant_row(gep: Value) -> Option<Type> {
    let table = gep.gep_type();
    let row = (table.kind() == TypeKind::Array).then(|| table.element())?;
    let is_start = gep.operand_count() == 3 || gep.operand_count() == 4 && gep.operand(3).is_zero();
    let is_text = is_bounded(row) && row.element().int_width() == Some(8);
    (is_start && is_text).then_some(row)
}
