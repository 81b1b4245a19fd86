//! What a Rust type asks of its bytes, by the Reference's list of invalid values.

mod describe;
mod statics;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use self::describe::ValueTypes;
pub(crate) use self::statics::holds;
use crate::ffi::SourceType;

pub(crate) struct ValueType {
    pub size: u64,
    pub kind: Kind,
}

pub(crate) enum Kind {
    /// Any bytes will do, initialized or not. Also a type that is not understood.
    Anything,
    /// It has no value.
    Never,
    /// Initialized, and in one of these half-open ranges, which may wrap. None means any number.
    Number(Vec<(u128, u128)>),
    Pointer(Pointer),
    Array(Rc<ValueType>, u64),
    Struct(Vec<Field>),
    Enum(Enum),
    /// Any bytes will do. What is padding in every member is padding.
    Union(Vec<Field>),
    /// A `String`: its fields, and where among them its bytes are found.
    Text {
        fields: Vec<Field>,
        start: u64,
        length: u64,
    },
    /// The references and boxes in it may dangle.
    MayDangle(Vec<Field>),
}

#[derive(Clone)]
pub(crate) struct Field {
    pub offset: u64,
    pub ty: Rc<ValueType>,
}

pub(crate) struct Enum {
    /// Its offset and size.
    pub tag: (u64, u64),
    /// Those that can exist. One may have no tag value, and is meant by all that the others lack.
    pub variants: Vec<(Option<u128>, Vec<Field>)>,
}

#[derive(Clone)]
pub(crate) struct Pointer {
    pub role: Role,
    pub target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Raw,
    NonNull,
    Function,
    /// It is aligned, and its target is all there.
    Reference,
    /// The same is asked of it.
    Box,
}

#[derive(Clone, Default)]
pub(crate) struct Target {
    /// Of the part that has a fixed size.
    pub size: u64,
    /// Zero if it is not known.
    pub align: u64,
    /// The rest, which a second word of the pointer describes.
    pub tail: Option<Tail>,
    /// The target if it has a fixed size, or an element if it is a slice.
    pub contents: Option<Contents>,
}

#[derive(Clone)]
pub(crate) enum Contents {
    /// Described only when asked for, as types can point to themselves.
    Named(SourceType),
    Described(Rc<ValueType>),
}

#[derive(Clone)]
pub(crate) enum Tail {
    /// The size of an element.
    Slice(u64),
    Str,
    Object {
        /// The trait that has the methods, and none if there are only auto traits. Unknown where
        /// the object ends a struct.
        principal: Option<Option<String>>,
        vtable_size: u64,
        /// Whether it ends a struct that need not have the object's alignment.
        may_be_packed: bool,
    },
}

/// What all of some bytes are part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Number,
    /// A pointer to data.
    Address,
}

impl ValueType {
    pub fn new(size: u64, kind: Kind) -> Rc<ValueType> {
        Rc::new(ValueType { size, kind })
    }

    fn padded_to(self: Rc<Self>, size: u64) -> Rc<ValueType> {
        ValueType::new(size, Kind::Struct(vec![Field { offset: 0, ty: self }]))
    }

