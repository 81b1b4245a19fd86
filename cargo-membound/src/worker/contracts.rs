//! Finds the functions that have contracts, and reads few other bodies.

use membound_exec::{ContractRole, Effect, Target, directives};
use membound_ir::{Constant, Program, SymbolId};
use membound_llvm::LinkedProgram;

use super::protocol::{Contracts, Definition, Instance, Subject};
use crate::report::{Frame, Outcome, ReasonKind};

/// Follows a function's path in the name of its contract's record (`contract/mod.rs` in the library).
const RECORD: &str = "::MEMBOUND_CONTRACT";

/// Those of the first module.
pub fn read(program: &mut LinkedProgram) -> Contracts {
    let records = program.used_globals(0);
    let definitions = records.into_iter().filter_map(|id| definition(program, id)).collect();
    let instances = instances(program);
    let describe = |(id, record)| {
        let function = super::given::describe(program, id)?;
        Some(Instance { function, definition: definition(program, record) })
    };
    Contracts { definitions, instances: instances.into_iter().filter_map(describe).collect() }
}

/// The functions of the first module, by name, each with its contract's record.
pub fn instances(program: &mut LinkedProgram) -> Vec<(SymbolId, SymbolId)> {
    let candidates = candidates(program);
    let with_record = |id| {
        let function = program.function(id).ok()?;
        function.constants.iter().find_map(|constant| match *constant {
            Constant::Address { symbol, .. } if program.symbol(symbol).name.ends_with(RECORD) => {
                Some((id, symbol))
            }
            _ => None,
        })
    };
    let mut found: Vec<_> = candidates.into_iter().filter_map(with_record).collect();
    found.sort_by_key(|&(id, _)| &program.symbol(id).name);
    found
}

/// Each instance of a function with a contract has an instance of `membound::contract::ABI::enter`,
/// whose last argument is a closure of that function.
fn is_entrance(link_name: &str) -> bool {
    link_name.contains("8membound8contract") && link_name.contains("5enter")
}

/// The functions that may have a contract, going by names.
fn candidates(program: &mut LinkedProgram) -> Vec<SymbolId> {
    // Within a type, a path has no `::` before its arguments.
    let spelled = |program: &LinkedProgram, id| program.symbol(id).name.replace("::<", "<");
    let entrances = program.own_functions(is_entrance);
    let entrances: Vec<String> = entrances.into_iter().map(|id| spelled(program, id)).collect();
    let mut functions = program.own_functions(|_| !entrances.is_empty());
    functions.retain(|&id| {
        let closure = format!(", {}::{{closure#", spelled(program, id));
        // Under `no_mangle` or `export_name`, the name does not tell the path.
        !program.link_name(id).starts_with("_R") || entrances.iter().any(|it| it.contains(&closure))
    });
    functions
}

/// Absent unless the symbol is a contract's record, in a module that is loaded.
fn definition(program: &mut LinkedProgram, record: SymbolId) -> Option<Definition> {
    let path = program.symbol(record).name.strip_suffix(RECORD)?.to_owned();
    let text = program.data(record).ok()?.pointers.first()?.symbol;
    let text = program.data(text).ok()?;
    let text = String::from_utf8_lossy(&text.bytes);
    let mut fields = text.split('\0');
    Some(Definition { path, file: fields.next()?.to_owned(), line: fields.next()?.parse().ok()? })
}

/// What there is to say of a contract whose function has no code.
pub fn without_instance(Definition { path, file, line }: Definition) -> Outcome {
    let message = format!("`{path}` has a contract, and the crate has no instance of it to check");
    let mut outcome = Outcome::stopped(ReasonKind::NoInstance, message);
    outcome.reasons[0].stack.push(Frame { function: path, file, line, column: 0 });
    outcome
}

/// The function whose contract the harness proves.
pub fn subject(program: &mut LinkedProgram, harness: SymbolId) -> Option<Subject> {
    let all = directives(program, harness).ok()?;
    let proof = all.iter().find(|it| it.effect() == Effect::Contract(ContractRole::Checked));
    Some(match proof?.target() {
        Target::Instance { name, .. } => Subject::Instance(name.clone()),
        Target::Path(path) => Subject::Path(path.clone()),
    })
}
