//! The `str*` functions.

models! {
    "strlen" =>
    pub unsafe extern "C" fn strlen(text: *const u8) -> usize {
        let mut len = 0;
        while *text.wrapping_add(len) != 0 {
            len += 1;
        }
        len
    }
}
