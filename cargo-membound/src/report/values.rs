//! Prints the scalars that an input drew as a Rust value.
//!
//! The name of the function called gives the type, and the harness library draws in a known order.
//! Where the type is the user's own, its scalars are listed by their tags.

use membound_exec::Draw;
use membound_ir::{ByteOrder, Target};

#[path = "../../injected/library/tag.rs"]
mod tag;

/// Longer blocks of arbitrary integers are printed by their elements that are not zero.
const LONGEST_LIST: u64 = 32;

pub struct Value {
    /// The call without its type arguments, such as `any()`.
    pub function: String,
    pub type_name: String,
    pub text: String,
}

/// `source` is a demangled name such as `membound::any_vec::<u8, 4>`.
pub fn describe(source: &str, draws: &[Draw], target: Target) -> Value {
    let (path, arguments) = split_generics(source);
    let function = last_segment(path);
    let first = arguments.first().copied().unwrap_or("_");
    let mut decoder = Decoder { draws, target };
    let (type_name, text) = match function {
        "any_vec" => (format!("Vec<{first}>"), decoder.vector(first)),
        "any_string" => ("String".to_owned(), decoder.string()),
        "any_slice" => (format!("Box<[{first}]>"), decoder.block(first)),
        _ => (first.to_owned(), decoder.value(first)),
    };
    let type_name = without_paths(&type_name);
    let text = text.filter(|_| decoder.draws.is_empty()).unwrap_or_else(|| {
        let parts: Vec<_> = draws.iter().map(|draw| by_tag(draw, target)).collect();
        match &parts[..] {
            [only] if type_name == "_" => only.clone(),
            _ => format!("<made of {}>", parts.join(", ")),
        }
    });
    Value { function: format!("{function}()"), type_name, text }
}

struct Decoder<'a> {
    /// Those not yet read.
    draws: &'a [Draw],
    target: Target,
}

impl Decoder<'_> {
    fn value(&mut self, type_name: &str) -> Option<String> {
        if let Some(inside) = type_name.strip_prefix('[').and_then(|t| t.strip_suffix(']')) {
            let (element, len) = inside.rsplit_once("; ")?;
            let long = matches!(self.draws.first(), Some(Draw::Bytes { .. }));
            return match self.integer_type(element) {
                Some(_) if long && len != "0" => self.block(element),
                _ => self.list(element, len.parse().ok()?),
            };
        }
        if let Some(inside) = type_name.strip_prefix('(').and_then(|t| t.strip_suffix(')')) {
            let fields = split_list(inside).into_iter().map(|field| self.value(field));
            let fields = fields.collect::<Option<Vec<_>>>()?;
            let comma = if fields.len() == 1 { "," } else { "" };
            return Some(format!("({}{comma})", fields.join(", ")));
        }
        if self.integer_type(type_name).is_some()
            || matches!(type_name, "bool" | "char" | "f32" | "f64")
        {
            let (draw, rest) = self.draws.split_first()?;
            self.draws = rest;
            return Some(by_tag(draw, self.target));
        }
        let (path, arguments) = split_generics(type_name);
        let is_std = path.starts_with("core::") || path.starts_with("alloc::");
        is_std.then(|| self.library_value(last_segment(path), &arguments))?
    }

    fn library_value(&mut self, name: &str, arguments: &[&str]) -> Option<String> {
        let inner = arguments.first().copied().unwrap_or_default();
        Some(match name {
            "Box" | "NonZero" => self.value(inner)?,
            "Wrapping" | "Saturating" => format!("{name}({})", self.value(inner)?),
            "Range" => format!("{}..{}", self.value(inner)?, self.value(inner)?),
            "RangeInclusive" => format!("{}..={}", self.value(inner)?, self.value(inner)?),
            "RangeFrom" => format!("{}..", self.value(inner)?),
            "RangeTo" => format!("..{}", self.value(inner)?),
            "RangeToInclusive" => format!("..={}", self.value(inner)?),
            "RangeFull" => "..".to_owned(),
            "PhantomData" | "PhantomPinned" => name.to_owned(),
            _ => match (name, self.scalar(tag::VARIANT)?) {
                ("Option", 0) => "None".to_owned(),
                ("Option", _) => format!("Some({})", self.value(inner)?),
                ("Result", 0) => format!("Ok({})", self.value(inner)?),
                ("Result", _) => format!("Err({})", self.value(arguments.get(1)?)?),
                ("Bound", 0) => format!("Included({})", self.value(inner)?),
                ("Bound", 1) => format!("Excluded({})", self.value(inner)?),
                ("Bound", _) => "Unbounded".to_owned(),
                _ => return None,
            },
        })
    }

    fn scalar(&mut self, expected: u32) -> Option<u128> {
        match self.draws {
            [Draw::Scalar { tag, bits, .. }, rest @ ..] if *tag == expected => {
                self.draws = rest;
                Some(*bits)
            }
            _ => None,
        }
    }

    fn list(&mut self, element: &str, len: u128) -> Option<String> {
        let elements = (0..len).map(|_| self.value(element)).collect::<Option<Vec<_>>>()?;
        Some(format!("[{}]", elements.join(", ")))
    }

    fn vector(&mut self, element: &str) -> Option<String> {
        let len = self.scalar(tag::LENGTH)?;
        self.list(element, len)
    }

    fn string(&mut self) -> Option<String> {
        let len = self.scalar(tag::LENGTH)?;
        let bytes = (0..len).map(|_| Some(self.scalar(tag::UNSIGNED)? as u8));
        Some(format!("{:?}", String::from_utf8(bytes.collect::<Option<_>>()?).ok()?))
    }

    /// Integers that were drawn as one block of bytes.
    fn block(&mut self, element: &str) -> Option<String> {
        let (tag, width) = self.integer_type(element)?;
        match self.draws {
            [Draw::Bytes { len, set }, rest @ ..] => {
                self.draws = rest;
                Some(integers(*len, set, tag, width, self.target.byte_order))
            }
            [] => Some("[]".to_owned()),
            _ => None,
        }
    }

    /// The tag and the width in bits.
    fn integer_type(&self, name: &str) -> Option<(u32, u32)> {
        let (tag, width) = match name.split_at_checked(1)? {
            ("u", width) => (tag::UNSIGNED, width),
            ("i", width) => (tag::SIGNED, width),
            _ => return None,
        };
        Some((tag, if width == "size" { self.target.pointer_width } else { width.parse().ok()? }))
    }
}

