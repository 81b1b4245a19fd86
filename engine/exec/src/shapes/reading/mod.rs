//! From the current state to its graph.

mod rows;
mod tags;

use membound_ir::ByteOrder;
use membound_ir::protocol::Allocator;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::graph::*;
use crate::access::{Gate, Lineages, LoanId};
use crate::context::Stop;
use crate::diagnosis::Obstacle;
use crate::machine::read_under;
use crate::memory::{Background, Cell, Entry, Storage};
use crate::outcome::FindingKind;
use crate::value::{MARGIN, ObjectId, Parts, Pointee, Region, Value};

const MOST_NODES: usize = 200;

/// An object with more is taken as a buffer.
const MOST_FIELDS: usize = 64;

const SMALLEST_VECTOR: u64 = 4;

/// Why there is no graph.
pub(super) enum Hitch {
    /// Runs have different graphs, by whether this holds.
    DependsOn(Cond),
    Obstacle(Obstacle),
    Stop(Stop),
}

impl From<Obstacle> for Hitch {
    fn from(obstacle: Obstacle) -> Hitch {
        Hitch::Obstacle(obstacle)
    }
}

type Read<T> = Result<T, Hitch>;

struct Reader<'r, 'p> {
    gate: &'r mut Gate<'p>,
    /// Conditions of the guard, which it may not show by itself.
    decided: &'r [Cond],
    /// How many frames are left out.
    floor: usize,
    /// That of each node.
    objects: Vec<ObjectId>,
    /// Those of the rows that have been read.
    debts: Vec<ObjectId>,
    lineages: FxHashMap<ObjectId, Lineages>,
}

/// `roots` have their widths. The nodes are in the order of their allocation.
pub(super) fn read(
    gate: &mut Gate,
    roots: &[(Value, u32)],
    floor: usize,
    decided: &[Cond],
) -> Read<Graph> {
    let objects = gate.cx().memory().written_statics().iter().map(Entry::id).collect();
    let (debts, lineages) = Default::default();
    let mut reader = Reader { gate, decided, floor, objects, debts, lineages };
    let (exception, own_panic) = reader.gate.cx().state().unwinding();
    let is_little = reader.gate.cx().values().target().byte_order == ByteOrder::Little;
    if exception != Value::Undefined || !is_little {
        return Err(Obstacle::UnknownChange.into());
    }
    reader.add_parameters()?;
    let roots = roots
        .iter()
        .map(|&(value, width)| Ok(reader.item(value, width)?.unwrap_or(Item::Poison(width))));
    let (roots, mut nodes) = (roots.collect::<Read<Vec<Item>>>()?, Vec::new());
    while let Some(&id) = reader.objects.get(nodes.len()) {
        if nodes.len() == MOST_NODES {
            return Err(Obstacle::NoShape.into());
        }
        nodes.push(reader.node(id)?);
    }
    reader.require_no_leak()?;
    let mut graph = Graph { roots, nodes, is_own_panic: reader.holds(own_panic)? };
    reader.add_loans(&mut graph);
    let is_buffer = Vec::from_iter(
        graph.nodes.iter().map(|node| matches!(node.body, Body::Buffer { .. } | Body::Row(_))),
    );
    for item in graph.items_mut().filter(|item| item.node().is_some_and(|node| is_buffer[node])) {
        if let Item::Pointer(target, Offset::Known(offset), loan) = *item {
            *item = Item::Pointer(target, Offset::Open(reader.gate.cx().word(offset)), loan);
        }
    }
    let age = |node: usize| reader.objects.iter().filter(|&&it| it < reader.objects[node]).count();
    graph.items_mut().for_each(|item| item.renumber(age));
    let mut nodes: Vec<(usize, Node)> = graph.nodes.drain(..).enumerate().collect();
    nodes.sort_by_cached_key(|it| age(it.0));
    graph.nodes = nodes.into_iter().map(|it| it.1).collect();
    Ok(graph)
}

impl Reader<'_, '_> {
    fn holds(&mut self, cond: Cond) -> Read<bool> {
        match () {
            _ if self.decided.contains(&cond) || !self.gate.cx().may(!cond) => Ok(true),
            _ if self.decided.contains(&!cond) || !self.gate.cx().may(cond) => Ok(false),
            _ => Err(Hitch::DependsOn(cond)),
        }
    }

    fn is_live(&mut self, id: ObjectId) -> Read<bool> {
        let live = self.gate.cx().memory().get(id).map_or(Cond::FALSE, Entry::live);
        self.holds(live)
    }

