//! The rules of C and C++ that no instruction stands for. The importer adds a call wherever one applies.

use membound_ir::{Align, Flags, Ranges, ReadOnlyBy, ReadOnlyPart};
use membound_ops::Comparison;

use super::arguments::Arguments;
use super::downcasts::{check_downcast, note_class};
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Gap, Rule, Use};
use crate::outcome::FindingKind;
use crate::semantics::offset::offset;
use crate::semantics::{
    attached, check_alignment, defined_integer, is_misaligned, known, resolve, slots_behind,
};
use crate::value::{Region, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Accessed,
    PointedTo,
}

#[derive(Clone, Copy)]
pub enum Marker {
    /// The argument must not be zero.
    Holds(Rule),
    /// The first argument compares so with the second, which is the length of an array.
    Index(Comparison, Element),
    /// The argument is an unsigned count that is added, or the negation of one that is subtracted.
    Forwards,
    Backwards,
    /// Gives a pointer that is good for the array at its start, of so many bytes.
    Confine,
    /// A `const` local has got its value.
    Seal,
    /// Ranges of a local are read-only while another slot is sealed.
    ConstantMember,
    /// What a variable holds before it is assigned.
    Garbage,
    SaveStack,
    RestoreStack,
    SideEffect,
    /// The pointer must be aligned to so many bytes.
    Aligned,
    /// The same, unless the struct that it points to is packed, which is not known.
    AlignedUnlessPacked,
    /// A C++ vector has a new size. libstdc++ itself makes this call.
    Resized,
    /// A C++ string may write beyond its length, or has its new length.
    StringOpens,
    StringSettles,
    /// So many bytes, at this distance from the pointer, were members of an object that is destroyed.
    Destroyed,
    /// An object, its vtable, and the class that it must be of.
    Downcast,
    /// The object of a constructor or destructor, and the vtable of that function's class.
    OwnClass,
}

impl Marker {
    pub fn named(name: &str) -> Option<Marker> {
        use Marker::*;
        match name {
            "membound_side_effect" => return Some(SideEffect),
            "__sanitizer_annotate_contiguous_container" => return Some(Resized),
            _ => {}
        }
        Some(match name.strip_prefix("membound.")? {
            "check.division" => Holds(Rule::Division),
            "check.float_cast" => Holds(Rule::FloatCast),
            "check.shift" => Holds(Rule::ShiftCount),
            "check.shifted" => Holds(Rule::SignedShift),
            "check.array_length" => Holds(Rule::ArrayLength),
            "check.argument" => Holds(Rule::NonNullArgument),
            "check.constant_index" => Holds(Rule::ConstantIndex),
            "check.assigned" => Holds(Rule::ReadBeforeAssignment),
            "check.const_member" => Holds(Rule::ConstMember),
            "check.index" => Index(Comparison::ULt, Element::Accessed),
            "check.far_index" => Index(Comparison::ULe, Element::Accessed),
            "check.position" => Index(Comparison::ULe, Element::PointedTo),
            "check.forwards" => Forwards,
            "check.backwards" => Backwards,
            "check.cast" => Holds(Rule::MisalignedCast),
            "check.aligned" => Aligned,
            "doubt.aligned" => AlignedUnlessPacked,
            "check.downcast" => Downcast,
            "own_class" => OwnClass,
            "string.opens" => StringOpens,
            "string.settles" => StringSettles,
            "destroyed" => Destroyed,
            "confine" => Confine,
            "seal" => Seal,
            "constant_member" => ConstantMember,
            "garbage" => Garbage,
            "save_stack" => SaveStack,
            "restore_stack" => RestoreStack,
            _ => return None,
        })
    }

