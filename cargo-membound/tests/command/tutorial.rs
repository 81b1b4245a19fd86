//! Follows `docs/tutorial.md`: a `rust` block is added to the library, a `diff` block edits it, and
//! a `console` block is a command with its output.
//!
//! With `MEMBOUND_BLESS=1` the output is written into the page instead.

use std::fs;

use crate::reports::scrub;
use crate::support::*;

#[test]
fn shows_what_really_happens() {
    let path = repository().join("docs/tutorial.md");
    let page = fs::read_to_string(&path).unwrap();
    let project = Project::empty();
    project.package(".", "packet", "edition = '2024'");
    let mut library = String::new();
    let mut pieces = Vec::new();
    for piece in page.split("```") {
        let (language, body) = piece.split_once('\n').unwrap_or_default();
        let mut piece = piece.to_owned();
        match language {
            "rust" if library.is_empty() => library += body,
            "rust" => library += &format!("\n{body}"),
            "diff" => {
                let [old, new] =
                    ['-', '+'].map(|sign| body.lines().find_map(|it| it.strip_prefix(sign)));
                assert!(library.contains(old.unwrap()), "{body}");
                library = library.replace(old.unwrap(), new.unwrap());
            }
            "console" => {
                let command = body.lines().next().unwrap();
                project.write("src/lib.rs", &library);
                let finished = project.run(command.strip_prefix("$ cargo membound").unwrap());
                assert_ne!(finished.stdout, "", "{}", finished.stderr);
                piece = format!("console\n{command}\n{}", finished.stdout);
            }
            _ => {}
        }
        pieces.push(piece);
    }
    let real = pieces.join("```");
    if std::env::var_os("MEMBOUND_BLESS").is_some() {
        return fs::write(path, real).unwrap();
    }
    assert!(scrub(&page) == scrub(&real), "MEMBOUND_BLESS=1 accepts the new page:\n{real}");
}
