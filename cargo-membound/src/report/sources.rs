//! The source files that stack frames point into.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use encoding_rs::UTF_8;

use super::syntax::{Destination, Source};
use super::{Finding, Frame, Step};
use crate::build::{SOURCE_PREFIX, repository_of};

pub struct Sources {
    root: PathBuf,
    /// The root of the repository that holds it, or else the same.
    repository: PathBuf,
    files: RefCell<HashMap<String, Option<Rc<Source>>>>,
    /// The bytes of the files of C.
    stored: RefCell<HashMap<String, Vec<u8>>>,
}

/// A place in a file that could be read.
pub struct Position {
    source: Rc<Source>,
    /// On a character boundary.
    offset: usize,
}

impl Position {
    pub fn file_text(&self) -> &str {
        self.source.text()
    }

    /// Its line in three parts: before the expression that starts here, that, and the rest.
    pub fn line(&self) -> [&str; 3] {
        let (before, after) = self.file_text().split_at(self.offset);
        let (expression, rest) =
            (self.source.expression(self.offset), after.lines().next().unwrap_or_default());
        [before.rsplit('\n').next().unwrap_or_default(), expression, &rest[expression.len()..]]
    }

    pub fn is_assertion(&self) -> bool {
        self.source.is_assertion(self.offset)
    }

    pub fn destination(&self) -> Option<Destination> {
        self.source.destination(self.offset)
    }
}

/// Whether a file belongs to std, to the system's C and C++ libraries or to membound.
pub fn is_library_file(file: &str) -> bool {
    let starts = [
        "/rustc/",
        "/rust/deps/",
        "/usr/include/",
        "/usr/lib/gcc/",
        "/usr/lib/llvm-",
        SOURCE_PREFIX,
    ];
    starts.iter().any(|start| file.starts_with(start))
        || ["/lib/rustlib/src/", "/include/c++/"].iter().any(|part| file.contains(part))
}

impl Sources {
    pub fn new(root: &Path) -> Sources {
        let repository = repository_of(root).unwrap_or(root).to_owned();
        Sources {
            root: root.to_owned(),
            repository,
            files: RefCell::default(),
            stored: RefCell::default(),
        }
    }

    /// The workspace's root, relative to the repository's.
    pub fn workspace(&self) -> String {
        let relative = self.root.strip_prefix(&self.repository);
        relative.map(|path| path.to_string_lossy().into_owned()).unwrap_or_default()
    }

    /// Without `..` in it.
    pub fn absolute(&self, file: &str) -> PathBuf {
        let mut path = PathBuf::new();
        for component in self.root.join(file).components() {
            match component {
                Component::ParentDir => drop(path.pop()),
                _ => path.push(component),
            }
        }
        path
    }

    /// The path from the repository's root, by which a forge knows the file.
    pub fn in_repository(&self, file: &str) -> Option<String> {
        let path = self.absolute(file);
        let relative = path.strip_prefix(&self.repository).ok().filter(|_| !file.is_empty())?;
        Some(relative.to_string_lossy().into_owned())
    }

    /// Makes a path below the workspace's root relative to it.
    pub fn shorten(&self, file: &mut String) {
        if let Ok(relative) = Path::new(file).strip_prefix(&self.root) {
            *file = relative.to_string_lossy().into_owned();
        }
    }

    /// Whether the frame is in the checked crate or a dependency, not in std or membound.
    pub fn is_users(&self, frame: &Frame) -> bool {
        !frame.file.is_empty() && !is_library_file(&frame.file)
    }

    /// The innermost frame that is the user's and has a line.
    pub fn users_frame<'a>(&self, stack: &'a [Frame]) -> Option<&'a Frame> {
        stack.iter().find(|frame| frame.line > 0 && self.is_users(frame))
    }

    pub fn position(&self, frame: &Frame) -> Option<Position> {
        let source = self.read(&frame.file)?;
        let mut lines = source.text().split_inclusive('\n');
        let start: usize =
            lines.by_ref().take(frame.line.checked_sub(1)? as usize).map(str::len).sum();
        let line = lines.next()?;
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let column = (frame.column as usize).checked_sub(1);
        let column = column.filter(|&column| column < line.len() && line.is_char_boundary(column));
        let offset = start + column.unwrap_or(indent);
        Some(Position { source, offset })
    }

    /// Those of the expression at the frame, in characters from one.
    pub fn columns(&self, frame: &Frame) -> Option<Range<usize>> {
        let position = self.position(frame)?;
        let [lead, expression, _] = position.line();
        let start = lead.chars().count() + 1;
        Some(start..start + expression.chars().count())
    }

    /// Without its indentation.
    pub fn line(&self, file: &str, number: u32) -> Option<String> {
        Some(
            self.read(file)?.text().lines().nth(number.checked_sub(1)? as usize)?.trim().to_owned(),
        )
    }

    /// Each with its code. A closing brace, where values are dropped, is left out.
    pub fn steps<'a>(&self, finding: &'a Finding) -> Vec<(&'a Step, String)> {
        let steps = finding.steps.iter().filter(|step| self.is_users(&step.frame));
        let with_code = |step: &'a Step| {
            let Frame { function, file, line, .. } = &step.frame;
            (step, self.line(file, *line).unwrap_or_else(|| function.clone()))
        };
        steps.map(with_code).filter(|(_, code)| code.contains(char::is_alphanumeric)).collect()
    }

    /// The steps as a listing, indented by their depth of calls.
    pub fn step_lines(&self, finding: &Finding) -> Vec<String> {
        const DEEPEST: u32 = 12;
        let steps = self.steps(finding);
        let place = |step: &Step| format!("{}:{}", step.frame.file, step.frame.line);
        let width = steps.iter().map(|(step, _)| place(step).chars().count()).max().unwrap_or(0);
        let lines = steps.iter().map(|(step, code)| {
            let values: Vec<String> =
                step.values.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
            let values = if values.is_empty() {
                String::new()
            } else {
                format!("  // {}", values.join(", "))
            };
            format!(
                "{:width$}  {}{code}{values}",
                place(step),
                "  ".repeat(step.depth.min(DEEPEST) as usize)
            )
        });
        let gap = finding.steps_are_cut.then(|| "... earlier steps were not kept".to_owned());
        gap.into_iter().chain(lines).collect()
    }

    /// clang counts the bytes of a file as it is stored, and reports count those of its text.
    pub fn recount_column(&self, frame: &mut Frame) {
        if frame.column == 0 || frame.file.ends_with(".rs") || !self.is_users(frame) {
            return;
        }
        let mut stored = self.stored.borrow_mut();
        let bytes = stored
            .entry(frame.file.clone())
            .or_insert_with(|| std::fs::read(self.root.join(&frame.file)).unwrap_or_default());
        let line = bytes.split(|&byte| byte == b'\n').nth((frame.line as usize).wrapping_sub(1));
        if let Some(lead) = line.and_then(|line| line.get(..frame.column as usize - 1)) {
            frame.column = UTF_8.decode(lead).0.len() as u32 + 1;
        }
    }

    /// The text as rustc counts positions in it: with no byte order mark, and LF for CRLF.
    pub fn read(&self, file: &str) -> Option<Rc<Source>> {
        let load = || {
            let bytes = std::fs::read(self.root.join(file)).ok()?;
            Some(Rc::new(Source::new(file, UTF_8.decode(&bytes).0.replace("\r\n", "\n"))))
        };
        self.files.borrow_mut().entry(file.to_owned()).or_insert_with(load).clone()
    }
}
