//! Variadic arguments. The engine lays them all out in memory, so every `va_list` says that the
//! registers are used up.

use core::mem::MaybeUninit;

use crate::engine::*;

#[cfg(all(target_arch = "x86_64", not(windows)))]
#[repr(C)]
pub struct VaList {
    register_offsets: [u32; 2],
    next: MaybeUninit<*const usize>,
    saved_registers: usize,
}

#[cfg(all(target_arch = "x86_64", not(windows)))]
fn list(next: *const usize) -> VaList {
    // Past six integer registers of 8 bytes, and then eight SSE registers of 16.
    VaList { register_offsets: [48, 176], next: MaybeUninit::new(next), saved_registers: 0 }
}

#[cfg(not(all(target_arch = "x86_64", not(windows))))]
#[repr(C)]
pub struct VaList {
    next: MaybeUninit<*const usize>,
}

#[cfg(not(all(target_arch = "x86_64", not(windows))))]
fn list(_: *const usize) -> VaList {
    unsupported("a `va_list` on a target other than x86-64")
}

/// The arguments that a model has yet to read.
pub struct Arguments(*const usize);

impl Arguments {
    /// Those of the call of the model.
    pub fn own() -> Arguments {
        Arguments(membound_variadic_arguments())
    }

    /// Uses the list up, as C says: to use it again is to use uninitialized bytes.
    pub unsafe fn take(list: *mut VaList) -> Arguments {
        Arguments(core::mem::replace(&mut (*list).next, MaybeUninit::uninit()).assume_init())
    }

    pub fn copy(&self) -> Arguments {
        Arguments(self.0)
    }

    pub unsafe fn next_integer<T: Copy>(&mut self) -> T {
        self.read(Variadic::Integer)
    }

    pub unsafe fn next_float(&mut self) -> f64 {
        self.read(Variadic::Float)
    }

    pub unsafe fn next_pointer(&mut self) -> *mut u8 {
        self.read(Variadic::Pointer)
    }

    unsafe fn read<T: Copy>(&mut self, class: Variadic) -> T {
        membound_require_variadic(self.0, class, const { 8 * size_of::<T>() as u32 });
        #[repr(C, packed)]
        struct Slot<T>(T);
        let value = (*(self.0 as *const Slot<T>)).0;
        self.0 = at!(self.0, const { size_of::<T>().next_multiple_of(size_of::<usize>()) }) as _;
        value
    }
}

models! {
    "membound_va_start" =>
    pub unsafe extern "C" fn va_start(to: *mut VaList) {
        *to = list(membound_variadic_arguments());
    }

    "membound_va_end" =>
    pub unsafe extern "C" fn va_end(list: *mut VaList) {
        (*list).next = MaybeUninit::uninit();
    }

    "membound_va_copy" =>
    pub unsafe extern "C" fn va_copy(to: *mut VaList, from: *const VaList) {
        core::ptr::copy(from, to, 1);
    }
}
