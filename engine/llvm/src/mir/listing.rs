//! The file of one crate's MIR. Nothing of it is read until a function of that crate is imported.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Body, Extern, externs, parse};

pub(crate) struct Listing {
    crate_name: String,
    file: Box<dyn AsRef<[u8]>>,
    /// By the last segment of the function's path.
    functions: OnceCell<FxHashMap<String, Vec<Entry>>>,
    externs: OnceCell<Vec<Extern>>,
}

struct Entry {
    range: Range<usize>,
    body: OnceCell<Rc<Body>>,
}

impl Listing {
    /// `CRATE-SUFFIX.mir`, given `CRATE-SUFFIX.bc`.
    pub fn beside(bitcode: &Path) -> Option<Listing> {
        let stem = bitcode.file_stem()?.to_str()?;
        let file = std::fs::File::open(bitcode.with_extension("mir")).ok()?;
        // SAFETY: a build removes this file before it writes a new one, so it never changes.
        let file = Box::new(unsafe { memmap2::Mmap::map(&file) }.ok()?);
        let crate_name = stem.split('-').next()?.to_owned();
        let (functions, externs) = Default::default();
        Some(Listing { crate_name, file, functions, externs })
    }

    pub fn crate_name(&self) -> &str {
        &self.crate_name
    }

    /// The `extern` static of this name, if the crate uses it and it has no `mut`.
    pub fn extern_without_mut(&self, name: &str) -> Option<&Extern> {
        let text = || str::from_utf8((*self.file).as_ref()).unwrap_or_default();
        self.externs.get_or_init(|| externs::without_mut(text())).iter().find(|it| it.name == name)
    }

    /// The functions whose path ends in `name`. If some have code at `position`, then only those.
    pub fn bodies(&self, name: &str, position: Option<(u32, u32)>) -> Vec<Rc<Body>> {
        let bytes = (*self.file).as_ref();
        let functions = self.functions.get_or_init(|| index(bytes));
        let text = |entry: &Entry| str::from_utf8(&bytes[entry.range.clone()]).unwrap_or_default();
        let mut entries: Vec<&Entry> = functions.get(name).into_iter().flatten().collect();
        if let Some((line, column)) = position.filter(|_| entries.len() > 1) {
            let span = format!(":{line}:{column}: ");
            let near: Vec<_> =
                entries.iter().copied().filter(|e| text(e).contains(&span)).collect();
            if !near.is_empty() {
                entries = near;
            }
        }
        let body =
            |entry: &Entry| entry.body.get_or_init(|| parse::body(text(entry)).into()).clone();
        entries.into_iter().map(body).collect()
    }
}

fn index(bytes: &[u8]) -> FxHashMap<String, Vec<Entry>> {
    let text = str::from_utf8(bytes).unwrap_or_default();
    let mut functions: FxHashMap<String, Vec<Entry>> = FxHashMap::default();
    for (before, _) in text.match_indices("\nfn ") {
        // A `const fn` is printed a second time, as the compiler evaluates it.
        if text[..before].ends_with("// MIR FOR CTFE") {
            continue;
        }
        let start = before + 1;
        let end = text[start..].find("\n}").map_or(text.len(), |length| start + length);
        if let Some((name, _)) = parse::callee_and_arguments(&text[start + "fn ".len()..end]) {
            let entry = Entry { range: start..end, body: OnceCell::new() };
            functions.entry(name.to_owned()).or_default().push(entry);
        }
    }
    functions
}