fn by_tag(draw: &Draw, target: Target) -> String {
    match *draw {
        Draw::Scalar { tag, width, bits } => scalar(tag, width, bits),
        Draw::Bytes { len, ref set } => integers(len, set, tag::UNSIGNED, 8, target.byte_order),
    }
}

fn scalar(tag: u32, width: u32, bits: u128) -> String {
    let unused = u128::BITS - width.clamp(1, u128::BITS);
    match tag {
        tag::SIGNED => ((bits << unused) as i128 >> unused).to_string(),
        tag::BOOL => (bits != 0).to_string(),
        tag::CHAR => char::from_u32(bits as u32).map_or(bits.to_string(), |c| format!("{c:?}")),
        tag::FLOAT if width == 32 => format!("{:?}", f32::from_bits(bits as u32)),
        tag::FLOAT => format!("{:?}", f64::from_bits(bits as u64)),
        tag::LENGTH => format!("length {bits}"),
        tag::VARIANT => format!("variant {bits}"),
        _ => bits.to_string(),
    }
}

/// A block of `len` bytes, zero except for those `set`, read as integers of `width` bits.
fn integers(len: u64, set: &[(u64, u8)], tag: u32, width: u32, order: ByteOrder) -> String {
    let size = u64::from(width / 8).max(1);
    let mut elements = std::collections::BTreeMap::<u64, u128>::new();
    for &(offset, byte) in set.iter().filter(|&&(offset, byte)| offset < len && byte != 0) {
        let significance = match order {
            ByteOrder::Little => offset % size,
            ByteOrder::Big => size - 1 - offset % size,
        };
        *elements.entry(offset / size).or_default() |= u128::from(byte) << (8 * significance);
    }
    let count = len / size;
    let element = |index| scalar(tag, width, elements.get(&index).copied().unwrap_or(0));
    if count <= LONGEST_LIST {
        return format!("[{}]", (0..count).map(element).collect::<Vec<_>>().join(", "));
    }
    let exception = |&index: &u64| format!("[{index}] = {}", element(index));
    match elements.keys().map(exception).collect::<Vec<_>>().join(", ") {
        exceptions if exceptions.is_empty() => format!("[0; {count}]"),
        exceptions => format!("[0; {count}] with {exceptions}"),
    }
}

