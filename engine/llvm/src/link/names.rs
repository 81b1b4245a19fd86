//! Link names, and the names that people and models know symbols by.

use crate::ffi::Value;

pub(super) const MODEL_PREFIX: &str = "membound.model:";
pub(super) const REAL_PREFIX: &str = "membound.real:";

/// A leading `\x01` only tells LLVM to add no platform prefix.
pub(super) fn link_name(global: Value) -> String {
    global.name().trim_start_matches('\x01').to_owned()
}

/// Without hashes. A name that is not mangled stays as it is.
pub(crate) fn demangle(link_name: &str) -> String {
    if let Ok(name) = rustc_demangle::try_demangle(link_name) {
        return format!("{name:#}");
    }
    let cpp = || cpp_demangle::Symbol::new(link_name).ok()?.demangle().ok();
    link_name.starts_with("_Z").then(cpp).flatten().unwrap_or_else(|| link_name.to_owned())
}

/// `path`, for an instance `path::<..>` of a generic function.
pub(super) fn without_arguments(name: &str) -> Option<&str> {
    let bytes = name.strip_suffix('>')?.as_bytes();
    let mut depth = 1;
    for at in (0..bytes.len()).rev() {
        match bytes[at] {
            b'>' if !bytes[..at].ends_with(b"-") => depth += 1,
            b'<' if depth == 1 => return name[..at].strip_suffix("::"),
            b'<' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether a model called `pattern` stands for the symbol with this link name.
pub(super) fn matches(pattern: &str, link_name: &str) -> bool {
    let path = pattern.strip_suffix("::<*>");
    // A plain identifier appears in the mangled name, and looking for it is cheaper.
    let last = path.unwrap_or(pattern).rsplit("::").next().unwrap_or_default();
    if last.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_') && !link_name.contains(last) {
        return false;
    }
    let name = demangle(link_name);
    name == pattern || path.is_some() && without_arguments(&name) == path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_only_the_last_arguments() {
        assert_eq!(without_arguments("a::f::<Vec<u8>, fn() -> u8>"), Some("a::f"));
        assert_eq!(without_arguments("<Vec<u8>>::extend::<T>"), Some("<Vec<u8>>::extend"));
        assert_eq!(without_arguments("a::f::<u8>::{closure#0}"), None);
        assert_eq!(without_arguments("<a::T as b::U>"), None);
    }

    #[test]
    fn demangles_rust_and_cpp() {
        assert_eq!(demangle("_RNvCs1_5crate4item"), "crate::item");
        assert_eq!(demangle("_ZN5crate4item17h0123456789abcdefE"), "crate::item");
        assert_eq!(demangle("_ZN5space4itemEi"), "space::item(int)");
        assert_eq!(demangle("i"), "i");
    }
}
