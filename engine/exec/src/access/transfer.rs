//! Copies and fills, of any length.

use std::rc::Rc;

use membound_ir::{Align, Overlap};
use membound_ops::Comparison;

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Fault, Use};
use crate::memory::{Cell, Contents, Object, SHORT_COPY, Source};
use crate::semantics::{defined_integer, pairs, place, ranges_overlap};
use crate::value::{Pointee, Value};

impl Gate<'_> {
    pub fn copy(
        &mut self,
        to: (Value, Align),
        from: (Value, Align),
        len: Value,
        overlap: Overlap,
    ) -> Step {
        if self.copy_plainly(to, from, len, overlap).is_some() {
            return Ok(());
        }
        let width = self.cx.pointer_width();
        let len = defined_integer(&mut self.cx, len, width, Use::Length)?;
        let sources = self.targets(from.0, len, from.1, Access::Read)?;
        let targets = self.targets(to.0, len, to.1, Access::Write)?;
        let pairs = pairs(&mut self.cx, &targets, &sources);
        if overlap == Overlap::OnlyExact {
            for pair in &pairs {
                let overlaps = ranges_overlap(&mut self.cx, pair, len);
                let differ =
                    self.cx.terms().compare(Comparison::Ne, pair.left.offset, pair.right.offset);
                let fails = self.cx.terms().and(overlaps, differ);
                let (to, from) = (place(&mut self.cx, pair.left), pair.right.offset);
                self.cx.check(fails, || Fault::OverlappingCopy { len, to, from })?;
            }
        }
        let snapshots: Vec<Rc<Object>> =
            pairs.iter().map(|pair| self.snapshot(pair.right)).collect();
        for (pair, object) in pairs.iter().zip(snapshots) {
            if self.cx.as_word(pair.left.offset).is_none() {
                self.refuse_pool_words(Pointee { when: pair.when, ..pair.right })?;
            }
            let source = Source { contents: object.contents(), offset: pair.right.offset };
            let len = self.cx.terms().narrow(len, pair.guard);
            let size = self.cx.expand(object.size(), width).bits;
            self.write_copy(Pointee { when: pair.when, ..pair.left }, (source, size), len)?;
            if overlap != Overlap::Allowed && pair.left.object == pair.right.object {
                self.note_back_reference(pair)?;
            }
        }
        Ok(())
    }

    /// With no demand on alignment or overlap.
    pub fn copy_bytes(&mut self, to: Value, from: Value, len: Value) -> Step {
        self.copy((to, Align(0)), (from, Align(0)), len, Overlap::Allowed)
    }

    /// The move of a small value, which is most of what unoptimised Rust does.
    #[inline(never)]
    pub fn copy_plainly(
        &mut self,
        to: (Value, Align),
        from: (Value, Align),
        len: Value,
        overlap: Overlap,
    ) -> Option<()> {
        let len = len.as_int().filter(|&len| len <= SHORT_COPY)?;
        if len == 0 {
            return Some(());
        }
        if let (
            Value::Known { object: a, bits: to, .. },
            Value::Known { object: b, bits: from, .. },
        ) = (to.0, from.0)
            && overlap == Overlap::OnlyExact
            && a == b
            && to.abs_diff(from) < len
        {
            return None;
        }
        let (source, from) = self.plain_access(Access::Read, from.0, 0, len, from.1)?;
        let (target, to) = self.plain_access(Access::Write, to.0, 0, len, to.1)?;
        let contents = self.cx.loaded_entry(source)?.object().contents();
        if let Some(value) = contents.cell(from, len as u32) {
            self.cx.writer(target).put(Cell { offset: to, size: len as u32, value });
            return Some(());
        }
        let guard = self.cx.guard();
        let (mut reader, contents) = self.cx.reader(source, guard);
        let cells = reader.cut(contents, from, len);
        self.cx.writer(target).paste(to, &cells);
        Some(())
    }

    pub(super) fn snapshot(&self, pointee: Pointee) -> Rc<Object> {
        self.cx.loaded_entry(pointee.object).expect("checking the access found it").object().clone()
    }

    pub fn fill(&mut self, to: Value, align: Align, byte: Value, len: Value) -> Step {
        let byte = self.cx.values().storable(byte, 8);
        self.overwrite(to, align, len, &Contents::filled(byte))
    }

    /// Copies the first `len` bytes of `contents`.
    pub fn overwrite(&mut self, to: Value, align: Align, len: Value, contents: &Contents) -> Step {
        let width = self.cx.pointer_width();
        let len = defined_integer(&mut self.cx, len, width, Use::Length)?;
        let source = Source { contents, offset: self.cx.word(0) };
        for target in self.targets(to, len, align, Access::Write)? {
            self.write_copy(target, (source, len), len)?;
        }
        Ok(())
    }
}
