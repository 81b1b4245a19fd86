//! Prints an input as a Rust value, from the tree of the calls that made it.
//!
//! The name of each function called gives a type. A derived implementation states its shape, and
//! the value of a hand-written one is shown by its parts.

use membound_exec::{Draw, Part};
use membound_ir::protocol::tag;
use membound_ir::{ByteOrder, Target, x86_features};

/// Longer blocks of arbitrary integers are printed by their elements that are not zero.
const LONGEST_LIST: u64 = 32;

const C_INPUT: &str = "__VERIFIER_nondet_";

pub struct Value {
    /// The call without its type arguments, such as `any()`.
    pub function: String,
    pub type_name: String,
    pub text: String,
}

/// `source` is a demangled name such as `membound::any_vec::<u8, 4>`.
pub fn describe(source: &str, parts: &[Part], target: Target) -> Value {
    let (path, arguments) = split_generics(source);
    let function = last_segment(path).trim_start_matches("membound.");
    let first = arguments.first().copied().unwrap_or("_");
    let made = Made::new(parts, target);
    let (type_name, text) = match function {
        _ if passes_on(path, first, parts) => (first.to_owned(), made.values.first().cloned()),
        "any_vec" => (format!("Vec<{first}>"), Some(made.list())),
        "any_input" => ("&[u8]".to_owned(), Some(made.list())),
        "any_random_bytes" => ("[u8]".to_owned(), made.block("u8")),
        "any_time" => ("time".to_owned(), made.time()),
        "exact_vec" => (format!("Vec<{first}>"), Some(made.array(first, parts))),
        "any_slice_of_array" | "any_slice_of_array_mut" => (format!("&[{first}]"), made.range()),
        "any_string" | "any_full_string" => ("String".to_owned(), made.string()),
        "any_slice" => (format!("Box<[{first}]>"), made.block(first)),
        "havoc" => (format!("[{first}]"), made.block(first)),
        "any_processor" => ("features".to_owned(), made.features()),
        "any_processor_count" => ("usize".to_owned(), made.scalar()),
        "any_spurious_failure" | "any_is_terminal" => ("bool".to_owned(), made.scalar()),
        "any_gap" => ("_".to_owned(), Some("<leaves an element uninitialized>".to_owned())),
        "any_elements" => (format!("[{first}]"), Some(made.list())),
        "any_result" | "any_written" => (first.to_owned(), made.values.first().cloned()),
        "any_argc" | "any_process_id" => ("int".to_owned(), made.scalar()),
        "any_argument" | "any_variable" | "any_value" => ("char *".to_owned(), made.c_string()),
        _ if matches!(made.draws[..], [Draw::Scalar { tag: tag::ALLOCATION_FAILS, .. }]) => {
            ("allocation".to_owned(), made.scalar())
        }
        _ if function.starts_with(C_INPUT) => (c_type(function), made.scalar()),
        // The filter may make inputs of its own, after the value.
        "any_where" => (first.to_owned(), made.values.first().cloned()),
        _ => (first.to_owned(), made.value(first)),
    };
    let text = text.unwrap_or_else(|| {
        let part = |part: &Part| match part {
            _ if is_answer(part) => None,
            Part::Draw(draw) => Some(by_tag(draw, target)),
            Part::Call { source, parts } => Some(describe(source, parts, target).text),
            Part::Shape(_) => None,
        };
        match &parts.iter().filter_map(part).collect::<Vec<_>>()[..] {
            [only] if type_name == "_" => only.clone(),
            [] => "<made of no input>".to_owned(),
            parts => format!("<made of {}>", parts.join(", ")),
        }
    });
    let text = match made.spare {
        0 => text,
        spare => format!("{text} /* with room for {spare} more */"),
    };
    // A static that starts with any value is its own source.
    let is_static = !function.contains(char::is_lowercase);
    let function = if is_static { function.to_owned() } else { format!("{function}()") };
    Value { function, type_name: without_paths(&type_name), text }
}

