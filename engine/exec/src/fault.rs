//! What a failed check means, as typed data, and the one place where that is put into words.

use membound_ir::Align;
use membound_ops::{BinaryOp, sign_extend, sign_extend_word};
use membound_term::{Model, Term};

use crate::FindingKind;
use crate::memory::Allocator;
use crate::value::{ObjectId, Region, Values, Window};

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
#[derive(Clone, Debug)]
pub struct Breach {
    pub function: String,
    /// As opposed to the body.
    pub is_by_clause: bool,
    /// Its name, as the write may be deep inside a library.
    pub written_static: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Fault {
    Null(Access, Term),
    NoProvenance(Access, Term, Place),
    Dead(Access, Term, Place),
    OutOfBounds(Access, Term, Place),
    /// The access is within the allocation, but past the member or row that its pointer was made from.
    PastArray(Access, Term, Place, Window),
    /// Of an array within a larger object.
    Index {
        index: Term,
        len: Term,
        is_accessed: bool,
    },
    ReadOnly(Term, Place),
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
    /// Needs no more than a kind and a text, which a model may still be writing.
    Stated(FindingKind, String),
}

impl Fault {
    pub fn stated(kind: FindingKind, text: &str) -> Fault {
        Fault::Stated(kind, text.to_owned())
    }

    pub fn kind(&self) -> FindingKind {
        use FindingKind as Kind;
        match self {
            Fault::Null(..) | Fault::OffsetFromNull(_) => Kind::NullDereference,
            Fault::NoProvenance(..) | Fault::OutOfBounds(..) => Kind::OutOfBounds,
            Fault::PastArray(..) | Fault::Index { is_accessed: true, .. } => Kind::OutOfBounds,
            Fault::Index { .. } => Kind::PointerArithmetic,
            Fault::Dead(..) | Fault::OffsetInDead(_) => Kind::UseAfterFree,
            Fault::ReadOnly(..) => Kind::ReadOnlyWrite,
            Fault::Misaligned(..) => Kind::Misaligned,
            Fault::OverlappingCopy { .. } => Kind::OverlappingCopy,
            Fault::OffsetLeaves(..) | Fault::DistanceBetweenObjects(_) => Kind::PointerArithmetic,
            Fault::DoubleFree(_) => Kind::DoubleFree,
            Fault::FreeOfNonBlock(_) | Fault::WrongAllocator { .. } | Fault::WrongLayout { .. } => {
                Kind::InvalidFree
            }
            Fault::Leak(_) => Kind::Leak,
            Fault::UnlistedWrite(..) | Fault::UnlistedFree(..) => Kind::Contract,
            Fault::Undefined(_) => Kind::Uninitialized,
            Fault::NullReference | Fault::OutOfRange(_) => Kind::InvalidValue,
            Fault::Overflow(_) | Fault::DivisionByZero => Kind::Arithmetic,
            Fault::Poison(kind, _) | Fault::Stated(kind, _) => *kind,
        }
    }

    /// The object whose allocation and end a report shows.
    pub fn object(&self) -> Option<ObjectId> {
        match self {
            Fault::NoProvenance(.., place)
            | Fault::Dead(.., place)
            | Fault::OutOfBounds(.., place)
            | Fault::PastArray(_, _, place, _)
            | Fault::ReadOnly(_, place)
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
            | Fault::Leak(place) => Some(place.object),
            _ => None,
        }
    }
}

/// Words a fault with the numbers of one failing run.
pub struct Wording<'a> {
    pub values: &'a Values,
    pub model: &'a mut Model,
}

