//! Finds the MIR that a function was compiled from.

use std::rc::Rc;

use crate::ffi::{Block, Session, SourceFunction, Value};
use crate::mir::{Body, Definition, Listing, crate_id};

pub(in crate::lower) fn blocks(function: Value) -> impl Iterator<Item = Block> {
    std::iter::successors(function.first_block(), |block| block.next())
}

pub(in crate::lower) fn instructions(block: Block) -> impl Iterator<Item = Value> {
    std::iter::successors(block.first(), |inst| inst.next())
}

/// That of the crate which defines the function. std and membound's own crates have none.
pub(in crate::lower) fn listing_of(session: &Session, function: Value) -> Option<&Listing> {
    session.listing(match Definition::of(&function.name()) {
        Some(definition) => definition.crate_id,
        None => crate_id(function.module())?,
    })
}

/// None for what rustc makes up. Otherwise those that may be the function's, which is one if all is well.
pub(super) fn candidates(session: &Session, function: Value) -> Option<Vec<Rc<Body>>> {
    let listing = listing_of(session, function)?;
    let mut bodies: Vec<Rc<Body>> = match Definition::of(&function.name()) {
        Some(definition) => listing.bodies(&definition.path?).cloned().collect(),
        None => {
            let source = session.source_function(function)?;
            let paths = listing.paths().filter(|path| may_be_path_of(source, path));
            paths.flat_map(|path| listing.bodies(path)).cloned().collect()
        }
    };
    bodies.dedup();
    Some(bodies)
}

/// For a function that is exported under a name of its own. Debug info has no numbers for namesakes,
/// and puts an inherent method into its type.
fn may_be_path_of(source: SourceFunction, path: &str) -> bool {
    let name_of = |segment| match str::split_once(segment, '#') {
        Some((name, _)) if !name.starts_with('{') => name,
        _ => segment,
    };
    let mut segments = path.rsplit('-').map(name_of);
    segments.next() == Some(&source.name())
        && match source.namespaces() {
            Some(namespaces) => segments.eq(&namespaces),
            None => segments.next().is_some_and(|it| it.starts_with("{impl")),
        }
}
