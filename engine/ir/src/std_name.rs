//! Matching symbols against the table of std's private names, which is `std_names.rs`.

/// One entry of the table.
#[derive(Clone, Copy, Debug)]
pub struct StdName {
    pub pattern: &'static str,
    pub role: Role,
    /// The minor versions of the first Rust that has it, and of the last that is known to.
    pub since: u32,
    pub until: u32,
}

/// What is lost if std no longer has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A check, so that faulty code could be proved.
    Guard,
    /// Speed, reach or the quality of a report.
    Aid,
}

const WILDCARD: &str = "..";

impl StdName {
    pub fn matches(&self, name: &str) -> bool {
        let Some((_, rest)) = self.pattern.split_once(WILDCARD) else {
            return name == self.pattern;
        };
        let middle = rest.split_once(WILDCARD).map_or("", |(middle, _)| middle);
        self.argument(name).is_some_and(|text| text.contains(middle))
    }

    /// The text that stands between the pattern's fixed start and its fixed end.
    pub fn argument<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (start, _) = self.pattern.split_once(WILDCARD)?;
        let (_, end) = self.pattern.rsplit_once(WILDCARD)?;
        name.strip_prefix(start)?.strip_suffix(end)
    }
}

pub fn is_among(names: &[StdName], name: &str) -> bool {
    names.iter().any(|known| known.matches(name))
}

macro_rules! std_names {
    ($($name:ident = $role:ident $pattern:literal $(since $since:literal)? $(until $until:literal)?;)*) => {
        $(pub const $name: StdName =
            StdName { pattern: $pattern, role: Role::$role, since: 0 $(+ $since)?, until: [$($until,)? u32::MAX][0] };)*

        pub const ALL: &[StdName] = &[$($name),*];
    };
}

include!("std_names.rs");

/// What lies between a panicking macro and the throw.
pub const PANIC_MACHINERY: &[StdName] = &[
    CORE_PANICKING,
    STD_PANICKING,
    RUNTIME,
    SHORT_BACKTRACE,
    PANIC_HANDLERS,
    START_PANIC,
    UNWINDER,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_stands_for_any_text() {
        assert!(EXIT.matches("std::process::exit") && !EXIT.matches("std::process::exit_now"));
        assert!(ARITHMETIC_CHECK.matches("<u8>::unchecked_add::precondition_check"));
        assert!(!ARITHMETIC_CHECK.matches("<*mut _>::add::precondition_check"));
        assert!(!CORE_PANICKING.matches("my::core::panicking::panic"));
        assert_eq!(UNINITIALIZED.argument("core::mem::uninitialized::<[u8; 2]>"), Some("[u8; 2]"));
    }
}
