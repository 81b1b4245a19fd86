//! Values of the types that are not the crate's own.

use super::script::{Hole, Holes};
use super::support::{HASHING, ITEM, LIAR};
use super::types::{Head, Type};

const SMALL_SIZES: [&str; 5] = ["0", "1", "2", "3", "4"];
/// Those that are repeated come up more often in a concrete run.
const SIZES: [&str; 12] =
    ["0", "1", "2", "3", "4", "5", "0", "1", "2", "33", "usize::MAX / 2 + 1", "usize::MAX"];
const BYTE_COUNTS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "8", "9", "16", "33"];
const TEXTS: [&str; 5] = [
    r#""""#,
    r#""a""#,
    r#""a1 é€""#,
    r#""twenty-three characters""#,
    r#""more than thirty-two bytes, with é and 𝄞""#,
];

/// How far values go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Boundary sizes, and iterators that lie.
    Hostile,
    /// For building a value that is worth trying things on.
    Mild,
    /// The same within a loop, whose counter `key` tells elements apart.
    Counted,
    /// With no hole, for a closure that must capture nothing.
    Fixed,
}

/// The types whose values are needed for one of this. Absent if none can be made.
pub fn parts(ty: &Type) -> Option<Vec<Type>> {
    let arguments = &ty.arguments[..];
    Some(match (&ty.head, ty.std_name()) {
        (Head::Shared | Head::Exclusive, _) | (_, "Box" | "Rc" | "Arc" | "Cow") => {
            vec![owned_form(arguments.first()?)]
        }
        (Head::Tuple, _) => arguments.to_vec(),
        (Head::Array, _) if arguments[1].full_name().parse().is_ok_and(|len: u32| len <= 64) => {
            vec![arguments[0].clone()]
        }
        (Head::Closure, _) => vec![arguments.last()?.clone()],
        (_, "Vec" | "VecDeque" | "Option" | "Result" | "Cursor" | "MaybeUninit" | LIAR) => {
            vec![arguments.first()?.clone()]
        }
        (_, "Range" | "RangeInclusive" | "RangeFrom" | "RangeTo" | "RangeToInclusive") => {
            vec![arguments.first()?.clone()]
        }
        (
            _,
            "String" | "RangeFull" | "Layout" | "Ordering" | "Duration" | "PhantomData" | ITEM
            | HASHING,
        ) => Vec::new(),
        (_, name) if ty.is_scalar() || name.starts_with("NonZero") => Vec::new(),
        _ => return None,
    })
}

/// What holds a value of the type, which may have no size.
pub fn owned_form(ty: &Type) -> Type {
    match ty.head {
        Head::Slice => Type::path("Vec", ty.arguments.clone()),
        _ if ty.full_name() == "str" => Type::plain("String"),
        _ => ty.clone(),
    }
}

/// Whoever makes the values of the crate's own types.
pub trait Maker {
    fn holes(&mut self) -> &mut Holes;

    fn value(&mut self, ty: &Type, manner: Manner) -> String;

    fn one_of(&mut self, manner: Manner, choices: &[&str]) -> String {
        match manner {
            Manner::Fixed => choices[1].to_owned(),
            _ => self.holes().add(Hole::OneOf(choices.iter().map(|&it| it.to_owned()).collect())),
        }
    }

