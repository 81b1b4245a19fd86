//! Splits types into scalars.

use std::rc::Rc;

use membound_ir::{self as ir, Class, Target};
use rustc_hash::FxHashMap;

use crate::ffi::{DataLayout, Type, TypeKind};
use crate::value_types::ValueTypes;

/// Larger values belong in memory, and compilers keep them there.
const MAX_SCALARS: usize = 4096;

/// One scalar of a value.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub ty: ir::Type,
    /// Where it is in memory. A vector whose lanes are not whole bytes is stored as one integer.
    pub offset: u32,
}

pub(crate) struct Layouts {
    pub data: DataLayout,
    pub target: Target,
    pub value_types: ValueTypes,
    parts: FxHashMap<Type, Rc<[Part]>>,
}

impl Layouts {
    pub fn new(data: DataLayout) -> Layouts {
        let value_types = ValueTypes::default();
        Layouts { target: data.target(), data, value_types, parts: FxHashMap::default() }
    }

    pub fn parts(&mut self, ty: Type) -> Result<Rc<[Part]>, String> {
        if let Some(parts) = self.parts.get(&ty) {
            return Ok(parts.clone());
        }
        let mut parts = Vec::new();
        self.split(ty, 0, &mut parts).ok_or_else(|| format!("a value of type `{}`", ty.text()))?;
        Ok(self.parts.entry(ty).or_insert(parts.into()).clone())
    }

    fn split(&self, ty: Type, offset: u64, parts: &mut Vec<Part>) -> Option<()> {
        let mut scalar = |class, ty, offset: u64| {
            let width = self.data.width(ty);
            let is_odd_pointer =
                ty.kind() == TypeKind::Pointer && width != self.target.pointer_width;
            parts.push(Part { ty: ir::Type { class, width }, offset: offset.try_into().ok()? });
            (parts.len() <= MAX_SCALARS && !is_odd_pointer).then_some(())
        };
        match ty.kind() {
            TypeKind::Void => Some(()),
            _ if !ty.is_sized() => None,
            TypeKind::Integer => scalar(Class::Int, ty, offset),
            TypeKind::Pointer => scalar(Class::Pointer, ty, offset),
            TypeKind::IeeeFloat | TypeKind::OtherFloat => scalar(Class::Float, ty, offset),
            TypeKind::Vector => {
                let stride = u64::from(self.data.width(ty.element()) / 8);
                let mut lanes = 0..u64::from(ty.vector_length());
                lanes.try_for_each(|lane| scalar(Class::Lane, ty.element(), offset + lane * stride))
            }
            TypeKind::Array if self.data.size(ty) == 0 => Some(()),
            TypeKind::Array => {
                let stride = self.data.size(ty.element());
                (0..ty.array_length())
                    .try_for_each(|i| self.split(ty.element(), offset + i * stride, parts))
            }
            TypeKind::Struct => (0..ty.field_count()).try_for_each(|field| {
                self.split(ty.field(field), offset + self.data.field_offset(ty, field), parts)
            }),
            TypeKind::Function | TypeKind::Other => None,
        }
    }

    /// How many scalars of an aggregate come before the member at `path`.
    pub fn position(&mut self, mut ty: Type, path: &[u32]) -> Result<usize, String> {
        let mut position = 0;
        for &index in path {
            if ty.kind() == TypeKind::Struct {
                for earlier in 0..index {
                    position += self.parts(ty.field(earlier))?.len();
                }
                ty = ty.field(index);
            } else {
                ty = ty.element();
                position += index as usize * self.parts(ty)?.len();
            }
        }
        Ok(position)
    }
}
