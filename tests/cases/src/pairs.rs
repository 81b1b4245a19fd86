//! Values for which rustc loads and stores fewer bytes than they have.

use crate::*;

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    len: u32,
    kind: u8,
}

const HEADER: Header = Header { len: 1, kind: 2 };

fn in_block_of(size: usize, access: impl FnOnce(*mut Header)) {
    let layout = Layout::from_size_align(size, 4).unwrap();
    let block = allocate(layout);
    unsafe { block.write_bytes(0, size) };
    access(block.cast());
    unsafe { std::alloc::dealloc(block, layout) };
}

fn copy(header: *mut Header) {
    black_box(unsafe { *header });
}

fn read(header: *mut Header) {
    black_box(unsafe { header.read() });
}

fn write(header: *mut Header) {
    unsafe { header.write(HEADER) };
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn copied_from_a_block_without_its_padding() {
    in_block_of(5, copy); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn read_from_a_block_without_its_padding() {
    in_block_of(5, read); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn written_to_a_block_without_its_padding() {
    in_block_of(5, write); // fails here
}

/// expect: proved
#[membound::proof]
fn accessed_in_a_block_with_its_padding() {
    in_block_of(8, copy);
    in_block_of(8, read);
    in_block_of(8, write);
}

fn byte_after_a_write(index: usize) -> u8 {
    let mut words = [0u32; 3];
    write(words.as_mut_ptr().cast());
    unsafe { *words.as_ptr().cast::<u8>().add(index) }
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn payload_is_kept_in_the_padding() {
    assert!(byte_after_a_write(5) == 0); // fails here
}

/// expect: proved
#[membound::proof]
fn payload_is_kept_after_the_padding() {
    assert!(byte_after_a_write(8) == 0);
}

/// expect: failed misaligned (by reasoning)
#[membound::proof]
fn no_bytes_are_written_off_alignment() {
    unsafe { std::ptr::without_provenance_mut::<[u32; 0]>(black_box(2)).write([]) }; // fails here
}

/// expect: proved
#[membound::proof]
fn no_bytes_are_written_to_null_or_as_unaligned() {
    unsafe { std::ptr::null_mut::<[u32; 0]>().write([]) };
    unsafe { std::ptr::without_provenance_mut::<[u32; 0]>(black_box(2)).write_unaligned([]) };
}
