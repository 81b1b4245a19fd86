//! What the installed rustc emits, and its std.

use membound_ir::{Callee, Inst, Language, Origin, Program, Style, SymbolKind, verify};
use membound_llvm::{LinkedProgram, ModuleSource, std_sources};

use crate::support::{compile, rustc, try_open};

fn std() -> Vec<ModuleSource> {
    std_sources(rustc(&["--print", "target-libdir"]).as_ref()).unwrap()
}

/// Imports and verifies every function, and tells how many there were.
fn import_all(program: &mut LinkedProgram) -> usize {
    let mut count = 0;
    for id in program.definitions().unwrap() {
        if program.symbol(id).kind != SymbolKind::Function {
            continue;
        }
        let function = program.function(id).unwrap_or_else(|error| panic!("{error}"));
        let name = &program.symbol(id).name;
        verify(&function, program.target()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let unsupported =
            function.code.iter().find(|inst| matches!(inst, Inst::Unsupported { .. }));
        assert!(unsupported.is_none(), "{name}: {unsupported:?}");
        count += 1;
    }
    count
}

#[test]
fn all_of_core_and_alloc_imports() {
    let is_wanted = |source: &ModuleSource| {
        let name = source.path.file_name().unwrap().to_str().unwrap();
        name.starts_with("libcore-") || name.starts_with("liballoc-")
    };
    let sources: Vec<_> = std().into_iter().filter(is_wanted).collect();
    assert!(import_all(&mut try_open(&sources).unwrap()) > 400);
}

#[test]
fn std_leaves_out_what_would_clash() {
    let names: Vec<_> =
        std().iter().map(|s| s.path.file_name().unwrap().display().to_string()).collect();
    let has = |prefix| names.iter().any(|name| name.starts_with(prefix));
    assert!(has("libstd-") && has("libpanic_unwind-") && has("libcompiler_builtins-"));
    assert!(!has("libpanic_abort-") && !has("libtest-") && !has("libproc_macro-"));
}

#[test]
fn collections_and_formatting_import() {
    let code = r#"
        use std::collections::{BTreeMap, HashMap};
        pub fn f(key: u8, x: f64) -> String {
            let hashed = HashMap::from([(key, x.sqrt() as i32)]);
            let mut keys: Vec<_> = hashed.keys().copied().collect();
            keys.sort();
            format!("{:?}", std::sync::Arc::new(BTreeMap::from([(keys, x)])))
        }"#;
    let directory = tempfile::tempdir().unwrap();
    let source = compile(directory.path(), "llvm-bc", code);
    assert!(import_all(&mut try_open(&[source]).unwrap()) > 100);
}

#[test]
fn a_crate_links_with_std_and_keeps_its_lines() {
    let code = "#[unsafe(no_mangle)]\npub fn f(a: &[u8]) -> u8 {\n    loop {\n        \
                if a[1] == 0 { return 1 }\n    }\n}";
    let directory = tempfile::tempdir().unwrap();
    for emit in ["llvm-bc", "llvm-ir", "link"] {
        let mut source = compile(directory.path(), emit, code);
        if emit == "llvm-ir" {
            let text = source.path.with_extension("ll");
            std::fs::rename(std::mem::replace(&mut source.path, text), &source.path).unwrap();
        }
        let mut program = try_open(&[vec![source], std()].concat()).unwrap();
        let id = program.lookup("f").unwrap();
        let function = program.function(id).unwrap();
        assert_eq!((function.style, function.language), (Style::AsWritten, Language::Rust));
        assert_eq!(program.frames(function.loops[0].location)[0].line, 3);

        let call = function.code.iter().rposition(|inst| matches!(inst, Inst::Call(_))).unwrap();
        let frame = &program.frames(function.locations[call])[0];
        assert_eq!((&*frame.function, frame.line, frame.column), ("f", 4, 12));
        assert_eq!(frame.file, directory.path().join("demo.rs").to_str().unwrap());

        let panic = program.lookup("core::panicking::panic_bounds_check").unwrap();
        let Inst::Call(call) = &function.code[call] else { unreachable!() };
        assert!(matches!(call.callee, Callee::Direct(callee) if callee == panic));
        assert_eq!(program.symbol(panic).origin, Origin::Std);
        assert_eq!(program.function(panic).unwrap().style, Style::Optimised);
    }
}

#[test]
fn frames_name_inlined_functions() {
    let mut program = try_open(&std()).unwrap();
    let id = program.lookup("core::fmt::write").unwrap();
    let function = program.function(id).unwrap();
    let mut stacks = function.locations.iter().map(|&location| program.frames(location));
    let stack = stacks.find(|stack| stack.len() > 1).unwrap();
    assert_eq!(stack.last().unwrap().function, "core::fmt::write");
    assert!(stack[0].function.contains("::") && stack[0].file.ends_with(".rs"), "{stack:?}");
}

#[test]
fn only_offset_from_needs_one_allocation() {
    let cases = [
        ("unsafe { a.offset_from(b) as usize }", true),
        ("unsafe { a.offset_from_unsigned(b) }", true),
        ("a as usize - b as usize", false),
        ("(a.addr().wrapping_sub(b.addr())) / 4", false),
    ];
    let directory = tempfile::tempdir().unwrap();
    for (body, expected) in cases {
        let code =
            format!("#[unsafe(no_mangle)] fn f(a: *const u8, b: *const u8) -> usize {{ {body} }}");
        let mut program = try_open(&[compile(directory.path(), "llvm-bc", &code)]).unwrap();
        let ids = program.definitions().unwrap();
        let mut functions = ids.into_iter().filter_map(|id| program.function(id).ok());
        let checks = |inst: &Inst| matches!(inst, Inst::SameAllocation { .. });
        assert_eq!(functions.any(|function| function.code.iter().any(checks)), expected, "{body}");
    }
}

#[test]
fn a_loop_knows_its_line_and_its_variables() {
    let code = r#"unsafe extern "C" { safe fn start() -> u32; safe fn see(p: &mut u8); }
        #[unsafe(no_mangle)] fn f(limit: u32) -> u32 {
            let (mut seen, mut pair) = (0, [0u32, 1]);
            let mut at = start();
            while at < limit {
                see(&mut seen);
                pair = [pair[1], pair[0] ^ pair[1]];
                at += 1;
            }
            pair[0]
        }"#;
    let directory = tempfile::tempdir().unwrap();
    let mut program = try_open(&[compile(directory.path(), "llvm-bc", code)]).unwrap();
    let id = program.lookup("f").unwrap();
    let function = program.function(id).unwrap();
    let only = &function.loops[0];
    assert_eq!(program.frames(only.location)[0].line, 5);
    let mut names: Vec<_> = only.names.iter().map(|(_, name)| name).collect();
    names.sort();
    assert_eq!(names, ["&seen", "at", "limit", "pair", "pair+4"]);
    assert!(only.names.contains(&(membound_ir::Reg(0), "limit".to_owned())));
}
