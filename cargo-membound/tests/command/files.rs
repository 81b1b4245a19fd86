//! `cargo membound file`: the programs of `tests/c`, the other kinds of file, and bad input.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::cases::{Case, assert_none, unmet};
use crate::support::*;

/// Each `// expect:` line is about the function below it, or as a first line about `main`.
fn cases_in(source: &str) -> Vec<Case> {
    let lines: Vec<_> = source.lines().collect();
    let case = |(index, pair): (usize, &[&str])| {
        let expectation = pair[0].strip_prefix("// expect: ")?;
        let declared = pair[1].split('(').next()?.rsplit([' ', '*']).next()?;
        Some(Case::new(if index == 0 { "main" } else { declared }, expectation))
    };
    let mut cases: Vec<_> = lines.windows(2).enumerate().filter_map(case).collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

#[track_caller]
pub fn check_programs(directory: &str, flags: &str) {
    check_some_programs(directory, flags, |_| true);
}

#[track_caller]
pub fn check_some_programs(directory: &str, flags: &str, is_chosen: fn(&Case) -> bool) {
    let directory = repository().join(directory);
    let mut programs = files_below(&directory);
    programs.retain(|program| program.parent() == Some(&directory));
    assert!(!programs.is_empty());
    let mut wrong = Vec::new();
    for program in programs {
        let source = fs::read_to_string(&program).unwrap();
        let mut cases = cases_in(&source);
        assert!(!cases.is_empty(), "no case in {}", program.display());
        cases.retain(is_chosen);
        if cases.is_empty() {
            continue;
        }
        let own = source.lines().find_map(|line| line.strip_prefix("// membound: ")).unwrap_or("");
        let mut command = membound(&directory, &format!("file --format json {flags}"));
        command.arg(&program).args(cases.iter().flat_map(|case| ["--entry", &case.name]));
        command.args(own.split_whitespace());
        wrong.extend(unmet(&directory, &cases, &finish(&mut command).harnesses()));
    }
    assert_none(&wrong);
}

#[test]
fn c_cases_with_merging() {
    check_programs("tests/c", "");
}

#[test]
fn c_cases_without_merging() {
    check_programs("tests/c", "--merging never");
}

/// The search by position forgets the output of these, and then merges by cursors.
#[test]
fn decoders() {
    check_programs("tests/decoders", "--merging by-position");
}

#[test]
fn merges_that_are_put_off() {
    check_programs("tests/deferred", "--merging by-position");
}

#[test]
#[ignore = "takes half a minute; `.ci/run` runs it"]
fn a_read_that_is_cut_short_does_not_pass_for_a_check_of_aliasing() {
    check_programs("tests/overrun", "--merging folding --timeout 300");
}

#[test]
fn whole_c_programs() {
    check_programs("bench/c", "");
}

const FILL: &str = "void fill(char *p, int n) { while (n--) p[n] = 1; }";
const MAIN: &str = "void fill(char *, int);\nint main(void) { char a[4]; fill(a, COUNT); }";

#[test]
fn headers_macros_flags_and_several_files() {
    let project = Project::empty();
    project.write("main.c", MAIN).write("fill.c", "#include <fill.h>").write("inc/fill.h", FILL);
    assert_eq!(project.verdicts("file main.c fill.c -I inc -D COUNT=4"), ["main proved"]);
    let failed = project.run("file fill.c main.c -Iinc --format json -- -DCOUNT=5").verdicts();
    assert!(failed[0].starts_with("main failed"), "{failed:?}");
    assert_eq!(project.verdicts("file main.c -DCOUNT=4"), ["main inconclusive unsupported"]);
}

/// As clang 14 and 15 write it: a thread-local is named like any other static.
const THREAD_LOCAL: &str = "
    @pair = thread_local global [2 x i32] zeroinitializer
    declare i32 @pthread_create(ptr, ptr, ptr, ptr)
    declare i32 @pthread_join(i64, ptr)
    declare void @reach_error()
    define ptr @set(ptr %unused) {
        store i32 1, ptr getelementptr (i32, ptr @pair, i64 1)
        ret ptr null
    }
    define i32 @main() {
        %thread = alloca i64
        call i32 @pthread_create(ptr %thread, ptr null, ptr @set, ptr null)
        %handle = load i64, ptr %thread
        call i32 @pthread_join(i64 %handle, ptr null)
        %own = load i32, ptr getelementptr (i32, ptr @pair, i64 1)
        %is_expected = icmp eq i32 %own, EXPECTED
        br i1 %is_expected, label %end, label %wrong
    wrong:
        call void @reach_error()
        br label %end
    end:
        ret i32 0
    }";

#[test]
fn a_thread_local_needs_no_intrinsic() {
    let project = Project::empty();
    for (expected, verdict) in [("0", "main proved"), ("1", "main failed assertion")] {
        project.write("p.ll", &THREAD_LOCAL.replace("EXPECTED", expected));
        assert_eq!(project.verdicts("file p.ll"), [verdict]);
    }
}

#[test]
fn a_failed_assertion_is_shown_with_its_input() {
    let project = Project::empty();
    let main = "int main(void) {\n  assert(__VERIFIER_nondet_int() != -7);\n}";
    project.write("p.c", &format!("#include <assert.h>\n#include <membound.h>\n{main}"));
    let finding = &project.json("file p.c").harnesses()[0]["findings"][0];
    assert_eq!(finding["message"], "assertion failed: __VERIFIER_nondet_int() != -7");
    assert_eq!(finding["inputs"][0]["value"], "-7");
    assert_eq!(
        (text(&finding["stack"][0]["file"]), &finding["stack"][0]["line"]),
        ("p.c", &4.into())
    );
}

#[test]
fn allowed_arithmetic_wraps() {
    let project = Project::empty();
    let main = "int main(void) { int top = 128; assert(top << 24 < 0); }";
    project.write("p.c", &format!("#include <assert.h>\n{main}"));
    assert_eq!(project.verdicts("file p.c"), ["main failed arithmetic"]);
    assert_eq!(project.verdicts("file p.c --allow arithmetic"), ["main proved"]);
}

#[test]
fn the_bounds_on_arguments_can_be_set_and_are_listed() {
    let project = Project::empty();
    let main = "int main(int n, char **v) { assert(n < 4 || strlen(v[3]) < 10); }";
    project.write("p.c", &format!("#include <assert.h>\n#include <string.h>\n{main}"));
    assert_eq!(project.verdicts("file p.c --max-args 3"), ["main failed assertion"]);
    let proved = &project.json("file p.c --max-args 3 --max-arg-length 9").harnesses()[0];
    assert_eq!(proved["verdict"], "proved");
    for bound in ["at most 3 arguments", "at most 9 bytes"] {
        assert!(proved["assumptions"].to_string().contains(bound), "{proved}");
    }
    let longer = project.verdicts("file p.c --max-args 3 --max-arg-length 10");
    assert_eq!(longer, ["main failed assertion"]);
}

#[test]
fn a_rust_file_with_c_beside_it() {
    let project = Project::empty();
    let proofs = "
        extern \"C\" { fn fill(start: *mut u8, count: i32); }
        #[membound::proof] fn fits() { unsafe { fill([0; 4].as_mut_ptr(), 4) } }
        #[membound::proof] fn too_long() { unsafe { fill([0; 4].as_mut_ptr(), 5) } }";
    project.write("my-proofs.rs", proofs).write("fill.c", FILL);
    let verdicts = project.verdicts("file my-proofs.rs fill.c");
    assert_eq!(verdicts, ["fits proved", "too_long failed out-of-bounds"]);
    assert_eq!(project.verdicts("file my-proofs.rs fill.c --harness fits"), ["fits proved"]);
}

#[test]
fn rusts_allocator_may_fail() {
    let project = Project::empty();
    let proofs = "
        use std::alloc::{Layout, alloc, dealloc};
        const BYTE: Layout = Layout::new::<u8>();
        #[membound::proof] fn unchecked() { unsafe { let p = alloc(BYTE); *p = 1; dealloc(p, BYTE) } }
        #[membound::proof] fn checked() {
            let mut bytes = membound::any_vec::<u8, 2>();
            if bytes.try_reserve(1).is_ok() { bytes.push(1) }
        }";
    project.write("p.rs", proofs);
    assert_eq!(project.verdicts("file p.rs"), ["checked proved", "unchecked proved"]);
    let scarce = project.json("file p.rs --malloc-may-fail");
    assert_eq!(scarce.verdicts(), ["checked proved", "unchecked failed null-dereference"]);
    assert!(!scarce.stdout.contains("allocations below 2^47 bytes succeed"));
}

