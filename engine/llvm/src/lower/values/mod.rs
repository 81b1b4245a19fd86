//! Checks that values are valid where code outside std makes them from bytes or pointers.
//!
//! Three things are put together: the MIR says which statements do that, the instructions where
//! their values are, and debug info what their types ask.

mod alignment;
mod body;
mod catalogue;
mod columns;
mod homes;
mod padding;
mod plan;
mod predicate;
mod spellings;
mod types;
mod validity;

pub(super) use self::body::{blocks, has_listing, instructions};
pub(crate) use self::catalogue::type_near_uses;
use std::cell::OnceCell;
use std::rc::Rc;

use membound_ir::{AccessMode, Align, Borrow, Class, Flags, Inst, Location, Reg, Type};
use membound_ops::Signedness;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use self::homes::{Address, Base, Home, Register};
use self::validity::Demands;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{TypeKind, Value};
use crate::std_items;
use crate::value_types::ValueType;

#[derive(Default)]
pub(super) struct Plan {
    /// By the instruction that they come before. Without a location they share the previous one's.
    checks: FxHashMap<Value, Vec<(Wanted, Option<Location>)>>,
    /// The instructions that transmute an integer to a pointer.
    from_integers: FxHashSet<Value>,
    /// The calls whose results stay in temporaries.
    owners: Vec<Value>,
    shares_coroutine: OnceCell<bool>,
    /// If so, the values of the temporaries that do not.
    plain_temporaries: FxHashSet<Value>,
}

/// A check, or what is unsupported because none can be had.
type Wanted = std::result::Result<Check, &'static str>;

enum Check {
    Valid(Home, Rc<ValueType>, Demands),
    /// The target of the value's first pointer is vouched to be initialized.
    ValidTarget(Home, Rc<ValueType>),
    /// An enum's discriminant is its tag, extended.
    ValidTag(Home, Rc<ValueType>),
    /// A value has been written there, which leaves its padding undefined.
    ResetPadding(Address, Rc<ValueType>),
    /// So many uninitialized bytes are written there.
    Undefine(Address, u64),
    /// So many bytes are read there, though the instructions may leave out the last.
    Present(Address, u64),
    /// No bytes are accessed there, with this alignment.
    Aligned(Address, u64),
    /// The word at this offset from there was transmuted from or to an integer.
    DropProvenance(Address, u64),
    /// A field or an element is named.
    InBounds(Address),
    WrongVtable,
    /// A string, or a reference that leads to one, is given to std.
    UseString(Home, Rc<ValueType>),
    /// The bytes of some string can now be written as bytes.
    ExposeString,
    /// The variable in this slot has been moved out, and no longer keeps a block from being a leak.
    Clear(Value),
    /// The same for one that a pointer may still read.
    Vacate(Value),
}

/// The bytes of a value that is being checked, or of a part of it.
#[derive(Clone)]
enum Subject {
    Memory {
        start: Scalar,
        offset: u64,
    },
    /// Each with its offset. Only these very scalars can be read.
    Scalars(SmallVec<[(u64, Scalar); 2]>),
}

impl Subject {
    fn behind(start: Scalar) -> Subject {
        Subject::Memory { start, offset: 0 }
    }

