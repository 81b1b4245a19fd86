//! References that are made from an address which differs between merged paths.

use membound::any;

fn set_both(first: &mut u32, second: &mut u32) {
    *first = 1;
    *second = 2;
}

/// Each handle is an address without its low bits.
fn through_handles(offset: usize) {
    let (mut left, mut right) = ([0u32; 2], [0u32; 2]);
    let [left, right] = [&raw mut left, &raw mut right].map(|pair| pair as usize >> 2);
    let handle = if any() { left } else { right };
    let [first, second] = [handle, handle + offset].map(|it| (it << 2) as *mut u32);
    unsafe { set_both(&mut *first, &mut *second) };
}

/// expect: proved
#[membound::proof]
fn handles_of_two_places() {
    through_handles(1);
}

/// expect: failed aliasing
#[membound::proof]
fn handles_of_one_place() {
    through_handles(0); // fails here
}