/// Whether the first byte of 1 is 1, and then a call of libc.
const FIRST_BYTE: &str = "
declare void @reach_error()
declare void @free(ptr)
define void @main() {
  %word = alloca i32
  store i32 1, ptr %word
  %byte = load i8, ptr %word
  %is_one = icmp eq i8 %byte, 1
  br i1 %is_one, label %little, label %big
little:
  ret void
big:
  call void @reach_error()
  ret void
}
define void @frees() {
  call void @free(ptr null)
  ret void
}";

#[test]
fn a_module_brings_its_own_target() {
    let project = Project::empty();
    project.write("little.ll", FIRST_BYTE);
    project.write("big.ll", &format!("target datalayout = \"E-p:32:32\"{FIRST_BYTE}"));
    let little = project.verdicts("file little.ll --entry main --entry frees");
    assert_eq!(little, ["frees proved", "main proved"]);
    let big = project.json("file big.ll --entry main --entry frees");
    assert_eq!(big.verdicts(), ["frees inconclusive unsupported", "main failed assertion"]);
    assert!(big.stdout.contains("need the `core` library of the target"), "{}", big.stdout);
    project.run("file big.ll little.ll").assert_refused("pointer width or byte order");
}

#[test]
fn the_destructors_of_a_module_are_run() {
    let project = Project::empty();
    let table = "@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] \
                 [{ i32, ptr, ptr } { i32 0, ptr @last, ptr null }]
                 define void @last() { call void @free(ptr @last) ret void }";
    project.write("p.ll", &format!("{table}{FIRST_BYTE}"));
    assert_eq!(project.verdicts("file p.ll"), ["main failed invalid-free"]);
}

