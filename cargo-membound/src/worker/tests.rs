//! Reads the descriptions of tests that rustc hands to libtest.

use membound_ir::{Callee, Constant, Data, Inst, Program, SymbolId, SymbolKind};
use membound_llvm::LinkedProgram;

use super::given;
use super::protocol::Listed;

/// Where a description has its fields (`tests.rs` in the models).
const FIELDS: &str = "membound.test_fields";

/// What the `main` that rustc generates calls, with the list of tests.
const LIBTEST_MAIN: &str = "test::test_main";

/// Each with its description. Under `harness = false` the one test is C's `main`.
pub fn read(program: &mut LinkedProgram) -> Result<Vec<(SymbolId, Listed)>, String> {
    let Some(start) = program.own_functions(|name| name == "main").pop() else {
        return Ok(Vec::new());
    };
    let main = first_constant(program, start, SymbolKind::Function)?.unwrap_or(start);
    if !calls_libtest(program, main)? {
        let listed = given::describe(program, main).ok_or("`main` cannot be read")?;
        return Ok(vec![(start, Listed { name: "main".to_owned(), ..listed })]);
    }
    let Some(table) = first_constant(program, main, SymbolKind::Data)? else {
        return Ok(Vec::new());
    };
    let table = program.data(table)?;
    let fields = program.lookup(FIELDS).ok_or("the target has no libtest")?;
    let fields = program.data(fields)?;
    let byte = |data: &Data, at: u64| data.bytes.get(at as usize).copied().unwrap_or(0);
    let [name, ignore, file, line] = [0, 2, 4, 6]
        .map(|at| u64::from(u16::from_le_bytes([byte(&fields, at), byte(&fields, at + 1)])));
    let mut tests = Vec::new();
    for pointer in &table.pointers {
        let description = program.data(pointer.symbol)?;
        let line = match program.target().byte_order {
            membound_ir::ByteOrder::Little => line,
            membound_ir::ByteOrder::Big => return Err("tests need a little-endian target".into()),
        };
        let listed = Listed {
            name: text_from(program, &description, name)?,
            file: text_from(program, &description, file)?,
            line: u32::from_le_bytes([0, 1, 2, 3].map(|index| byte(&description, line + index))),
            is_ignored: byte(&description, ignore) != 0,
        };
        tests.push((pointer.symbol, listed));
    }
    Ok(tests)
}

/// That of C's `main` is Rust's, and that of the one that rustc generates is the list of tests.
fn first_constant(
    program: &mut LinkedProgram,
    function: SymbolId,
    kind: SymbolKind,
) -> Result<Option<SymbolId>, String> {
    Ok(program.function(function)?.constants.iter().find_map(|constant| match *constant {
        Constant::Address { symbol, .. } if program.symbol(symbol).kind == kind => Some(symbol),
        _ => None,
    }))
}

fn calls_libtest(program: &mut LinkedProgram, function: SymbolId) -> Result<bool, String> {
    Ok(program.function(function)?.code.iter().any(|inst| {
        matches!(inst, Inst::Call(call) if matches!(call.callee, Callee::Direct(callee)
            if program.symbol(callee).name.starts_with(LIBTEST_MAIN)))
    }))
}

/// The string that the first pointer from `offset` on leads to, which is a constant of its own.
fn text_from(program: &mut LinkedProgram, holder: &Data, offset: u64) -> Result<String, String> {
    let pointer = holder.pointers.iter().find(|pointer| pointer.at >= offset);
    let text = program.data(pointer.ok_or("libtest describes tests in an unknown way")?.symbol)?;
    Ok(String::from_utf8_lossy(&text.bytes).into_owned())
}
