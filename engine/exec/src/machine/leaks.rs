//! The leak check: every live heap block must be reachable from a static.

use std::rc::Rc;

use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Place};
use crate::memory::{Entry, Object, Reader};
use crate::value::{ObjectId, Region, Value};

/// A block written at unknown offsets is searched for pointers a word at a time, up to this size.
const LARGEST_SEARCHED: u64 = 1 << 16;

type Edges = Vec<(Cond, ObjectId)>;

impl Machine<'_> {
    pub(super) fn check_leaks(&mut self) -> Step {
        if self.allows(FindingKind::Leak) {
            return Ok(());
        }
        let mut blocks: Vec<Entry> = self.state.memory.heap_blocks().cloned().collect();
        blocks.retain(|block| self.may(block.live));
        if blocks.is_empty() {
            return Ok(());
        }
        let reached = self.reachable_blocks()?;
        for block in blocks {
            let reached = reached.get(&block.id).copied().unwrap_or(Cond::FALSE);
            let lost = self.terms().and(block.live, !reached);
            let size = self.extent(block.id).map(|(_, size)| size);
            let place = Place { object: block.id, offset: self.values.word(0), size };
            self.check(lost, || Fault::Leak(place))?;
        }
        Ok(())
    }

    /// When each block is reachable. After `n` rounds every path of `n` blocks has been followed.
    fn reachable_blocks(&mut self) -> Step<FxHashMap<ObjectId, Cond>> {
        let mut edges: FxHashMap<ObjectId, Edges> = FxHashMap::default();
        let mut changed: Vec<ObjectId> =
            self.state.memory.written_statics().iter().map(|entry| entry.id).collect();
        let mut reached: FxHashMap<ObjectId, Cond> =
            changed.iter().map(|&id| (id, Cond::TRUE)).collect();
        for _ in 0..=self.state.memory.heap_blocks().count() {
            for holder in std::mem::take(&mut changed) {
                let Some(Entry { live, object, .. }) = self.state.memory.get(holder).cloned()
                else {
                    continue;
                };
                if let std::collections::hash_map::Entry::Vacant(place) = edges.entry(holder) {
                    place.insert(self.pointers_in(&object, holder)?);
                }
                let held = self.terms().and(reached[&holder], live);
                for &(when, target) in &edges[&holder] {
                    let before = reached.get(&target).copied().unwrap_or(Cond::FALSE);
                    let through = self.terms().and(held, when);
                    let gained = self.terms().and(through, !before);
                    if self.may(gained) {
                        reached.insert(target, self.terms().or(before, through));
                        changed.push(target);
                    }
                }
            }
            changed.sort_unstable();
            changed.dedup();
        }
        Ok(reached)
    }

    fn pointers_in(&mut self, object: &Rc<Object>, id: ObjectId) -> Step<Edges> {
        let mut values: Vec<Value> = object.contents.values().collect();
        let mut may_point = |value: Value| {
            let mut edges = Edges::new();
            self.add_pointers(value, &mut edges);
            !edges.is_empty()
        };
        if object.contents.any_layered_value(&mut may_point) {
            if id.room() > LARGEST_SEARCHED {
                let what =
                    "a leak check through a large block that holds pointers at unknown offsets";
                return Err(self.unsupported(what.to_owned()));
            }
            let size = self.pointer_width() / 8;
            let mut reader = Reader::new(&mut self.values, self.state.guard);
            let offsets = (0..object.size.as_int().unwrap_or(id.room())).step_by(size as usize);
            values.extend(offsets.map(|offset| reader.read_known(&object.contents, offset, size)));
        }
        let mut edges = Edges::new();
        values.into_iter().for_each(|value| self.add_pointers(value, &mut edges));
        Ok(edges)
    }

    /// An integer computed from an address counts too, as tagged pointers are kept that way.
    fn add_pointers(&mut self, value: Value, edges: &mut Edges) {
        if value.as_int().is_some() || value == Value::Undefined {
            return;
        }
        let (parts, guard) =
            (self.values.expand(value, self.values.target.pointer_width), self.guard());
        let defined = match parts.undefined {
            Some(mask) => {
                let defined_bits = self.terms().not(mask);
                self.terms().non_zero(defined_bits)
            }
            None => Cond::TRUE,
        };
        for pointee in self.values.pointees(parts, guard) {
            let when = self.terms().and(defined, pointee.when);
            edges.push((when, pointee.object));
            if !pointee.object.is_object() && !self.values.objects_in(pointee.offset).is_empty() {
                for (case, bits) in self.terms().alternatives(pointee.offset, guard) {
                    let when = self.terms().and(when, case);
                    edges.extend(
                        self.values.objects_in(bits).into_iter().map(|object| (when, object)),
                    );
                }
            }
        }
        edges.retain(|(_, object)| object.region == Region::Heap);
    }
}
