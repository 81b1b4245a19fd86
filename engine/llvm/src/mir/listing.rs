//! The file of one crate's MIR. Nothing of it is read until a function of that crate is imported.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Body, Extern, externs, parse, paths};

pub(crate) struct Listing {
    file: Box<dyn AsRef<[u8]>>,
    /// By their paths.
    functions: OnceCell<FxHashMap<String, Vec<Entry>>>,
    externs: OnceCell<Vec<Extern>>,
}

struct Entry {
    range: Range<usize>,
    body: OnceCell<Rc<Body>>,
}

impl Listing {
    pub fn beside(bitcode: &Path) -> Option<Listing> {
        let file = std::fs::File::open(bitcode.with_extension("mir")).ok()?;
        // SAFETY: a build removes this file before it writes a new one, so it never changes.
        let file = Box::new(unsafe { memmap2::Mmap::map(&file) }.ok()?);
        let (functions, externs) = Default::default();
        Some(Listing { file, functions, externs })
    }

    /// The `extern` static of this name, if the crate uses it and it has no `mut`.
    pub fn extern_without_mut(&self, name: &str) -> Option<&Extern> {
        let all = self.externs.get_or_init(|| externs::without_mut(self.text()));
        all.iter().find(|it| it.name == name)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.functions().keys().map(String::as_str)
    }

    /// There are several only if nothing shows which of them has the path.
    pub fn bodies(&self, path: &str) -> impl Iterator<Item = &Rc<Body>> {
        let by_name = || self.functions().get(&paths::stand_in(path.rsplit('-').next()?));
        self.functions().get(path).or_else(by_name).into_iter().flatten().map(|entry| {
            let bytes = (*self.file).as_ref().get(entry.range.clone()).unwrap_or_default();
            entry.body.get_or_init(|| parse::body(&String::from_utf8_lossy(bytes)).into())
        })
    }

    fn functions(&self) -> &FxHashMap<String, Vec<Entry>> {
        self.functions.get_or_init(|| {
            let mut functions: FxHashMap<String, Vec<Entry>> = FxHashMap::default();
            for (path, range) in paths::read(self.text()) {
                let entry = Entry { range, body: OnceCell::new() };
                functions.entry(path.to_owned()).or_default().push(entry);
            }
            functions
        })
    }

    fn text(&self) -> &str {
        str::from_utf8((*self.file).as_ref()).unwrap_or_default()
    }
}
