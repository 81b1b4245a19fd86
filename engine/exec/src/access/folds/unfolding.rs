//! Taking the node at one end out of a segment, in every way that its form allows.

use std::rc::Rc;

use membound_ops::{BinaryOp, Comparison};
use membound_term::Term;

use super::{COUNT_WIDTH, Ends, Form, Segment, Word, most_nodes};
use crate::access::Gate;
use crate::context::{State, Step, survive};
use crate::diagnosis::Gap;
use crate::memory::{Cell, Entry, Storage};
use crate::value::{ObjectId, Value};

const MOST_WAYS: usize = 256;

/// What one word of the node holds, where its form leaves a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Filling {
    Null,
    /// A segment with no hole, or all that the word can hold.
    Whole,
    Hole,
    /// A segment that has the hole.
    TowardsHole,
}

#[derive(Clone)]
struct Way {
    fillings: Vec<Filling>,
    /// Other nodes lead to this one, which has the hole.
    has_parent: bool,
}

/// The node that is being made.
struct Unfolding<'s> {
    segment: &'s Segment<Value>,
    node: ObjectId,
    /// Those of the segments that are left.
    counts: Vec<Term>,
    /// What stands for each of the old ends now.
    ends: Ends,
}

impl Gate<'_> {
    /// Takes the runs in which the value points into a segment out of the current state. They come back
    /// as states, each with a pointer to a node.
    pub fn unfold(&mut self, value: Value) -> Step<Vec<(State, Value)>> {
        let mut unfolded = Vec::new();
        if self.cx.values_ref().tag_of(value).is_some() {
            survive(self.add_unfolded(value, &mut unfolded))?;
        }
        Ok(unfolded)
    }

    fn add_unfolded(&mut self, value: Value, unfolded: &mut Vec<(State, Value)>) -> Step {
        let (parts, guard) = (self.cx.expand(value, self.cx.pointer_width()), self.cx.guard());
        for pointee in self.cx.values().pointees(parts, guard) {
            if let Some(row) = self.row(pointee.object) {
                self.take_from_row(row, pointee, unfolded)?;
                self.cx.restrict(!pointee.when)?;
            }
            if let Some(pool) = self.monitors.folds().pool(pointee.object) {
                self.take_from_pool(pool, pointee, unfolded)?;
                self.cx.restrict(!pointee.when)?;
            }
            let Some(ends) = self.monitors.folds().ends(pointee.object) else { continue };
            let Some(folded) = self.cx.copy_where(pointee.when) else { continue };
            let segment = folded.memory().get(ends.first).map(|_| self.segment(ends));
            let ways = segment.as_ref().and_then(|it| ways(it, pointee.object == ends.first));
            let (Some(segment), Some(ways)) = (segment, ways) else {
                return Err(self.cx.give_up(Gap::HiddenLink));
            };
            let rest = self.cx.take_state();
            for way in ways {
                self.cx.resume(folded.clone());
                let node = self.unfold_in(&way, ends, &segment);
                if let (true, Ok(node)) = (survive(node.map(drop))?, node) {
                    let guard = self.cx.guard();
                    let value = self.cx.values().moved(value, (pointee.object, node), guard);
                    unfolded.push((self.cx.take_state(), value));
                }
            }
            self.cx.resume(rest);
            self.cx.restrict(!pointee.when)?;
        }
        Ok(())
    }

    fn unfold_in(&mut self, way: &Way, old: Ends, segment: &Segment<Value>) -> Step<ObjectId> {
        let block = segment.form.block;
        let node =
            self.new_object(Value::int(block.size), block.align, Storage::Heap(block.allocator))?;
        let ends = Ends { first: node, last: old.last.map(|_| node) };
        let mut unfolding = Unfolding { segment, node, counts: Vec::new(), ends };
        let is_rest = |(index, _): &(usize, u64)| {
            matches!(way.fillings[*index], Filling::Whole | Filling::TowardsHole)
        };
        let rests = segment.form.links().filter(is_rest).count() + usize::from(way.has_parent);
        unfolding.counts = self.share_out(segment.count, rests)?;
        let (size, mut outers) = (self.cx.pointer_width() / 8, segment.outers.iter());
        let mut back = segment.back;
        if way.has_parent {
            back = Some(self.make_parents(&mut unfolding, &way.fillings)?);
        }
        let words = segment.form.words.iter().zip(&way.fillings);
        for (offset, (word, &filling)) in (0..).step_by(size as usize).zip(words) {
            let value = match (word, filling) {
                (_, Filling::Null) => Value::int(0),
                (_, Filling::Hole) => segment.hole.expect("the way has it"),
                (&Word::Data { defined, zeros, ones }, _) => {
                    self.put_data(node, offset, [defined, zeros, ones]);
                    continue;
                }
                (&Word::Link(at), _) => self.make_children(&mut unfolding, at, filling)?,
                (Word::Back(_), _) => back.expect("the form has it"),
                (Word::Outer, _) => *outers.next().expect("the form has it"),
                (&Word::Global(object, bits), _) => Value::pointer(object, bits),
                (Word::Owned { offset, form, .. }, _) => {
                    Value::pointer(self.make_owned(form)?, *offset)
                }
            };
            self.cx.writer(node).put(Cell { offset, size, value });
        }
        for (old, new) in
            old.last.zip(unfolding.ends.last).into_iter().chain([(old.first, unfolding.ends.first)])
        {
            self.cx.memory_mut().remove(old);
            self.redirect(old, new);
        }
        Ok(node)
    }

    /// Splits all nodes but one into so many parts, none of which is empty.
    pub(super) fn share_out(&mut self, count: Term, parts: usize) -> Step<Vec<Term>> {
        let (most, terms) = (most_nodes(&self.cx), self.cx.terms());
        let mut counts: Vec<Term> =
            (1..parts).map(|_| terms.bounded_variable(COUNT_WIDTH, 1, most, 1)).collect();
        let one = terms.constant(COUNT_WIDTH, 1);
        let taken = counts.iter().fold(one, |sum, &part| terms.add(sum, part));
        let fits =
            terms.compare(if parts == 0 { Comparison::Eq } else { Comparison::ULt }, taken, count);
        counts.extend((parts > 0).then(|| terms.sub(count, taken)));
        self.cx.restrict(fits).map(|()| counts)
    }

    pub(super) fn make_segment(&mut self, segment: Segment<Value>) -> Step<Ends> {
        let ends = self.new_segment(&segment)?;
        self.link_segment(ends, &segment);
        Ok(ends)
    }

    /// Gives the pointer back to the nearest.
    fn make_parents(&mut self, it: &mut Unfolding, fillings: &[Filling]) -> Step<Value> {
        let (form, count) = (&it.segment.form, it.counts.pop().expect("it was shared out"));
        let (_, bits) =
            form.links().find(|link| fillings[link.0] == Filling::Hole).expect("it is last");
        let hole = Some(Value::pointer(it.node, bits));
        let ends = self.make_segment(Segment { count, hole, ..it.segment.clone() })?;
        it.ends.first = ends.first;
        let (object, bits) = ends.last.zip(form.back()).expect("it has a last node");
        Ok(Value::pointer(object, bits))
    }

    fn make_children(&mut self, it: &mut Unfolding, offset: u64, filling: Filling) -> Step<Value> {
        let count = it.counts.pop().expect("it was shared out");
        let hole = it.segment.hole.filter(|_| filling == Filling::TowardsHole);
        let back = it.segment.form.back().map(|bits| Value::pointer(it.node, bits));
        let ends = self.make_segment(Segment { count, hole, back, ..it.segment.clone() })?;
        if hole.is_some() {
            it.ends.last = ends.last;
        }
        Ok(Value::pointer(ends.first, offset))
    }

    pub(super) fn make_owned(&mut self, form: &Rc<Form>) -> Step<ObjectId> {
        let most = if form.links().next().is_some() { most_nodes(&self.cx) } else { 1 };
        let count = self.cx.terms().bounded_variable(COUNT_WIDTH, 1, most, 1);
        let back = form.back().map(|_| Value::int(0));
        let owned = Segment { form: form.clone(), count, hole: None, back, outers: Vec::new() };
        self.make_segment(owned).map(|ends| ends.first)
    }

    /// One cell for each run of initialized bytes.
    fn put_data(&mut self, node: ObjectId, offset: u64, [mut defined, zeros, ones]: [u64; 3]) {
        while defined != 0 {
            let low = defined.trailing_zeros();
            let width = (defined >> low).trailing_ones();
            let (mask, terms) = (membound_ops::word_mask(width), self.cx.terms());
            let [open, set] =
                [!(zeros | ones), ones].map(|it| terms.constant(width, (it >> low & mask).into()));
            let any = terms.variable(width);
            let any = terms.binary(BinaryOp::And, any, open);
            let bits = terms.binary(BinaryOp::Or, any, set);
            let (offset, value) = (offset + u64::from(low / 8), self.cx.plain(bits));
            self.cx.writer(node).put(Cell { offset, size: width / 8, value });
            defined &= !(mask << low);
        }
    }

    /// A pointer that is missed leads to an end that is gone, and its runs are given up once it is loaded.
    pub(super) fn redirect(&mut self, from: ObjectId, to: ObjectId) {
        let (memory, guard) = (self.cx.memory(), self.cx.guard());
        let holders = memory.heap_blocks().chain(memory.slots()).chain(memory.written_statics());
        let cells = |entry: &Entry| {
            let id = entry.id();
            entry.object().contents().cells().map(move |cell| (id, cell)).collect::<Vec<_>>()
        };
        for (id, cell) in holders.flat_map(cells).collect::<Vec<_>>() {
            let value = self.cx.values().moved(cell.value, (from, to), guard);
            if value != cell.value {
                self.cx.writer(id).put(Cell { value, ..cell });
            }
        }
    }
}

/// None if there are too many.
fn ways(segment: &Segment<Value>, is_first: bool) -> Option<Vec<Way>> {
    use Filling::*;
    let mut ways = vec![Way { fillings: Vec::new(), has_parent: false }];
    ways.extend((!is_first).then(|| Way { fillings: Vec::new(), has_parent: true }));
    let holes =
        |way: &Way| way.fillings.iter().filter(|it| matches!(it, Hole | TowardsHole)).count();
    let wanted = usize::from(segment.hole.is_some());
    for word in &segment.form.words {
        let choices: &[Filling] = match word {
            Word::Link(_) if is_first => &[Null, Whole, Hole, TowardsHole],
            Word::Link(_) => &[Null, Whole, Hole],
            Word::Owned { may_be_null: true, .. } => &[Null, Whole],
            _ => &[Whole],
        };
        let extended = |way: Way| {
            choices
                .iter()
                .map(move |&it| Way { fillings: [&way.fillings[..], &[it]].concat(), ..way })
        };
        ways = ways.into_iter().flat_map(extended).filter(|way| holes(way) <= wanted).collect();
        if ways.len() > MOST_WAYS {
            return None;
        }
    }
    ways.retain(|way| holes(way) == wanted);
    Some(ways)
}
