//! Each function of `programs/*.ll` that has `; expect: VERDICT [KIND]` above it is checked under
//! every policy for merging. One that fails has `; fails here` on the instruction at fault.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use membound_exec::{Merging, Options, Outcome, ReasonKind, Verdict, check};
use membound_ir::{Origin, Program};
use membound_llvm::{LinkedProgram, ModuleSource};

const DECLARATIONS: &str = "
declare i8 @membound_nondet_u8(i32)
declare i32 @membound_nondet_u32(i32)
declare i64 @membound_nondet_u64(i32)
declare void @membound_assume(i1)
declare ptr @membound_allocate(i64, i64, i32)
declare void @membound_free(ptr, i64, i64, i32)
declare void @reach_error()
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: \"case.ll\", directory: \"\")
!2 = !DISubroutineType(types: !{})
!3 = !{i32 2, !\"Debug Info Version\", i32 3}
";

/// The module with debug information that gives each instruction its own line.
fn with_lines(source: &str) -> String {
    let (mut module, mut metadata, mut scope) = (String::new(), String::new(), 0);
    for (line, number) in source.lines().zip(1..) {
        let code = line.split(';').next().unwrap().trim_end();
        if let Some(header) = code.strip_suffix(" {").filter(|_| code.starts_with("define ")) {
            scope = 100 + number;
            writeln!(module, "{header} !dbg !{scope} {{").unwrap();
            writeln!(
                metadata,
                "!{scope} = distinct !DISubprogram(name: \"{}\", file: !1, line: {number}, \
                 type: !2, unit: !0, spFlags: DISPFlagDefinition)",
                name_in(header)
            )
            .unwrap();
        } else if code.starts_with("  ") {
            writeln!(module, "{code}, !dbg !DILocation(line: {number}, scope: !{scope})").unwrap();
        } else {
            writeln!(module, "{code}").unwrap();
        }
    }
    module + DECLARATIONS + &metadata
}

fn name_in(header: &str) -> &str {
    header.split(['@', '(']).nth(1).unwrap()
}

pub fn open(source: &str) -> LinkedProgram {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("case.ll");
    fs::write(&path, with_lines(source)).unwrap();
    LinkedProgram::open(&[ModuleSource::new(path, Origin::User)]).unwrap()
}

/// As an `expect:` line would have it.
fn summary(outcome: &Outcome, lines: &[&str]) -> String {
    match outcome.verdict() {
        Verdict::Proved => "proved".into(),
        Verdict::Inconclusive => format!("inconclusive {:?}", outcome.reasons[0].kind),
        Verdict::Failed => {
            let finding = &outcome.findings[0];
            let line = finding.stack[0].line as usize;
            let mut summary = format!("failed {}", finding.kind.name());
            if !lines[line - 1].ends_with("; fails here") {
                summary += &format!(" at line {line}");
            }
            summary
        }
    }
}

fn programs() -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/executor/programs");
    directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn each_case_has_its_verdict_under_every_policy() {
    let (mut wrong, mut count) = (String::new(), 0);
    for path in programs() {
        let source = fs::read_to_string(&path).unwrap();
        let (mut program, lines) = (open(&source), source.lines().collect::<Vec<_>>());
        for pair in lines.windows(2) {
            let Some(expected) = pair[0].strip_prefix("; expect: ") else { continue };
            let name = name_in(pair[1]);
            let entry = program.lookup(name).unwrap();
            for merging in [
                Merging::Adaptive,
                Merging::Always,
                Merging::Circuit,
                Merging::ByShape,
                Merging::ByPosition,
                Merging::Never,
            ] {
                let outcome =
                    check(&mut program, entry, &Options { merging, ..Options::default() });
                let actual = summary(&outcome, &lines);
                if actual != expected {
                    let reason = outcome.reasons.first().map_or("", |it| &it.message);
                    writeln!(wrong, "{name}, {merging:?}: {actual}, not {expected}. {reason}")
                        .unwrap();
                }
            }
            count += 1;
        }
    }
    assert!(count > 0 && wrong.is_empty(), "of {count} cases:\n{wrong}");
}

/// Only cvc5 reasons about floats.
#[test]
fn a_solver_that_fails_is_an_internal_error_and_leaves_the_bugs_to_be_found() {
    let case = |ending: &str| {
        format!(
            "define void @case() {{
  %bits = call i32 @membound_nondet_u32(i32 0)
  %x = bitcast i32 %bits to float
  %square = fmul float %x, %x
  %is_negative = fcmp olt float %square, 0.0
  br i1 %is_negative, label %never, label %rest
never:
  unreachable
rest:
  {ending}
}}"
        )
    };
    let options = Options { solver_library: Some("/no/such/library".into()), ..Options::default() };
    let outcome = |ending: &str| {
        let mut program = open(&case(ending));
        let entry = program.lookup("case").unwrap();
        check(&mut program, entry, &options)
    };
    assert_eq!(outcome("ret void").reasons[0].kind, ReasonKind::InternalError);
    assert_eq!(outcome("unreachable").verdict(), Verdict::Failed);
}