    /// The fields that every value has.
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Struct(fields) | Kind::Text { fields, .. } | Kind::MayDangle(fields) => fields,
            _ => &[],
        }
    }

    pub fn is_inhabited(&self) -> bool {
        match &self.kind {
            Kind::Never => false,
            Kind::Array(element, count) => *count == 0 || element.is_inhabited(),
            _ => self.fields().iter().all(|field| field.ty.is_inhabited()),
        }
    }

    /// Whether every byte must be initialized, and nothing more is asked.
    pub fn is_plain(&self) -> bool {
        match &self.kind {
            Kind::Number(ranges) => ranges.is_empty(),
            Kind::Pointer(pointer) => pointer.role == Role::Raw && pointer.target.tail.is_none(),
            Kind::Array(element, _) => element.is_plain(),
            Kind::Struct(fields) => {
                fields.iter().all(|field| field.ty.is_plain())
                    && fields.iter().map(|field| field.ty.size).sum::<u64>() == self.size
            }
            _ => false,
        }
    }

    /// Whether some number in it has invalid values between valid ones. A load promises only one range.
    pub fn has_gaps(&self) -> bool {
        let any = |fields: &[Field]| fields.iter().any(|field| field.ty.has_gaps());
        match &self.kind {
            Kind::Number(ranges) => ranges.len() > 1,
            Kind::Array(element, _) => element.has_gaps(),
            Kind::Enum(it) => it.tag_ranges().len() > 1 || it.variants.iter().any(|it| any(&it.1)),
            _ => any(self.fields()),
        }
    }

    /// Outside any part that may dangle.
    pub fn has_reference(&self) -> bool {
        let any = |fields: &[Field]| fields.iter().any(|field| field.ty.has_reference());
        match &self.kind {
            Kind::Pointer(pointer) => pointer.role == Role::Reference,
            Kind::Struct(fields) => any(fields),
            Kind::Array(element, _) => element.has_reference(),
            Kind::Enum(it) => it.variants.iter().any(|it| any(&it.1)),
            _ => false,
        }
    }

    /// The number that tells an enum's variant.
    pub fn tag(self: Rc<Self>) -> Option<Rc<ValueType>> {
        match &self.kind {
            Kind::Number(_) => Some(self),
            Kind::Enum(it) => Some(Self::new(it.tag.1, Kind::Number(it.tag_ranges()))),
            _ => None,
        }
    }

    /// About how many scalars it takes to look at a whole value. Zero if any bytes are valid.
    pub fn weight(&self) -> u64 {
        let total = |fields: &[Field]| {
            fields.iter().map(|field| field.ty.weight()).fold(0, u64::saturating_add)
        };
        match &self.kind {
            Kind::Never | Kind::Number(_) | Kind::Pointer(_) => 1,
            Kind::Array(element, count) => element.weight().saturating_mul(*count),
            Kind::Enum(it) => {
                it.variants.iter().map(|it| total(&it.1)).fold(1, u64::saturating_add)
            }
            _ => total(self.fields()),
        }
    }

    /// The field or element that holds all of `bytes`, and where it starts.
    fn part_with(&self, bytes: &Range<u64>) -> Option<(u64, &ValueType)> {
        let holds =
            |(start, ty): &(u64, &ValueType)| *start <= bytes.start && bytes.end <= start + ty.size;
        match &self.kind {
            Kind::Array(element, _) if element.size > 0 => {
                Some((bytes.start - bytes.start % element.size, &**element)).filter(holds)
            }
            _ => self.fields().iter().map(|field| (field.offset, &*field.ty)).find(holds),
        }
    }

    /// The innermost part that holds all of `bytes`, outside any enum or union, and its start.
    pub fn innermost(&self, bytes: Range<u64>) -> (u64, &ValueType) {
        let Some((start, part)) = self.part_with(&bytes) else { return (0, self) };
        let (offset, innermost) = part.innermost(bytes.start - start..bytes.end - start);
        (start + offset, innermost)
    }

    pub fn content(&self, bytes: Range<u64>) -> Option<Content> {
        let (start, part) = self.innermost(bytes.clone());
        let is_number = |at| {
            let (start, part) = self.innermost(at..at + 1);
            match &part.kind {
                Kind::Number(_) => true,
                Kind::Pointer(it) => {
                    matches!(it.target.tail, Some(Tail::Slice(_) | Tail::Str))
                        && at - start >= part.size / 2
                }
                // A tag that some variant lacks is a field of that variant.
                Kind::Enum(Enum { tag: (offset, size), variants }) => {
                    variants.iter().all(|(value, _)| value.is_some())
                        && (*offset..offset + size).contains(&(at - start))
                }
                _ => false,
            }
        };
        match &part.kind {
            Kind::Pointer(it) if it.role != Role::Function && start == bytes.start => {
                Some(Content::Address)
            }
            _ => bytes.into_iter().all(is_number).then_some(Content::Number),
        }
    }

    /// The first pointer among the fields, such as that of an `Rc`, and its offset.
    pub fn first_pointer(&self) -> Option<(u64, &Pointer)> {
        if let Kind::Pointer(pointer) = &self.kind {
            return Some((0, pointer));
        }
        self.fields().iter().find_map(|field| {
            field.ty.first_pointer().map(|(offset, pointer)| (field.offset + offset, pointer))
        })
    }
}

impl Pointer {
    pub fn into_type(self, word: u64) -> Rc<ValueType> {
        ValueType::new(
            if self.target.tail.is_some() { 2 * word } else { word },
            Kind::Pointer(self),
        )
    }
}
