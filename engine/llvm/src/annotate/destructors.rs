//! The members of a C++ object must not be read once its destructor has returned (C++17 15.7p1).
//!
//! Only the bytes of members are marked. Another object may lie in the padding, and may have the
//! address of an empty class.

use std::ops::Range;

use super::{Annotator, Body};
use crate::ffi::{Opcode, SourceType, Value};

/// A virtual base has no fixed place, and is left to its own destructor.
fn collect(ty: SourceType, start: u64, ranges: &mut Vec<Range<u64>>) {
    let ty = ty.plain();
    if ty.has_members() {
        let parts = ty.members().into_iter().filter(|it| it.is_field() || it.is_plain_base());
        for (part, inner) in parts.filter_map(|part| Some((part, part.base()?))) {
            collect(inner, start + part.offset(), ranges);
        }
        return;
    }
    match ranges.last_mut() {
        Some(last) if last.end == start => last.end += ty.size(),
        _ if ty.size() > 0 => ranges.push(start..start + ty.size()),
        _ => {}
    }
}

impl Annotator<'_> {
    pub(super) fn mark_destroyed_members(&self, function: Value, body: &Body) {
        let Some(class) = self.class_destroyed_by(function) else { return };
        let mut ranges = Vec::new();
        collect(class, 0, &mut ranges);
        let width = self.data.target().pointer_width;
        for exit in body.blocks.iter().map(|part| part.terminator()) {
            for range in ranges.iter().filter(|_| exit.opcode() == Opcode::Ret) {
                let [start, len] =
                    [range.start, range.end - range.start].map(|it| self.editor.int(width, it));
                self.editor.mark(exit, "membound.destroyed", &[function.param(0), start, len]);
            }
        }
    }

    /// `D0` is the destructor that also frees the object, and a thunk is given another address.
    pub(super) fn class_destroyed_by(&self, function: Value) -> Option<SourceType> {
        let name = function.name();
        let is_plain =
            (name.ends_with("D1Ev") || name.ends_with("D2Ev")) && !name.starts_with("_ZT");
        let source = is_plain.then(|| self.session.source_function(function))??;
        source.name().starts_with('~').then(|| self.pointee_of_parameter(function, 0))?
    }
}
