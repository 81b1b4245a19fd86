//! The files that hold modules: bitcode, text, objects and archives.

use std::fs::File;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use membound_ir::Origin;
use object::read::archive::{ArchiveFile, ArchiveKind, ArchiveOffset};
use object::{Object, ObjectSection};

use crate::mir::Listing;

/// A `.bc` file, a `.ll` file, or an rlib, archive or object with `.llvmbc` sections.
#[derive(Clone, Debug)]
pub struct ModuleSource {
    pub path: PathBuf,
    pub origin: Origin,
    /// It is a member of an archive, which the linker leaves out unless something refers to it.
    pub is_optional: bool,
}

/// std, and the crates that it depends on. Those with no code of their own are left out.
pub(crate) const STD_CRATES: [&str; 16] = [
    "core",
    "alloc",
    "std",
    "panic_unwind",
    "unwind",
    "hashbrown",
    "std_detect",
    "libc",
    "addr2line",
    "adler2",
    "gimli",
    "memchr",
    "miniz_oxide",
    "object",
    "rustc_demangle",
    "compiler_builtins",
];

/// The rlibs that make up std, from `rustc --print target-libdir`.
pub fn std_sources(target_libdir: &Path) -> Result<Vec<ModuleSource>, String> {
    let found = rlibs(target_libdir, &STD_CRATES)?;
    if found.first().is_none_or(|(rank, _)| STD_CRATES[*rank] != "core") {
        return Err(format!(
            "no standard library in {}: install it with `rustup target add`",
            target_libdir.display()
        ));
    }
    Ok(found.into_iter().map(|(_, source)| source).collect())
}

/// A test never calls libtest, but rustc lets it share that crate's instances of std's generics.
pub fn libtest_sources(target_libdir: &Path) -> Result<Vec<ModuleSource>, String> {
    Ok(rlibs(target_libdir, &["test", "getopts"])?.into_iter().map(|(_, source)| source).collect())
}

/// Each with the position of its crate among those wanted, and in that order.
fn rlibs(target_libdir: &Path, crates: &[&str]) -> Result<Vec<(usize, ModuleSource)>, String> {
    let unreadable = |error| format!("cannot read {}: {error}", target_libdir.display());
    let mut found = Vec::new();
    for entry in target_libdir.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = name.strip_prefix("lib").and_then(|name| name.strip_suffix(".rlib"));
        let krate = stem.and_then(|stem| stem.split('-').next());
        if let Some(rank) = crates.iter().position(|&known| Some(known) == krate) {
            found.push((rank, path));
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(rank, path)| (rank, ModuleSource::new(path, Origin::Std))).collect())
}

/// Part of a file's contents, which stay where they are while any part is held.
#[derive(Clone)]
pub(crate) struct Bytes {
    file: Rc<dyn AsRef<[u8]>>,
    range: Range<usize>,
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.file).as_ref()[self.range.clone()]
    }
}

impl Bytes {
    fn part(&self, (offset, length): (u64, u64)) -> Result<Bytes, String> {
        if offset.checked_add(length).is_none_or(|end| end > self.len() as u64) {
            return Err("truncated file".to_owned());
        }
        let start = self.range.start + offset as usize;
        Ok(Bytes { file: self.file.clone(), range: start..start + length as usize })
    }

    fn is_bitcode(&self) -> bool {
        self.starts_with(b"BC\xC0\xDE") || self.starts_with(&0x0B17_C0DE_u32.to_le_bytes())
    }

    /// The bytes themselves if they are bitcode, or else what an object file has embedded.
    fn bitcode(&self) -> Result<Option<Bytes>, String> {
        if self.is_bitcode() {
            return Ok(Some(self.clone()));
        }
        if object::FileKind::parse(&**self).is_err() {
            return Ok(None);
        }
        let file = object::File::parse(&**self).map_err(|e| format!("damaged object file: {e}"))?;
        let section = [".llvmbc", "__bitcode"].into_iter().find_map(|n| file.section_by_name(n));
        let range = section.and_then(|section| section.file_range()).filter(|range| range.1 > 0);
        range.map(|range| self.part(range)).transpose()
    }
}

pub(crate) struct Bitcode {
    pub bytes: Bytes,
    /// The crate's MIR, if rustc printed it too.
    pub listing: Option<Listing>,
}

impl From<Bytes> for Bitcode {
    fn from(bytes: Bytes) -> Bitcode {
        Bitcode { bytes, listing: None }
    }
}

pub(crate) enum Contents {
    Text(Bytes),
    Bitcode(Bitcode),
    Archive(Archive),
}

impl ModuleSource {
    pub fn new(path: PathBuf, origin: Origin) -> ModuleSource {
        ModuleSource { path, origin, is_optional: false }
    }

    pub(crate) fn read(&self) -> Result<Contents, String> {
        let file: std::io::Result<Rc<dyn AsRef<[u8]>>> = match self.origin {
            // SAFETY: a toolchain's files are replaced, never changed in place. A build may rewrite
            // the others at any time, so they are copied.
            Origin::Std => File::open(&self.path)
                .and_then(|file| Ok(Rc::new(unsafe { memmap2::Mmap::map(&file) }?) as _)),
            _ => std::fs::read(&self.path).map(|bytes| Rc::new(bytes) as _),
        };
        let file = file.map_err(|error| error.to_string())?;
        let bytes = Bytes { range: 0..(*file).as_ref().len(), file };
        if bytes.starts_with(&object::archive::MAGIC) {
            Ok(Contents::Archive(Archive(bytes)))
        } else if let Some(bytes) = bytes.bitcode()? {
            Ok(Contents::Bitcode(Bitcode { bytes, listing: Listing::beside(&self.path) }))
        } else if self.path.extension().is_some_and(|extension| extension == "ll") {
            Ok(Contents::Text(bytes))
        } else {
            Err("not LLVM bitcode, nor an object file or archive that holds some".to_owned())
        }
    }
}

pub(crate) struct Archive(Bytes);

fn damaged(error: object::Error) -> String {
    format!("truncated or damaged archive: {error}")
}

impl Archive {
    fn parse(&self) -> Result<ArchiveFile<'_>, String> {
        ArchiveFile::parse(&*self.0).map_err(damaged)
    }

    /// The bitcode of every member that has some.
    pub fn modules(&self) -> Result<Vec<Bitcode>, String> {
        let mut modules = Vec::new();
        for member in self.parse()?.members() {
            let bytes = self.0.part(member.map_err(damaged)?.file_range())?.bitcode()?;
            modules.extend(bytes.map(Bitcode::from));
        }
        Ok(modules)
    }

    /// Each symbol that a member defines, and that member's position.
    pub fn index(&self) -> Result<Vec<(Box<str>, u64)>, String> {
        let archive = self.parse()?;
        let prefix =
            if matches!(archive.kind(), ArchiveKind::Bsd | ArchiveKind::Bsd64) { "_" } else { "" };
        let mut index = Vec::new();
        for symbol in archive.symbols().map_err(damaged)?.into_iter().flatten() {
            let symbol = symbol.map_err(damaged)?;
            let name = String::from_utf8_lossy(symbol.name());
            index.push((name.strip_prefix(prefix).unwrap_or(&name).into(), symbol.offset().0));
        }
        Ok(index)
    }

    pub fn module_at(&self, position: u64) -> Result<Option<Bitcode>, String> {
        let member = self.parse()?.member(ArchiveOffset(position)).map_err(damaged)?;
        Ok(self.0.part(member.file_range())?.bitcode()?.map(Bitcode::from))
    }
}