/// Whether it is the checker's answer to a question about a pointer, which no user chose.
pub fn is_answer(part: &Part) -> bool {
    matches!(part, Part::Draw(Draw::Scalar { tag: tag::ANSWER, .. }))
}

/// Whether this is a function of the `kani` crate that left the whole value to another call.
fn passes_on(path: &str, type_name: &str, parts: &[Part]) -> bool {
    let [Part::Call { source, .. }] = parts else { return false };
    let (inner, arguments) = split_generics(source);
    match path {
        "kani::any" => inner == "membound::any" && arguments == [type_name],
        "kani::bounded_any" => matches!(last_segment(inner), "any_vec" | "any_full_string"),
        _ => false,
    }
}

fn c_type(function: &str) -> String {
    let name = function.trim_start_matches(C_INPUT).trim_end_matches("()");
    let name = name.replace("longlong", "long long");
    match name.strip_prefix('u') {
        _ if name.starts_with("memory") => "unsigned char[]".to_owned(),
        Some(signed) if name != "unsigned" => format!("unsigned {signed}"),
        _ => name,
    }
}

/// Adds the draws in the form that `membound::replay` reads (`native.rs` in the library).
pub fn record(parts: &[Part], counterexample: &mut String) {
    for part in parts {
        match part {
            Part::Draw(Draw::Scalar { tag: tag::SPARE, bits: 0, .. }) => {}
            Part::Draw(Draw::Scalar { tag: tag::SPARE, bits, .. }) => {
                *counterexample += &format!(" +{bits}")
            }
            Part::Draw(Draw::Scalar { bits, .. }) => *counterexample += &format!(" {bits}"),
            Part::Draw(Draw::Bytes { set, .. }) => {
                let entries: Vec<_> = set.iter().map(|(at, byte)| format!("{at}={byte}")).collect();
                *counterexample += &format!(" [{}]", entries.join(","));
            }
            Part::Call { parts, .. } => record(parts, counterexample),
            Part::Shape(_) => {}
        }
    }
}

/// The parts of one call, by sort.
struct Made<'a> {
    draws: Vec<&'a Draw>,
    /// Each with the number of values before it.
    shapes: Vec<(usize, &'a str)>,
    /// Of the calls within it.
    values: Vec<String>,
    /// The unused capacity of a vector or string.
    spare: u128,
    target: Target,
}

