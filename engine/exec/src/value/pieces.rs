//! Cutting values into pieces and joining them, by bit position or in memory order.
//!
//! A piece of a pointer is a piece of its address. Joining the pieces again gives the pointer back.

use membound_ir::ByteOrder;
use membound_ops::word_mask;
use membound_term::{Cond, Term};

use super::{Parts, Tag, Value, Values};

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
        self.rebuilt(piece, &[piece.bits])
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
        self.rebuilt(whole, &bits)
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
            // The pieces cannot tell which of two pointers to one place they are of.
            let both = self.dismantled.get(&pieces).into_iter().chain([&value]);
            let tags: Vec<Tag> = both.filter_map(|&it| self.tag_of(it)).collect();
            let tag = self.tags.any_of(tags.iter().map(|&tag| (Cond::TRUE, tag)));
            let value = self.with_tag(value, tag);
            self.dismantled.insert(pieces, value);
        }
        integer
    }

    fn rebuilt(&mut self, integer: Parts, pieces: &[Term]) -> Value {
        let value = self.pack(integer);
        match value {
            Value::Plain(_) => self.dismantled.get(pieces).copied().unwrap_or(value),
            _ => value,
        }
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
