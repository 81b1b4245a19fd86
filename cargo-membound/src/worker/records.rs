//! Reads the records that the harness attributes leave in a crate (`record.rs` in the library).

use membound_ir::{Program, SymbolId, SymbolKind};
use membound_llvm::LinkedProgram;

use super::protocol::Record;

const MAGIC: &[u8] = b"membound";

/// The records in the program's first module.
pub fn read(program: &mut LinkedProgram) -> Result<Vec<Record>, String> {
    let mut records = Vec::new();
    for global in program.used_globals(0) {
        let symbol = program.symbol(global);
        if symbol.kind == SymbolKind::Data && symbol.name.ends_with("::MEMBOUND_RECORD") {
            let name = symbol.name.clone();
            let record = decode(program, global)?;
            records.push(record.ok_or_else(|| format!("the harness record {name} is malformed"))?);
        }
    }
    Ok(records)
}

fn decode(program: &mut LinkedProgram, global: SymbolId) -> Result<Option<Record>, String> {
    let data = program.data(global)?;
    let (Some(rest), [function, text]) = (data.bytes.strip_prefix(MAGIC), &data.pointers[..])
    else {
        return Ok(None);
    };
    // Trailing zeros are left out of `bytes`.
    let number = rest.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let strings = program.data(text.symbol)?;
    let strings = String::from_utf8_lossy(strings.bytes.get(text.offset as usize..).unwrap_or(&[]));
    let [words, path, file, line, ..] = strings.split('\0').collect::<Vec<_>>()[..] else {
        return Ok(None);
    };
    let mut words = words.split(' ').map(str::to_owned);
    Ok(Some(Record {
        function: function.symbol.0,
        name: name_in_crate(&program.symbol(function.symbol).name, path),
        attribute: words.next().unwrap_or_default(),
        arguments: words.collect(),
        number,
        file: file.to_owned(),
        line: line.parse().unwrap_or(0),
    }))
}

/// The symbol's name has the enclosing functions, which `module_path!` lacks; but it is no path
/// under `#[no_mangle]`, and inside a method it starts with a type.
fn name_in_crate(symbol: &str, module_path: &str) -> String {
    let (krate, in_module) = module_path.split_once("::").unwrap_or(("", module_path));
    let in_crate = symbol.strip_prefix(krate).and_then(|rest| rest.strip_prefix("::"));
    let in_method = || {
        let (type_name, rest) = symbol.strip_prefix('<')?.rsplit_once(">::")?;
        let type_name = type_name.split(['<', ' ']).next()?.rsplit("::").next()?;
        let module = &in_module[..in_module.rfind("::").map_or(0, |end| end + 2)];
        let is_name = type_name.chars().all(|it| it.is_alphanumeric() || it == '_');
        is_name.then(|| format!("{module}{type_name}::{rest}"))
    };
    in_crate.map(str::to_owned).or_else(in_method).unwrap_or_else(|| in_module.to_owned())
}

#[test]
fn names_have_their_enclosing_functions_and_types() {
    for (symbol, name) in [
        ("demo::ring::push::proof", "ring::push::proof"),
        ("<demo::ring::Ring<_>>::push::proof", "ring::Ring::push::proof"),
        ("<demo::Ring as core::ops::Drop>::drop::proof", "ring::Ring::drop::proof"),
        ("<[u8] as demo::Push>::push::proof", "ring::proof"),
        ("proof", "ring::proof"),
    ] {
        assert_eq!(name_in_crate(symbol, "demo::ring::proof"), name);
    }
}