impl<'a> Made<'a> {
    fn new(parts: &'a [Part], target: Target) -> Made<'a> {
        let mut made =
            Made { draws: Vec::new(), shapes: Vec::new(), values: Vec::new(), spare: 0, target };
        for part in parts {
            match part {
                _ if is_answer(part) => {}
                Part::Draw(Draw::Scalar { tag: tag::SPARE, bits, .. }) => made.spare = *bits,
                Part::Draw(draw) => made.draws.push(draw),
                Part::Shape(shape) => made.shapes.push((made.values.len(), shape)),
                Part::Call { source, parts } => {
                    made.values.push(describe(source, parts, target).text);
                }
            }
        }
        made
    }

    fn value(&self, type_name: &str) -> Option<String> {
        if let Some(inside) = type_name.strip_prefix('[') {
            return self.block(inside.rsplit_once("; ")?.0).or_else(|| Some(self.list()));
        }
        if type_name.starts_with('(') {
            let comma = if self.values.len() == 1 { "," } else { "" };
            return Some(format!("({}{comma})", self.values.join(", ")));
        }
        let (path, _) = split_generics(type_name);
        let name = last_segment(path);
        if path.starts_with("core::") || path.starts_with("alloc::") || !path.contains("::") {
            return self.library_value(name).filter(|_| name != "_");
        }
        self.derived_value(name)
    }

    fn library_value(&self, name: &str) -> Option<String> {
        let variant = match self.draws[..] {
            [&Draw::Scalar { tag: tag::VARIANT, bits, .. }] => Some(bits),
            [scalar] => return Some(by_tag(scalar, self.target)),
            _ => None,
        };
        Some(match (name, variant, &self.values[..]) {
            ("Box", _, [inner]) => inner.clone(),
            ("Wrapping" | "Saturating", _, [inner]) => format!("{name}({inner})"),
            ("Range", _, [start, end]) => format!("{start}..{end}"),
            ("RangeInclusive", _, [start, end]) => format!("{start}..={end}"),
            ("RangeFrom", _, [start]) => format!("{start}.."),
            ("RangeTo", _, [end]) => format!("..{end}"),
            ("RangeToInclusive", _, [end]) => format!("..={end}"),
            ("RangeFull", _, []) => "..".to_owned(),
            ("PhantomData" | "PhantomPinned", _, []) => name.to_owned(),
            ("Option", _, []) => "None".to_owned(),
            ("Option", _, [inner]) => format!("Some({inner})"),
            ("Result", Some(0), [inner]) => format!("Ok({inner})"),
            ("Result", _, [inner]) => format!("Err({inner})"),
            ("Bound", Some(0), [inner]) => format!("Included({inner})"),
            ("Bound", _, [inner]) => format!("Excluded({inner})"),
            ("Bound", _, []) => "Unbounded".to_owned(),
            _ => return None,
        })
    }

    /// A shape is `Quit`, `Move()` or `Resize{width,to}`.
    fn derived_value(&self, type_name: &str) -> Option<String> {
        let [(0, shape)] = self.shapes[..] else { return None };
        let (name, fields) = shape.split_at(shape.find(['(', '{']).unwrap_or(shape.len()));
        // A hand-written implementation may have called the derived one of another struct.
        if self.draws.is_empty() && name.trim_start_matches("r#") != type_name {
            return None;
        }
        let Some(fields) = fields.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            let values = self.values.join(", ");
            return Some(if fields.is_empty() { name.into() } else { format!("{name}({values})") });
        };
        let fields = fields.split_terminator(',').zip(&self.values);
        let fields: Vec<_> = fields.map(|(field, value)| format!(" {field}: {value}")).collect();
        Some(format!("{name} {{{} }}", fields.join(",")))
    }

    fn list(&self) -> String {
        format!("[{}]", self.values.join(", "))
    }

    /// Made element by element, or by one call for the whole array.
    fn array(&self, element: &str, parts: &[Part]) -> String {
        match parts {
            [Part::Call { source, .. }] if split_generics(source).1 != [element] => {
                self.values.concat()
            }
            _ => self.list(),
        }
    }

    fn range(&self) -> Option<String> {
        let [Draw::Scalar { bits: start, .. }, Draw::Scalar { bits: end, .. }] = self.draws[..]
        else {
            return None;
        };
        Some(format!("&array[{start}..{end}]"))
    }

    fn scalar(&self) -> Option<String> {
        let [only] = self.draws[..] else { return None };
        Some(by_tag(only, self.target))
    }

    fn time(&self) -> Option<String> {
        let [Draw::Scalar { bits: seconds, .. }, Draw::Scalar { bits: nanos, .. }] = self.draws[..]
        else {
            return None;
        };
        Some(format!("{seconds}.{nanos:09} s"))
    }

    /// Besides those of the build, and those that they imply.
    fn features(&self) -> Option<String> {
        let [Draw::Scalar { bits, .. }] = self.draws[..] else { return None };
        let names = x86_features::highest(*bits as u64).map(|it| x86_features::FEATURES[it].name);
        Some(format!("{:?}", names.collect::<Vec<_>>()))
    }

    /// Those that follow a length.
    fn bytes(&self) -> Option<Vec<u8>> {
        let bytes = self.draws.get(1..)?.iter().map(|draw| match draw {
            Draw::Scalar { bits, .. } => Some(*bits as u8),
            Draw::Bytes { .. } => None,
        });
        bytes.collect()
    }

    fn string(&self) -> Option<String> {
        Some(format!("{:?}", String::from_utf8(self.bytes()?).ok()?))
    }

    fn c_string(&self) -> Option<String> {
        // A variable that is not set has no bytes.
        let Some(Draw::Bytes { set, .. }) = self.draws.last() else {
            return Some("NULL".to_owned());
        };
        let bytes: Vec<u8> = set.iter().map(|&(_, byte)| byte).collect();
        Some(format!("\"{}\"", bytes.escape_ascii()))
    }

