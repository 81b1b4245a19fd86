//! One allocation, and what a state knows of it besides its bytes.

use std::rc::Rc;

use membound_ir::protocol::Allocator;
use membound_term::{Cond, Term, Terms};

use super::{Contents, History, Merger, Touches};
use crate::concurrency::Stamp;
use crate::value::{ObjectId, Value, Values};

#[derive(Clone, Debug)]
pub struct Object {
    /// Defined, and without provenance.
    pub(super) size: Value,
    storage: Storage,
    pub(super) contents: Contents,
    shadow: Shadow,
    /// Where the spare capacity starts, in the block of a C++ vector that has told so.
    spare_from: Option<Term>,
    /// It was allocated by a package in which leaks are allowed.
    may_leak: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Constant,
    Static,
    Stack,
    Heap(Allocator),
}

/// What monitors keep for an object. It differs between runs, so it merges as the bytes do.
#[derive(Clone, Debug)]
struct Shadow {
    /// In which runs it was written since the program last reset this. Always, if it never did.
    modified: Cond,
    /// In which runs it is a variable whose value was moved out and given up.
    vacated: Cond,
}

impl Object {
    #[inline]
    pub fn new(size: Value, storage: Storage, contents: Contents) -> Object {
        let shadow = Shadow { modified: Cond::TRUE, vacated: Cond::FALSE };
        Object { size, storage, contents, shadow, spare_from: None, may_leak: false }
    }

    pub fn may_leak(&self) -> bool {
        self.may_leak
    }

    pub fn with_leak_allowed(self, may_leak: bool) -> Object {
        Object { may_leak, ..self }
    }

    #[inline]
    pub fn size(&self) -> Value {
        self.size
    }

    #[inline]
    pub fn storage(&self) -> Storage {
        self.storage
    }

    #[inline]
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    #[inline]
    pub fn spare_from(&self) -> Option<Term> {
        self.spare_from
    }

    pub fn set_spare_from(&mut self, offset: Term) {
        self.spare_from = Some(offset);
    }

    /// How many bytes come before the spare capacity, if there is any.
    pub fn bytes_in_use(&self, values: &Values) -> Value {
        self.spare_from.map_or(self.size, |offset| values.plain(offset))
    }

    /// Whether a monitor has something to do when it is accessed.
    #[inline]
    pub fn is_watched(&self) -> bool {
        let Shadow { modified, vacated } = self.shadow;
        modified != Cond::TRUE || vacated != Cond::FALSE
    }

    pub fn vacated(&self) -> Cond {
        self.shadow.vacated
    }

    pub fn set_vacated(&mut self, runs: Cond) {
        self.shadow.vacated = runs;
    }

    pub fn modified(&self) -> Cond {
        self.shadow.modified
    }

    pub fn set_modified(&mut self, runs: Cond) {
        self.shadow.modified = runs;
    }

    /// The runs in which what monitors keep is not as in the `other`.
    pub fn shadow_differs(&self, other: &Object, terms: &mut Terms) -> Cond {
        let Shadow { modified, vacated } = self.shadow;
        let changes =
            [terms.xor(modified, other.shadow.modified), terms.xor(vacated, other.shadow.vacated)];
        terms.any(&changes)
    }

    pub fn make_constant(&mut self) {
        self.storage = Storage::Constant;
    }

    /// Makes a stack slot as it was when new.
    pub fn clear_slot(&mut self) {
        (self.contents, self.storage) = (Contents::default(), Storage::Stack);
        self.shadow.vacated = Cond::FALSE;
    }

    pub(super) fn merge(&mut self, other: &Object, merger: &mut Merger) {
        match merger.unknown(&self.contents, &other.contents, self.size) {
            Some(unknown) => self.contents = unknown,
            None => merger.contents(&mut self.contents, &other.contents),
        }
        let Shadow { modified, vacated } = &mut self.shadow;
        *vacated = merger.cond(*vacated, other.shadow.vacated);
        *modified = merger.cond(*modified, other.shadow.modified);
        if self.spare_from != other.spare_from {
            self.spare_from = Some(merger.bytes_in_use(self, other));
        }
        self.may_leak &= other.may_leak;
        // A `const` local is sealed only where that is needed, but is past its initializer.
        if other.storage == Storage::Constant {
            self.make_constant();
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub(super) id: ObjectId,
    /// In which of the state's runs the object was made and has not ended.
    pub(super) live: Cond,
    pub(super) object: Rc<Object>,
    /// Apart from the object, as a read adds to it.
    pub(super) history: History,
    /// Its allocation counts as a write of all its bytes.
    birth: Stamp,
    pub(super) touches: Touches,
}

impl Entry {
    #[inline]
    pub fn new(id: ObjectId, live: Cond, object: Object) -> Entry {
        let (history, birth, touches) = Default::default();
        Entry { id, live, object: Rc::new(object), history, birth, touches }
    }

    #[inline]
    pub fn born_at(self, birth: Stamp) -> Entry {
        Entry { birth, ..self }
    }

    #[inline(always)]
    pub fn birth(&self) -> Stamp {
        self.birth
    }

    #[inline]
    pub fn touches(&self) -> &Touches {
        &self.touches
    }

    pub fn touches_mut(&mut self) -> &mut Touches {
        &mut self.touches
    }

    #[inline]
    pub(super) fn is_same(&self, other: &Entry) -> bool {
        self.live == other.live
            && Rc::ptr_eq(&self.object, &other.object)
            && self.history.is_same(&other.history)
            && self.touches.is_same(&other.touches)
    }

    #[inline(always)]
    pub fn history(&self) -> &History {
        &self.history
    }

    #[inline]
    pub fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    #[inline]
    pub fn id(&self) -> ObjectId {
        self.id
    }

    #[inline]
    pub fn live(&self) -> Cond {
        self.live
    }

    pub fn set_live(&mut self, runs: Cond) {
        self.live = runs;
    }

    #[inline]
    pub fn object(&self) -> &Rc<Object> {
        &self.object
    }

    /// Copies the object first if another state shares it.
    #[inline]
    pub fn object_mut(&mut self) -> &mut Object {
        Rc::make_mut(&mut self.object)
    }
}
