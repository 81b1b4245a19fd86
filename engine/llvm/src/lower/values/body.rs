//! Finds the MIR that a function was compiled from.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::ffi::{Block, Opcode, Session, SourceFunction, Value};
use crate::mir::{Body, Definition, Listing, crate_id};

pub(in crate::lower) fn blocks(function: Value) -> impl Iterator<Item = Block> {
    std::iter::successors(function.first_block(), |block| block.next())
}

pub(in crate::lower) fn instructions(block: Block) -> impl Iterator<Item = Value> {
    std::iter::successors(block.first(), |inst| inst.next())
}

/// std and membound's own crates have none.
pub(in crate::lower) fn has_listing(session: &Session, function: Value) -> bool {
    listing_of(session, function, Definition::of(&function.name()).as_ref()).is_some()
}

/// That of the crate which defines the function.
fn listing_of<'a>(
    session: &'a Session,
    function: Value,
    definition: Option<&Definition>,
) -> Option<&'a Listing> {
    let crate_id = definition.map(|it| it.crate_id).or_else(|| crate_id(function.module()))?;
    // One that membound did not ask for may lie beside a user's own bitcode.
    session.listing(crate_id).filter(|it| it.paths().next().is_some())
}

/// None for what rustc makes up. Otherwise those that may be the function's, which is one if all is well.
pub(super) fn candidates(session: &Session, function: Value) -> Option<Vec<Rc<Body>>> {
    let definition = Definition::of(&function.name());
    let listing = listing_of(session, function, definition.as_ref())?;
    let mut bodies: Vec<Rc<Body>> = match definition {
        Some(definition) => listing.bodies(&definition.path?).cloned().collect(),
        None => {
            let source = session.source_function(function)?;
            let paths = listing.paths().filter(|path| may_be_path_of(source, path));
            narrow(function, paths.flat_map(|path| listing.bodies(path)).cloned().collect())
        }
    };
    bodies.dedup();
    Some(bodies)
}

/// Leaves those that have code where the function has, and then those that call what it calls.
fn narrow(function: Value, mut bodies: Vec<Rc<Body>>) -> Vec<Rc<Body>> {
    let code = || blocks(function).flat_map(instructions);
    let positions: FxHashSet<_> = code().filter_map(Value::source_position).collect();
    let calls = code().filter(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke));
    let callees: String = calls.map(|call| call.callee().name().into_owned()).collect();
    let is_near = |body: &Body| {
        body.statements().filter_map(|it| it.position).any(|it| positions.contains(&it))
    };
    let calls_alike = |body: &Body| {
        (0..body.blocks.len())
            .filter_map(|it| body.call_ending(it))
            .all(|it| callees.contains(&it.function))
    };
    for agrees in [&is_near as &dyn Fn(&Body) -> bool, &calls_alike] {
        if bodies.iter().any(|it| agrees(it)) {
            bodies.retain(|it| agrees(it));
        }
    }
    bodies
}

/// For a function that is exported under a name of its own. Debug info has no numbers for namesakes,
/// and puts an inherent method into its type.
fn may_be_path_of(source: SourceFunction, path: &str) -> bool {
    let mut segments = path.rsplit('-').map(essence);
    segments.next() == Some(&source.name())
        && match source.namespaces() {
            Some(namespaces) => segments.eq(namespaces.iter().map(|it| essence(it))),
            None => segments.next().is_some_and(|it| it.ends_with('}')),
        }
}

/// The name of a segment, or else its number. Debug info has other words for coroutines.
fn essence(segment: &str) -> &str {
    let Some((name, number)) = segment.split_once('#') else { return segment };
    if name.starts_with('{') { number } else { name }
}
