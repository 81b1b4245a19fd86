//! Initial contents, and LLVM's special arrays.

use membound_ir::Origin::{Std, User};
use membound_ir::{Align, Program, SymbolId};
use membound_llvm::LinkedProgram;

use crate::support::link;

fn names(program: &LinkedProgram, ids: Vec<SymbolId>) -> Vec<&str> {
    ids.into_iter().map(|id| program.link_name(id)).collect()
}

#[test]
fn contents_have_bytes_gaps_and_pointers() {
    let text = r#"
        @other = thread_local global [1000000 x i8] zeroinitializer
        @g = constant <{ [2 x i8], [2 x i8], i16, ptr, i128, float, [2 x i16], [9 x i8] }> <{
            [2 x i8] c"hi", [2 x i8] undef, i16 poison,
            ptr getelementptr (i16, ptr @other, i64 3), i128 -2, float 1.0,
            [2 x i16] [i16 1, i16 515], [9 x i8] zeroinitializer }>, align 4"#;
    let mut program = link(&[(User, text)]);
    let (id, other) = (program.lookup("g").unwrap(), program.lookup("other").unwrap());
    let data = program.data(id).unwrap();
    assert_eq!((data.size, data.align, data.writable), (47, Align(2), false));
    let wide = (-2i128).to_le_bytes();
    assert_eq!(
        *data.bytes,
        [&b"hi"[..], &[0; 12], &wide, &1f32.to_le_bytes(), &[1, 0, 3, 2]].concat()
    );
    assert_eq!(data.undefined, vec![std::ops::Range { start: 2, end: 6 }]);
    let pointers: Vec<_> = data.pointers.iter().map(|p| (p.at, p.symbol, p.offset)).collect();
    assert_eq!(pointers, [(6, other, 6)]);
    let zeros = program.data(other).unwrap();
    assert_eq!((zeros.size, zeros.bytes.len(), zeros.writable), (1_000_000, 0, true));
}

#[test]
fn contents_follow_the_byte_order() {
    let mut program = link(&[(User, "target datalayout = \"E-p:32:32\"\n@g = global i32 258")]);
    let id = program.lookup("g").unwrap();
    assert_eq!(*program.data(id).unwrap().bytes, [0, 0, 1, 2]);
    assert_eq!(program.target().pointer_width, 32);
}

#[test]
fn contents_that_depend_on_addresses_are_an_error() {
    let text = "@a = global i8 0\n@g = global i32 ptrtoint (ptr @a to i32)";
    let mut program = link(&[(User, text)]);
    let id = program.lookup("g").unwrap();
    assert_eq!(
        program.data(id).unwrap_err(),
        "`g` holds the constant `i32 ptrtoint (ptr @a to i32)`"
    );
}

#[test]
fn used_globals_are_listed_by_source() {
    let used = r#"
        @a = internal constant i8 1
        @b = internal constant i8 2
        @llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"
        @llvm.compiler.used = appending global [1 x ptr] [ptr @b], section "llvm.metadata""#;
    let mut program = link(&[(User, "@c = global i8 0"), (User, used)]);
    assert_eq!(program.used_globals(0), []);
    let ids = program.used_globals(1);
    assert_eq!(names(&program, ids), ["a", "b"]);
}

#[test]
fn constructors_come_by_priority_and_leave_std_out() {
    let c = |name: &str, priority: u32| {
        format!(
            "define void @{name}() {{ ret void }}
             @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}]
                 [{{ i32, ptr, ptr }} {{ i32 {priority}, ptr @{name}, ptr null }}]"
        )
    };
    let rust = r#"
        define internal void @middle() { ret void }
        @entry = internal constant ptr @middle, section ".init_array.00200"
        @llvm.used = appending global [1 x ptr] [ptr @entry], section "llvm.metadata""#;
    let mut program = link(&[
        (User, &c("late", 65535)),
        (User, rust),
        (User, &c("early", 101)),
        (Std, &c("std", 1)),
    ]);
    let ids = program.constructors();
    assert_eq!(names(&program, ids), ["early", "middle", "late"]);
}
