//! Finds what is wrong with a harness's stubs and contracts before anything is checked.

use membound_exec::{Effect, Target, directives, have_same_shape};
use membound_ir::{Class, Passing, Program, Signature, SymbolId, Type};
use membound_llvm::LinkedProgram;

/// The harness is in the program's first module. The library has compared the types of safe Rust
/// functions; no trait describes the others.
pub fn vet(program: &mut LinkedProgram, harness: SymbolId) -> Result<(), String> {
    for directive in directives(program, harness)? {
        let &Target::Instance { symbol, ref name, .. } = directive.target() else { continue };
        let real = signature(program, symbol)?;
        let Effect::Stub { fake } = directive.effect() else { continue };
        let (stub, stub_name) = (signature(program, fake)?, &program.symbol(fake).name);
        if fake == symbol {
            return Err(format!("`{name}` cannot be its own stub"));
        }
        if !have_same_shape(&real, &stub) {
            return Err(format!(
                "the stub `{stub_name}` does not have the signature of `{name}`\n\
                 note: as compiled, the function is {} and the stub is {}\n\
                 help: if an `extern \"C\"` function takes or returns a struct, its stub must be \
                 `extern \"C\"` too",
                describe(&real),
                describe(&stub)
            ));
        }
    }
    Ok(())
}

fn signature(program: &mut LinkedProgram, id: SymbolId) -> Result<Signature, String> {
    let declared = program.declared_signature(id);
    declared.ok_or_else(|| format!("`{}` is not a function", program.symbol(id).name))
}

fn describe(signature: &Signature) -> String {
    let name = |ty: Type| match ty.class {
        Class::Pointer => "pointer".to_owned(),
        Class::Float => format!("f{}", ty.width),
        Class::Int | Class::Lane => format!("i{}", ty.width),
    };
    let mut results: Vec<String> = signature.results.iter().copied().map(name).collect();
    let mut params = Vec::new();
    for param in &signature.params {
        match param.passing {
            Passing::Direct => params.push(name(param.ty)),
            Passing::ByValue(size) => params.push(format!("{size} bytes")),
            Passing::Result(size) => results.push(format!("{size} bytes")),
        }
    }
    format!("({}) -> ({})", params.join(", "), results.join(", "))
}