    fn at(&self, step: u64) -> Subject {
        match self {
            &Subject::Memory { start, offset } => Subject::Memory { start, offset: offset + step },
            Subject::Scalars(scalars) => {
                let moved = |&(offset, it): &(u64, Scalar)| Some((offset.checked_sub(step)?, it));
                Subject::Scalars(scalars.iter().filter_map(moved).collect())
            }
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn check_values_before(&mut self, inst: Value) -> Result<()> {
        let outer = self.location;
        for (check, location) in self.plan.checks.remove(&inst).unwrap_or_default() {
            self.location = location.unwrap_or(outer);
            self.emit_check(check?);
        }
        self.location = outer;
        Ok(())
    }

    /// Comes at the start of `function`.
    pub(super) fn check_printed_string(&mut self, function: Value) -> Option<()> {
        std_items::prints_string(&self.importer.linker.symbol(self.symbol).name).then_some(())?;
        let [start, len] = [0, 1].map(|index| self.scalar(function.param(index)).ok());
        self.inspect("membound.use_string", &[(Class::Pointer, start?), (Class::Int, len?)]);
        Some(())
    }

    /// `lanes` are the result of `inst`. rustc compiles such a transmute as it does a cast.
    pub(super) fn finish_transmute(&mut self, inst: Value, lanes: Lanes) -> Lanes {
        match lanes[..] {
            [pointer] if self.plan.from_integers.contains(&inst) => {
                let ty = Type { class: Class::Pointer, width: pointer.width };
                self.call_named("membound.without_provenance", &[(ty.class, pointer)], &[ty])
            }
            _ => lanes,
        }
    }

    /// By its temporary, or else by any local of the function. Of std only the parameters count.
    pub(super) fn may_share_coroutine(&self, value: Value) -> bool {
        !self.plan.plain_temporaries.contains(&value)
            && *self.plan.shares_coroutine.get_or_init(|| {
                let source = self.importer.linker.modules.session.source_function(self.function);
                let mut parameters =
                    source.into_iter().flat_map(|it| it.signature()).skip(1).flatten();
                parameters.any(|ty| std_items::may_share_coroutine(&ty.name()))
            })
    }

    pub(super) fn owning_registers(&self) -> Vec<Reg> {
        let results = self.plan.owners.iter().filter_map(|call| self.values.get(call));
        results.flatten().filter_map(|lane| lane.operand.reg()).collect()
    }

    fn emit_check(&mut self, check: Check) -> Option<()> {
        match check {
            Check::Valid(home, ty, demands) => {
                let subject = self.subject(&home)?;
                self.check_value(&subject, &ty, demands);
            }
            Check::ValidTarget(home, ty) => {
                let subject = self.subject(&home)?;
                self.require_valid_target(&subject, &ty);
            }
            Check::ValidTag(home, ty) => {
                let Subject::Scalars(scalars) = self.subject(&home)? else { return None };
                let tag = self.resize(Signedness::Signed, scalars.first()?.1, ty.size as u32 * 8);
                self.check_value(&Subject::Scalars(smallvec![(0, tag)]), &ty, Demands::LEAST);
            }
            Check::ResetPadding(address, ty) => {
                let subject = self.subject_at(address, Flags::NONE)?;
                self.reset_padding(&subject, &ty);
            }
            Check::Undefine(address, size) => {
                let subject = self.subject_at(address, Flags::NONE)?;
                self.undefine(AccessMode::Plain, &subject, size);
            }
            Check::Present(address, size) => {
                let start =
                    self.subject_at(address, Flags::NONE).and_then(|it| self.address(&it))?;
                let args =
                    [(Class::Pointer, start), (Class::Int, self.int(start.width, size.into()))];
                self.inspect("membound_require_readable", &args);
            }
            Check::Aligned(address, align) => {
                let start =
                    self.subject_at(address, Flags::NONE).and_then(|it| self.address(&it))?;
                let args = [start, self.int(start.width, align.into())].map(|it| (Class::Int, it));
                self.call_named("membound.require_aligned", &args, &[]);
            }
            Check::DropProvenance(address, offset) => {
                let subject = self.subject_at(address, Flags::NONE)?;
                let word = self.address(&subject.at(offset))?;
                self.inspect("membound.drop_provenance", &[(Class::Pointer, word)]);
            }
            Check::InBounds(address) => {
                let flags = Flags::IN_BOUNDS | Flags::NO_UNSIGNED_WRAP;
                let Subject::Memory { start, offset } = self.subject_at(address, flags)? else {
                    return None;
                };
                let offset = self.int(start.width, offset.into());
                self.offset(flags, start, offset, 1);
            }
            Check::WrongVtable => drop(self.call_named("membound.wrong_vtable", &[], &[])),
            Check::UseString(home, ty) => {
                let subject = self.subject(&home)?;
                self.use_string(&subject, &ty);
            }
            Check::ExposeString => drop(self.call_named("membound.expose_string", &[], &[])),
            Check::Vacate(slot) => {
                let slot = self.scalar(slot).ok()?;
                self.call_named("membound.vacate", &[(Class::Pointer, slot)], &[]);
            }
            Check::Clear(slot) => {
                let slot = self.scalar(slot).ok()?.operand;
                self.push(Inst::ClearSlot { slot });
            }
        }
        Some(())
    }

    /// Calls a check that accesses what its arguments point to.
    fn inspect(&mut self, check: &str, args: &[(Class, Scalar)]) {
        let mut args = args.to_vec();
        for (_, pointer) in args.iter_mut().filter(|arg| arg.0 == Class::Pointer) {
            let none = self.int(pointer.width, 0);
            *pointer = self.derive(Borrow::Inspection, *pointer, none);
        }
        self.call_named(check, &args, &[]);
    }

    /// `flags` are those of the steps by its indices.
    fn subject_at(&mut self, address: Address, flags: Flags) -> Option<Subject> {
        let mut start = match address.base {
            Base::Is(pointer) => self.scalar(pointer).ok()?,
            Base::StoredAt(slot) => {
                let slot = self.scalar(slot).ok()?;
                self.read_word(&Subject::behind(slot), 0)?
            }
        };
        for (index, size) in address.indices {
            let index = self.register(index)?;
            start = self.offset(flags, start, index, size);
        }
        Some(Subject::Memory { start, offset: address.offset })
    }

    fn register(&mut self, register: Register) -> Option<Scalar> {
        match register {
            Register::Value(value) => self.scalar(value).ok(),
            Register::Number { bits, size } => Some(self.int(size as u32 * 8, bits)),
        }
    }

    fn subject(&mut self, home: &Home) -> Option<Subject> {
        Some(match home {
            Home::Memory(start) => Subject::behind(self.scalar(*start).ok()?),
            Home::Part(address) => self.subject_at(address.clone(), Flags::NONE)?,
            Home::Registers(registers) => {
                let mut scalars = SmallVec::new();
                for &(offset, register) in registers {
                    let scalar = match register {
                        Register::Value(value) if value.ty().kind() == TypeKind::Vector => {
                            scalars.extend(self.parts_of_vector(value, offset)?);
                            continue;
                        }
                        _ => self.register(register)?,
                    };
                    // A `bool` is one bit until it is stored.
                    let bytes = self.resize(Signedness::Unsigned, scalar, scalar.width.max(8));
                    scalars.push((offset, bytes));
                }
                Subject::Scalars(scalars)
            }
        })
    }

    /// Its lanes, and the words that small ones are checked in.
    fn parts_of_vector(&mut self, vector: Value, start: u64) -> Option<Vec<(u64, Scalar)>> {
        let lanes = self.lanes(vector).ok()?;
        let in_word = (self.pointer_width() / lanes.first()?.width).max(1) as usize;
        let words: Lanes = lanes.chunks_exact(in_word).map(|word| self.join(word)).collect();
        let placed =
            |(index, part): (u64, Scalar)| (start + index * u64::from(part.width) / 8, part);
        Some((0..).zip(lanes).chain((0..).zip(words)).map(placed).collect())
    }

    fn address(&mut self, subject: &Subject) -> Option<Scalar> {
        match *subject {
            Subject::Memory { start, offset: 0 } => Some(start),
            Subject::Memory { start, offset } => {
                let offset = self.int(start.width, offset.into());
                Some(self.offset(Flags::NONE, start, offset, 1))
            }
            Subject::Scalars(_) => None,
        }
    }

    /// The first `size` bytes. They may lie in a packed struct, so no alignment is asked.
    fn read(&mut self, subject: &Subject, size: u64) -> Option<Scalar> {
        let width = u32::try_from(size * 8).ok()?;
        match *subject {
            Subject::Memory { start, offset } => Some(self.load_as(
                AccessMode::Inspection,
                width,
                start,
                offset.try_into().ok()?,
                Align(0),
            )),
            Subject::Scalars(ref scalars) => {
                scalars.iter().find(|(offset, it)| (*offset, it.width) == (0, width)).map(|it| it.1)
            }
        }
    }

    fn word_size(&self) -> u64 {
        (self.pointer_width() / 8).into()
    }

    fn read_word(&mut self, subject: &Subject, offset: u64) -> Option<Scalar> {
        self.read(&subject.at(offset), self.word_size())
    }
}
