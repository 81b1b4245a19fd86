//! What all nodes of a segment have in common, word by word. The target is little-endian.

use std::rc::Rc;

use membound_ir::Align;
use membound_ir::protocol::Allocator;

use crate::value::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub size: u64,
    pub align: Align,
    pub allocator: Allocator,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub(super) block: Block,
    /// Each is as wide as a pointer.
    pub(super) words: Vec<Word>,
}

/// A pointer comes with its offset in the block that it leads to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    /// Masks of the bytes that are initialized, and of the bits in them that are known.
    Data { defined: u64, zeros: u64, ones: u64 },
    /// Null, the segment's hole, or a further node that no other link leads to.
    Link(u64),
    /// The node whose link leads here.
    Back(u64),
    /// The same in every node.
    Outer,
    /// A static or a function.
    Global(ObjectId, u64),
    /// A segment with no hole, to which nothing else points. Its first [`Word::Back`] is null.
    Owned { offset: u64, may_be_null: bool, form: Rc<Form> },
}

impl Word {
    pub const UNDEFINED: Word = Word::Data { defined: 0, zeros: 0, ones: 0 };

    pub fn is_null(&self, bytes: u32) -> bool {
        matches!(*self, Word::Data { zeros, .. } if zeros.count_ones() == bytes * 8)
    }

    fn join(&self, other: &Word, bytes: u32) -> Option<Word> {
        use Word::*;
        Some(match (self, other) {
            _ if self == other => self.clone(),
            // A null beside a short number is a sign of two types of one size.
            (null, Data { defined, .. }) | (Data { defined, .. }, null)
                if null.is_null(bytes) && (1..bytes * 8).contains(&defined.count_ones()) =>
            {
                return None;
            }
            (Data { defined, zeros, ones }, Data { defined: d, zeros: z, ones: o }) => {
                Data { defined: defined & d, zeros: zeros & z, ones: ones & o }
            }
            (Global(..) | Data { .. }, Global(..) | Data { .. }) => Word::UNDEFINED,
            (link @ Link(_), null) | (null, link @ Link(_)) if null.is_null(bytes) => link.clone(),
            (Owned { offset, form, .. }, null) | (null, Owned { offset, form, .. })
                if null.is_null(bytes) =>
            {
                Owned { offset: *offset, may_be_null: true, form: form.clone() }
            }
            (
                Owned { offset, may_be_null, form },
                Owned { offset: at, may_be_null: n, form: f },
            ) if offset == at => {
                let form = form.with_back_of(f, bytes).join(&f.with_back_of(form, bytes), bytes)?;
                Owned { offset: *offset, may_be_null: may_be_null | n, form: Rc::new(form) }
            }
            _ => return None,
        })
    }
}

impl Form {
    pub fn new(block: Block, words: Vec<Word>) -> Form {
        Form { block, words }
    }

    /// That of one pointer to a block of this form.
    pub fn pointer(form: Rc<Form>, offset: u64) -> Form {
        Form { block: form.block, words: vec![Word::Owned { offset, may_be_null: false, form }] }
    }

    pub fn block(&self) -> Block {
        self.block
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// One that the nodes of both have. `bytes` is the size of a word.
    pub fn join(&self, other: &Form, bytes: u32) -> Option<Form> {
        let pairs = (self.block == other.block).then(|| self.words.iter().zip(&other.words))?;
        let words = pairs.map(|(ours, theirs)| ours.join(theirs, bytes)).collect::<Option<_>>()?;
        Some(Form { block: self.block, words })
    }

    /// An owned node that has no links is its segment's first, so a null may be its way back.
    fn with_back_of(&self, other: &Form, bytes: u32) -> Form {
        let mut form = self.clone();
        if self.links().next().is_none() {
            for (ours, theirs) in form.words.iter_mut().zip(&other.words) {
                if matches!(theirs, Word::Back(_)) && ours.is_null(bytes) {
                    *ours = theirs.clone();
                }
            }
        }
        form
    }

    /// The index and offset of each.
    pub fn links(&self) -> impl Iterator<Item = (usize, u64)> {
        self.words.iter().enumerate().filter_map(|(index, word)| match *word {
            Word::Link(offset) => Some((index, offset)),
            _ => None,
        })
    }

    pub fn back(&self) -> Option<u64> {
        self.words.iter().find_map(|word| if let Word::Back(at) = *word { Some(at) } else { None })
    }

    /// How many levels of owned blocks there are.
    pub fn depth(&self) -> usize {
        let of =
            |word: &Word| if let Word::Owned { form, .. } = word { form.depth() + 1 } else { 0 };
        self.words.iter().map(of).max().unwrap_or(0)
    }
}
