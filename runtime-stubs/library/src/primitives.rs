//! The functions that the checker provides.

/// Declares the primitives under `cargo membound`. Elsewhere it defines them, so that programs link.
#[cfg(any(membound, not(feature = "replay")))]
macro_rules! primitives {
    ($($safety:ident fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(membound)]
        unsafe extern "C" {
            $(pub $safety fn $name($($parameter: $type),*) $(-> $result)?;)*
        }
        $(
            #[cfg(not(membound))]
            pub fn $name($(_: $type),*) $(-> $result)? {
                panic!("membound's inputs, assumptions and covers work only under `cargo membound`")
            }
        )*
    };
}

#[cfg(all(not(membound), feature = "replay"))]
pub use crate::native::primitives::*;

// Each also has a native form, in `native.rs`.
#[cfg(any(membound, not(feature = "replay")))]
primitives! {
    safe fn membound_nondet_u8(tag: u32) -> u8;
    safe fn membound_nondet_u16(tag: u32) -> u16;
    safe fn membound_nondet_u32(tag: u32) -> u32;
    safe fn membound_nondet_u64(tag: u32) -> u64;
    safe fn membound_nondet_u128(tag: u32) -> u128;
    safe fn membound_nondet_bool(tag: u32) -> bool;
    safe fn membound_nondet_up_to(tag: u32, max: usize) -> usize;
    unsafe fn membound_nondet_bytes(start: *mut u8, len: usize);
    safe fn membound_shape(text: *const u8, len: usize);
    safe fn membound_assume(condition: bool);
    safe fn membound_cover(condition: bool, text: *const u8, len: usize);
    safe fn membound_can_read(start: *const u8, len: usize) -> bool;
    safe fn membound_can_write(start: *const u8, len: usize) -> bool;
    safe fn membound_is_initialized(start: *const u8, len: usize, probe: usize) -> bool;
    safe fn membound_is_live(pointer: *const u8) -> bool;
    safe fn membound_same_allocation(first: *const u8, second: *const u8) -> bool;
    safe fn membound_is_modified(pointer: *const u8) -> bool;
    safe fn membound_reset_modified(pointer: *const u8);
    safe fn membound_device(start: *const u8, len: usize);
}
