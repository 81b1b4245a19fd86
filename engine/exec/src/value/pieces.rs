//! Cutting values into pieces and joining them, by bit position or in memory order.
//!
//! A piece of a pointer is a piece of its address. Joining the pieces again gives the pointer back.

use std::rc::Rc;

use membound_ir::ByteOrder;
use membound_ops::word_mask;
use membound_term::{Cond, Node, Term};
use rustc_hash::FxHashMap;

use super::{Parts, Tag, Value, Values};

/// Pointers that were cut up or widened, by the terms of their pieces, with the runs that did so.
#[derive(Clone, Default)]
pub struct Dismantled(Rc<FxHashMap<Vec<Term>, (Cond, Value)>>);

impl Dismantled {
    pub(super) fn wholes(&self) -> impl Iterator<Item = Value> {
        self.0.values().map(|it| it.1)
    }
}

impl Values {
    /// Bits `low..low + to` of a value of `width` bits.
    pub fn slice(&mut self, value: Value, width: u32, low: u32, to: u32, guard: Cond) -> Value {
        if to == width || value == Value::Undefined {
            return value;
        }
        if let Some(bits) = value.as_int() {
            return Value::int(bits >> low & word_mask(to));
        }
        let whole = self.integer_to_rebuild(value, width, to, guard);
        let piece = Parts {
            bits: self.terms.extract(whole.bits, low, to),
            undefined: whole.undefined.map(|mask| self.terms.extract(mask, low, to)),
            ..whole
        };
        self.rebuilt(piece, &[piece.bits], guard)
    }

    /// Joins values of the given widths, least significant first.
    pub fn join(&mut self, pieces: &[(Value, u32)], guard: Cond) -> Value {
        if let [(only, _)] = *pieces {
            return only;
        }
        if pieces.iter().all(|piece| piece.0 == Value::Undefined) {
            return Value::Undefined;
        }
        if let Some(bits) = join_known(pieces) {
            return Value::int(bits);
        }
        let parts: Vec<Parts> = (pieces.iter())
            .map(|&(value, width)| self.integer_to_rebuild(value, width, width, guard))
            .collect();
        let bits: Vec<Term> = parts.iter().map(|piece| piece.bits).collect();
        let undefined = parts.iter().any(|piece| piece.undefined.is_some()).then(|| {
            let masks: Vec<Term> = (parts.iter().zip(pieces))
                .map(|(piece, &(_, width))| {
                    piece.undefined.unwrap_or_else(|| self.terms.constant(width, 0))
                })
                .collect();
            self.concat(&masks)
        });
        let whole = Parts {
            bits: self.concat(&bits),
            provenance: None,
            tag: Tag::ROOT,
            undefined,
            poison: self.first_poison(&parts),
        };
        self.rebuilt(whole, &bits, guard)
    }

    /// `len` of the `size` bytes of a value, from the `start`th in memory.
    pub fn bytes_of(
        &mut self,
        value: Value,
        size: u32,
        start: u32,
        len: u32,
        guard: Cond,
    ) -> Value {
        let low = match self.target.byte_order {
            ByteOrder::Little => start,
            ByteOrder::Big => size - start - len,
        };
        let value = if len == size { value } else { self.narrow(value, guard) };
        self.slice(value, size * 8, low * 8, len * 8, guard)
    }

    /// Joins values of the given widths that follow one another in memory.
    pub fn join_in_memory(&mut self, pieces: &mut [(Value, u32)], guard: Cond) -> Value {
        if self.target.byte_order == ByteOrder::Big {
            pieces.reverse();
        }
        self.join(pieces, guard)
    }

    fn concat(&mut self, pieces: &[Term]) -> Term {
        pieces[1..].iter().fold(pieces[0], |low, &high| self.terms.concat(high, low))
    }

    /// The value as an integer. A pointer is remembered by its pieces of `piece` bits.
    fn integer_to_rebuild(&mut self, value: Value, width: u32, piece: u32, guard: Cond) -> Parts {
        let integer = self.integer(value, width, guard);
        let is_pointer = match value {
            Value::Known { object, .. } => object.is_object(),
            other => matches!(other, Value::Pointer { .. }),
        };
        if is_pointer && piece.is_multiple_of(8) && width.is_multiple_of(piece) {
            let pieces: Vec<Term> = (0..width / piece)
                .map(|index| self.terms.extract(integer.bits, index * piece, piece))
                .collect();
            self.remember(pieces, value, width, guard);
        }
        integer
    }

    fn remember(&mut self, pieces: Vec<Term>, value: Value, width: u32, guard: Cond) {
        let (runs, earlier) =
            self.dismantled.0.get(&pieces).copied().unwrap_or((Cond::FALSE, value));
        let mut whole = value;
        if earlier != value {
            // In one run, the pieces cannot tell which of two pointers to one place they are of.
            let arms = [(runs, earlier), (Cond::TRUE, value)].into_iter();
            let arms = arms.filter(|arm| self.terms.intersects(arm.0, guard)).collect::<Vec<_>>();
            let tags: Vec<(Cond, Tag)> =
                arms.into_iter().filter_map(|(when, it)| Some((when, self.tag_of(it)?))).collect();
            let tag = self.tags.any_of(tags.into_iter());
            whole = self.with_tag(value, tag);
            whole = self.choose(guard, whole, earlier, width);
        }
        let runs = self.terms.or(runs, guard);
        Rc::make_mut(&mut self.dismantled.0).insert(pieces, (runs, whole));
    }

    fn rebuilt(&mut self, integer: Parts, pieces: &[Term], guard: Cond) -> Value {
        let value = self.pack(integer);
        if self.dismantled.0.is_empty() || !matches!(value, Value::Plain(_)) {
            return value;
        }
        self.whole_of(pieces, guard).unwrap_or(value)
    }

    /// None unless they are a pointer's in some run. Merged states may each have cut up another.
    fn whole_of(&mut self, pieces: &[Term], guard: Cond) -> Option<Value> {
        if let Some(&(_, whole)) = self.dismantled.0.get(pieces) {
            return Some(self.narrow(whole, guard));
        }
        let width = pieces.iter().map(|&piece| self.terms.width(piece)).sum();
        let is_choice = |&at: &usize| matches!(self.terms.node(pieces[at]), Node::Cases(_));
        let at = (0..pieces.len()).rfind(is_choice)?;
        if width != self.target.pointer_width || self.objects_in(*pieces.last()?).is_empty() {
            return None;
        }
        let (mut arms, mut has_pointer) = (Vec::new(), false);
        for (when, leaf) in self.terms.alternatives(pieces[at], guard) {
            let guard = self.terms.and(guard, when);
            let mut case: Vec<Term> =
                pieces.iter().map(|&it| self.terms.narrow(it, guard)).collect();
            case[at] = leaf;
            let whole = self.dismantled.0.get(&case).map(|&(_, whole)| whole);
            has_pointer |= whole.is_some();
            let bits = self.concat(&case);
            arms.push((when, whole.unwrap_or_else(|| self.plain(bits))));
        }
        has_pointer.then(|| self.choose_among(&arms, width))
    }
}

fn join_known(pieces: &[(Value, u32)]) -> Option<u64> {
    let (mut bits, mut width) = (0, 0);
    for &(piece, piece_width) in pieces {
        if width + piece_width > 64 {
            return None;
        }
        bits |= piece.as_int()? << width;
        width += piece_width;
    }
    Some(bits)
}
