//! Segments: any number of linked heap blocks, folded into one object.
//!
//! No register points into a segment. An instruction that would make one do so unfolds a node first, so
//! all other code sees ordinary blocks. Only nodes whose pointers all have every right are folded.

mod form;
mod owners;
mod pools;
mod stand_ins;
mod unfolding;

use std::rc::Rc;

use membound_ir::Align;
use membound_term::{Cond, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Gate;
use super::monitors::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Gap};
use crate::memory::{Background, Cell, Contents, Object, Source, Storage};
use crate::value::{ObjectId, Pointee, Region, Value};
pub use form::{Block, Form, Word};
pub use owners::Row;
pub use pools::Pool;

pub const COUNT_WIDTH: u32 = 64;

/// A list or tree of at least one node, each of which has the form. `P` is a pointer.
#[derive(Clone)]
pub struct Segment<P> {
    form: Rc<Form>,
    /// Of the nodes, without the blocks that they own.
    count: Term,
    /// What exactly one link holds in the place of null or another node.
    hole: Option<P>,
    /// What the first node has as its [`Word::Back`].
    back: Option<P>,
    /// One for each [`Word::Outer`].
    outers: Vec<P>,
}

impl<P> Segment<P> {
    pub fn new(form: Rc<Form>, count: Term, [hole, back]: [Option<P>; 2], outers: Vec<P>) -> Self {
        Segment { form, count, hole, back, outers }
    }

    pub fn into_parts(self) -> (Rc<Form>, Term, [Option<P>; 2], Vec<P>) {
        (self.form, self.count, [self.hole, self.back], self.outers)
    }

    pub fn pointers(&self) -> impl Iterator<Item = &P> {
        self.hole.iter().chain(&self.back).chain(&self.outers)
    }

    pub fn with<Q>(&self, pointers: impl IntoIterator<Item = Q>) -> Segment<Q> {
        let mut pointers = pointers.into_iter();
        let (hole, back) = (
            self.hole.as_ref().and_then(|_| pointers.next()),
            self.back.as_ref().and_then(|_| pointers.next()),
        );
        let outers = pointers.take(self.outers.len()).collect();
        Segment { form: self.form.clone(), count: self.count, hole, back, outers }
    }

    /// Whether the node that has the hole may be pointed to.
    fn has_last(&self) -> bool {
        self.hole.is_some() && self.back.is_some()
    }
}

/// The objects that stand for the first node of a segment, and for the one that has its hole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ends {
    pub first: ObjectId,
    pub last: Option<ObjectId>,
}

#[derive(Default)]
pub struct Folds {
    is_active: bool,
    /// By either end. Their pointers are in memory, where a state can change them and the leak check
    /// follows them.
    segments: FxHashMap<ObjectId, (Ends, Segment<()>)>,
    /// Each holds the index of what its state knows, among the rows.
    registers: FxHashSet<ObjectId>,
    rows: Vec<Row>,
    pools: FxHashMap<ObjectId, Pool>,
    /// Blocks whose size is likely to change again.
    resized: FxHashSet<ObjectId>,
    /// Those that no run has allocated, as they stand for older ones.
    made_up: FxHashSet<ObjectId>,
    /// A summarised call takes all that its callers point to for held, even by a variable that was moved
    /// out. So the two together could hide a leak.
    has_exit: bool,
    has_vacated_caller: bool,
}

impl Folds {
    pub fn activate(&mut self) {
        self.is_active = true;
    }

    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub fn ends(&self, id: ObjectId) -> Option<Ends> {
        self.segments.get(&id).map(|it| it.0)
    }

    pub fn pool(&self, id: ObjectId) -> Option<Pool> {
        self.pools.get(&id).copied()
    }

    pub(super) fn note_resized(&mut self, id: ObjectId) {
        self.resized.extend(self.is_active.then_some(id));
    }

    /// Says whether a leak could go unseen.
    pub fn note_exit(&mut self) -> bool {
        self.has_exit = true;
        self.has_vacated_caller
    }

    /// Likewise.
    pub fn note_vacated_caller(&mut self) -> bool {
        self.has_vacated_caller = true;
        self.has_exit
    }

    pub fn is_made_up(&self, id: ObjectId) -> bool {
        self.made_up.contains(&id)
    }

    /// Whether undefined bytes of the object may stand for values that a shape has left out.
    pub fn may_have_lost_part_of(&self, id: ObjectId) -> bool {
        self.is_made_up(id) || self.is_active && id.region == Region::Global
    }

