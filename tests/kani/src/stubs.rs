fn sensor() -> u8 {
    panic!("no hardware")
}

fn any_reading() -> u8 {
    kani::any_where(|reading| *reading < 10)
}

/// expect: proved
#[kani::proof]
#[kani::stub(sensor, any_reading)]
fn stubbed() {
    assert!(sensor() < 10);
}

/// expect: failed assertion
#[kani::stub(sensor, any_reading)]
#[kani::proof] // fails here
async fn stubbed_and_wrong() {
    assert!(sensor() < 9);
}

fn no_text(_: std::fmt::Arguments) -> String {
    String::new()
}

/// expect: proved
#[kani::proof]
#[kani::stub(alloc::fmt::format, no_text)]
fn function_of_an_undeclared_crate() {
    assert!(format!("{}", kani::any::<u8>()).is_empty());
}
