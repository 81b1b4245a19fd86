//! The classes that a C++ vtable serves. clang lists them for its checks of control flow.

use std::hash::BuildHasher;

use membound_ir::AddressPoint;
use rustc_hash::FxBuildHasher;

use crate::ffi::{Session, Value};

/// A class is known by its mangled name, or by a node of its own if it is local to its file.
pub(crate) fn class_number(class: Value) -> u64 {
    match class.is_metadata_text() {
        true => FxBuildHasher.hash_one(class.metadata_text()),
        false => FxBuildHasher.hash_one(class),
    }
}

pub(crate) fn address_points(session: &Session, global: Value) -> Vec<AddressPoint> {
    let point = |node: Value| {
        let [Some(offset), Some(class)] = node.node_operands()[..] else { return None };
        Some(AddressPoint { offset: offset.as_u64()?, class: class_number(class) })
    };
    session.attached_to(global, "type").into_iter().filter_map(point).collect()
}
