//! What a worker makes sure of in files that the user names, before any is checked.

use membound_ir::{Origin, Program, SourceFrame, SymbolId, SymbolKind, Target};
use membound_llvm::LinkedProgram;

use super::protocol::Listed;

/// How the importer starts to say that a file is damaged, as opposed to unsupported.
const DAMAGED: &str = "cannot read ";

/// Bodies are read on first call, where damage would pass for an unsupported function.
pub fn inspect(program: &mut LinkedProgram) -> Result<Target, String> {
    for symbol in program.definitions()? {
        if program.symbol(symbol).kind == SymbolKind::Function
            && let Err(problem) = program.function(symbol)
            && problem.starts_with(DAMAGED)
        {
            return Err(problem);
        }
    }
    Ok(program.target())
}

/// The user's function of this name, if it can be a harness.
pub fn entry(program: &mut LinkedProgram, name: &str) -> Result<SymbolId, String> {
    // A C++ function without parameters, outside any namespace.
    let mangled = format!("_Z{}{name}v", name.len());
    let found = program.lookup(name).or_else(|| program.lookup(&mangled)).filter(|&symbol| {
        let symbol = program.symbol(symbol);
        symbol.kind == SymbolKind::Function && symbol.origin == Origin::User
    });
    let symbol = found.ok_or_else(|| {
        format!(
            "no function `{name}` is defined\n\
             help: name the function to check with --entry; it must not be `static`"
        )
    })?;
    let function = program.function(symbol)?;
    if !membound_exec::can_be_entry(&function.signature) {
        return Err(format!(
            "`{name}` has parameters other than `argc`, `argv` and `envp`, or returns a struct\n\
             help: call it from a function that draws the arguments with `__VERIFIER_nondet_*`"
        ));
    }
    Ok(symbol)
}

/// A function's name and place.
pub fn describe(program: &mut LinkedProgram, id: SymbolId) -> Option<Listed> {
    let location = program.function(id).ok()?.location;
    let SourceFrame { file, line, .. } = program.frames(location).pop().unwrap_or_default();
    Some(Listed { name: program.symbol(id).name.clone(), file, line, is_ignored: false })
}