/// Each function takes a number that is negative, or else 1, and uses what it makes of that.
#[test]
fn each_flag_is_a_promise() {
    let instructions = [
        ("samesign", "%it = icmp samesign ult i64 %x, 5", "i1"),
        ("nneg", "%it = uitofp nneg i64 %x to double", "double"),
        ("nuw", "%it = getelementptr nuw i8, ptr @bytes, i64 %x", "ptr"),
        ("nusw", "%it = getelementptr nusw i8, ptr inttoptr (i64 2 to ptr), i64 %x", "ptr"),
    ];
    let (mut module, mut entries) =
        ("@bytes = global [8 x i8] zeroinitializer".to_owned(), String::new());
    for (flag, instruction, ty) in instructions {
        for (twin, x) in [("broken", -3), ("kept", 1)] {
            entries += &format!(" --entry {flag}_{twin}");
            module += &format!(
                "\ndefine void @{flag}_{twin}() {{
                   %x = freeze i64 {x}
                   {instruction}
                   store {ty} %it, ptr @bytes, align 1
                   ret void
                 }}"
            );
        }
    }
    let project = Project::empty();
    project.write("p.ll", &module);
    let expected = [
        "nneg_broken failed arithmetic",
        "nneg_kept proved",
        "nusw_broken failed pointer-arithmetic",
        "nusw_kept proved",
        "nuw_broken failed pointer-arithmetic",
        "nuw_kept proved",
        "samesign_broken failed arithmetic",
        "samesign_kept proved",
    ];
    assert_eq!(project.verdicts(&format!("file p.ll{entries}")), expected);
}

