//! Types as text, which MIR and debug info spell with different paths and lifetimes.

/// The characters of `text` that are outside all brackets and literals, with their positions.
/// An opening bracket counts as outside.
pub(crate) fn outermost(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut next, mut depth) = (text.as_bytes(), 0, 0);
    std::iter::from_fn(move || {
        loop {
            let (at, was_outside) = (next, depth == 0);
            let byte = *bytes.get(at)?;
            next += literal_length(&bytes[at..]);
            match byte {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b'>' if bytes[..at].ends_with(b"-") => {}
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ => {}
            }
            if was_outside {
                return Some((at, byte));
            }
        }
    })
}

/// The length of the string or character that starts `bytes`, or else one.
fn literal_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'"', ..] => {
            let mut at = 1;
            while at < bytes.len() && bytes[at] != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            at + 1
        }
        [b'\'', b'\\', _, b'\'', ..] => 4,
        [b'\'', _, b'\'', ..] => 3,
        _ => 1,
    }
}

/// The parts between the separators that are outside all brackets, trimmed.
pub(crate) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let ends = outermost(text).filter(move |&(_, byte)| byte == separator).map(|(at, _)| at);
    let mut start = 0;
    let parts = ends.chain([text.len()]);
    parts.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim())
}

/// The type that a reference or raw pointer points to.
pub(crate) fn pointee(ty: &str) -> Option<&str> {
    let Some(rest) = ty.strip_prefix('&') else {
        return ty.strip_prefix("*const ").or_else(|| ty.strip_prefix("*mut "));
    };
    let rest = if rest.starts_with('\'') { rest.split_once(' ')?.1 } else { rest };
    Some(rest.strip_prefix("mut ").unwrap_or(rest))
}

/// What is left of a type when all pointers have been followed.
pub(crate) fn innermost_pointee(ty: &str) -> &str {
    pointee(ty).map_or(ty, innermost_pointee)
}

/// The element of an array or slice, and the length of an array.
pub(crate) fn element(ty: &str) -> Option<(&str, Option<&str>)> {
    let mut parts = split(ty.strip_prefix('[')?.strip_suffix(']')?, b';');
    Some((parts.next()?, parts.next()))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Name<'a> {
    /// Empty if there is none.
    pub path: &'a str,
    pub last: &'a str,
}

/// Those in a type, from left to right, without lifetimes.
pub(crate) fn names(ty: &str) -> impl Iterator<Item = Name<'_>> {
    let words = ty.split(|c| !is_word(c) && !":{}#'".contains(c));
    words.filter(|word| !word.is_empty() && !word.starts_with('\'')).map(|word| {
        let (path, last) = word.rsplit_once("::").unwrap_or(("", word));
        Name { path, last }
    })
}

/// Replaces each identifier that stands alone, and not in a path, if `replacement` has one.
pub(crate) fn substitute<'a>(ty: &str, replacement: impl Fn(&str) -> Option<&'a str>) -> String {
    let (mut result, mut rest) = (String::new(), ty);
    while let Some(start) = rest.find(is_word) {
        result += &rest[..start];
        let end = rest[start..].find(|c| !is_word(c)).map_or(rest.len(), |length| start + length);
        let word = &rest[start..end];
        rest = &rest[end..];
        let is_alone = !result.ends_with([':', '\'']) && !rest.starts_with([':', '<']);
        result += is_alone.then(|| replacement(word)).flatten().unwrap_or(word);
    }
    result + rest
}

/// The same for both spellings of a type: without paths, lifetimes, spaces and the default
/// allocator.
pub(crate) fn simplify(ty: &str) -> String {
    let (mut result, mut rest) = (String::new(), ty);
    // Where the segment of a path that was written last starts.
    let mut segment = 0;
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match c {
            ':' if rest.starts_with("::") => {
                result.truncate(segment);
                length = 2;
            }
            '\'' => {
                let after = rest[1..].trim_start_matches(is_word);
                length = rest.len() - after.strip_prefix(',').unwrap_or(after).len();
            }
            ' ' => segment = result.len(),
            _ => {
                result.push(c);
                if !is_word(c) && !matches!(c, '{' | '}' | '#') {
                    segment = result.len();
                }
            }
        }
        rest = &rest[length..];
    }
    result.replace("<>", "").replace(",Global>", ">").replace(",)", ")")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_outside_brackets_and_literals() {
        let text = r#"move _1, const "a, \"(", f::<fn(u8, u8) -> u8>, const ',', const '\''"#;
        let expected =
            ["move _1", r#"const "a, \"(""#, "f::<fn(u8, u8) -> u8>", "const ','", r"const '\''"];
        assert_eq!(split(text, b',').collect::<Vec<_>>(), expected);
        assert_eq!(element("[[é; 2]; N]"), Some(("[é; 2]", Some("N"))));
        assert_eq!(element("[[u8; 2]]"), Some(("[u8; 2]", None)));
    }

    #[test]
    fn both_spellings_of_a_type_agree() {
        for (mir, debug) in [
            ("Vec<Option<m::A>>", "Vec<core::option::Option<c::m::A>, alloc::alloc::Global>"),
            ("&'static mut View<'_>", "&mut c::{impl#0}::f::View"),
            ("Ref<'_, (u8,)>", "Ref<(u8)>"),
        ] {
            assert_eq!(simplify(mir), simplify(debug));
        }
        assert_ne!(simplify("&mut a::B"), simplify("&a::B"));
    }

    #[test]
    fn substitutes_only_whole_names() {
        let known = |word: &str| (word == "T").then_some("[u8]");
        assert_eq!(substitute("(&T, m::T, T<u8>, Tx, T)", known), "(&[u8], m::T, T<u8>, Tx, [u8])");
    }
}