    pub fn is_resized(&self, id: ObjectId) -> bool {
        self.resized.contains(&id)
    }
}

impl Monitor for Folds {
    /// Any load may give a pointer into a segment.
    #[inline(always)]
    fn watches(&self, _: Access, _: ObjectId) -> bool {
        self.is_active
    }

    fn access(&mut self, cx: &mut Context, _: Access, target: Pointee, len: Term) -> Step {
        if self.is_active {
            self.refuse_part_of_stand_in(cx, target, len)?;
        }
        self.free(cx, target)
    }

    fn free(&mut self, cx: &mut Context, block: Pointee) -> Step {
        match self.is_active
            && (self.segments.contains_key(&block.object) || self.registers.contains(&block.object))
        {
            true => cx.give_up_when(block.when, Gap::HiddenLink),
            false => Ok(()),
        }
    }
}

/// No address space has room for more nodes.
pub fn most_nodes(cx: &Context) -> u64 {
    1 << (cx.pointer_width() - 2).min(58)
}

impl Gate<'_> {
    /// Its contents are undefined.
    pub fn new_object(&mut self, size: Value, align: Align, storage: Storage) -> Step<ObjectId> {
        match self.create(Cond::TRUE, align, Object::new(size, storage, Contents::default()))? {
            Value::Known { object, .. } => {
                self.monitors.folds().made_up.insert(object);
                Ok(object)
            }
            _ => unreachable!("a new object has one address"),
        }
    }

    /// In a state that is being made up. No run makes these writes, here and below.
    pub fn lay_record(&mut self, id: ObjectId, cells: Vec<Cell>) {
        self.cx.writer(id).replace(Contents::default());
        cells.into_iter().for_each(|cell| self.cx.writer(id).put(cell));
    }

    /// So many bytes at its start are arbitrary, and the others undefined.
    pub fn lay_buffer(&mut self, id: ObjectId, defined: Term) {
        self.monitors.folds().note_resized(id);
        self.lay_record(id, Vec::new());
        let (any, offset) =
            (Contents::from(Background::Arbitrary(self.cx.terms().array())), self.cx.word(0));
        self.cx.writer(id).copy(Cond::TRUE, offset, &Source { contents: &any, offset }, defined);
    }

    /// An object that has ended, and whose address any later one may have.
    pub fn new_dead_object(&mut self) -> Step<ObjectId> {
        let storage = Storage::Heap(membound_ir::protocol::Allocator::System);
        let id = self.new_object(Value::int(0), Align(0), storage)?;
        self.destroy(id, Cond::TRUE);
        Ok(id)
    }

    /// Its pointers are given by [`Gate::link_segment`], as they may lead back to it.
    pub fn new_segment<P>(&mut self, segment: &Segment<P>) -> Step<Ends> {
        let room = (segment.pointers().count() as u64 + 1) * u64::from(self.cx.pointer_width() / 8);
        let storage = Storage::Heap(segment.form.block.allocator);
        let mut end = || self.new_object(Value::int(room), segment.form.block.align, storage);
        let ends = Ends { first: end()?, last: segment.has_last().then(end).transpose()? };
        for id in ends.last.into_iter().chain([ends.first]) {
            let outline = segment.with(std::iter::repeat(()));
            self.monitors.folds().segments.insert(id, (ends, outline));
        }
        Ok(ends)
    }

    pub fn link_segment(&mut self, ends: Ends, segment: &Segment<Value>) {
        let start = |id| Value::pointer(id, 0);
        self.put_words(ends.first, segment.pointers().copied().chain(ends.last.map(start)));
        ends.last.into_iter().for_each(|last| self.put_words(last, [start(ends.first)]));
    }

    fn put_words(&mut self, id: ObjectId, values: impl IntoIterator<Item = Value>) {
        let size = self.cx.pointer_width() / 8;
        for (offset, value) in (0..).step_by(size as usize).zip(values) {
            self.cx.writer(id).put(Cell { offset, size, value });
        }
    }

    /// As it is in the current state, which has it.
    pub fn segment(&mut self, ends: Ends) -> Segment<Value> {
        let (size, guard) = (self.cx.pointer_width() / 8, self.cx.guard());
        let (mut reader, contents) = self.cx.reader(ends.first, guard);
        let offsets = (0..).step_by(size as usize);
        let outline = &self.monitors.folds().segments[&ends.first].1;
        outline.with(offsets.map(|offset| reader.read_known(contents, offset, size)))
    }
}