    /// Integers that were drawn as one block of bytes.
    fn block(&self, element: &str) -> Option<String> {
        let [Draw::Bytes { len, set }] = self.draws[..] else { return None };
        let tag = if element.starts_with('i') { tag::SIGNED } else { tag::UNSIGNED };
        let width = element.get(1..)?.parse().unwrap_or(self.target.pointer_width);
        Some(integers(*len, set, tag, width, self.target.byte_order))
    }
}

pub fn by_tag(draw: &Draw, target: Target) -> String {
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
        tag::ALLOCATION_FAILS => if bits == 0 { "succeeds" } else { "fails" }.to_owned(),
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

    fn typed(call: &str, parts: &[Part], target: Target) -> String {
        let value = describe(&format!("membound::{call}"), parts, target);
        format!("{} = {}", value.type_name, value.text)
    }

    fn draw(tag: u32, width: u32, bits: u128) -> Part {
        Part::Draw(Draw::Scalar { tag, width, bits })
    }

    fn any(type_name: &str, parts: &[Part]) -> Part {
        Part::Call { source: format!("membound::any::<{type_name}>"), parts: parts.to_vec() }
    }

    #[test]
    fn scalars() {
        for (call, part, expected) in [
            ("any::<i8>", draw(SIGNED, 8, 0x80), "i8 = -128"),
            ("any::<i128>", draw(SIGNED, 128, u128::MAX), "i128 = -1"),
            ("any::<char>", draw(CHAR, 32, 10), "char = '\\n'"),
            ("any::<f32>", draw(FLOAT, 32, 0x8000_0000), "f32 = -0.0"),
        ] {
            assert_eq!(typed(call, &[part], TARGET), expected);
        }
    }

    #[test]
    fn inputs_of_c() {
        let bytes = Part::Draw(Draw::Bytes { len: 2, set: vec![(0, 45), (1, 200)] });
        let argument = [draw(UNSIGNED, 64, 2), bytes];
        for (call, parts, expected) in [
            ("__VERIFIER_nondet_uchar", &[draw(UNSIGNED, 8, 9)][..], "unsigned char = 9"),
            ("__VERIFIER_nondet_longlong", &[draw(SIGNED, 64, 1)], "long long = 1"),
            ("malloc", &[draw(ALLOCATION_FAILS, 1, 1)], "allocation = fails"),
            ("any_variable", &[draw(BOOL, 1, 0)], "char * = NULL"),
            ("any_argument", &argument, "char * = \"-\\xc8\""),
        ] {
            assert_eq!(typed(call, parts, TARGET), expected);
        }
    }

    #[test]
    fn a_shape_belongs_to_its_own_type_only() {
        let parts = [Part::Shape("Point{x}".into()), any("u8", &[draw(UNSIGNED, 8, 7)])];
        assert_eq!(typed("any::<demo::Point>", &parts, TARGET), "Point = Point { x: 7 }");
        assert_eq!(typed("any::<demo::Wrapper>", &parts, TARGET), "Wrapper = <made of 7>");
    }

    #[test]
    fn users_types_are_not_taken_for_those_of_std() {
        let parts = [any("i8", &[draw(SIGNED, 8, 255)])];
        assert_eq!(typed("any::<demo::Option<i8>>", &parts, TARGET), "Option<i8> = <made of -1>");
    }

    #[test]
    fn blocks() {
        let block = |len| [Part::Draw(Draw::Bytes { len, set: vec![(2, 1), (3, 0)] })];
        let big_endian = Target { byte_order: ByteOrder::Big, ..TARGET };
        assert_eq!(typed("any_slice::<u16>", &block(4), TARGET), "Box<[u16]> = [0, 1]");
        assert_eq!(typed("any_slice::<u16>", &block(4), big_endian), "Box<[u16]> = [0, 256]");
        assert_eq!(
            typed("any::<[u8; 4096]>", &block(4096), TARGET),
            "[u8; 4096] = [0; 4096] with [2] = 1"
        );
    }
}
