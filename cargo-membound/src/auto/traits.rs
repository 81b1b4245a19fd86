//! A guess at whether a type meets a bound, and at what an associated type is. rustc has the last word.

use super::api::{Api, Impl};
use super::support::{Element, HASHING, ITEM, LIAR};
use super::types::{Bound, Head, Substitution, Type};

const OF_EVERY_TYPE: &str = "Send Sync Unpin Any UnwindSafe RefUnwindSafe";
const OF_PLAIN_DATA: &str = "Clone Debug Default PartialEq Eq PartialOrd Ord Hash ToOwned";
const OF_NUMBERS: &str = "Display FromStr ToString Add Sub Mul Div Rem AddAssign SubAssign Not BitAnd \
    BitOr BitXor Sum TryFrom TryInto";

/// Impls may ask for one another without end.
const DEEPEST: u32 = 4;

#[derive(Clone, Copy)]
pub struct Traits<'a> {
    pub api: &'a Api,
    pub element: Element,
    /// One of the element's lengths.
    pub length: &'static str,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|it| it == name)
}

impl<'a> Traits<'a> {
    /// With the associated types that are known filled in, and the others hidden.
    pub fn resolve(self, ty: &Type, with: &Substitution) -> Type {
        self.resolve_within(ty, with, DEEPEST)
    }

    fn resolve_within(self, ty: &Type, with: &Substitution, depth: u32) -> Type {
        ty.substituted(with).map(&|it| match &it.head {
            Head::Projection(name) if it.is_concrete() => {
                self.project(name, &it.arguments, depth).unwrap_or_else(|| Type::hidden(name))
            }
            _ => it,
        })
    }

    fn project(self, name: &str, arguments: &[Type], depth: u32) -> Option<Type> {
        let (subject, of_trait) = arguments.split_first()?;
        match (name, subject.full_name(), of_trait) {
            ("Item", LIAR, _) => subject.arguments.first().cloned(),
            ("Item", _, _) if subject.head == Head::Iterator => subject.arguments.first().cloned(),
            ("IntoIter", LIAR, _) | ("Hasher", HASHING, _) => Some(subject.clone()),
            ("Output", "usize", [Type { head: Head::Slice, arguments }]) => {
                arguments.first().cloned()
            }
            _ => self.impls_for(subject).find_map(|(block, with)| {
                Some(self.resolve_within(block.associated.get(name)?, &with, depth.checked_sub(1)?))
            }),
        }
    }

    pub fn impls_for(self, subject: &Type) -> impl Iterator<Item = (&'a Impl, Substitution)> {
        self.api.impls.iter().filter_map(move |block| {
            let mut with = Substitution::new();
            block.subject.unify(subject, &mut with).then_some((block, with))
        })
    }

    /// The associated type of one of std's traits, if the crate implements that for the type.
    pub fn associated(self, subject: &Type, of: &str, name: &str) -> Option<Type> {
        let (block, with) = self.impls_for(subject).find(|(block, _)| block.of.std_name() == of)?;
        Some(self.resolve(block.associated.get(name)?, &with))
    }

    pub fn implements(self, subject: &Type, of: &str) -> bool {
        self.impls_for(subject).any(|(block, _)| block.of.std_name() == of)
    }

    /// True also while the bound has parameters.
    pub fn may_hold(self, bound: &Bound, with: &Substitution) -> bool {
        self.may_hold_within(bound, with, DEEPEST)
    }

    fn may_hold_within(self, bound: &Bound, with: &Substitution, depth: u32) -> bool {
        let Bound { subject, of, bindings } = bound.map(|ty| self.resolve(ty, with));
        let agrees = |(name, wanted): &(String, Type)| {
            let found = self.project(name, std::slice::from_ref(&subject), DEEPEST);
            !wanted.is_concrete() || found.is_none_or(|found| found == *wanted)
        };
        !(subject.is_concrete() && of.is_concrete())
            || depth == 0
            || self.holds(&subject, &of, depth) && bindings.iter().all(agrees)
    }

    fn holds(self, subject: &Type, of: &Type, depth: u32) -> bool {
        let is_implemented = self.impls_for(subject).any(|(block, mut with)| {
            block.of.unify(of, &mut with)
                && block.generics.bounds.iter().all(|it| self.may_hold_within(it, &with, depth - 1))
        });
        // What a trait of another crate says of a type and itself, as of a key, is mostly reflexive.
        let is_reflexive = of.arguments.first() == Some(subject)
            && !self.api.traits.iter().any(|it| it == of.full_name());
        is_implemented
            || matches!(subject.head, Head::Hidden(_))
            || is_reflexive
                && !matches!(of.std_name(), "AsRef" | "AsMut" | "RangeBounds" | "Extend")
            || self.holds_by_std(subject, of, depth)
    }

    fn holds_by_std(self, subject: &Type, of: &Type, depth: u32) -> bool {
        let (name, argument) = (of.std_name(), of.arguments.first());
        let is_plain = is_among(OF_PLAIN_DATA, name) && argument.is_none();
        let is_slice = |ty: &Type| ty.head == Head::Slice && ty.arguments == subject.arguments;
        match (name, subject.std_name(), &subject.head) {
            _ if is_among(OF_EVERY_TYPE, name) => true,
            ("Sized", kind, head) => kind != "str" && *head != Head::Slice,
            ("IntoIterator", ..) if self.implements(subject, "Iterator") => true,
            (_, ITEM, _) => is_plain || name == "Copy" && self.element.is_copy(),
            (_, HASHING, _) => is_among("BuildHasher Hasher Default Clone Copy Debug", name),
            (_, LIAR, _) => name == "Clone" || name.ends_with("Iterator") && name != "FromIterator",
            (_, _, Head::Closure) => is_among("Fn FnMut FnOnce Clone Copy", name),
            ("SliceIndex", "usize", _) | ("RangeBounds", "Range", _) => true,
            _ if subject.is_scalar() => is_plain || name == "Copy" || is_among(OF_NUMBERS, name),
            ("AsRef" | "AsMut" | "Borrow", "Vec", _) => argument.is_some_and(is_slice),
            ("AsRef" | "Borrow" | "Into", "String", _) => true,
            ("Display", "String", _) => true,
            ("Write", kind, _) => {
                kind == if of.full_name() == "std::fmt::Write" { "String" } else { "Vec" }
            }
            ("Read" | "BufRead" | "Seek", "Cursor", _) => true,
            ("Copy", "Vec" | "String" | "Box", _) => false,
            ("Clone" | "Copy", _, Head::Shared) => true,
            _ if (is_plain || name == "Copy") && self.api.definition(subject).is_none() => {
                let is_constant = |ty: &Type| ty.full_name().starts_with(char::is_numeric);
                subject.arguments.iter().all(|it| is_constant(it) || self.holds(it, of, depth))
            }
            _ => false,
        }
    }
}
