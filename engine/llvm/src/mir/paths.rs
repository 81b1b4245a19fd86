//! Gives each function of a listing the path by which rustc tells it from every other.
//!
//! The listing names an `impl` by its place in the source, which a macro gives to many. `-Zdump-mir`
//! writes the same text to a file for each function, and that is named as in `m-{impl#3}-get`.

use std::fmt::Write as _;
use std::fs;
use std::io::{self, Write as _};
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::parse;

/// Each line after it has a path, and the start and the end of a function's text.
const MARK: &str = "\n// PATHS\n";

/// Appends the paths to `listing`. `dump` is the directory of the files, if there are any.
pub fn add_paths(listing: &Path, dump: &Path) -> io::Result<()> {
    let text = fs::read_to_string(listing)?;
    let mut unclaimed: FxHashMap<&str, Vec<Range<usize>>> = FxHashMap::default();
    for range in functions(&text) {
        unclaimed.entry(&text[range.clone()]).or_default().push(range);
    }
    let mut files = Vec::new();
    for entry in dump.exists().then(|| fs::read_dir(dump)).transpose()?.into_iter().flatten() {
        files.push(entry?.path());
    }
    files.retain(|it| it.is_file());
    files.sort();

    let (mut lines, mut overwritten) = (String::from(MARK), Vec::new());
    let mut add =
        |path: &str, at: &Range<usize>| _ = writeln!(lines, "{path} {} {}", at.start, at.end);
    for file in &files {
        let Some(path) = file.file_name().and_then(|it| it.to_str()?.split('.').nth(1)) else {
            continue;
        };
        let dumped = fs::read_to_string(file)?;
        let Some(function) = functions(&dumped).next() else { continue };
        match unclaimed.get_mut(&dumped[function.clone()]).and_then(Vec::pop) {
            Some(range) => add(path, &range),
            None => overwritten.push((path, header(&dumped[function]))),
        }
    }
    // A shim has the file of the function that it calls, which is then among those that are left.
    let mut left = Vec::from_iter(unclaimed.into_values().flatten());
    left.sort_by_key(|range| range.start);
    for (path, own) in overwritten {
        let header_of = |range: &Range<usize>| header(&text[range.clone()]);
        let mut alike = Vec::from_iter(left.iter().filter(|it| header_of(it) == own));
        // The shim of an async closure has other types.
        if alike.is_empty() {
            alike.extend(
                left.iter().filter(|it| header_of(it).split('(').next() == own.split('(').next()),
            );
        }
        alike.into_iter().for_each(|it| add(path, it));
    }
    // No file is written if its name is too long.
    for range in &left {
        let parts = parse::callee_and_arguments(&text[range.start + "fn ".len()..range.end]);
        parts.inspect(|(name, _)| add(&stand_in(name), range));
    }
    fs::OpenOptions::new().append(true).open(listing)?.write_all(lines.as_bytes())
}

/// With the types of the parameters. The shim in a vtable takes the receiver by a pointer.
fn header(function: &str) -> String {
    function.lines().next().unwrap_or_default().replacen("(_1: *mut ", "(_1: ", 1)
}

/// What a function has in place of a path that rustc did not give.
pub(super) fn stand_in(name: &str) -> String {
    format!("-{name}")
}

/// What [`add_paths`] has added.
pub(super) fn read(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let lines = text.rsplit_once(MARK).into_iter().flat_map(|(_, lines)| lines.lines());
    lines.filter_map(|line| {
        let mut words = line.split(' ');
        Some((words.next()?, words.next()?.parse().ok()?..words.next()?.parse().ok()?))
    })
}

fn functions(text: &str) -> impl Iterator<Item = Range<usize>> {
    // A `const fn` is printed a second time, as the compiler evaluates it.
    let starts =
        text.match_indices("\nfn ").filter(|it| !text[..it.0].ends_with("// MIR FOR CTFE"));
    starts.map(|(before, _)| {
        let start = before + 1;
        start..text[start..].find("\n}").map_or(text.len(), |length| start + length)
    })
}