impl Wording<'_> {
    pub fn message(&mut self, fault: &Fault) -> String {
        match *fault {
            Fault::Null(access, len) => {
                format!("{} through a null pointer", self.access(access, len))
            }
            Fault::NoProvenance(access, len, place) => format!(
                "{} through a pointer that belongs to no allocation{}",
                self.access(access, len),
                self.fixed_address(place)
            ),
            Fault::Dead(access, len, place) => {
                format!("{} in {}", self.access(access, len), self.object(place))
            }
            Fault::OutOfBounds(access, len, place) => {
                format!("{} at {}", self.access(access, len), self.place(place))
            }
            Fault::PastArray(access, len, place, window) => format!(
                "{} at {} runs past the member or row of {} at offset {}",
                self.access(access, len),
                self.place(place),
                counted(window.len.into()),
                self.signed(window.start)
            ),
            Fault::Index { index, len, .. } => {
                let index = sign_extend(self.number(index), self.values.terms.width(index));
                format!("index {index} is outside an array of {} elements", self.number(len))
            }
            Fault::ReadOnly(len, place) => {
                format!(
                    "{} to read-only memory, at {}",
                    self.access(Access::Write, len),
                    self.place(place)
                )
            }
            Fault::Misaligned(access, align, place) => self.misaligned(access, align, place),
            Fault::OverlappingCopy { len, to, from } => format!(
                "copy of {} between ranges that overlap, from offset {} to {}",
                self.bytes(len),
                self.signed(from),
                self.place(to)
            ),
            Fault::OffsetFromNull(by) => {
                format!("offset of {} from a null pointer", self.distance(by))
            }
            Fault::OffsetInDead(place) => {
                format!("offset of a pointer into {}", self.object(place))
            }
            Fault::OffsetLeaves(by, place) if place.object.is_object() => format!(
                "pointer arithmetic leaves the allocation: {} from {}",
                self.distance(by),
                self.place(place)
            ),
            Fault::OffsetLeaves(by, _) => {
                format!(
                    "offset of {} from a pointer that belongs to no allocation",
                    self.distance(by)
                )
            }
            Fault::DistanceBetweenObjects(_) => {
                "distance between two pointers that are not within one allocation".to_owned()
            }
            Fault::DoubleFree(_) => "free of a heap block that was already freed".to_owned(),
            Fault::FreeOfNonBlock(place) if place.object.is_object() => {
                format!(
                    "free of a pointer to {}, which is not the start of a heap block",
                    self.place(place)
                )
            }
            Fault::FreeOfNonBlock(place) => {
                format!(
                    "free of a pointer that belongs to no allocation{}",
                    self.fixed_address(place)
                )
            }
            Fault::WrongAllocator { made, freed, block } => format!(
                "{} from {} is freed with {}",
                self.object(block),
                allocator_names(made).0,
                allocator_names(freed).1
            ),
            Fault::WrongLayout { size, align, block } => format!(
                "{} with alignment {} is freed as {} with alignment {}",
                self.object(block),
                block.object.align.bytes(),
                self.bytes(size),
                self.number(align)
            ),
            Fault::Leak(block) => format!("{} is never freed", self.object(block)),
            Fault::UnlistedWrite(len, place, ref breach) => {
                let write = self.access(Access::Write, len);
                let target = match &breach.written_static {
                    Some(name) => format!("to the static `{name}`"),
                    None => format!("at {}", self.place(place)),
                };
                format!("{write} {target}, {}", breach.reason("modifies"))
            }
            Fault::UnlistedFree(block, ref breach) => {
                format!("free of {}, {}", self.object(block), breach.reason("frees"))
            }
            Fault::Undefined(usage) => format!("uninitialized bytes are {}", used_as(usage)),
            Fault::Poison(kind, usage) => {
                format!(
                    "the result of an invalid operation ({}) is {}",
                    kind.name(),
                    used_as(usage)
                )
            }
            Fault::NullReference => "a pointer that must not be null is null".to_owned(),
            Fault::OutOfRange(value) => {
                format!("{} is not a valid value of its type", self.number(value))
            }
            Fault::Overflow(op) => overflow(op).to_owned(),
            Fault::DivisionByZero => "division by zero".to_owned(),
            Fault::Stated(_, ref text) => text.clone(),
        }
    }

    fn misaligned(&mut self, access: Access, align: Align, place: Place) -> String {
        let (what, needed) = (access_name(access), align.bytes());
        if !place.object.is_object() {
            return format!("{what} needs alignment {needed}{}", self.fixed_address(place));
        }
        let mut text = format!("{what} at {} needs alignment {needed}", self.place(place));
        if place.object.align < align {
            text +=
                &format!(", but the allocation is only aligned to {}", place.object.align.bytes());
        }
        text
    }

    fn number(&mut self, term: Term) -> u128 {
        self.model.value(&self.values.terms, term)
    }

    fn signed(&mut self, term: Term) -> i64 {
        sign_extend_word(self.number(term) as u64, self.values.target.pointer_width)
    }

    fn bytes(&mut self, len: Term) -> String {
        counted(self.number(len) as i128)
    }

    fn distance(&mut self, by: Term) -> String {
        counted(self.signed(by).into())
    }

    fn access(&mut self, access: Access, len: Term) -> String {
        let joint = if access == Access::Reference { "to" } else { "of" };
        format!("{} {joint} {}", access_name(access), self.bytes(len))
    }

    /// An address that depends on the layout of memory would only mislead.
    fn fixed_address(&mut self, place: Place) -> String {
        let address = self.values.as_word(place.offset);
        address.map(|address| format!(" (address {address:#x})")).unwrap_or_default()
    }

    fn place(&mut self, place: Place) -> String {
        let object = self.object(place);
        match self.values.as_word(place.offset) {
            Some(_) => format!("offset {} of {object}", self.signed(place.offset)),
            None => format!("an address-dependent offset of {object}"),
        }
    }

    fn object(&mut self, place: Place) -> String {
        let noun = match place.object.region {
            Region::Heap => "heap block",
            Region::Stack => "stack variable",
            Region::Code => return "a function".to_owned(),
            _ => "static",
        };
        match (place.size, place.object.region) {
            (Some(size), _) => {
                let size = self.number(size).to_string();
                let sounds_vocalic = size.starts_with('8')
                    || size.len() % 3 == 2 && matches!(&size[..2], "11" | "18");
                format!("{} {size}-byte {noun}", if sounds_vocalic { "an" } else { "a" })
            }
            (None, Region::Heap) => "a heap block that was freed".to_owned(),
            (None, _) => "a stack variable that went out of scope".to_owned(),
        }
    }
}

