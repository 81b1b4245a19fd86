//! How `cargo membound` finds harnesses.
//!
//! Each attribute leaves one `#[used]` record that points at its function, and the command gathers
//! the records of each function. So no attribute has to recognise another, and order cannot matter.

/// The command reads this layout from bitcode.
#[repr(C)]
pub struct Record {
    magic: [u8; 8],
    /// The attribute's numeric argument, least significant byte first.
    number: [u8; 8],
    function: fn(),
    /// The attribute with its words, the function's path, the file and the line, each ended by NUL.
    text: *const u8,
}

// SAFETY: `text` points at a string constant, which nothing writes.
unsafe impl Sync for Record {}

impl Record {
    pub const fn new(function: fn(), number: usize, text: &'static str) -> Record {
        let number = (number as u64).to_le_bytes();
        Record { magic: *b"membound", number, function, text: text.as_ptr() }
    }
}

#[cfg(membound)]
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($function:ident, $attribute:literal, $number:expr) => {
        const _: () = {
            #[used]
            static MEMBOUND_RECORD: $crate::__private::Record = $crate::__private::Record::new(
                $function,
                $number,
                ::core::concat!(
                    $attribute,
                    "\0",
                    ::core::module_path!(),
                    "::",
                    ::core::stringify!($function),
                    "\0",
                    ::core::file!(),
                    "\0",
                    ::core::line!(),
                    "\0",
                ),
            );
        };
    };
}

/// In a native replay, the linker gathers the entries of all crates in one section.
#[cfg(all(not(membound), feature = "__runner"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($function:ident, $attribute:literal, $number:expr) => {
        const _: () = {
            #[used]
            #[unsafe(link_section = "membound_entries")]
            static MEMBOUND_ENTRY: $crate::__private::Entry = $crate::__private::Entry {
                function: $function,
                path: || ::core::any::type_name_of_val(&$function),
                file: ::core::file!(),
                line: ::core::line!(),
            };
            let _: usize = $number;
        };
    };
}

/// In a plain build a harness is only type-checked, and kept from being called dead code.
#[cfg(not(any(membound, feature = "__runner")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($function:ident, $attribute:literal, $number:expr) => {
        const _: (fn(), usize) = ($function, $number);
    };
}
