//! Each `listings/NAME.ll` is imported and compared with `NAME.expected`. `UPDATE=1` rewrites
//! those. A file with the line `; origin: std` is imported as optimised code.

use membound_ir::{Origin, Program, SymbolKind, verify};

use crate::support::{cases, link};

fn list_all(text: &str) -> String {
    let is_std = text.lines().any(|line| line == "; origin: std");
    let mut program = link(&[(if is_std { Origin::Std } else { Origin::User }, text)]);
    let mut listings = Vec::new();
    for id in program.definitions().unwrap() {
        if program.symbol(id).kind == SymbolKind::Function {
            let function = program.function(id).unwrap_or_else(|error| panic!("{error}"));
            verify(&function, program.target()).unwrap();
            listings.push(format!("{}{}", program.symbol(id).name, function.listing(&program)));
        }
    }
    listings.join("\n")
}

#[test]
fn listings_are_as_expected() {
    let mut differing = Vec::new();
    for case in cases("listings") {
        let actual = list_all(&std::fs::read_to_string(&case).unwrap());
        let snapshot = case.with_extension("expected");
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&snapshot, &actual).unwrap();
        }
        if std::fs::read_to_string(&snapshot).ok().as_ref() != Some(&actual) {
            println!("{} now gives:\n{actual}", case.display());
            differing.push(snapshot);
        }
    }
    assert!(differing.is_empty(), "if this is right, run with UPDATE=1: {differing:#?}");
}
