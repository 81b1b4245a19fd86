//! Faults in words.

use membound_ir::ReadOnlyBy;
use membound_ir::protocol::{Allocator, Clause};
use membound_ir::{Align, Class, Param, Passing, Signature, SymbolId, Type};
use membound_ops::{BinaryOp, sign_extend, sign_extend_word};
use membound_term::{Model, Term};

use super::turns::{manner_name, thread_name};
use super::{Access, Aliasing, Breach, Deed, Fault, Place, Race, Use};
use crate::memory::Manner;
use crate::outcome::Clash;
use crate::value::{Region, Value, Values};

/// Words a fault with the numbers of one failing run.
pub struct Wording<'a> {
    values: &'a Values,
    model: &'a mut Model,
    name: &'a dyn Fn(SymbolId) -> String,
}

impl<'a> Wording<'a> {
    pub fn new(
        values: &'a Values,
        model: &'a mut Model,
        name: &'a dyn Fn(SymbolId) -> String,
    ) -> Self {
        Wording { values, model, name }
    }

    pub fn message(&mut self, fault: &Fault) -> String {
        match *fault {
            Fault::Race(race) => self.race(race),
            Fault::Aliasing(aliasing) => self.aliasing(aliasing),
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
            Fault::SpareCapacity(access, len, place, start) => format!(
                "{} at {} is in the spare capacity of a vector or string, whose elements end at offset {}",
                self.access(access, len),
                self.place(place),
                self.signed(start)
            ),
            Fault::Index { index, len, .. } => {
                let index = sign_extend(self.number(index), self.values.terms_ref().width(index));
                format!("index {index} is outside an array of {} elements", self.number(len))
            }
            Fault::ReadOnly(len, place) => {
                format!(
                    "{} to read-only memory, at {}",
                    self.access(Access::Write, len),
                    self.place(place)
                )
            }
            Fault::ReadOnlyPart(len, place, by) => format!(
                "{} at {} changes {}",
                self.access(Access::Write, len),
                self.place(place),
                match by {
                    ReadOnlyBy::ConstMember => "a `const` member",
                    ReadOnlyBy::ExternStatic | ReadOnlyBy::ExternStaticUnlessCell =>
                        "a static that Rust declares without `mut`",
                }
            ),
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
            Fault::UnlistedWrite(len, place, breach) => {
                let write = self.access(Access::Write, len);
                let target = match breach.written_static {
                    Some(symbol) => format!("to the static `{}`", (self.name)(symbol)),
                    None => format!("at {}", self.place(place)),
                };
                format!("{write} {target}, {}", self.breach(breach, "modifies"))
            }
            Fault::UnlistedFree(block, breach) => {
                format!("free of {}, {}", self.object(block), self.breach(breach, "frees"))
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
            Fault::Breaks(rule) => rule.text().to_owned(),
            Fault::WrongSignature(function, ref signatures) => {
                let [called, defined] = signatures.each_ref().map(describe);
                format!(
                    "`{}` is called as {called}, but is defined as {defined}",
                    (self.name)(function)
                )
            }
            Fault::BrokenClause(clause, function, ref text) => {
                broken_clause(clause, &(self.name)(function), text)
            }
            Fault::NothingToFree(function) => format!(
                "in this call, `frees` of `{}` names no live heap block",
                (self.name)(function)
            ),
            Fault::FailedAssert(ref condition) => format!("assertion failed: {condition}"),
            Fault::Reported(_, ref text) => text.clone(),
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
        self.model.value(self.values.terms_ref(), term)
    }

    fn signed(&mut self, term: Term) -> i64 {
        sign_extend_word(self.number(term) as u64, self.values.target().pointer_width)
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

    fn aliasing(&mut self, Aliasing { clash, deed, len, place, .. }: Aliasing) -> String {
        let what = match deed {
            Deed::Read => format!("{} at {}", self.access(Access::Read, len), self.place(place)),
            Deed::Write => format!("{} at {}", self.access(Access::Write, len), self.place(place)),
            Deed::Borrow => format!("reference to {} at {}", self.bytes(len), self.place(place)),
            Deed::Free => format!("free of {}", self.object(place)),
        };
        let why = match clash {
            Clash::ReadOnly => "through a pointer that is only for reading",
            Clash::AfterWrite => "through a pointer that a write through another has invalidated",
            Clash::AfterRead => "through a pointer that a read through another has made read-only",
            Clash::BesideParameter => "while a call holds these bytes through another pointer",
            Clash::FreesParameter => "while a call holds a reference to it",
        };
        format!("{what}, {why}")
    }

    fn race(&mut self, Race { sides: [this, other], len, place, .. }: Race) -> String {
        let what = match this.0 {
            Manner::Free if place.object.region == Region::Heap => {
                format!("free of {}", self.object(place))
            }
            Manner::Free => format!("the end of {}", self.object(place)),
            Manner::Borrow => format!("reference to {} at {}", self.bytes(len), self.place(place)),
            manner => {
                format!("{} of {} at {}", manner_name(manner), self.bytes(len), self.place(place))
            }
        };
        let are_atomic = this.0.is_atomic() && other.0.is_atomic();
        let earlier = match other.0 {
            _ if are_atomic => "an atomic access of another size".to_owned(),
            Manner::Allocation => "its allocation".to_owned(),
            Manner::Hold(_) => "the end of a call that holds a reference to it".to_owned(),
            manner if manner.is_atomic() => format!("an {}", manner_name(manner)),
            manner => format!("a {}", manner_name(manner)),
        };
        format!(
            "{what} in {} races with {earlier} in {}",
            thread_name(this.1),
            thread_name(other.1)
        )
    }

    /// Small negative numbers are far more common in atomics than huge ones.
    pub(super) fn value(&mut self, value: Value, width: u32) -> String {
        match value {
            Value::Known { object, bits, .. } if !object.is_object() => {
                let signed = sign_extend_word(bits, width);
                if width > 8 && (-9..0).contains(&signed) {
                    signed.to_string()
                } else {
                    bits.to_string()
                }
            }
            Value::Plain(bits) => self.number(bits).to_string(),
            Value::Known { .. } | Value::Pointer { .. } => "a pointer".to_owned(),
            Value::Undefined | Value::Flawed(_) | Value::Deferred(_) => {
                "uninitialized bytes".to_owned()
            }
        }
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
            (None, Region::Global) => "a thread-local whose thread has ended".to_owned(),
            (None, _) => "a stack variable that went out of scope".to_owned(),
        }
    }

    fn breach(&self, breach: Breach, clause: &str) -> String {
        let function = (self.name)(breach.function);
        match breach.is_by_clause {
            true => format!("in a clause of the contract of `{function}`"),
            false => format!("outside what the `{clause}` clauses of `{function}` name"),
        }
    }
}

fn broken_clause(clause: Clause, function: &str, text: &str) -> String {
    match clause {
        Clause::Requires => format!("a call of `{function}` breaks its precondition `{text}`"),
        Clause::Ensures => format!("`{function}` breaks its postcondition `{text}`"),
        Clause::Modifies => {
            format!("in this call, `modifies` of `{function}` names memory that cannot be written")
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
        Allocator::AlignedNew => ("aligned `new`", "aligned `delete`"),
        Allocator::AlignedNewArray => ("aligned `new[]`", "aligned `delete[]`"),
        Allocator::RustSystem => ("`System`", "`System`"),
        Allocator::Mmap => ("`mmap`", "`munmap`"),
        Allocator::System => ("the system", "the system"),
    }
}

fn describe(signature: &Signature) -> String {
    let name = |ty: &Type| match ty.class {
        Class::Pointer => "ptr".to_owned(),
        Class::Float => format!("f{}", ty.width),
        Class::Int | Class::Lane => format!("i{}", ty.width),
    };
    let param = |param: &Param| match param.passing {
        Passing::Direct => name(&param.ty),
        Passing::ByValue(size) => format!("{size}-byte struct"),
        Passing::Result(size) => format!("room for a {size}-byte result"),
    };
    let rest = signature.variadic.then(|| "...".to_owned());
    let params: Vec<String> = signature.params.iter().map(param).chain(rest).collect();
    let results: Vec<String> = signature.results.iter().map(name).collect();
    format!("({}) -> ({})", params.join(", "), results.join(", "))
}