impl Breach {
    fn reason(&self, clause: &str) -> String {
        match self.is_by_clause {
            true => format!("in a clause of the contract of `{}`", self.function),
            false => format!("outside what the `{clause}` clauses of `{}` name", self.function),
        }
    }
}

fn counted(bytes: i128) -> String {
    format!("{bytes} byte{}", if bytes.abs() == 1 { "" } else { "s" })
}

fn access_name(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::Reference => "reference",
    }
}

fn used_as(usage: Use) -> &'static str {
    match usage {
        Use::Branch => "used to decide a branch",
        Use::Address => "used as an address",
        Use::Divisor => "used as a divisor",
        Use::Length => "used as a size",
        Use::Operand => "computed with",
        Use::Output => "written out",
        Use::Status => "returned as the exit status",
        Use::Callee => "called as a function",
        Use::TypedValue => "used as a value that must be initialized",
    }
}

fn overflow(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "addition overflows, where that is undefined",
        BinaryOp::Sub => "subtraction overflows, where that is undefined",
        BinaryOp::Mul => "multiplication overflows, where that is undefined",
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => "shift by too many bits",
        BinaryOp::Or | BinaryOp::And | BinaryOp::Xor => "bits that must be disjoint overlap",
        _ => "division overflows, or leaves a remainder where it must be exact",
    }
}

fn allocator_names(allocator: Allocator) -> (&'static str, &'static str) {
    match allocator {
        Allocator::Rust => ("Rust's allocator", "Rust's allocator"),
        Allocator::Malloc => ("`malloc`", "`free`"),
        Allocator::New => ("`new`", "`delete`"),
        Allocator::NewArray => ("`new[]`", "`delete[]`"),
        Allocator::Mmap => ("`mmap`", "`munmap`"),
        Allocator::System => ("the system", "the system"),
    }
}