    /// Of a type that has [`parts`], and is no reference to something that is to be used again.
    fn foreign_value(&mut self, ty: &Type, manner: Manner) -> String {
        let (name, inner) =
            (ty.std_name(), ty.arguments.first().cloned().unwrap_or_else(Type::unit));
        let path = ty.full_name();
        match (&ty.head, name) {
            (Head::Shared, _) if inner.full_name() == "str" => self.one_of(manner, &TEXTS),
            (Head::Shared | Head::Exclusive, _) => {
                let boxed = self.foreign_value(&Type::path("Box", [inner]), manner);
                format!(
                    "{}*Box::leak({boxed})",
                    if ty.head == Head::Shared { "&" } else { "&mut " }
                )
            }
            (Head::Tuple, _) => {
                let parts: Vec<String> =
                    ty.arguments.iter().map(|it| self.value(it, manner)).collect();
                format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            (Head::Array, _) => format!(
                "std::array::from_fn::<_, {}, _>({})",
                ty.arguments[1],
                self.element(&inner, manner)
            ),
            (Head::Closure, _) => self.closure(&ty.arguments, manner),
            (_, LIAR) => {
                let count = self.one_of(manner, &SMALL_SIZES);
                let claimed = if manner == Manner::Hostile {
                    self.one_of(manner, &SIZES)
                } else {
                    count.clone()
                };
                format!(
                    "Liar {{ left: {count}, claimed: {claimed}, make: || {} }}",
                    self.answer(&inner, manner)
                )
            }
            (_, "Vec") => self.vector(&inner, manner),
            (_, "VecDeque") => format!("{path}::from({})", self.vector(&inner, manner)),
            (_, "String") => format!("String::from({})", self.one_of(manner, &TEXTS)),
            (_, "Box" | "Rc" | "Arc") if owned_form(&inner) != inner => {
                format!("{path}::<{inner}>::from({})", self.value(&owned_form(&inner), manner))
            }
            (_, "Cow") => {
                format!("{path}::<{inner}>::Owned({})", self.value(&owned_form(&inner), manner))
            }
            (_, "Box" | "Rc" | "Arc" | "Cursor" | "MaybeUninit") => {
                format!("{path}::new({})", self.value(&inner, manner))
            }
            (_, "Option") => format!(
                "{}.then_some({})",
                self.one_of(manner, &["false", "true"]),
                self.value(&inner, manner)
            ),
            (_, "Result") => format!("Ok({})", self.value(&inner, manner)),
            (_, "Range") => {
                format!("({}..{})", self.value(&inner, manner), self.value(&inner, manner))
            }
            (_, "RangeInclusive") => {
                format!("({}..={})", self.value(&inner, manner), self.value(&inner, manner))
            }
            (_, "RangeFrom") => format!("({}..)", self.value(&inner, manner)),
            (_, "RangeTo") => format!("(..{})", self.value(&inner, manner)),
            (_, "RangeToInclusive") => format!("(..={})", self.value(&inner, manner)),
            _ => self.leaf(ty, manner),
        }
    }

    fn leaf(&mut self, ty: &Type, manner: Manner) -> String {
        let path = ty.full_name();
        match ty.std_name() {
            ITEM if manner == Manner::Counted => "Item::new(key)".to_owned(),
            ITEM => format!("Item::new({})", self.one_of(manner, &SMALL_SIZES[..4])),
            HASHING => HASHING.to_owned(),
            "RangeFull" | "PhantomData" => path.to_owned(),
            "Duration" => format!("{path}::from_millis(1)"),
            "Ordering" if path.contains("atomic") => format!("{path}::SeqCst"),
            "Ordering" => "flip().cmp(&flip())".to_owned(),
            "Layout" => {
                let (size, align) = (
                    self.leaf(&Type::plain("usize"), manner),
                    self.one_of(manner, &["1", "8", "64"]),
                );
                format!("{path}::from_size_align({size}, {align}).unwrap()")
            }
            "bool" if manner == Manner::Fixed => "flip()".to_owned(),
            "bool" => self.one_of(manner, &["false", "true"]),
            "char" => self.one_of(manner, &["'a'", "'é'", "'𝄞'"]),
            "usize" if manner == Manner::Hostile => self.one_of(manner, &SIZES),
            "usize" => self.one_of(manner, &SMALL_SIZES),
            "f32" | "f64" => {
                let choices = ["MIN_POSITIVE", "EPSILON", "MAX", "NAN", "NEG_INFINITY"]
                    .map(|it| format!("{path}::{it}"));
                self.one_of(manner, &choices.each_ref().map(String::as_str))
            }
            _ if !ty.is_integer() => format!(
                "{}::new({}).unwrap()",
                ty.to_string().replacen('<', "::<", 1),
                self.one_of(manner, &SMALL_SIZES[1..])
            ),
            _ if manner == Manner::Hostile => self.holes().add(Hole::Integer(path.to_owned())),
            _ if manner == Manner::Counted => format!("(key as {path})"),
            _ => {
                let choices = SMALL_SIZES.map(|it| format!("{it}{path}"));
                self.one_of(manner, &choices.each_ref().map(String::as_str))
            }
        }
    }

    /// A closure from an index to an element. Hostile numbers take two values in turn.
    fn element(&mut self, ty: &Type, manner: Manner) -> String {
        if ty.is_scalar() && manner == Manner::Hostile {
            return format!(
                "|at| [{}, {}][at % 2]",
                self.value(ty, manner),
                self.value(ty, manner)
            );
        }
        format!("|_| {}", self.value(ty, if ty.is_scalar() { manner } else { Manner::Fixed }))
    }

    /// What a closure or an iterator gives. It captures nothing, so it can differ only by `flip`.
    fn answer(&mut self, ty: &Type, manner: Manner) -> String {
        match (manner, ty.std_name()) {
            (Manner::Hostile, "Option") => {
                format!("flip().then(|| {})", self.answer(&ty.arguments[0], manner))
            }
            (Manner::Hostile, _) if ty.is_integer() => {
                format!("[0, 1, 2, {ty}::MAX][2 * usize::from(flip()) + usize::from(flip())]")
            }
            _ => self.value(ty, Manner::Fixed),
        }
    }

    /// With no room to spare, so that a read past its end is seen.
    fn vector(&mut self, element: &Type, manner: Manner) -> String {
        if element.full_name() == "u8" && manner == Manner::Hostile {
            let pattern = self.holes().add(Hole::Integer("u64".to_owned()));
            return format!("bytes({pattern}, {})", self.one_of(manner, &BYTE_COUNTS));
        }
        let len = self.one_of(manner, &SMALL_SIZES);
        if element.full_name() == ITEM && manner == Manner::Hostile {
            let keys = [(); 4].map(|()| self.one_of(manner, &SMALL_SIZES[..4]));
            return format!(
                "[{}][..{len}].iter().map(|&key| Item::new(key)).collect::<Vec<_>>()",
                keys.join(", ")
            );
        }
        format!("(0..{len}).map({}).collect::<Vec<{element}>>()", self.element(element, manner))
    }

    /// It reads the elements that it is lent, and may panic.
    fn closure(&mut self, signature: &[Type], manner: Manner) -> String {
        let Some((output, inputs)) = signature.split_last() else { return String::new() };
        let (mut parameters, mut body) = (Vec::new(), String::new());
        for (index, input) in inputs.iter().enumerate() {
            let is_read = input.referent().full_name() == ITEM;
            let name = if is_read { format!("item{index}") } else { "_".to_owned() };
            body.extend(is_read.then(|| format!("{name}.read(); ")));
            parameters.push(format!("{name}: {input}"));
        }
        format!("|{}| {{ {body}tick(); {} }}", parameters.join(", "), self.answer(output, manner))
    }
}
