//! The checks for undefined behaviour that rustc and std insert. They are raised as panics, but
//! nothing may catch or accept them.

use core::panic::Location;

use crate::engine::*;

models! {
    MISALIGNED_PANIC =>
    pub fn misaligned(required: usize, _found: usize, _: &Location<'_>) -> ! {
        fail("misaligned", format_args!("dereference of a pointer that may not be aligned to {required} bytes"))
    }

    NULL_POINTER_PANIC =>
    pub fn null(_: &Location<'_>) -> ! {
        fail("null-dereference", format_args!("dereference of a null pointer"))
    }

    NULL_REFERENCE_PANIC =>
    pub fn null_reference(_: &Location<'_>) -> ! {
        fail("null-dereference", format_args!("a reference is made from a null pointer"))
    }

    INVALID_ENUM_PANIC =>
    pub fn invalid_enum(tag: u128, _: &Location<'_>) -> ! {
        fail("invalid-value", format_args!("an enum is made from {tag:#x}, which is none of its variants"))
    }

    /// The real one subtracts addresses, which would bring the solver into every copy.
    IS_NONOVERLAPPING =>
    pub fn is_nonoverlapping(from: *const u8, to: *const u8, size: usize, count: usize) -> bool {
        let (len, overflows) = size.overflowing_mul(count);
        if overflows {
            length_overflows();
        }
        !membound_overlap(from, to, len)
    }

    "membound.length_overflows" =>
    pub extern "C" fn length_overflows() -> ! {
        fail("precondition", format_args!("the length of a copy or fill in bytes overflows a `usize`"))
    }

    /// The bytes of a reference whose size is known only at run time, with the padding up to `align`.
    "membound.require_referent" =>
    pub unsafe extern "C" fn require_referent(start: *const u8, head: usize, count: usize, each: usize, align: usize) {
        if each != 0 && count > (isize::MAX as usize - head) / each {
            fail("invalid-value", format_args!("a reference is to more than `isize::MAX` bytes"));
        }
        let size = head + count * each;
        membound_require_readable(start, if align == 1 { size } else { (size + (align - 1)) & !(align - 1) });
    }

    /// The alignment of a reference to a trait object.
    "membound.require_aligned" =>
    pub extern "C" fn require_aligned(address: usize, align: usize) {
        if address & (align - 1) != 0 {
            fail("misaligned", format_args!("a reference may not be aligned to {align} bytes"));
        }
    }

    "membound.uninhabited" =>
    pub extern "C" fn uninhabited() {
        fail("invalid-value", format_args!("a value is made or referred to whose type has no values"));
    }

    "membound.wrong_vtable" =>
    pub extern "C" fn wrong_vtable() {
        fail("invalid-value", format_args!("a trait object is transmuted to one of another trait, whose vtable it lacks"));
    }

    /// An integer has been transmuted to this pointer.
    "membound.without_provenance" =>
    pub extern "C" fn without_provenance(pointer: *const u8) -> *const u8 {
        core::ptr::without_provenance(pointer.addr())
    }

    /// What is at `word` has been transmuted from a pointer to an integer, or the other way.
    "membound.drop_provenance" =>
    pub unsafe extern "C" fn drop_provenance(word: *mut *const u8) {
        word.write_unaligned(core::ptr::without_provenance(word.read_unaligned().addr()));
    }

    /// Reading an integer requires its bytes to be initialized.
    "membound.require_initialized" =>
    pub unsafe extern "C" fn require_initialized(start: *const u8, len: usize) {
        #[repr(C, packed)]
        struct Word(u64);
        let mut at = 0;
        while len - at >= 8 {
            let _word = (*(start.wrapping_add(at) as *const Word)).0;
            at += 8;
        }
        while at < len {
            let _byte = *start.wrapping_add(at);
            at += 1;
        }
    }
}
