//! Finds the MIR that a function was compiled from.
//!
//! MIR names a method by the place of its `impl`, which a macro gives to many, so among functions
//! of one name the one that agrees best with the instructions and the debug info is taken.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::catalogue::spelling;
use crate::ffi::{Block, Opcode, Session, SourceFunction, Value, Variable};
use crate::link::{Modules, demangle};
use crate::mir::{Action, Body, text};

pub(in crate::lower) fn blocks(function: Value) -> impl Iterator<Item = Block> {
    std::iter::successors(function.first_block(), |block| block.next())
}

pub(in crate::lower) fn instructions(block: Block) -> impl Iterator<Item = Value> {
    std::iter::successors(block.first(), |inst| inst.next())
}

/// The last segment of the function's path in MIR, where every coroutine is a closure.
fn name_in_mir(source: SourceFunction) -> Option<String> {
    let name = source.name();
    let name = name.split('<').next()?;
    Some(match name.split_once('#').filter(|_| name.starts_with('{')) {
        Some((_, number)) => format!("{{closure#{number}"),
        None => name.to_owned(),
    })
}

/// The functions of that name in the crate.
pub(super) fn candidates(session: &Session, function: Value) -> Option<Vec<Rc<Body>>> {
    let source = session.source_function(function)?;
    let (crate_name, name) = (source.crate_name()?, name_in_mir(source)?);
    let mut listings = session.listings_of(&crate_name).peekable();
    listings.peek()?;
    // A shim has the name and the place of the function that it calls.
    if demangle(&function.name()).contains("{shim:") {
        return None;
    }
    let mut code = blocks(function).flat_map(instructions);
    let end = code.find(|inst| inst.opcode() == Opcode::Ret).and_then(Value::source_position);
    Some(listings.flat_map(|listing| listing.bodies(&name, end)).collect())
}

/// None if two that differ agree equally well.
pub(super) fn choose(
    modules: &Modules,
    function: Value,
    variables: &[Variable],
    mut candidates: Vec<Rc<Body>>,
) -> Option<Rc<Body>> {
    if candidates.len() <= 1 {
        return candidates.pop();
    }
    let evidence = Evidence::of(modules, function, variables)?;
    let scores: Vec<_> = candidates.iter().map(|body| evidence.score(body)).collect();
    let best = *scores.iter().max()?;
    let mut leaders = candidates.into_iter().zip(scores).filter(|(_, score)| *score == best);
    let (first, _) = leaders.next()?;
    leaders.all(|(other, _)| other == first).then_some(first)
}

struct Evidence {
    file: String,
    positions: FxHashSet<(u32, u32)>,
    /// The names and the simplified types of the variables, and of the result under no name.
    types: Vec<(String, String)>,
    /// The link names of all that is called.
    callees: String,
}

impl Evidence {
    fn of(modules: &Modules, function: Value, variables: &[Variable]) -> Option<Evidence> {
        let code = || blocks(function).flat_map(instructions);
        let source = modules.session.source_function(function)?;
        let result = source.signature().first().copied().flatten();
        let typed =
            variables.iter().map(|it| (it.name(), it.ty())).chain([(String::new(), result)]);
        let calls = code().filter(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke));
        Some(Evidence {
            file: modules.std_files.file_of(function.subprogram()?).path,
            positions: code().filter_map(Value::source_position).collect(),
            types: typed.filter_map(|(name, ty)| Some((name, spelling(ty?)))).collect(),
            callees: calls.map(|call| call.callee().name().into_owned()).collect(),
        })
    }

    fn score(&self, body: &Body) -> (bool, usize, usize, std::cmp::Reverse<usize>) {
        let positions = body.statements().filter_map(|statement| statement.position);
        let shared: FxHashSet<_> = positions.filter(|at| self.positions.contains(at)).collect();
        let declares = |(name, ty): &&(String, String)| {
            let named = body.locals.iter().enumerate().filter(|(local, declaration)| {
                declaration.name.as_ref() == Some(name) || *local == 0 && name.is_empty()
            });
            named.into_iter().any(|(_, declaration)| text::simplify(&declaration.ty) == *ty)
        };
        let missing_calls = body.statements().filter(|statement| {
            matches!(&statement.action, Action::Call(call) if !self.callees.contains(&call.function))
        });
        (
            self.file.ends_with(&body.file),
            shared.len(),
            self.types.iter().filter(declares).count(),
            std::cmp::Reverse(missing_calls.count()),
        )
    }
}
