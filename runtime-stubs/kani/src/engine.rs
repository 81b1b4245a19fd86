//! What the checker provides to models and not to harnesses.

#[cfg(membound)]
unsafe extern "C" {
    safe fn membound_unsupported(text: *const u8, len: usize) -> !;
    safe fn membound_note_assumption(text: *const u8, len: usize);
}

/// Gives up on the runs that get here. It is not declared to diverge, as the code after it would
/// then be neither compiled nor free of warnings.
pub fn unsupported(what: &str) {
    #[cfg(membound)]
    membound_unsupported(what.as_ptr(), what.len());
    #[cfg(not(membound))]
    panic!("membound does not support {what}");
}

/// Adds to the assumptions that the verdict lists.
#[cfg(kani)]
pub fn note_assumption(_text: &str) {
    #[cfg(membound)]
    membound_note_assumption(_text.as_ptr(), _text.len());
}