/// Only the optimiser writes `local_unnamed_addr`. It has moved the addition before its test.
#[test]
fn optimised_bitcode_may_speculate() {
    let module = |attribute: &str, limit: i32| {
        format!(
            "declare i32 @__VERIFIER_nondet_int()
             define i32 @main() {attribute} {{
               %x = call i32 @__VERIFIER_nondet_int()
               %sum = add nsw i32 %x, 2
               %fits = icmp slt i32 %x, {limit}
               %result = select i1 %fits, i32 %sum, i32 0
               ret i32 %result
             }}"
        )
    };
    let project = Project::empty();
    project.write("written.ll", &module("", i32::MAX - 1));
    project.write("guarded.ll", &module("local_unnamed_addr", i32::MAX - 1));
    project.write("unguarded.ll", &module("local_unnamed_addr", i32::MAX));
    assert_eq!(project.verdicts("file written.ll"), ["main failed arithmetic"]);
    assert_eq!(project.verdicts("file guarded.ll"), ["main proved"]);
    assert_eq!(project.verdicts("file unguarded.ll"), ["main failed arithmetic"]);
}

/// Only the tags tell a number from a struct that is passed in a register, and that may be packed.
#[test]
fn a_cast_of_an_array_is_checked_without_tags_for_alias_analysis() {
    let module = |offset: u32, casts: &str| {
        format!(
            r#"@bytes = global [16 x i8] zeroinitializer, align 4
               define i32 @main() !dbg !3 {{
                 %at = getelementptr [16 x i8], ptr @bytes, i64 0, i64 {offset}
                 %word = load i32, ptr %at, align 1, !dbg !DILocation(line: 1, scope: !3)
                 ret i32 %word
               }}
               !llvm.dbg.cu = !{{!0}}
               !llvm.module.flags = !{{!2}}
               !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "clang",
                 emissionKind: FullDebug, retainedTypes: !{{{casts}}})
               !1 = !DIFile(filename: "p.c", directory: "")
               !2 = !{{i32 2, !"Debug Info Version", i32 3}}
               !3 = distinct !DISubprogram(name: "main", file: !1, unit: !0,
                 type: !DISubroutineType(types: !{{null}}), spFlags: DISPFlagDefinition)
               !4 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64)
               !5 = !DICompositeType(tag: DW_TAG_structure_type, name: "s", size: 32)"#
        )
    };
    let project = Project::empty();
    let verdicts =
        |offset, casts| project.write("p.ll", &module(offset, casts)).verdicts("file p.ll");
    assert_eq!(verdicts(1, ""), ["main failed misaligned"]);
    assert_eq!(verdicts(1, "!4"), ["main inconclusive unsupported"]);
    assert_eq!([verdicts(4, ""), verdicts(4, "!4")], [["main proved"]; 2]);
}

#[test]
fn a_type_at_the_root_is_not_taken_for_its_namesake() {
    let source = "
        #[derive(Clone, Copy)] enum Class { Space, Letter, Digit }
        mod wire {
            #[derive(Clone, Copy)] pub enum Class { Low = 1, High = 7 }
            pub struct Link { pub class: Class }
        }
        static TABLE: [Class; 3] = [Class::Space, Class::Letter, Class::Digit];
        fn is_digit(_: &mut wire::Link, at: usize) -> bool { matches!(TABLE[at], Class::Digit) }
        #[membound::proof]
        fn digit() { assert!(is_digit(&mut wire::Link { class: wire::Class::Low }, 2)); }";
    assert_eq!(Project::empty().write("p.rs", source).verdicts("file p.rs"), ["digit proved"]);
}

