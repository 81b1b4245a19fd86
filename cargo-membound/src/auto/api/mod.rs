//! A crate's safe public API, from the JSON of rustdoc.
//!
//! That format is unstable, and the user's toolchain writes it. So it is read field by field, and
//! what is not understood becomes a type that no call can be made with.

mod items;
mod paths;
mod signatures;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub use items::read;

use super::types::{Bound, Type};

#[derive(Default)]
pub struct Api {
    /// By path.
    pub types: BTreeMap<String, Definition>,
    /// Every `impl` of a trait, and the paths of the crate's own traits.
    pub impls: Vec<Impl>,
    pub traits: Vec<String>,
    pub functions: Vec<Function>,
}

/// A struct, an enum or a union of the crate's.
pub struct Definition {
    /// With its parameters as arguments.
    pub generic: Type,
    pub generics: Generics,
    /// For each parameter.
    pub defaults: Vec<Option<Type>>,
    pub has_lifetimes: bool,
    /// The name and the field of each variant that has just one.
    pub wrappers: Vec<(String, Type)>,
}

#[derive(Clone, Default)]
pub struct Generics {
    pub parameters: Vec<Parameter>,
    pub bounds: Vec<Bound>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// Present for a constant.
    pub of_type: Option<Type>,
    /// It is an `impl Trait`, which a call cannot name.
    pub is_anonymous: bool,
}

pub struct Impl {
    pub generics: Generics,
    pub of: Type,
    pub subject: Type,
    pub associated: BTreeMap<String, Type>,
}

/// Anything that gives a value: also a variant, a struct with public fields, and a constant.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub form: Form,
    /// `Self`.
    pub owner: Option<Type>,
    /// Those of its `impl`, and then its own.
    pub generics: Generics,
    pub inherited_parameters: usize,
    pub has_receiver: bool,
    pub inputs: Vec<Type>,
    pub output: Type,
    pub place: Option<(String, RangeInclusive<u32>)>,
}

#[derive(Clone)]
pub enum Form {
    /// With its path.
    Free(String),
    Inherent,
    OfTrait(Type),
    /// `Debug` or `Display`, with the format string that calls it.
    Formatting(&'static str),
    /// A struct or a variant, with its path and the names of its fields.
    Literal(String, Vec<String>),
    Constant(String),
}

impl Function {
    /// Whether it has code of its own to check.
    pub fn has_body(&self) -> bool {
        !matches!(self.form, Form::Literal(..) | Form::Constant(_))
    }

    /// For the report.
    pub fn title(&self) -> String {
        let name = &self.name;
        match (&self.form, &self.owner) {
            (Form::OfTrait(of), Some(owner)) => {
                format!("<{} as {}>::{name}", owner.short(), of.short())
            }
            (Form::Free(path), _) => {
                path.split_once("::").map_or(name.clone(), |it| it.1.to_owned())
            }
            (_, Some(owner)) => format!("{}::{name}", owner.referent().name()),
            (_, None) => name.clone(),
        }
    }
}

impl Api {
    pub fn definition(&self, ty: &Type) -> Option<&Definition> {
        self.types.get(ty.full_name())
    }

    /// Whether a value of it may borrow from another.
    pub fn borrows(&self, ty: &Type) -> bool {
        ty.contains(&|it| {
            it.is_reference() || self.definition(it).is_some_and(|it| it.has_lifetimes)
        })
    }
}
