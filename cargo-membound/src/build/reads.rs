//! What compilers have read: the make rules that they write, and a note for each compilation of C.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::clang::has_extension;
use super::sealed;
use crate::digest::sha256;

const EXTENSION: &str = "reads";

/// The flags that name a directory to search, with it or before it.
const SEARCH_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

/// Of one compilation of C. The paths are absolute.
#[derive(Serialize, Deserialize)]
pub struct Reads {
    pub files: Vec<PathBuf>,
    /// Where a new header could take the place of one that was read.
    pub searched: Vec<PathBuf>,
}

impl Reads {
    /// Notes `source` in `store`, with the headers in the file `rule` if clang got that far.
    pub fn note(store: &Path, source: &Path, flags: &[&str], rule: &Path) -> Result<()> {
        let absolute =
            |path: &Path| std::path::absolute(path).ok().filter(|it| it.to_str().is_some());
        let headers = prerequisites(rule).unwrap_or_default();
        let files = headers.iter().map(PathBuf::as_path).chain([source]).filter_map(absolute);
        let named =
            flags.iter().zip(flags.iter().skip(1).chain([&""])).filter_map(|(flag, next)| {
                let joined = SEARCH_FLAGS.iter().find_map(|start| flag.strip_prefix(start))?;
                absolute(Path::new(if joined.is_empty() { *next } else { joined }))
            });
        let beside = absolute(source).and_then(|source| source.parent().map(Path::to_owned));
        let reads = Reads { files: files.collect(), searched: named.chain(beside).collect() };
        let name = sha256([serde_json::to_vec(&reads)?]);
        Ok(sealed::write(&store.join(name).with_extension(EXTENSION), &reads)?)
    }

    /// All the notes in `store`. None if one is damaged.
    pub fn all_in(store: &Path) -> Option<Vec<Reads>> {
        let paths = fs::read_dir(store).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| has_extension(path, &[EXTENSION])).map(|it| sealed::read(&it)).collect()
    }
}

/// What the first rule in a file of clang's or rustc's depends on.
pub fn prerequisites(file: &Path) -> Option<Vec<PathBuf>> {
    Some(parse(&String::from_utf8_lossy(&fs::read(file).ok()?)))
}

fn parse(rules: &str) -> Vec<PathBuf> {
    let rules = rules.replace("\\\n", " ");
    let first = rules.lines().next().unwrap_or_default();
    let words =
        first.split_once(": ").unwrap_or_default().1.replace("\\ ", "\0").replace("\\#", "#");
    let words = words.split_ascii_whitespace();
    words.map(|word| word.replace('\0', " ").replace("$$", "$").into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_escaped_names_on_continued_lines() {
        let rule = "my a.bc: a.c my\\ files/b.h \\\n  \\#c$$.h\nother: d.h\n";
        assert_eq!(super::parse(rule), ["a.c", "my files/b.h", "#c$.h"].map(std::path::Path::new));
    }
}