    pub fn apply(self, gate: &mut Gate, arguments: &Arguments) -> Step<Option<Value>> {
        use Marker::*;
        let (width, guard) = (arguments.width(0), gate.cx().guard());
        let (next_slot, cx) = (gate.serials().next(Region::Stack), gate.cx());
        match (self, arguments.values(), arguments.results()) {
            (Holds(rule), &[holds], []) => check_rule(cx, rule, width, holds)?,
            (Index(op, element), &[index, len], []) => {
                check_index(cx, op, element, width, [index, len])?
            }
            (Forwards | Backwards, &[count], []) => check_direction(cx, self, width, count)?,
            (Seal, &[slot], []) => gate.seal(slot),
            (ConstantMember, &[slot, latch, start, len, stride, count], [])
                if let [Some(start), Some(len), Some(stride), Some(count)] =
                    [start, len, stride, count].map(|it| it.as_int())
                    && let [latch] = slots_behind(cx, latch)[..] =>
            {
                let bytes = Ranges { start, len, stride, count };
                let part = ReadOnlyPart { bytes, by: ReadOnlyBy::ConstMember };
                for slot in slots_behind(cx, slot) {
                    gate.monitors().read_only().add(slot, latch, part);
                }
            }
            (Aligned, &[pointer, Value::Known { bits, .. }], []) => {
                for pointee in resolve(cx, pointer, Use::Address)? {
                    check_alignment(cx, pointee, Align::from_bytes(bits), Access::Reference)?;
                }
            }
            (AlignedUnlessPacked, ..) if cx.allows(FindingKind::Misaligned) => {}
            (AlignedUnlessPacked, &[pointer, Value::Known { bits, .. }], []) => {
                for pointee in resolve(cx, pointer, Use::Address)? {
                    let is_doubtful = is_misaligned(cx, pointee, Align::from_bytes(bits));
                    cx.give_up_when(is_doubtful, Gap::CopyUnlessPacked(bits))?;
                }
            }
            (Resized, &[_, end, old, new], []) => gate.move_end_of_elements(end, old, new)?,
            (StringOpens, &[string], []) => gate.open_string(string)?,
            (StringSettles, &[string, Value::Known { bits: character_size, .. }], []) => {
                gate.settle_string(string, character_size)?
            }
            (Destroyed, &[object, distance, Value::Known { bits: len, .. }], []) => {
                let start = offset(cx, Flags::NONE, object, distance, 1)?;
                gate.end_members(start, len)?;
            }
            (Downcast, &[object, vtable, Value::Known { bits: class, .. }], []) => {
                check_downcast(cx, object, vtable, class)?
            }
            (OwnClass, &[this, vtable], []) => note_class(gate, this, vtable)?,
            (RestoreStack, &[saved], []) => gate.restore_stack(saved)?,
            (SideEffect, [], []) => cx.note_side_effect(),
            (Confine, &[start, Value::Known { bits: len, .. }], [_]) => {
                let start = cx.expand(start, cx.pointer_width());
                let start = attached(cx, start);
                let confined = cx.values().confined(start, len, guard);
                return Ok(Some(cx.pack(confined)));
            }
            (Garbage, [], [result]) if cx.allows(FindingKind::Uninitialized) => {
                return Ok(Some(cx.values().freeze(Value::Undefined, result.width, guard)));
            }
            (Garbage, [], [_]) => return Ok(Some(Value::Undefined)),
            (SaveStack, [], [_]) => return Ok(Some(Value::int(next_slot.into()))),
            _ => return Err(arguments.unexpected(cx)),
        }
        Ok(None)
    }
}

fn check_rule(cx: &mut Context, rule: Rule, width: u32, holds: Value) -> Step {
    if cx.allows(rule.kind()) || holds.as_int().is_some_and(|bits| bits != 0) {
        return Ok(());
    }
    let holds = defined_integer(cx, holds, width, Use::Operand)?;
    let fails = !cx.terms().non_zero(holds);
    cx.check(fails, || Fault::Breaks(rule))
}

fn check_index(
    cx: &mut Context,
    op: Comparison,
    element: Element,
    width: u32,
    [index, len]: [Value; 2],
) -> Step {
    let is_accessed = element == Element::Accessed;
    if known::compare(op, width, index, len) == Some(true)
        || !is_accessed && cx.allows(FindingKind::PointerArithmetic)
    {
        return Ok(());
    }
    let index = defined_integer(cx, index, width, Use::Address)?;
    let (len, guard) = (defined_integer(cx, len, width, Use::Length)?, cx.guard());
    let fails = !cx.terms().compare_under(op, index, len, guard);
    cx.check(fails, || Fault::Index { index, len, is_accessed })
}

fn check_direction(cx: &mut Context, marker: Marker, width: u32, count: Value) -> Step {
    if cx.allows(FindingKind::PointerArithmetic) {
        return Ok(());
    }
    let (count, guard) = (defined_integer(cx, count, width, Use::Address)?, cx.guard());
    let zero = cx.terms().constant(width, 0);
    let (low, high) =
        if matches!(marker, Marker::Forwards) { (count, zero) } else { (zero, count) };
    let fails = cx.terms().compare_under(Comparison::SLt, low, high, guard);
    cx.check(fails, || Fault::Breaks(Rule::UnsignedOffset))
}
