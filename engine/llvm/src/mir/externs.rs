//! The `extern` statics that a crate uses.
//!
//! A use is `_2 = const {alloc1: *const T}`, with `*mut` for a `static mut`, and the function is
//! followed by `alloc1 (extern static: path::NAME)`.

use rustc_hash::FxHashSet;

use crate::std_items::is_std;

/// One that is declared without `mut`.
pub(crate) struct Extern {
    /// The last segment of its path.
    pub name: String,
    /// Its type, or that of its elements.
    pub ty: String,
    /// Whether it holds an `UnsafeCell`. The MIR says of a struct only what the fields in use are.
    pub has_cell: Option<bool>,
}

pub(super) fn without_mut(text: &str) -> Vec<Extern> {
    const MARK: &str = " (extern static: ";
    let mut seen = FxHashSet::default();
    let extern_at = |(at, _): (usize, &str)| {
        let (before, allocation) = text[..at].rsplit_once('\n').filter(|it| seen.insert(it.1))?;
        let start = format!(" = const {{{allocation}: *const ");
        let ty = element_of(before.rsplit_once(&start)?.1.split_once('}')?.0);
        let (path, _) = text[at + MARK.len()..].split_once(')')?;
        let mut uses = text.match_indices(&start);
        let has_cell = match is_scalar(ty) {
            true => Some(false),
            false => uses.any(|(at, _)| uses_cell(text, at)).then_some(true),
        };
        Some(Extern { name: path.rsplit("::").next()?.to_owned(), ty: ty.to_owned(), has_cell })
    };
    text.match_indices(MARK).filter_map(extern_at).collect()
}

fn element_of(ty: &str) -> &str {
    super::text::element(ty).map_or(ty, |(element, _)| element_of(element))
}

fn is_scalar(ty: &str) -> bool {
    const SCALARS: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    ty.starts_with(['*', '&']) || SCALARS.split(' ').any(|scalar| scalar == ty)
}

/// Whether the text starts with the full path of one of the library's cells, or an array of those.
fn is_cell(ty: &str) -> bool {
    const CELLS: [&str; 3] = ["cell::Cell<", "cell::UnsafeCell<", "sync::atomic::Atomic"];
    let path = ty.trim_start_matches('[').split_once("::");
    path.is_some_and(|(root, rest)| is_std(root) && CELLS.iter().any(|it| rest.starts_with(it)))
}

/// Whether the local that is given the static's address here points to a cell, or goes on to a field
/// that is one. The types of locals and fields have full paths, which that of a constant may lack.
fn uses_cell(text: &str, assignment: usize) -> bool {
    let local = text[..assignment].rsplit(' ').next().unwrap_or_default();
    let declared = text[..assignment].rsplit_once(&format!(" {local}: *const ")).map(|it| it.1);
    let place = format!("(*{local})");
    let rest = text[assignment..].lines().take_while(|&line| line != "}");
    let steps = rest.filter_map(|line| line.split_once(&place)?.1.split([';', '=']).next());
    let types = steps.flat_map(|steps| steps.split(": ").skip(1));
    declared.into_iter().chain(types).any(is_cell)
}