/// The path and the arguments of `path<A, B>` or `path::<A, B>`.
fn split_generics(name: &str) -> (&str, Vec<&str>) {
    match name.strip_suffix('>').and_then(|name| name.split_once('<')) {
        Some((path, arguments)) => (path.trim_end_matches("::"), split_list(arguments)),
        None => (name, Vec::new()),
    }
}

fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut previous = ' ';
    let is_separator = |character| {
        match character {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' if previous == '-' => {}
            '>' | ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        previous = character;
        character == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// `Option<Box<u8>>` for `core::option::Option<alloc::boxed::Box<u8>>`.
fn without_paths(type_name: &str) -> String {
    let words = type_name.split_inclusive(|c: char| !(c.is_alphanumeric() || "_:".contains(c)));
    words.map(last_segment).collect()
}

#[cfg(test)]
mod tests {
    use super::tag::*;
    use super::*;

    const TARGET: Target = Target { pointer_width: 64, byte_order: ByteOrder::Little };

    fn typed(call: &str, draws: &[Draw], target: Target) -> String {
        let value = describe(&format!("membound::{call}"), draws, target);
        format!("{} = {}", value.type_name, value.text)
    }

    #[track_caller]
    fn check(call: &str, scalars: &[(u32, u32, u128)], expected: &str) {
        let draw = |&(tag, width, bits)| Draw::Scalar { tag, width, bits };
        assert_eq!(typed(call, &scalars.iter().map(draw).collect::<Vec<_>>(), TARGET), expected);
    }

    #[test]
    fn scalars() {
        check("any::<i8>", &[(SIGNED, 8, 0x80)], "i8 = -128");
        check("any::<i128>", &[(SIGNED, 128, u128::MAX)], "i128 = -1");
        check("any::<char>", &[(CHAR, 32, 10)], "char = '\\n'");
        check("any::<f32>", &[(FLOAT, 32, 0x8000_0000)], "f32 = -0.0");
        check("any_where::<usize, demo::f::{closure#0}>", &[(UNSIGNED, 64, 4)], "usize = 4");
    }

    #[test]
    fn nested_types() {
        check(
            "any::<([bool; 2], core::option::Option<alloc::boxed::Box<(u8,)>>)>",
            &[(BOOL, 1, 1), (BOOL, 1, 0), (VARIANT, 64, 1), (UNSIGNED, 8, 7)],
            "([bool; 2], Option<Box<(u8,)>>) = ([true, false], Some((7,)))",
        );
        check(
            "any_vec::<core::result::Result<(), core::ops::range::Range<u8>>, 4>",
            &[
                (LENGTH, 64, 2),
                (VARIANT, 64, 0),
                (VARIANT, 64, 1),
                (UNSIGNED, 8, 1),
                (UNSIGNED, 8, 2),
            ],
            "Vec<Result<(), Range<u8>>> = [Ok(()), Err(1..2)]",
        );
        let accent = [(LENGTH, 64, 2), (UNSIGNED, 8, 0xC3), (UNSIGNED, 8, 0xA9)];
        check("any_string::<3>", &accent, "String = \"é\"");
    }

    #[test]
    fn users_types_are_listed_by_tag() {
        let draws = [(VARIANT, 64, 1), (SIGNED, 8, 255)];
        check("any::<demo::Option<i8>>", &draws, "Option<i8> = <made of variant 1, -1>");
    }

    #[test]
    fn blocks() {
        let block = |len| [Draw::Bytes { len, set: vec![(2, 1), (3, 0)] }];
        let big_endian = Target { byte_order: ByteOrder::Big, ..TARGET };
        assert_eq!(typed("any_slice::<u16>", &block(4), TARGET), "Box<[u16]> = [0, 1]");
        assert_eq!(typed("any_slice::<u16>", &block(4), big_endian), "Box<[u16]> = [0, 256]");
        assert_eq!(
            typed("any::<[u8; 4096]>", &block(4096), TARGET),
            "[u8; 4096] = [0; 4096] with [2] = 1"
        );
    }
}
