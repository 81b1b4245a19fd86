//! `<ctype.h>`, in the "C" locale.
//!
//! A test returns glibc's bit for its class, which shows up code that expects 1.

use core::ffi::c_int;

use crate::engine::*;

/// Does not branch, so that the result is one term.
macro_rules! among {
    ($c:ident: $($low:literal $(..= $high:literal)?)|+) => {
        (false $(| among!(@one $c, $low $(, $high)?))+)
    };
    (@one $c:ident, $only:literal) => { ($c == $only as c_int) };
    (@one $c:ident, $low:literal, $high:literal) => {
        (($c >= $low as c_int) & ($c <= $high as c_int))
    };
}

/// glibc's tables forgive a negative `char`. C does not, and nor do other libraries.
fn require_character(function: &str, c: c_int) {
    if (c < -1) | (c > 255) {
        let rule = "neither `EOF` nor an `unsigned char`";
        fail("precondition", format_args!("`{function}` is given {c}, which is {rule}"));
    }
}

/// The table's entries are big-endian on every machine.
const fn mask(bit: u32) -> c_int {
    u16::from_be(1 << bit) as c_int
}

macro_rules! classes {
    ($($name:literal $function:ident $bit:literal: $($low:literal $(..= $high:literal)?)|+;)*) => {
        models! {$(
            $name =>
            pub extern "C" fn $function(c: c_int) -> c_int {
                require_character($name, c);
                among!(c: $($low $(..= $high)?)|+) as c_int * const { mask($bit) }
            }
        )*}

        const fn classes_of(c: c_int) -> u16 {
            (0 $(| (among!(c: $($low $(..= $high)?)|+) as c_int * mask($bit)))*) as u16
        }
    };
}

classes! {
    "isupper" isupper 0: 'A'..='Z';
    "islower" islower 1: 'a'..='z';
    "isalpha" isalpha 2: 'A'..='Z' | 'a'..='z';
    "isdigit" isdigit 3: '0'..='9';
    "isxdigit" isxdigit 4: '0'..='9' | 'A'..='F' | 'a'..='f';
    "isspace" isspace 5: '\t'..='\r' | ' ';
    "isprint" isprint 6: ' '..='~';
    "isgraph" isgraph 7: '!'..='~';
    "isblank" isblank 8: '\t' | ' ';
    "iscntrl" iscntrl 9: '\0'..='\x1f' | '\x7f';
    "ispunct" ispunct 10: '!'..='/' | ':'..='@' | '['..='`' | '{'..='~';
    "isalnum" isalnum 11: '0'..='9' | 'A'..='Z' | 'a'..='z';
}

/// Defines the model of a function that leads glibc's macros to a table indexed from -128 to 255.
macro_rules! table {
    ($name:literal $function:ident: $entry:ty = |$c:ident| $value:expr) => {
        models! {
            $name =>
            pub extern "C" fn $function() -> *const *const $entry {
                static TABLE: [$entry; 384] = {
                    let (mut table, mut $c) = ([0; 384], -128);
                    while $c < 256 {
                        table[($c + 128) as usize] = $value;
                        $c += 1;
                    }
                    table
                };
                static mut ZERO: *const $entry = TABLE.as_ptr().wrapping_add(128);
                &raw const ZERO
            }
        }
    };
}

const fn unsigned(c: c_int) -> c_int {
    if c < -1 { c + 256 } else { c }
}

table!("__ctype_b_loc" class_table: u16 = |c| classes_of(c));
table!("__ctype_tolower_loc" lower_table: c_int = |c| unsigned(c) + 32 * among!(c: 'A'..='Z') as c_int);
table!("__ctype_toupper_loc" upper_table: c_int = |c| unsigned(c) - 32 * among!(c: 'a'..='z') as c_int);

models! {
    "tolower" =>
    pub extern "C" fn tolower(c: c_int) -> c_int {
        require_character("tolower", c);
        c + 32 * among!(c: 'A'..='Z') as c_int
    }

    "toupper" =>
    pub extern "C" fn toupper(c: c_int) -> c_int {
        require_character("toupper", c);
        c - 32 * among!(c: 'a'..='z') as c_int
    }

    "isascii" =>
    pub extern "C" fn isascii(c: c_int) -> c_int {
        among!(c: '\0'..='\x7f') as c_int
    }
}
