//! What cannot be read gives an error that names the file and the cause.

use membound_ir::{Origin, Program};
use membound_llvm::{ModuleSource, find_library, std_sources};

use crate::support::{compile, try_open};

fn error_for(files: &[(&str, &[u8])]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let write = |&(name, contents): &(&str, &[u8])| {
        let path = directory.path().join(name);
        std::fs::write(&path, contents).unwrap();
        ModuleSource::new(path, Origin::User)
    };
    let error = try_open(&files.iter().map(write).collect::<Vec<_>>()).err().expect("an error");
    assert!(error.contains(files.last().unwrap().0), "{error}");
    error
}

#[test]
fn a_missing_file() {
    let directory = tempfile::tempdir().unwrap();
    let source = ModuleSource::new(directory.path().join("gone.bc"), Origin::User);
    let error = try_open(&[source]).err().unwrap();
    assert!(error.contains("gone.bc: No such file"), "{error}");
    assert_eq!(try_open(&[]).err().unwrap(), "there is no LLVM bitcode to check");
}

#[test]
fn a_file_of_another_kind() {
    assert!(error_for(&[("empty.bc", b"")]).contains("not LLVM bitcode"));
    assert!(error_for(&[("words.bc", b"these are some words")]).contains("not LLVM bitcode"));
    assert!(error_for(&[("cut.rlib", b"!<arch>\nname")]).contains("damaged archive"));
}

#[test]
fn truncated_bitcode() {
    let directory = tempfile::tempdir().unwrap();
    let source = compile(directory.path(), "llvm-bc", "#[unsafe(no_mangle)] pub fn f() {}");
    let bitcode = std::fs::read(source.path).unwrap();
    for length in (4..bitcode.len() - 4).step_by(37) {
        let error = error_for(&[("cut.bc", &bitcode[..length])]);
        assert!(error.contains("truncated or damaged bitcode"), "{length}: {error}");
    }
}

#[test]
fn a_damaged_body_fails_only_when_it_is_needed() {
    let directory = tempfile::tempdir().unwrap();
    let source = compile(directory.path(), "llvm-bc", "#[unsafe(no_mangle)] pub fn f() {}");
    let mut bitcode = std::fs::read(&source.path).unwrap();
    let body = function_body(&bitcode);
    bitcode[body].fill(0xFF);
    std::fs::write(&source.path, bitcode).unwrap();
    let mut program = try_open(&[source]).unwrap();
    let id = program.lookup("f").unwrap();
    let error = program.function(id).unwrap_err();
    assert!(error.contains("demo.llvm-bc: truncated or damaged bitcode"), "{error}");
}

/// A body comes after a word that opens a block of kind 12, and one that holds its length.
fn function_body(bitcode: &[u8]) -> std::ops::Range<usize> {
    let word = |at: usize| u32::from_le_bytes(bitcode[at..at + 4].try_into().unwrap());
    let opens_function = |at: &usize| word(*at) & 0x7FF == 12 << 3 | 1 && word(*at) >> 15 == 0;
    let header = (0..bitcode.len() - 8).step_by(4).find(opens_function).unwrap();
    header + 8..header + 8 + 4 * word(header + 4) as usize
}

#[test]
fn text_that_does_not_parse_or_verify() {
    assert!(error_for(&[("typo.ll", b"\ndefine void @f() { retrun }")]).contains("line:2:"));
    let invalid = br#"define i8 @f() { %a = add i8 %a, 1
        ret i8 %a }
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}"#;
    assert!(error_for(&[("invalid.ll", invalid)]).contains("invalid IR"));
}

#[test]
fn modules_for_different_targets() {
    let files: [(_, &[u8]); 2] =
        [("wide.ll", b""), ("narrow.ll", b"target datalayout = \"p:32:32\"")];
    assert!(error_for(&files).contains("pointer width or byte order differs"));
}

#[test]
fn a_toolchain_without_llvm_or_std() {
    let directory = tempfile::tempdir().unwrap();
    assert!(find_library(directory.path()).unwrap_err().contains("no shared LLVM library"));
    assert!(std_sources(directory.path()).unwrap_err().contains("no standard library"));
}
