//! Debug locations, which stay pointers into LLVM's metadata until someone asks to see one.

use membound_ir::{Location, SourceFrame, SymbolId};
use rustc_hash::FxHashMap;

use crate::ffi::{Metadata, Session};
use crate::link::{Linker, demangle};
use crate::std_files::SourceFile;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    Instruction(SymbolId, Metadata),
    /// With its subprogram, if it has debug info.
    Function(SymbolId, Option<Metadata>),
    /// A line and column in the file of a subprogram, for a statement that has no instruction.
    Statement(SymbolId, Metadata, (u32, u32)),
}

#[derive(Default)]
pub(crate) struct Locations {
    /// Location zero is the unknown one, so these count from one.
    sites: Vec<Site>,
    ids: FxHashMap<Site, Location>,
}

impl Locations {
    pub fn intern(&mut self, site: Site) -> Location {
        *self.ids.entry(site).or_insert_with(|| {
            self.sites.push(site);
            Location(self.sites.len() as u32)
        })
    }

    pub fn frames(&self, linker: &Linker, location: Location) -> Vec<SourceFrame> {
        let Some(&site) = self.sites.get(location.index().wrapping_sub(1)) else {
            return Vec::new();
        };
        let std_files = &linker.modules.std_files;
        let (owner, mut frames) = match site {
            Site::Function(owner, subprogram) => {
                let file = subprogram.map(|it| std_files.file_of(it)).unwrap_or_default();
                let SourceFile { path: file, is_std } = file;
                let line = subprogram.map_or(0, Metadata::subprogram_line);
                (owner, vec![SourceFrame { file, is_std, line, ..SourceFrame::default() }])
            }
            Site::Statement(owner, subprogram, (line, column)) => {
                let SourceFile { path: file, is_std } = std_files.file_of(subprogram);
                (owner, vec![SourceFrame { file, is_std, line, column, ..SourceFrame::default() }])
            }
            Site::Instruction(owner, innermost) => {
                let frame = |at: Metadata| {
                    let SourceFile { path: file, is_std } = std_files.file_of(at.scope());
                    let function = function_of(&linker.modules.session, at.scope());
                    let function = function.unwrap_or_default();
                    SourceFrame { function, file, is_std, line: at.line(), column: at.column() }
                };
                (
                    owner,
                    std::iter::successors(Some(innermost), |at| at.inlined_at())
                        .map(frame)
                        .collect(),
                )
            }
        };
        // The symbol has the better name: debug info has no path for an unmangled function.
        if let Some(outermost) = frames.last_mut() {
            outermost.function.clone_from(&linker.symbol(owner).name);
        }
        frames
    }
}

/// The C API has no getters for these. A lexical block's operands are its file and scope, and a
/// subprogram's go on with its name and link name.
fn function_of(session: &Session, scope: Metadata) -> Option<String> {
    let mut node = session.as_value(scope);
    loop {
        match node.node_operands()[..] {
            [_, outer] => node = outer?,
            [_, _, name, link_name, ..] => {
                return Some(demangle(&link_name.or(name)?.metadata_text()));
            }
            _ => return None,
        }
    }
}