#[test]
fn a_counterexample_has_few_and_short_arguments() {
    let project = Project::empty();
    let main = "int main(int n, char **v) { char to[4]; if (n > 1) strcpy(to, v[1]); }";
    project.write("p.c", &format!("#include <string.h>\n{main}"));
    let inputs = &project.json("file p.c").harnesses()[0]["findings"][0]["inputs"];
    let values: Vec<&str> =
        inputs.as_array().unwrap().iter().map(|it| text(&it["value"])).collect();
    assert_eq!(values, ["2", "\"\"", "\"aaaa\""]);
}

/// The formula takes millions of gates, so only a concrete run finds the fault.
#[test]
fn what_a_sample_need_not_have_is_zero_in_its_counterexample() {
    let project = Project::empty();
    let main = "int main(void) {
        unsigned other[4], hash = __VERIFIER_nondet_uint() | 1;
        for (int i = 0; i < 4; i++) other[i] = __VERIFIER_nondet_uint();
        for (unsigned i = 0; i < 4000; i++) hash = (hash * hash >> 7) + hash * 31 + i;
        assert(hash % 7 != 4);
    }";
    project.write("p.c", &format!("#include <assert.h>\n#include <membound.h>\n{main}"));
    let inputs = &project.json("file p.c").harnesses()[0]["findings"][0]["inputs"];
    let values: Vec<u32> =
        inputs.as_array().unwrap().iter().map(|it| text(&it["value"]).parse().unwrap()).collect();
    assert!(values[0] > 1 && values[1..] == [0; 4], "{values:?}");
}

#[test]
fn many_checks_on_few_inputs_are_decided_together() {
    let project = Project::empty();
    let main = "int main(void) {
        unsigned char a = __VERIFIER_nondet_uchar(), b = __VERIFIER_nondet_uchar();
        unsigned x = a, y = b | 1;
        for (int i = 0; i < 60; i++) {
            unsigned z = (x * y + i) & 1023;
            assert(z / y * y + z % y == z && (i < 59 || a != RARE || b != 201));
            x = z;
        }
    }";
    project.write("p.c", &format!("#include <assert.h>\n#include <membound.h>\n{main}"));
    for (rare, verdict) in [(256, "proved"), (77, "failed")] {
        let finished = project.json(&format!("file p.c --merging circuit --stats -D RARE={rare}"));
        let harness = &finished.harnesses()[0];
        assert_eq!(harness["verdict"], verdict);
        assert!(harness["stats"]["solver_calls"].as_u64().unwrap() < 30, "{harness}");
    }
}

#[test]
fn searches_that_made_the_same_formula_do_not_all_solve_it() {
    let project = Project::empty();
    let main = "int main(void) {
        unsigned long a = __VERIFIER_nondet_ulong(), b = __VERIFIER_nondet_ulong();
        unsigned long c = __VERIFIER_nondet_ulong();
        if (a > b) exit(0);
        if (c == 0) exit(0);
        assert(a / c <= b / c);
    }";
    let headers = "#include <assert.h>\n#include <stdlib.h>\n#include <membound.h>";
    project.write("p.c", &format!("{headers}\n{main}"));
    let calls = ["--merging always", ""].map(|merging| {
        let finished = project.json(&format!("file p.c --stats {merging}"));
        let harness = &finished.harnesses()[0];
        assert_eq!(harness["verdict"], "proved");
        harness["stats"]["solver_calls"].as_u64().unwrap()
    });
    assert!(calls[0] > 0 && calls[0] == calls[1], "{calls:?}");
}

#[test]
fn bounded_arguments_can_be_walked_in_rust() {
    let project = Project::empty();
    let proofs = "
        #[membound::proof] fn counted() { assert!((1..=2).contains(&std::env::args_os().len())) }
        #[membound::proof] fn taken_for_granted() { std::env::args_os().nth(1).unwrap(); }";
    project.write("p.rs", proofs);
    let verdicts = project.verdicts("file p.rs --max-args 1");
    assert_eq!(verdicts, ["counted proved", "taken_for_granted failed panic"]);
}

fn bitcode_of(directory: &Path, source: &str) -> Vec<u8> {
    let mut rustc = Command::new("rustc");
    rustc.args(["--crate-type=lib", "--emit=llvm-bc=-", source]).current_dir(directory);
    rustc.output().unwrap().stdout
}