    /// A block that is left out of the graph could no longer be reported, nor be taken from a pool.
    fn require_no_leak(&mut self) -> Read<()> {
        let has_pool =
            self.objects.iter().any(|&it| self.gate.monitors().folds().pool(it).is_some());
        let cx = self.gate.cx();
        let is_owed = |entry: &&Entry| entry.object().storage() != Storage::Heap(Allocator::System);
        let blocks = cx
            .memory()
            .heap_blocks()
            .filter(is_owed)
            .filter(|_| has_pool || !cx.allows_everywhere(FindingKind::Leak));
        for id in blocks.map(Entry::id).collect::<Vec<_>>() {
            let first = self.gate.monitors().folds().ends(id).map_or(id, |ends| ends.first);
            if !self.objects.contains(&first) && !self.debts.contains(&id) && self.is_live(id)? {
                return Err(Obstacle::LosesBlock.into());
            }
        }
        Ok(())
    }

    /// None if only some of its bits are defined, or it is poison.
    fn item(&mut self, value: Value, width: u32) -> Read<Option<Item>> {
        let cx = self.gate.cx();
        let value = cx.narrow(value);
        if value == Value::Undefined {
            return Ok(Some(Item::Undefined));
        }
        let parts = cx.expand(value, width);
        self.only_pointee(parts)?.map(|pointee| self.item_for(pointee)).transpose()
    }

    fn only_pointee(&mut self, parts: Parts) -> Read<Option<Pointee>> {
        let (guard, values) = (self.gate.cx().guard(), self.gate.cx().values());
        let (is_flawed, pointees) = (values.is_flawed(&[parts]), values.pointees(parts, guard));
        if self.holds(is_flawed)? {
            // Where undefined bits may be used they become a number, which cannot stand for a pointer.
            let is_lost = parts.provenance.is_some()
                && self.gate.cx().allows_anywhere(FindingKind::Uninitialized);
            return if is_lost { Err(Obstacle::MovesPointer.into()) } else { Ok(None) };
        }
        for pointee in pointees {
            if self.holds(pointee.when)? {
                return Ok(Some(pointee));
            }
        }
        Err(Obstacle::UnknownChange.into())
    }

    fn item_for(&mut self, Pointee { object, offset, window, tag, .. }: Pointee) -> Read<Item> {
        let (is_in_row, cx) = (self.gate.row(object).is_some(), self.gate.cx());
        if is_in_row || window.is_some() || !cx.values().objects_in(offset).is_empty() {
            return Err(Obstacle::HidesPointer.into());
        }
        if !object.is_object() {
            return Ok(Item::Number(offset));
        }
        let known = cx.as_word(offset);
        let at = known.map_or(Offset::Open(offset), Offset::Known);
        if matches!(object.region, Region::Global | Region::Code) {
            return Ok(Item::Pointer(Target::Global(object), at, self.loan(object, tag)?));
        }
        let ends = self.gate.monitors().folds().ends(object);
        if !self.is_live(object)? {
            return match known {
                _ if ends.is_some() => Err(Obstacle::HidesPointer.into()),
                Some(..MARGIN) if self.gate.monitors().folds().pool(object).is_none() => {
                    Ok(Item::Pointer(Target::Dead, at, LoanId::OWNER))
                }
                _ if self.gate.cx().allows_anywhere(FindingKind::Uninitialized) => {
                    Err(Obstacle::MovesPointer.into())
                }
                _ => Ok(Item::Undefined),
            };
        }
        let first = ends.map_or(object, |ends| ends.first);
        let node = self.objects.iter().position(|&it| it == first).unwrap_or_else(|| {
            self.objects.push(first);
            self.objects.len() - 1
        });
        let target = if object == first { Target::Node(node) } else { Target::Last(node) };
        Ok(Item::Pointer(target, at, self.loan(object, tag)?))
    }

    fn node(&mut self, id: ObjectId) -> Read<Node> {
        let entry = self.gate.cx().memory().get(id).expect("it is live").clone();
        // What is known of these goes by an identity that the graph does not keep.
        if entry.object().modified() != Cond::TRUE
            || self.gate.monitors().unmodelled().has(id)
            || self.gate.monitors().read_only().has_slot(id)
            || self.gate.cx().ledger().is_own_payload(id)
            || id.region != Region::Global
                && self.gate.cx().ledger().facts().registers().iter().any(|it| it.0.object == id)
        {
            return Err(Obstacle::UnknownChange.into());
        }
        let place = match (id.region, entry.object().storage()) {
            _ if let Some(pool) = self.gate.monitors().folds().pool(id) => Place::Pool(pool),
            (_, Storage::Heap(allocator)) => Place::Heap(allocator, id.align),
            (Region::Global, _) => Place::Static(id),
            (_, storage) => {
                let frames = &self.gate.cx().thread().frames()[self.floor..];
                let frame = frames.iter().filter(|it| it.first_slot() <= id.serial).count();
                Place::Slot { frame, align: id.align, is_sealed: storage == Storage::Constant }
            }
        };
        let Some(ends) = self.gate.monitors().folds().ends(id) else {
            let (guard, terms) = (self.gate.cx().guard(), self.gate.cx().terms());
            let spare_from = entry.object().spare_from().map(|it| terms.narrow(it, guard));
            let is_vacated = self.holds(entry.object().vacated())?;
            return Ok(Node { spare_from, is_vacated, ..Node::new(place, self.body(&entry)?) });
        };
        let (segment, width) = (self.gate.segment(ends), self.gate.cx().pointer_width());
        let items =
            segment.pointers().map(|&it| Ok(self.item(it, width)?.unwrap_or(Item::Undefined)));
        let (form, count, [hole, back], outers) =
            segment.with(items.collect::<Read<Vec<_>>>()?).into_parts();
        Ok(Node::new(place, Body::Segment(Segment { form, count, hole, back, outers })))
    }

