//! Finds the functions that have contracts, without reading any other body.

use membound_exec::{ContractRole, Effect, directives};
use membound_ir::{Program, SymbolId};
use membound_llvm::LinkedProgram;

use super::protocol::Listed;

/// Each instance of a function with a contract has an instance of `membound::contract::ABI::enter`,
/// whose last argument is a closure of that function.
fn is_entrance(link_name: &str) -> bool {
    link_name.contains("8membound8contract") && link_name.contains("5enter")
}

/// Those of the first module, by name.
pub fn read(program: &mut LinkedProgram) -> Vec<(SymbolId, Listed)> {
    // Within a type, a path has no `::` before its arguments.
    let spelled = |program: &LinkedProgram, id| program.symbol(id).name.replace("::<", "<");
    let entrances = program.own_functions(is_entrance);
    let entrances: Vec<String> = entrances.into_iter().map(|id| spelled(program, id)).collect();
    let candidates = program.own_functions(|_| !entrances.is_empty());
    let mut found = Vec::new();
    for id in candidates {
        let closure = format!(", {}::{{closure#", spelled(program, id));
        if entrances.iter().any(|entrance| entrance.contains(&closure))
            && let Ok(function) = program.function(id)
            && membound_exec::has_contract(program, &function)
        {
            found.extend(super::given::describe(program, id).map(|listed| (id, listed)));
        }
    }
    found.sort_by(|a, b| a.1.name.cmp(&b.1.name));
    found
}

/// The path of the function whose contract the harness proves.
pub fn subject(program: &mut LinkedProgram, harness: SymbolId) -> Option<String> {
    let all = directives(program, harness).ok()?;
    let proof = all.iter().find(|it| it.effect() == Effect::Contract(ContractRole::Checked));
    Some(proof?.target().name().to_owned())
}
