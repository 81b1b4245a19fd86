//! Copies and fills, of any length.

use std::rc::Rc;

use membound_ir::{Align, Overlap};
use membound_ops::Comparison;
use membound_term::{Cond, Term};

use super::comparison::Pair;
use super::{Machine, Step};
use crate::fault::{Access, Fault, Use};
use crate::memory::{Contents, Object, Reader, SHORT_COPY, Source};
use crate::value::{Pointee, Value};

impl Machine<'_> {
    pub(super) fn copy(
        &mut self,
        to: (Value, Align),
        from: (Value, Align),
        len: Value,
        overlap: Overlap,
    ) -> Step {
        if self.copy_plainly(to, from, len, overlap).is_some() {
            return Ok(());
        }
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        let sources = self.targets(from.0, len, from.1, Access::Read)?;
        let targets = self.targets(to.0, len, to.1, Access::Write)?;
        let pairs = self.pairs(&targets, &sources);
        if overlap == Overlap::OnlyExact {
            for pair in &pairs {
                let overlaps = self.ranges_overlap(pair, len);
                let differ =
                    self.terms().compare(Comparison::Ne, pair.left.offset, pair.right.offset);
                let fails = self.terms().and(overlaps, differ);
                let (to, from) = (self.place(pair.left), pair.right.offset);
                self.check(fails, || Fault::OverlappingCopy { len, to, from })?;
            }
        }
        let snapshots: Vec<Rc<Object>> =
            pairs.iter().map(|pair| self.snapshot(pair.right)).collect();
        for (pair, object) in pairs.iter().zip(snapshots) {
            let source = Source { contents: &object.contents, offset: pair.right.offset };
            let len = self.terms().narrow(len, pair.guard);
            self.writer(pair.left.object).copy(pair.when, pair.left.offset, &source, len);
        }
        Ok(())
    }

    /// The move of a small value, which is most of what unoptimised Rust does.
    fn copy_plainly(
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
        let (target, object, to) = self.plain_access(to.0, 0, len, to.1)?;
        if !object.is_plainly_writable() || !self.contracts.leave_alone(target) {
            return None;
        }
        let (source, _, from) = self.plain_access(from.0, 0, len, from.1)?;
        if overlap == Overlap::OnlyExact && source == target && to.abs_diff(from) < len {
            return None;
        }
        let entry = self.state.memory.get(source).or_else(|| self.globals.initial(source))?;
        let cells =
            Reader::new(&mut self.values, self.state.guard).cut(&entry.object.contents, from, len);
        self.writer(target).paste(to, &cells);
        Some(())
    }

    pub(super) fn snapshot(&self, pointee: Pointee) -> Rc<Object> {
        self.loaded_entry(pointee.object).expect("checking the access found it").object.clone()
    }

    /// When ranges of `len` bytes at the two places share a byte of one object.
    pub(super) fn ranges_overlap(&mut self, pair: &Pair, len: Term) -> Cond {
        let Pair { when, guard, left, right } = *pair;
        if left.object != right.object || !left.object.is_object() {
            return Cond::FALSE;
        }
        let [forwards, backwards] = [(left, right), (right, left)].map(|(a, b)| {
            let distance = self.terms().sub(a.offset, b.offset);
            self.terms().compare_under(Comparison::ULt, distance, len, guard)
        });
        let overlaps = self.terms().or(forwards, backwards);
        self.terms().and(when, overlaps)
    }

    pub(super) fn fill(&mut self, to: Value, align: Align, byte: Value, len: Value) -> Step {
        let byte = self.values.storable(byte, 8);
        self.overwrite(to, align, len, &Contents::filled(byte))
    }

    /// Copies the first `len` bytes of `contents`.
    pub(super) fn overwrite(
        &mut self,
        to: Value,
        align: Align,
        len: Value,
        contents: &Contents,
    ) -> Step {
        let len = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        let source = Source { contents, offset: self.values.word(0) };
        for target in self.targets(to, len, align, Access::Write)? {
            self.writer(target.object).copy(target.when, target.offset, &source, len);
        }
        Ok(())
    }
}
