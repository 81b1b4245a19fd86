//! From a graph to a state that has all of its runs.

use membound_term::Cond;

use super::graph::*;
use crate::access::{Ends, Gate, Grant};
use crate::context::{State, Step};
use crate::memory::{Cell, Storage};
use crate::outcome::FindingKind;
use crate::value::{ObjectId, Parts, Region, Tag, Value};

struct Builder<'b, 'p> {
    gate: &'b mut Gate<'p>,
    graph: &'b Graph,
    /// Those of each node.
    ends: Vec<Ends>,
    grants: Vec<Grant>,
    /// One for each pointer that dangles.
    dead: Vec<ObjectId>,
}

/// Makes it the current state, in the frames from `floor` on, and gives the values of its roots.
pub(super) fn build(gate: &mut Gate, graph: &Graph, guard: Cond, floor: usize) -> Step<Vec<Value>> {
    gate.forget_borrows();
    let next_serials = [Region::Stack, Region::Heap].map(|it| gate.serials().next(it));
    gate.cx().ledger().lifetimes().note_rebuild(next_serials);
    gate.cx().resume(State::blank(guard));
    gate.cx().state().set_own_panic(graph.is_own_panic.into());
    // They come first, so that any other object may have the address of one.
    let dangling = graph
        .clone()
        .items_mut()
        .filter(|it| matches!(it, Item::Pointer(Target::Dead, ..)))
        .count();
    let dead = (0..dangling).map(|_| gate.new_dead_object()).collect::<Step<_>>()?;
    let ends = vec![Ends { first: ObjectId::NONE, last: None }; graph.nodes.len()];
    let mut builder = Builder { gate, graph, ends, grants: Vec::new(), dead };
    for frame in 0..=builder.gate.cx().thread().depth() - floor {
        if let Some(index) = frame.checked_sub(1) {
            let first = builder.gate.serials().next(Region::Stack);
            builder.gate.cx().thread_mut().renumber_slots(floor + index, first);
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            if frame == if let Place::Slot { frame, .. } = node.place { frame } else { 0 } {
                builder.ends[index] = builder.create(node)?;
            }
        }
    }
    let loans =
        Vec::from_iter(builder.ends.iter().zip(&graph.nodes).map(|it| (it.0.first, &it.1.loans)));
    builder.grants = builder.gate.grant(&loans, floor);
    graph
        .nodes
        .iter()
        .enumerate()
        .try_for_each(|(index, node)| builder.fill(builder.ends[index], node))?;
    Ok(graph.roots.iter().map(|&root| builder.value(root)).collect())
}

impl Builder<'_, '_> {
    fn create(&mut self, node: &Node) -> Step<Ends> {
        let size = match &node.body {
            Body::Segment(segment) => return self.gate.new_segment(&segment.for_gate()),
            &Body::Record { size, .. } => Value::int(size),
            &Body::Buffer { size, .. } | &Body::Row(Owners { size, .. }) => {
                self.gate.cx().plain(size)
            }
        };
        let first = match node.place {
            Place::Slot { align, is_sealed, .. } => {
                let slot = self.gate.new_object(size, align, Storage::Stack)?;
                if is_sealed {
                    self.gate.seal(Value::pointer(slot, 0));
                }
                slot
            }
            Place::Heap(allocator, align) => {
                self.gate.new_object(size, align, Storage::Heap(allocator))?
            }
            Place::Pool(pool) => self.gate.new_pool(pool)?,
            Place::Static(id) => id,
        };
        Ok(Ends { first, last: None })
    }

    fn fill(&mut self, ends: Ends, node: &Node) -> Step {
        match node.body {
            Body::Segment(ref segment) => {
                let segment = segment.for_gate();
                let pointers: Vec<Value> = segment.pointers().map(|&it| self.value(it)).collect();
                self.gate.link_segment(ends, &segment.with(pointers));
            }
            Body::Record { ref fields, .. } => {
                let cell =
                    |&Field { offset, size, item }| Cell { offset, size, value: self.value(item) };
                let cells = fields.iter().map(cell).collect();
                self.gate.lay_record(ends.first, cells);
            }
            Body::Buffer { defined, .. } => self.gate.lay_buffer(ends.first, defined),
            Body::Row(Owners { first, past, ref form, ref loose, .. }) => {
                let form = form.as_ref().filter(|_| loose.is_empty()).expect("it has been folded");
                self.gate.lay_row(ends.first, [first, past], form)?;
            }
        }
        if node.is_vacated {
            self.gate.vacate(Value::pointer(ends.first, 0));
        }
        if let Some(offset) = node.spare_from {
            self.gate.lay_spare_capacity(ends.first, offset);
        }
        Ok(())
    }

    fn value(&mut self, item: Item) -> Value {
        let cx = self.gate.cx();
        let (target, offset) = match item {
            Item::Undefined => return Value::Undefined,
            Item::Poison(width) => {
                let undefined = cx.expand(Value::Undefined, width);
                let lost = cx.values().poisoned(undefined, Cond::TRUE, FindingKind::Uninitialized);
                return cx.pack(lost);
            }
            Item::Number(bits) => return cx.plain(bits),
            Item::Pointer(target, Offset::Known(offset), _) => (target, cx.word(offset)),
            Item::Pointer(target, Offset::Open(offset), _) => (target, offset),
        };
        let object = match target {
            Target::Node(node) => self.ends[node].first,
            Target::Last(node) => self.ends[node].last.expect("something points to it"),
            Target::Global(id) => id,
            Target::Dead => self.dead.pop().expect("they were counted"),
        };
        let provenance = Some(cx.values().provenance(object));
        let tag = self.graph.lender(item).map_or(Tag::ROOT, |it| self.grants[it].tag(item.loan()));
        cx.pack(Parts { provenance, tag, ..Parts::plain(offset) })
    }
}
