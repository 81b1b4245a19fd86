//! Reads the descriptions of tests that rustc hands to libtest.

use std::sync::Arc;

use membound_ir::{Constant, Data, Program, SymbolId, SymbolKind};
use membound_llvm::LinkedProgram;

use super::protocol::Listed;

/// Where a description has its fields (`tests.rs` in the models).
const FIELDS: &str = "membound.test_fields";

/// Each with its description. A target with `harness = false` has none.
pub fn read(program: &mut LinkedProgram) -> Result<Vec<(SymbolId, Listed)>, String> {
    let Some(table) = table(program)? else { return Ok(Vec::new()) };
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

/// C's `main` names the `main` that rustc has generated, whose one constant is the list of tests.
fn table(program: &mut LinkedProgram) -> Result<Option<Arc<Data>>, String> {
    let mut found = program.own_functions(|name| name == "main").pop();
    for kind in [SymbolKind::Function, SymbolKind::Data] {
        let Some(function) = found else { return Ok(None) };
        found = program.function(function)?.constants.iter().find_map(|constant| match *constant {
            Constant::Address { symbol, .. } if program.symbol(symbol).kind == kind => Some(symbol),
            _ => None,
        });
    }
    found.map(|table| program.data(table)).transpose()
}

/// The string that the first pointer from `offset` on leads to, which is a constant of its own.
fn text_from(program: &mut LinkedProgram, holder: &Data, offset: u64) -> Result<String, String> {
    let pointer = holder.pointers.iter().find(|pointer| pointer.at >= offset);
    let text = program.data(pointer.ok_or("libtest describes tests in an unknown way")?.symbol)?;
    Ok(String::from_utf8_lossy(&text.bytes).into_owned())
}
