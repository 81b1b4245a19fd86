//! What the checker provides to models and not to harnesses.

#[cfg(membound)]
unsafe extern "C" {
    safe fn membound_unsupported(text: *const u8, len: usize) -> !;
    safe fn membound_holds_valid(start: *const u8) -> bool;
}

/// Gives up on the runs that get here. It is not declared to diverge, as the code after it would
/// then be neither compiled nor free of warnings.
pub fn unsupported(what: &str) {
    #[cfg(membound)]
    membound_unsupported(what.as_ptr(), what.len());
    #[cfg(not(membound))]
    panic!("membound does not support {what}");
}

/// The checker takes the type from this function's debug information. A native run cannot tell.
#[cfg(kani)]
pub fn holds_valid<T>(_pointer: *const T) -> bool {
    #[cfg(membound)]
    return membound_holds_valid(_pointer as *const u8);
    #[cfg(not(membound))]
    true
}
