//! A slice that is passed in an enum is protected, whatever the other variants hold in its place.

use std::borrow::Cow;

fn clear_during(_text: Cow<str>, owner: *mut String) {
    unsafe { *owner = String::new() };
}

/// expect: failed aliasing
#[membound::proof]
fn borrowed_text_is_freed_during_the_call() {
    let mut text = String::from("ab");
    let owner = &raw mut text;
    clear_during(Cow::Borrowed(unsafe { (*owner).as_str() }), owner); // fails here
}

/// expect: proved
#[membound::proof]
fn copied_text_is_freed_during_the_call() {
    let mut text = String::from("ab");
    clear_during(Cow::Owned(text.clone()), &raw mut text);
}
