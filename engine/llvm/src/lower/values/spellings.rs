//! Whether a path in MIR and one in debug info may lead to the same type.
//!
//! MIR leaves out the crate that it is of. It may name a type of another crate by a public path.
//! Within one function it spells a type in one way.

use crate::mir::text::{self, Name};
use crate::std_items::is_std;

pub(super) struct Spellings<'a> {
    own_crate: String,
    /// The types of the function's locals.
    written: Vec<&'a str>,
    /// Its generic arguments, which are as debug info spells them.
    arguments: Vec<String>,
}

impl<'a> Spellings<'a> {
    pub fn new(own_crate: String, written: Vec<&'a str>, arguments: Vec<String>) -> Self {
        Spellings { own_crate, written, arguments }
    }

    /// For two types that are the same but for their paths.
    pub fn agree(&self, written: &str, described: &str) -> bool {
        let outer = written.split('<').next().map_or(0, |it| text::names(it).count());
        text::names(written).enumerate().all(|(at, ours)| {
            let mut namesakes = text::names(described).filter(|it| it.last == ours.last).peekable();
            namesakes.peek().is_none() || namesakes.any(|it| self.may_mean(ours, it, at >= outer))
        })
    }

    /// Whether the type has its own path, and no other.
    pub fn are_same(&self, written: &str, described: &str) -> bool {
        text::names(written).zip(text::names(described)).all(|it| self.is_exact(it.0, it.1))
    }

    fn within_own_crate<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = path.strip_prefix(&self.own_crate)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix("::") }
    }

    fn is_exact(&self, ours: Name, theirs: Name) -> bool {
        theirs.path == ours.path || self.within_own_crate(theirs.path) == Some(ours.path)
    }

    fn may_mean(&self, ours: Name, theirs: Name, is_nested: bool) -> bool {
        if self.is_exact(ours, theirs) {
            return true;
        }
        let is_argument = self.arguments.iter().flat_map(|it| text::names(it)).any(|it| it == ours);
        let mut others = self.written.iter().flat_map(|it| text::names(it));
        let is_spelled_otherwise =
            others.any(|it| it.last == theirs.last && self.is_exact(it, theirs));
        let is_of_one_crate = ours.path.split(':').next() == theirs.path.split(':').next()
            || is_std(ours.path) && is_std(theirs.path);
        // The two have no common way to name an `impl` or a closure.
        let is_open = theirs.path.contains('{');
        // Crates often have namesakes, but seldom as arguments of one type.
        let may_be_exported =
            is_nested && self.may_be_of_dependency(ours) && self.may_be_of_dependency(theirs);
        !is_argument && !is_spelled_otherwise && (is_of_one_crate || is_open || may_be_exported)
    }

    fn may_be_of_dependency(&self, name: Name) -> bool {
        !name.path.is_empty() && !is_std(name.path) && self.within_own_crate(name.path).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namesake_is_not_meant() {
        let written = vec!["&elf::elf64::Row"];
        let spellings = Spellings::new("own".into(), written, vec!["user::a::Item".into()]);
        for (ours, meant, other) in [
            ("Header", "own::Header", "own::wire::Header"),
            ("raw::Addr", "own::raw::Addr", "own::ip::raw::Addr"),
            ("&elf::Row", "&elf::private::Row", "&elf::elf64::Row"),
            ("Packet<v1::Body>", "own::Packet<own::v1::Body>", "own::Packet<own::v2::Body>"),
            ("Packet<facade::Body>", "own::Packet<inner::Body>", "own::Packet<own::Body>"),
            ("facade::Error", "facade::error::Error", "inner::Error"),
            ("&mut user::a::Item", "&mut user::a::Item", "&mut user::b::Item"),
            ("std::cell::Cell<u8>", "core::cell::Cell<u8>", "own::Cell<u8>"),
        ] {
            assert!(spellings.agree(ours, meant), "{ours}");
            assert!(!spellings.agree(ours, other), "{ours}");
        }
    }
}