#[test]
fn damaged_files_are_refused() {
    let project = Project::empty();
    project.write("p.rs", "#[no_mangle] pub extern \"C\" fn main() { drop(vec![1]) }");
    let bitcode = bitcode_of(&project.path("."), "p.rs");
    let garbled: Vec<u8> = bitcode[..4].iter().chain(bitcode[4..].iter().rev()).copied().collect();
    for (name, bytes) in [("cut.bc", &bitcode[..bitcode.len() / 2]), ("garbled.bc", &garbled)] {
        fs::write(project.path(name), bytes).unwrap();
        project.run(&format!("file {name}")).assert_refused(name);
    }
    fs::write(project.path("whole.bc"), bitcode).unwrap();
    assert_eq!(project.verdicts("file whole.bc"), ["main proved"]);
}

#[test]
fn bad_input_is_refused() {
    let project = Project::empty();
    project.write("empty.c", "").write("notes.txt", "a").write("folder.c/a", "");
    project.write("typo.ll", "defin void @main()").write("typo.c", "int main(void) { nope; }");
    project.write("typo.rs", "fn").write("fill.c", FILL).write("again.c", FILL);
    for (arguments, words) in [
        ("absent.c", "could not read absent.c"),
        ("empty.c", "empty.c is empty"),
        ("folder.c", "folder.c is not a file"),
        ("notes.txt", "notes.txt is not a .c"),
        ("typo.ll", "typo.ll"),
        ("typo.c", "undeclared identifier"),
        ("typo.rs", "could not compile typo.rs"),
        ("fill.c", "no function `main`"),
        ("fill.c again.c", "`fill` is defined in both fill.c and again.c"),
        ("fill.c --entry malloc", "no function `malloc`"),
        ("fill.c --entry fill", "`fill` has parameters"),
        ("fill.c --harness fill", "--entry"),
        ("fill.c --target nonsense", "nonsense"),
        ("fill.c --clang absent-clang", "could not run `absent-clang`"),
        ("fill.c --clang true", "true is not clang"),
    ] {
        project.run(&format!("file {arguments}")).assert_refused(words);
    }
}

/// Each fake clang says which it is by failing with its name.
#[test]
fn the_newest_clang_that_rustc_can_read_is_used() {
    let project = Project::empty();
    project.write("p.c", "int main(void) {}");
    let fake = |name: &str, version: u32| {
        let body = format!(
            "[ \"$1\" = --version ] && echo 'Some clang version {version}.0.1' && exit\n\
             echo 'I am {name}.' >&2; exit 1"
        );
        project.write_script(&format!("bin/{name}"), &body);
    };
    let run = |arguments: &str| {
        let mut command = project.command(&format!("file p.c {arguments}"));
        command.env("PATH", path_without_clang(&project)).env_remove("MEMBOUND_CLANG");
        finish(&mut command)
    };
    fake("clang-13", 13);
    fake("clang-999", 999);
    run("").assert_refused("install clang 14 to");
    run("--clang bin/clang-999").assert_refused("is clang 999, and rustc");
    fake("clang-15", 15);
    fake("clang", 14);
    run("").assert_refused("I am clang-15.");
    fake("clang", 16);
    run("").assert_refused("I am clang.");
    run("--clang bin/clang-15").assert_refused("I am clang-15.");
}

/// The project's `bin`, with links to every program on `PATH` but clang.
pub fn path_without_clang(project: &Project) -> std::path::PathBuf {
    let bin = project.path("bin");
    fs::create_dir_all(&bin).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let directories = std::env::split_paths(&path).filter_map(|place| place.read_dir().ok());
    for program in directories.flatten().flatten() {
        if !program.file_name().to_string_lossy().starts_with("clang") {
            // The first of a name wins, as it does on `PATH`.
            let _ = std::os::unix::fs::symlink(program.path(), bin.join(program.file_name()));
        }
    }
    bin
}
