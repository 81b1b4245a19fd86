//! How a function with all its locals says that a variable of the source has got a value.
//!
//! It calls a symbol that nothing defines with that value. The symbol's name describes the variable.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment<'a> {
    pub variable: &'a str,
    /// One of [`crate::protocol::tag`].
    pub tag: u32,
}

impl<'a> Assignment<'a> {
    pub const PREFIX: &'static str = "membound.assigned:";

    pub fn symbol(self) -> String {
        format!("{}{}:{}", Self::PREFIX, self.tag, self.variable)
    }

    pub fn of_symbol(name: &'a str) -> Option<Assignment<'a>> {
        let (tag, variable) = name.strip_prefix(Self::PREFIX)?.split_once(':')?;
        Some(Assignment { variable, tag: tag.parse().ok()? })
    }
}
