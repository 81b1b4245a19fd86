//! The source lines that a check executed.

use std::collections::{BTreeMap, BTreeSet};

use membound_ir::{Location, Program, SymbolId};

use crate::report::Lines;
use crate::report::is_library_file;

/// Every line that has code in a function that was entered, and whether it was executed.
pub fn executed(program: &mut dyn Program, reached: &[(SymbolId, Vec<Location>)]) -> Lines {
    let mut lines = Lines::new();
    for (symbol, reached) in reached {
        let Ok(function) = program.function(*symbol) else { continue };
        if program.frames(function.location).iter().all(|frame| is_library_file(&frame.file)) {
            continue;
        }
        let reached: BTreeSet<_> = reached.iter().collect();
        for location in function.locations.iter().collect::<BTreeSet<_>>() {
            for frame in program.frames(*location) {
                if frame.line > 0 && !is_library_file(&frame.file) {
                    let file: &mut BTreeMap<_, _> = lines.entry(frame.file).or_default();
                    *file.entry(frame.line).or_default() |= reached.contains(location);
                }
            }
        }
    }
    lines
}
