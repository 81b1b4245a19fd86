//! The source files that stack frames point into.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Frame;
use crate::build::SOURCE_PREFIX;

pub struct Sources {
    root: PathBuf,
    /// Where std's sources are if the `rust-src` component is installed.
    std_sources: PathBuf,
    files: RefCell<HashMap<String, Option<Rc<str>>>>,
}

/// A place in a file that could be read.
pub struct Position {
    pub text: Rc<str>,
    /// On a character boundary.
    pub offset: usize,
}

impl Position {
    pub fn before(&self) -> &str {
        &self.text[..self.offset]
    }

    pub fn after(&self) -> &str {
        &self.text[self.offset..]
    }
}

impl Sources {
    pub fn new(root: &Path, sysroot: &Path) -> Sources {
        let std_sources = sysroot.join("lib/rustlib/src");
        Sources { root: root.to_owned(), std_sources, files: RefCell::default() }
    }

    /// Makes a path below the workspace's root relative to it.
    pub fn shorten(&self, file: &mut String) {
        if let Ok(relative) = Path::new(file).strip_prefix(&self.root) {
            *file = relative.to_string_lossy().into_owned();
        }
    }

    /// Whether the frame is in the checked crate or a dependency, not in std or membound.
    pub fn is_users(&self, frame: &Frame) -> bool {
        let ours = ["/rustc/", "/rust/deps/", SOURCE_PREFIX];
        !frame.file.is_empty()
            && !ours.iter().any(|prefix| frame.file.starts_with(prefix))
            && !self.root.join(&frame.file).starts_with(&self.std_sources)
    }

    /// The innermost frame that is the user's and has a line.
    pub fn users_frame<'a>(&self, stack: &'a [Frame]) -> Option<&'a Frame> {
        stack.iter().find(|frame| frame.line > 0 && self.is_users(frame))
    }

    pub fn position(&self, frame: &Frame) -> Option<Position> {
        let text = self.read(&frame.file)?;
        let mut lines = text.split_inclusive('\n');
        let start: usize =
            lines.by_ref().take(frame.line.checked_sub(1)? as usize).map(str::len).sum();
        let line = lines.next()?;
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let column = (frame.column as usize).checked_sub(1);
        let column = column.filter(|&column| column < line.len() && line.is_char_boundary(column));
        let offset = start + column.unwrap_or(indent);
        Some(Position { text, offset })
    }

    /// The text as rustc counts positions in it: with no byte order mark, and LF for CRLF.
    fn read(&self, file: &str) -> Option<Rc<str>> {
        let load = || {
            let text = std::fs::read_to_string(self.root.join(file)).ok()?;
            Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into())
        };
        self.files.borrow_mut().entry(file.to_owned()).or_insert_with(load).clone()
    }
}
