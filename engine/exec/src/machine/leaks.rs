//! The leak check: every live heap block must be reachable from a static, or at `exit` from the
//! stack.

use std::rc::Rc;

use membound_ir::Origin;
use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::{Halt, Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Place};
use crate::memory::{Allocator, Entry, Object, Reader, Storage};
use crate::value::{ObjectId, Region, Value};

/// A block written at unknown offsets is searched for pointers a word at a time, up to this size.
const LARGEST_SEARCHED: u64 = 1 << 16;

type Edges = Vec<(Cond, ObjectId)>;

fn must_be_freed(block: &Entry) -> bool {
    matches!(block.object.storage, Storage::Heap(allocator) if allocator != Allocator::System)
}

impl Machine<'_> {
    pub(super) fn check_leaks(&mut self) -> Step {
        let lost = self.lost_blocks(&[])?;
        self.report_leaks(lost)
    }

    /// What the calls in progress still hold is no leak. A register forgets its variable after the
    /// last use, so if anything seems lost, those functions are run again with their locals kept.
    pub(super) fn check_leaks_at_exit(&mut self) -> Step {
        let pcs = self.frames.iter().skip(1).map(|callee| callee.call_pc).chain([self.pc]);
        let mut pending = Vec::new();
        for (frame, pc) in self.frames.iter().zip(pcs) {
            let function = &frame.code.function;
            let live = function.live_across(pc as usize).into_iter();
            let wide = live.filter(|reg| function.registers[reg.index()] == self.pointer_width());
            pending.extend(wide.map(|reg| self.registers[frame.base + reg.index()]));
        }
        let lost = self.lost_blocks(&pending)?;
        let callers = self.frames.iter().filter(|frame| frame.code.origin != Origin::Model);
        let kept = self.lessons.keeping_locals.len();
        if !lost.is_empty() {
            self.lessons.keeping_locals.extend(callers.map(|frame| frame.code.symbol));
        }
        if self.lessons.keeping_locals.len() > kept {
            return Err(self.halt(Halt::Restart));
        }
        self.report_leaks(lost)
    }

    fn report_leaks(&mut self, lost: Edges) -> Step {
        for (when, object) in lost {
            let size = self.extent(object).map(|(_, size)| size);
            let place = Place { object, offset: self.values.word(0), size };
            self.check(when, || Fault::Leak(place))?;
        }
        Ok(())
    }

    /// The blocks that neither a static, a stack slot nor one of the values leads to, and when.
    fn lost_blocks(&mut self, values: &[Value]) -> Step<Edges> {
        if self.allows(FindingKind::Leak) {
            return Ok(Edges::new());
        }
        let blocks = self.state.memory.heap_blocks().filter(|block| must_be_freed(block));
        let mut blocks: Vec<Entry> = blocks.cloned().collect();
        blocks.retain(|block| self.may(block.live));
        if blocks.is_empty() {
            return Ok(Edges::new());
        }
        let (reached, mut lost) = (self.reachable_blocks(values)?, Edges::new());
        for block in blocks {
            let reached = reached.get(&block.id).copied().unwrap_or(Cond::FALSE);
            let when = self.terms().and(block.live, !reached);
            lost.extend(self.may(when).then_some((when, block.id)));
        }
        Ok(lost)
    }

    /// When each block is reachable. After `n` rounds every path of `n` blocks has been followed.
    fn reachable_blocks(&mut self, values: &[Value]) -> Step<FxHashMap<ObjectId, Cond>> {
        let mut edges: FxHashMap<ObjectId, Edges> = FxHashMap::default();
        let memory = &self.state.memory;
        let given = memory.heap_blocks().filter(|block| !must_be_freed(block));
        let holders = memory.written_statics().iter().chain(memory.slots()).chain(given);
        let mut roots: Edges = holders.map(|entry| (Cond::TRUE, entry.id)).collect();
        for &value in values {
            let mut held = Edges::new();
            self.add_pointers(value, &mut held);
            roots.extend(held);
        }
        let mut reached: FxHashMap<ObjectId, Cond> = FxHashMap::default();
        for &(when, id) in &roots {
            let before = reached.get(&id).copied().unwrap_or(Cond::FALSE);
            reached.insert(id, self.terms().or(before, when));
        }
        let mut changed: Vec<ObjectId> = roots.into_iter().map(|(_, id)| id).collect();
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
