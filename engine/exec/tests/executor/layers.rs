//! The structure of the source: folders that depend one way, and one gate to memory.

use std::fs;
use std::path::{Path, PathBuf};

/// Each uses only those before it.
const EXECUTOR: &str = "outcome options directives value concurrency memory diagnosis thread ledger context \
    semantics access interp shims machine prove explain summary shapes strategy";

const COMMAND: &str = "tokens digest subprocess partition cli shell settings build solver report \
    coverage worker harness config cache replay self_check run auto commands";

/// Every source file of a crate but its root, with the name of its top module.
fn sources(package: &str) -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(package).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code = code.collect::<Vec<_>>().join("\n");
            files.push((top.trim_end_matches(".rs").to_owned(), path, code));
        }
    }
    files.retain(|(top, ..)| top != "lib" && top != "main");
    files
}

/// The first name of each path that starts with `crate::`, those in braces included.
fn imports(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths
        .filter_map(|it| it.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

fn assert_layered(package: &str, order: &str) {
    let rank = |name: &str| order.split_whitespace().position(|it| it == name);
    for (top, path, code) in sources(package) {
        let own = rank(&top).unwrap_or_else(|| panic!("`{top}` has no place in the order"));
        for import in imports(&code) {
            assert!(rank(import).is_none_or(|it| it <= own), "{} uses `{import}`", path.display());
        }
    }
}

#[test]
fn no_circle_of_imports_is_between_the_folders() {
    assert_layered(".", EXECUTOR);
    assert_layered("../../cargo-membound", COMMAND);
}

#[test]
fn only_the_gate_changes_memory() {
    for (top, path, code) in sources(".") {
        let may = matches!(&*top, "memory" | "context" | "access");
        for way in [".memory_mut(", ".entry_mut(", ".object_mut(", ".writer("] {
            assert!(may || !code.contains(way), "{} calls `{way})`", path.display());
        }
    }
}

/// The crate's own interface and records that are `Copy` have no state to guard.
#[test]
fn no_field_is_open_beyond_its_folder() {
    for (top, path, code) in sources(".") {
        let is_interface = matches!(&*top, "outcome" | "options" | "directives");
        for item in
            code.split("\n\n").filter(|item| item.contains("struct ") && !item.contains("Copy"))
        {
            let is_field = |line: &str| !line.contains(" fn ") && !line.contains(" const ");
            let is_open =
                |line: &str| line.starts_with("    pub ") || line.starts_with("    pub(crate)");
            let open = item.lines().find(|line| is_open(line) && is_field(line));
            assert!(is_interface || open.is_none(), "{}: {open:?}", path.display());
        }
    }
}
