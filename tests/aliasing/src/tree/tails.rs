//! Targets that end in a slice or a trait object.

use std::sync::{Arc, Mutex};

trait Counter {
    fn bump(&mut self);
}

impl Counter for u8 {
    fn bump(&mut self) {
        *self += 1;
    }
}

/// expect: proved
#[membound::proof]
fn a_tail_starts_within_the_padding_of_a_mutex() {
    let bytes: &Mutex<[u8]> = &Mutex::new([0; 3]);
    bytes.lock().unwrap()[2] = 1;
    let counter: Arc<Mutex<dyn Counter>> = Arc::new(Mutex::new(0u8));
    counter.lock().unwrap().bump();
}

fn write_beside_slice(_held: Option<&mut [u8]>, other: *mut u8) {
    unsafe { *other = 1 };
}

fn hold_prefix(len: usize) {
    let mut bytes = [0u8; 4];
    let start = bytes.as_mut_ptr();
    unsafe { write_beside_slice(Some(std::slice::from_raw_parts_mut(start, len)), start.add(3)) };
}

/// expect: failed aliasing
#[membound::proof]
fn an_optional_slice_is_held_whole() {
    hold_prefix(4); // fails here
}

/// expect: proved
#[membound::proof]
fn an_optional_slice_is_held_to_its_end() {
    hold_prefix(3);
}

#[repr(C)]
struct Tally(std::cell::Cell<u32>, u32);

fn write_beside_tally<T>(_held: T, word: *mut u32) {
    unsafe { *word = 1 };
}

fn hold_tally<T>(wrap: fn(&'static Tally) -> T, word: usize) {
    let mut tally = Tally(0.into(), 0);
    let whole = &raw mut tally;
    unsafe { write_beside_tally(wrap(&*whole), whole.cast::<u32>().add(word)) };
}

/// expect: failed aliasing
#[membound::proof]
fn a_field_after_the_last_cell_is_held_in_an_array() {
    hold_tally(|it| [it], 1); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn a_field_after_the_last_cell_is_held_in_either_variant() {
    hold_tally(Ok::<_, &Tally>, 1); // fails here
}

/// expect: failed aliasing
#[membound::proof]
fn a_field_after_the_last_cell_is_held_beside_a_slice() {
    hold_tally(|it| Ok::<_, &[u8]>((it, 0usize)), 1); // fails here
}

/// expect: proved
#[membound::proof]
fn the_cell_itself_is_not_held() {
    hold_tally(|it| [it], 0);
    hold_tally(Ok::<_, &Tally>, 0);
    hold_tally(|it| Ok::<_, &[u8]>((it, 0usize)), 0);
}
