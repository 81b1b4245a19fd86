//! What libtest does with one test. It is compiled only for `cargo membound test`.

extern crate test;

use core::mem::offset_of;
use std::string::String;

use test::{ShouldPanic, TestDescAndFn, TestFn};

use crate::engine::*;

/// Where the command finds what it lists: the name, the flag `ignore`, the file and the line.
#[unsafe(export_name = "membound.model:membound.test_fields")]
static FIELDS: [[u8; 2]; 4] = [
    (offset_of!(TestDescAndFn, desc.name) as u16).to_le_bytes(),
    (offset_of!(TestDescAndFn, desc.ignore) as u16).to_le_bytes(),
    (offset_of!(TestDescAndFn, desc.source_file) as u16).to_le_bytes(),
    (offset_of!(TestDescAndFn, desc.start_line) as u16).to_le_bytes(),
];

fn check_panic(run: fn() -> Result<(), String>, expected: Option<&str>) {
    let Err(payload) = std::panic::catch_unwind(run) else {
        fail("missing-panic", format_args!("the test should panic, and does not"))
    };
    let Some(expected) = expected else { return };
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    match formatted.or(payload.downcast_ref::<&str>().copied()) {
        Some(message) if message.contains(expected) => {}
        Some(message) => {
            fail("panic", format_args!("the test should panic with {expected:?}, not {message:?}"))
        }
        None => fail(
            "panic",
            format_args!("the test should panic with {expected:?}, and gives no text"),
        ),
    }
}

models! {
    /// For a target with `harness = false`. The real one also sets up signals and their stack.
    START =>
    pub fn start(main: &dyn Fn() -> i32, _count: isize, _arguments: *const *const u8, _sigpipe: u8) -> isize {
        main() as isize
    }

    "membound.run_test" =>
    pub fn run_test(test: &TestDescAndFn) {
        let TestFn::StaticTestFn(run) = test.testfn else { unsupported("a benchmark") };
        match test.desc.should_panic {
            ShouldPanic::No if run().is_ok() => {}
            ShouldPanic::No => fail("assertion", format_args!("the test returns an error")),
            ShouldPanic::Yes => check_panic(run, None),
            ShouldPanic::YesWithMessage(expected) => check_panic(run, Some(expected)),
        }
    }
}
