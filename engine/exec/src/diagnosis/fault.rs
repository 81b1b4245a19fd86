//! What a failed obligation means.

use membound_ir::protocol::{Allocator, Clause};
use membound_ir::{Align, ReadOnlyBy, Signature, SymbolId};
use membound_ops::BinaryOp;
use membound_term::Term;

use super::Rule;
use crate::concurrency::ThreadId;
use crate::memory::Manner;
use crate::outcome::{Clash, FindingKind};
use crate::value::{ObjectId, Tag, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// A reference or `dereferenceable` pointer: the bytes must be there, though none is read.
    Reference,
}

/// What needed a defined value.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Branch,
    Address,
    Divisor,
    Length,
    Callee,
    TypedValue,
    Operand,
    Output,
    Status,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub object: ObjectId,
    pub offset: Term,
    /// Absent if the object is dead, or there is none.
    pub size: Option<Term>,
}

/// The contract that forbids a write or a free.
#[derive(Clone, Copy, Debug)]
pub struct Breach {
    pub function: SymbolId,
    /// As opposed to the body.
    pub is_by_clause: bool,
    /// The static that is written, as the write may be deep inside a library.
    pub written_static: Option<SymbolId>,
}

/// What counts as an access under the rules of aliasing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Read,
    Write,
    /// Making a reference, which counts as a read.
    Borrow,
    /// It counts as a write.
    Free,
}

#[derive(Clone, Copy, Debug)]
pub struct Aliasing {
    pub clash: Clash,
    pub deed: Deed,
    pub len: Term,
    pub place: Place,
    /// The reference or parameter whose rights are at issue.
    pub borrow: Tag,
    /// The order of the mark that the deed is in conflict with.
    pub earlier: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// The access at hand, and then the earlier one.
    pub sides: [(Manner, ThreadId); 2],
    pub len: Term,
    pub place: Place,
    /// The order of its touch.
    pub earlier: u64,
}

#[derive(Clone, Debug)]
pub enum Fault {
    Race(Race),
    Aliasing(Aliasing),
    Null(Access, Term),
    NoProvenance(Access, Term, Place),
    Dead(Access, Term, Place),
    OutOfBounds(Access, Term, Place),
    /// The access is within the allocation, but past the member or row that its pointer was made from.
    PastArray(Access, Term, Place, Window),
    /// The elements of a C++ vector end at this offset, and the access goes further.
    SpareCapacity(Access, Term, Place, Term),
    /// Of an array within a larger object.
    Index {
        index: Term,
        len: Term,
        is_accessed: bool,
    },
    ReadOnly(Term, Place),
    ReadOnlyPart(Term, Place, ReadOnlyBy),
    Misaligned(Access, Align, Place),
    OverlappingCopy {
        len: Term,
        to: Place,
        from: Term,
    },
    OffsetFromNull(Term),
    OffsetInDead(Place),
    OffsetLeaves(Term, Place),
    DistanceBetweenObjects(Place),
    DoubleFree(Place),
    FreeOfNonBlock(Place),
    WrongAllocator {
        made: Allocator,
        freed: Allocator,
        block: Place,
    },
    WrongLayout {
        size: Term,
        align: Term,
        block: Place,
    },
    Leak(Place),
    UnlistedWrite(Term, Place, Breach),
    UnlistedFree(Place, Breach),
    Undefined(Use),
    Poison(FindingKind, Use),
    NullReference,
    OutOfRange(Term),
    Overflow(BinaryOp),
    DivisionByZero,
    Breaks(Rule),
    /// The function, and its signatures at the call and as it is defined.
    WrongSignature(SymbolId, Box<[Signature; 2]>),
    /// The clause of the function's contract that has this text.
    BrokenClause(Clause, SymbolId, String),
    /// A `frees` clause of the function names no block.
    NothingToFree(SymbolId),
    /// The condition of C's `assert`.
    FailedAssert(String),
    /// A panic, or a failure that a model reports. Only a replay has the text.
    Reported(FindingKind, String),
}

impl Fault {
    pub fn kind(&self) -> FindingKind {
        use FindingKind as Kind;
        match self {
            Fault::Null(..) | Fault::OffsetFromNull(_) => Kind::NullDereference,
            Fault::NoProvenance(..) | Fault::OutOfBounds(..) => Kind::OutOfBounds,
            Fault::PastArray(..) | Fault::Index { is_accessed: true, .. } => Kind::OutOfBounds,
            Fault::SpareCapacity(..) => Kind::OutOfBounds,
            Fault::Index { .. } => Kind::PointerArithmetic,
            Fault::Dead(..) | Fault::OffsetInDead(_) => Kind::UseAfterFree,
            Fault::ReadOnly(..) | Fault::ReadOnlyPart(..) => Kind::ReadOnlyWrite,
            Fault::Misaligned(..) => Kind::Misaligned,
            Fault::OverlappingCopy { .. } => Kind::OverlappingCopy,
            Fault::OffsetLeaves(..) | Fault::DistanceBetweenObjects(_) => Kind::PointerArithmetic,
            Fault::DoubleFree(_) => Kind::DoubleFree,
            Fault::FreeOfNonBlock(_) | Fault::WrongAllocator { .. } | Fault::WrongLayout { .. } => {
                Kind::InvalidFree
            }
            Fault::Leak(_) => Kind::Leak,
            Fault::Aliasing(_) => Kind::Aliasing,
            Fault::Race(_) => Kind::DataRace,
            Fault::UnlistedWrite(..) | Fault::UnlistedFree(..) => Kind::Contract,
            Fault::Undefined(_) => Kind::Uninitialized,
            Fault::NullReference | Fault::OutOfRange(_) => Kind::InvalidValue,
            Fault::Overflow(_) | Fault::DivisionByZero => Kind::Arithmetic,
            Fault::Breaks(rule) => rule.kind(),
            Fault::WrongSignature(..) => Kind::InvalidCall,
            Fault::BrokenClause(..) | Fault::NothingToFree(_) => Kind::Contract,
            Fault::FailedAssert(_) => Kind::Assertion,
            Fault::Poison(kind, _) | Fault::Reported(kind, _) => *kind,
        }
    }

    /// The object whose allocation and end a report shows.
    pub fn object(&self) -> Option<ObjectId> {
        match self {
            Fault::NoProvenance(.., place)
            | Fault::Dead(.., place)
            | Fault::OutOfBounds(.., place)
            | Fault::PastArray(_, _, place, _)
            | Fault::SpareCapacity(_, _, place, _)
            | Fault::ReadOnly(_, place)
            | Fault::ReadOnlyPart(_, place, _)
            | Fault::Misaligned(.., place)
            | Fault::OverlappingCopy { to: place, .. }
            | Fault::OffsetInDead(place)
            | Fault::OffsetLeaves(_, place)
            | Fault::DistanceBetweenObjects(place)
            | Fault::DoubleFree(place)
            | Fault::FreeOfNonBlock(place)
            | Fault::WrongAllocator { block: place, .. }
            | Fault::WrongLayout { block: place, .. }
            | Fault::UnlistedWrite(_, place, _)
            | Fault::UnlistedFree(place, _)
            | Fault::Aliasing(Aliasing { place, .. })
            | Fault::Race(Race { place, .. })
            | Fault::Leak(place) => Some(place.object),
            _ => None,
        }
    }
}
