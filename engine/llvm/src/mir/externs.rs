//! The `extern` statics that a crate uses.
//!
//! A use is `const {alloc1: *const T}`, with `*mut` for a `static mut`, and the function is followed
//! by `alloc1 (extern static: path::NAME)`.

use rustc_hash::FxHashSet;

/// The last segment of the path of each that has no `mut`, and surely no `UnsafeCell`.
pub(super) fn immutable(text: &str) -> Vec<String> {
    const MARK: &str = " (extern static: ";
    let mut seen = FxHashSet::default();
    let name_at = |(at, _): (usize, &str)| {
        let (before, allocation) = text[..at].rsplit_once('\n').filter(|it| seen.insert(it.1))?;
        let (_, pointer) = before.rsplit_once(&format!("const {{{allocation}: "))?;
        let (ty, _) = pointer.strip_prefix("*const ")?.split_once('}')?;
        let (path, _) = text[at + MARK.len()..].split_once(')').filter(|_| has_no_cell(ty))?;
        path.rsplit("::").next().map(str::to_owned)
    };
    text.match_indices(MARK).filter_map(name_at).collect()
}

/// The MIR does not say what a struct holds.
fn has_no_cell(ty: &str) -> bool {
    const SCALARS: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    match ty.strip_prefix('[').and_then(|array| array.rsplit_once(';')) {
        Some((element, _)) => has_no_cell(element),
        None => ty.starts_with(['*', '&']) || SCALARS.split(' ').any(|scalar| scalar == ty),
    }
}
