//! Rust's types and bounds, as far as writing a call needs them. Lifetimes are left to rustc.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub head: Head,
    pub arguments: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Head {
    /// As another crate writes it. A primitive type and a constant are paths too.
    Path(String),
    /// One that another crate cannot write, with what to call it in a message.
    Hidden(String),
    Parameter(String),
    Shared,
    Exclusive,
    Slice,
    /// Of the element and the length.
    Array,
    Tuple,
    /// An associated type of the first argument. The others are those of the trait.
    Projection(String),
    /// Of the parameters and then the result. It stands for a function pointer too.
    Closure,
    /// `impl Iterator` as a result, of its item.
    Iterator,
}

/// That `subject` implements a trait.
#[derive(Clone, Debug)]
pub struct Bound {
    pub subject: Type,
    /// The trait. Those of closures have the parameters and then the result as arguments.
    pub of: Type,
    /// As in `Item = u8`.
    pub bindings: Vec<(String, Type)>,
}

/// By the names of parameters.
pub type Substitution = BTreeMap<String, Type>;

impl Type {
    pub fn new(head: Head, arguments: impl IntoIterator<Item = Type>) -> Type {
        Type { head, arguments: arguments.into_iter().collect() }
    }

    pub fn path(path: &str, arguments: impl IntoIterator<Item = Type>) -> Type {
        Type::new(Head::Path(path.to_owned()), arguments)
    }

    pub fn plain(path: &str) -> Type {
        Type::path(path, [])
    }

    pub fn hidden(name: &str) -> Type {
        Type::new(Head::Hidden(name.to_owned()), [])
    }

    pub fn unit() -> Type {
        Type::new(Head::Tuple, [])
    }

    /// Empty unless it is a path.
    pub fn full_name(&self) -> &str {
        if let Head::Path(path) = &self.head { path } else { "" }
    }

    /// The last segment of its path.
    pub fn name(&self) -> &str {
        match &self.head {
            Head::Path(path) | Head::Hidden(path) => path.rsplit("::").next().unwrap_or(path),
            _ => "",
        }
    }

    /// The same if it is of std or primitive, and otherwise empty.
    pub fn std_name(&self) -> &str {
        let path = self.full_name();
        if path.starts_with("std::") || !path.contains("::") && !path.is_empty() {
            self.name()
        } else {
            ""
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.head, Head::Shared | Head::Exclusive)
    }

    /// What it refers to, or else itself.
    pub fn referent(&self) -> &Type {
        if self.is_reference() { &self.arguments[0] } else { self }
    }

    pub fn is_integer(&self) -> bool {
        let width = self.full_name().strip_prefix(['u', 'i']);
        width.is_some_and(|it| ["8", "16", "32", "64", "128", "size"].contains(&it))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_integer() || ["bool", "char", "f32", "f64"].contains(&self.full_name())
    }

    /// Whether it or any type within it passes the test.
    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.arguments.iter().any(|argument| argument.contains(test))
    }

    pub fn is_concrete(&self) -> bool {
        !self.contains(&|it| matches!(it.head, Head::Parameter(_)))
    }

    /// Rewrites each type within it, the innermost first.
    pub fn map(&self, change: &impl Fn(Type) -> Type) -> Type {
        change(Type::new(self.head.clone(), self.arguments.iter().map(|it| it.map(change))))
    }

    pub fn substituted(&self, with: &Substitution) -> Type {
        self.map(&|it| match &it.head {
            Head::Parameter(name) => with.get(name).cloned().unwrap_or(it),
            _ => it,
        })
    }

    /// Binds its parameters so that it equals `concrete`. A projection matches anything.
    pub fn unify(&self, concrete: &Type, with: &mut Substitution) -> bool {
        match &self.head {
            Head::Parameter(name) => {
                with.entry(name.clone()).or_insert_with(|| concrete.clone()) == concrete
            }
            Head::Projection(_) => true,
            head => {
                let mut pairs = self.arguments.iter().zip(&concrete.arguments);
                *head == concrete.head && pairs.all(|(ours, theirs)| ours.unify(theirs, with))
            }
        }
    }

    /// Without paths, for a message.
    pub fn short(&self) -> String {
        let shorten = |it: Type| match it.name() {
            "" => it,
            name => Type::path(name, it.arguments.clone()),
        };
        self.map(&shorten).to_string()
    }
}

/// As source. What cannot be written is left to inference, or at the end of a list to its default.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list =
            |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        match (&self.head, &self.arguments[..]) {
            (Head::Path(path), all) => {
                match all.iter().rposition(|it| !matches!(it.head, Head::Hidden(_))) {
                    Some(last) => write!(f, "{path}<{}>", list(&all[..=last])),
                    None => f.write_str(path),
                }
            }
            (Head::Parameter(name), _) => f.write_str(name),
            (Head::Shared, [referent]) => write!(f, "&{referent}"),
            (Head::Exclusive, [referent]) => write!(f, "&mut {referent}"),
            (Head::Slice, [element]) => write!(f, "[{element}]"),
            (Head::Array, [element, len]) => write!(f, "[{element}; {len}]"),
            (Head::Tuple, [only]) => write!(f, "({only},)"),
            (Head::Tuple, all) => write!(f, "({})", list(all)),
            _ => f.write_str("_"),
        }
    }
}

impl Bound {
    pub fn map(&self, change: impl Fn(&Type) -> Type) -> Bound {
        let bindings = self.bindings.iter().map(|(name, ty)| (name.clone(), change(ty))).collect();
        Bound { subject: change(&self.subject), of: change(&self.of), bindings }
    }

    pub fn is_of_closure(&self) -> bool {
        matches!(self.of.std_name(), "Fn" | "FnMut" | "FnOnce")
    }

    pub fn is_of_iterator(&self) -> bool {
        self.of.std_name().ends_with("Iterator") && self.of.name() != "FromIterator"
    }

    pub fn item(&self) -> Option<&Type> {
        self.bindings.iter().find(|(name, _)| name == "Item").map(|(_, ty)| ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_bound_once() {
        let parameter = Type::new(Head::Parameter("T".into()), []);
        let pair = |a: &Type, b: &Type| Type::new(Head::Tuple, [a.clone(), b.clone()]);
        let (byte, flag, mut with) = (Type::plain("u8"), Type::plain("bool"), Substitution::new());
        assert!(!pair(&parameter, &parameter).unify(&pair(&byte, &flag), &mut Substitution::new()));
        assert!(pair(&parameter, &parameter).unify(&pair(&byte, &byte), &mut with));
        assert_eq!(pair(&parameter, &flag).substituted(&with).to_string(), "(u8, bool)");
    }

    #[test]
    fn hidden_arguments_are_inferred_or_left_to_their_defaults() {
        let arguments = [Type::hidden("F"), Type::plain("u8"), Type::hidden("Global")];
        assert_eq!(Type::path("a::Map", arguments).to_string(), "a::Map<_, u8>");
    }
}
