//! Prints the imported form of the functions whose name contains a text.
//!
//! ```text
//! cargo run -p membound-llvm --example dump -- TEXT [FILE]... [--models FILE] [--std LIBDIR]
//! ```

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use membound_ir::{Origin, Program, SymbolKind};
use membound_llvm::{LinkedProgram, ModuleSource, std_sources};

const USAGE: &str = "usage: dump TEXT [FILE]... [--models FILE] [--std LIBDIR]";

fn main() -> ExitCode {
    match dump() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn dump() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let text = args.next().ok_or(USAGE)?;
    let mut sources = Vec::new();
    while let Some(arg) = args.next() {
        let mut value = || args.next().map(PathBuf::from).ok_or(USAGE);
        match &*arg {
            "--std" => sources.extend(std_sources(&value()?)?),
            "--models" => sources.push(ModuleSource::new(value()?, Origin::Model)),
            _ => sources.push(ModuleSource::new(arg.into(), Origin::User)),
        }
    }

    let mut program = LinkedProgram::open(&sources)?;
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    for id in program.definitions()? {
        let symbol = program.symbol(id).clone();
        if symbol.kind == SymbolKind::Function && symbol.name.contains(&text) {
            match program.function(id) {
                Ok(function) => {
                    writeln!(out, "fn {}{:#}", symbol.name, function.listing(&program))?
                }
                Err(error) => writeln!(out, "fn {}: {error}\n", symbol.name)?,
            }
        }
    }
    Ok(out.flush()?)
}