    fn body(&mut self, entry: &Entry) -> Read<Body> {
        let (object, is_resized) =
            (entry.object(), self.gate.monitors().folds().is_resized(entry.id()));
        let cx = self.gate.cx();
        let (size, contents, width) =
            (cx.narrow(object.size()), object.contents(), cx.pointer_width());
        let has_pointer = contents.may_hold_pointer(cx.values());
        let cells = size.as_int().and_then(|size| layout(entry, size, width / 8));
        match (size.as_int(), cells) {
            (Some(size), Some(cells))
                if !is_resized && (has_pointer || !is_filling(entry, size, &cells, width / 8)) =>
            {
                let mut fields = Vec::new();
                cells.into_iter().try_for_each(|cell| self.add_fields(entry, cell, &mut fields))?;
                Ok(Body::Record { size, fields })
            }
            _ if has_pointer && cx.allows_anywhere(FindingKind::Uninitialized) => {
                Err(Obstacle::MovesPointer.into())
            }
            _ if has_pointer => {
                let size = cx.expand(size, width).bits;
                self.row_in(contents, size)
            }
            _ => {
                let size: Term = cx.expand(size, width).bits;
                Ok(Body::Buffer { size, defined: contents.defined_prefix(cx.values(), size) })
            }
        }
    }

    fn add_fields(
        &mut self,
        entry: &Entry,
        (offset, size): (u64, u32),
        fields: &mut Vec<Field>,
    ) -> Read<()> {
        let cx = self.gate.cx();
        let value = read_under(cx, cx.guard(), entry.object(), (offset, size));
        match self.item(value, size * 8)? {
            None if size > 1 && self.gate.cx().values_ref().tag_of(value).is_none() => {
                let mut bytes = offset..offset + u64::from(size);
                bytes.try_for_each(|at| self.add_fields(entry, (at, 1), fields))?
            }
            None | Some(Item::Undefined) => {}
            Some(item) => fields.push(Field { offset, size, item }),
        }
        Ok(())
    }
}

/// The offsets and sizes of its cells, and of the words between them that are initialized.
fn layout(entry: &Entry, size: u64, word: u32) -> Option<Vec<(u64, u32)>> {
    let contents = entry.object().contents();
    let shows = match contents.background() {
        Background::Layer(_) => return None,
        background => !background.is_undefined(),
    };
    let (mut cells, mut at) = (Vec::new(), 0);
    for (offset, len) in contents.cells().map(|cell| (cell.offset, cell.size)).chain([(size, 0)]) {
        while shows && at < offset && cells.len() <= MOST_FIELDS {
            let end = offset.min((at + 1).next_multiple_of(word.into()));
            cells.push((at, (end - at) as u32));
            at = end;
        }
        cells.extend((len > 0).then_some((offset, len)));
        at = offset + u64::from(len);
        if cells.len() > MOST_FIELDS {
            return None;
        }
    }
    Some(cells)
}

/// Whether it looks like a vector that has room for more.
fn is_filling(entry: &Entry, size: u64, cells: &[(u64, u32)], word: u32) -> bool {
    let Some(&(_, stride)) = cells.first() else { return false };
    let is_element =
        |(index, &cell): (u64, &(u64, u32))| cell == (index * u64::from(stride), stride);
    // The last node of a list or a tree may hold nothing but its null links.
    let is_null = |cell: Cell| cell.size == word && cell.value == Value::int(0);
    let may_be_leaf = cells.len() <= 2 && entry.object().contents().cells().all(is_null);
    entry.id().region == Region::Heap
        && !may_be_leaf
        && (cells.len() as u64 + 1).max(SMALLEST_VECTOR) * u64::from(stride) <= size
        && (0..).zip(cells).all(is_element)
}
