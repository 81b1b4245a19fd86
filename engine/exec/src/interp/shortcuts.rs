//! std's checks of its unsafe functions are half of what concrete code runs. On arguments that
//! plainly pass, the commonest are not entered.

use membound_ir::std_name::{DISJOINT_COPY_CHECK, UNIT_IS_ALIGNED_TO};
use membound_ir::{Class, Signature, Type};

use crate::value::{MARGIN, Value};

#[derive(Clone, Copy)]
pub(super) enum Shortcut {
    IsAligned,
    DisjointCopy,
    /// It has none here, but a table may have the results for an argument that is not concrete.
    Lookup,
}

/// Whether it takes one number, and gives only numbers.
pub fn may_be_lookup(signature: &Signature) -> bool {
    let is_number = |ty: &Type| ty.class == Class::Int && ty.width <= u64::BITS;
    matches!(&signature.params[..], [only] if is_number(&only.ty) && only.ty.width >= u8::BITS)
        && !signature.results.is_empty()
        && signature.results.iter().all(is_number)
}

/// Whether it points into an object, so that it is not null, at an address with that alignment.
#[inline(always)]
fn is_aligned(pointer: Value, align: Value) -> bool {
    let (Value::Known { object, bits, .. }, Some(align)) = (pointer, align.as_int()) else {
        return false;
    };
    object.is_object()
        && bits < object.room() + MARGIN
        && align.is_power_of_two()
        && align <= object.align.at(bits).bytes()
}

impl Shortcut {
    pub fn of(name: &str, signature: &Signature) -> Option<Shortcut> {
        use Class::{Int, Pointer};
        let classes: Vec<Class> = signature.params.iter().map(|param| param.ty.class).collect();
        match classes[..] {
            [Pointer, Int] if UNIT_IS_ALIGNED_TO.matches(name) => Some(Shortcut::IsAligned),
            [Pointer, Pointer, Int, Int, Int, Pointer] if DISJOINT_COPY_CHECK.matches(name) => {
                Some(Shortcut::DisjointCopy)
            }
            _ => may_be_lookup(signature).then_some(Shortcut::Lookup),
        }
    }

    #[inline]
    pub fn needs_event(self, arguments: &[Value]) -> bool {
        matches!((self, arguments), (Shortcut::Lookup, [Value::Plain(_)]))
    }

    /// The results of the call. None leaves it to the function.
    #[inline]
    pub fn results(self, arguments: &[Value]) -> Option<&'static [Value]> {
        match (self, arguments) {
            (Shortcut::IsAligned, &[pointer, align]) => {
                is_aligned(pointer, align).then_some(const { &[Value::int(1)] })
            }
            (Shortcut::DisjointCopy, &[from, to, size, align, count, _]) => {
                let (
                    Value::Known { object: a, bits: start, .. },
                    Value::Known { object: b, bits: end, .. },
                ) = (from, to)
                else {
                    return None;
                };
                let len = u32::try_from(size.as_int()?.checked_mul(count.as_int()?)?).ok()?;
                let are_apart = a != b || start.abs_diff(end) >= len.into();
                (are_apart && is_aligned(from, align) && is_aligned(to, align)).then_some(&[])
            }
            _ => None,
        }
    }
}
