//! The bytes of one object: cells over a background.
//!
//! A write at a concrete offset makes a cell. One with a few possible offsets makes a conditional
//! cell for each. Any other becomes a layer of the background, so its cost does not depend on sizes.

use std::rc::Rc;
use std::sync::Arc;

use membound_term::{Array, Cond, Term};

use super::cells::{Cell, Cells};
use crate::value::{Value, Values};

/// What a string holds where nothing else matters.
pub const FILLER: u8 = b'a';

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub(super) cells: Cells,
    pub(super) background: Background,
}

#[derive(Clone, Debug)]
pub enum Background {
    /// Every byte has this value.
    Fill(Value),
    /// These bytes, then zeros.
    Bytes(Arc<[u8]>),
    Arbitrary(Array),
    /// So many bytes of the array, with [`FILLER`] in the place of each zero, and then a zero.
    String(Array, Term),
    /// Each word is a pointer to this object, at the word's own offset. Other reads are undefined.
    Owners(Value),
    /// So many bytes are defined, and nothing else is [known](super::unknown).
    Unknown(Term),
    Layer(Rc<Layer>),
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "every layer is behind an `Rc` already")]
pub enum Layer {
    /// `len` bytes at `start` are those of `source` at `from`, and the rest those of `below`.
    Overlay {
        start: Term,
        len: Term,
        source: Contents,
        from: Term,
        below: Contents,
    },
    Choice {
        cond: Cond,
        then: Background,
        otherwise: Background,
    },
}

impl Default for Background {
    fn default() -> Background {
        Background::Fill(Value::Undefined)
    }
}

impl Background {
    /// True only if the two surely hold the same bytes.
    pub(super) fn is_same(&self, other: &Background) -> bool {
        match (self, other) {
            (Background::Fill(a), Background::Fill(b)) => a == b,
            (Background::Bytes(a), Background::Bytes(b)) => Arc::ptr_eq(a, b),
            (Background::Arbitrary(a), Background::Arbitrary(b)) => a == b,
            (Background::String(a, a_len), Background::String(b, b_len)) => {
                (a, a_len) == (b, b_len)
            }
            (Background::Unknown(a), Background::Unknown(b)) => a == b,
            (Background::Layer(a), Background::Layer(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self, Background::Fill(Value::Undefined))
    }
}

impl From<Background> for Contents {
    fn from(background: Background) -> Contents {
        Contents { cells: Cells::default(), background }
    }
}

impl Contents {
    pub fn filled(byte: Value) -> Contents {
        Background::Fill(byte).into()
    }

    pub(super) fn is_alike(&self, other: &Contents, test: &impl Fn(Value, Value) -> bool) -> bool {
        self.cells.missing_from(&other.cells).flatten().all(|cell| {
            other.cell(cell.offset, cell.size).is_none_or(|value| test(cell.value, value))
        })
    }

    /// The length of the [`Background::String`] that this is, if nothing was written over it.
    pub fn string_length(&self) -> Option<Term> {
        match self.background {
            Background::String(_, len) if self.values().next().is_none() => Some(len),
            _ => None,
        }
    }

    pub fn background(&self) -> &Background {
        &self.background
    }

    /// In the order of their offsets.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.cells.overlapping(0..u64::MAX)
    }

    /// The values in the cells.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.cells().map(|cell| cell.value)
    }

    pub fn may_hold_pointer(&self, values: &mut Values) -> bool {
        let mut is_pointer = |value: Value| values.may_be_pointer(value);
        self.values().any(&mut is_pointer) || self.any_layered_value(&mut is_pointer)
    }

    /// Whether some value inside a layer, hidden or not, passes the test.
    pub fn any_layered_value(&self, test: &mut dyn FnMut(Value) -> bool) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut stack = vec![&self.background];
        while let Some(background) = stack.pop() {
            if matches!(*background, Background::Owners(register) if test(register)) {
                return true;
            }
            let Background::Layer(layer) = background else { continue };
            match &**layer {
                _ if !seen.insert(Rc::as_ptr(layer)) => {}
                Layer::Choice { then, otherwise, .. } => stack.extend([then, otherwise]),
                Layer::Overlay { source, below, .. } => {
                    if source.values().chain(below.values()).any(&mut *test) {
                        return true;
                    }
                    stack.extend([&source.background, &below.background]);
                }
            }
        }
        false
    }
}
