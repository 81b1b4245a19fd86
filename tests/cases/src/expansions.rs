//! Functions that only their exact paths tell apart, and names that rustc changes on the way.

use crate::*;
use std::mem::transmute;

const SURROGATE: u32 = 0xD800;

trait Viewed {
    fn view(bytes: &[u8]) -> usize
    where
        Self: Sized;

    fn consume(self, bytes: &[u8]) -> usize;
}

struct Short;
struct Long;

/// Nothing in the code or the debug info of these shows `$target`.
macro_rules! views {
    ($($name:ident $target:ty),*) => {$(
        impl Viewed for $name {
            fn view(bytes: &[u8]) -> usize {
                unsafe { &*bytes.as_ptr().cast::<$target>() as *const _ as usize }
            }

            fn consume(self, bytes: &[u8]) -> usize {
                unsafe { &*bytes.as_ptr().cast::<$target>() as *const _ as usize }
            }
        }

        const _: () = {
            impl $name {
                fn own_view<T>(bytes: &[u8]) -> usize {
                    (|| unsafe { &*bytes.as_ptr().cast::<$target>() as *const _ as usize })()
                }
            }
        };
    )*};
}

views!(Short [u8; 2], Long [u8; 16]);

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_short_for_the_second_expansion() {
    Long::view(&[0; 2]); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_short_for_a_closure_in_the_second_expansion() {
    Long::own_view::<u8>(&[0; 2]); // fails here
}

/// A vtable has a shim for a method that takes its receiver by value.
/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_short_for_a_method_that_has_a_shim() {
    black_box([&Short as &dyn Viewed, &Long]);
    Long.consume(&[0; 2]); // fails here
}

/// expect: proved
#[membound::proof]
fn long_enough_for_each_expansion() {
    Short::view(&[0; 2]);
    Short::own_view::<u8>(&[0; 2]);
    Short.consume(&[0; 2]);
    Long::view(&[0; 16]);
    Long::own_view::<u8>(&[0; 16]);
}

fn r#match(code: u32) -> u32 {
    unsafe { transmute::<u32, char>(code) as u32 }
}

fn größe(code: u32) -> u32 {
    unsafe { transmute::<u32, char>(code) as u32 }
}

impl Short {
    #[unsafe(export_name = "expansions_exported")]
    extern "C" fn convert(code: u32) -> u32 {
        unsafe { transmute::<u32, char>(code) as u32 }
    }
}

impl Long {
    fn convert(code: u32) -> u32 {
        code
    }
}

fn exported(code: u32) -> u32 {
    Short::convert(Long::convert(code))
}

fn named_like_a_block(code: u32) -> u32 {
    let bb1 = black_box(code);
    unsafe { transmute::<u32, char>(bb1) as u32 }
}

fn in_a_thread_local(code: u32) -> u32 {
    static mut CODE: u32 = 0;
    thread_local!(static LETTER: u32 = unsafe { transmute::<u32, char>(CODE) as u32 });
    unsafe { CODE = code };
    LETTER.with(|it| *it)
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_in_a_function_with_a_raw_name() {
    r#match(SURROGATE); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_in_a_function_with_a_wide_name() {
    größe(SURROGATE); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_in_an_exported_function() {
    exported(SURROGATE); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_beside_a_variable_named_like_a_block() {
    named_like_a_block(SURROGATE); // fails here
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn surrogate_in_a_thread_local() {
    in_a_thread_local(SURROGATE); // fails here
}

/// expect: proved
#[membound::proof]
fn letters_whatever_the_names() {
    let code = any::<char>().into();
    assert!(r#match(größe(exported(named_like_a_block(in_a_thread_local(code))))) == code);
}

trait Family {
    type Member;
}

impl Family for Long {
    type Member = [u8; 16];
}

struct Handle<T: Family>(*const T::Member);

fn address_of_member<T: Family>(handle: &Handle<T>) -> usize {
    unsafe { &*handle.0 as *const _ as usize }
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_short_for_an_associated_type() {
    address_of_member(&Handle::<Long>([0u8; 2].as_ptr().cast())); // fails here
}

/// expect: proved
#[membound::proof]
fn long_enough_for_an_associated_type() {
    address_of_member(&Handle::<Long>(&[0; 16]));
}
