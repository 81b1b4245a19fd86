//! A little reading of source text around a position. Debug information has where an expression
//! starts and nothing more, so each answer here is a guess that only affects how a finding is told.

mod c;
mod rust;

use proc_macro2::TokenStream;

pub struct Source {
    text: String,
    /// Absent unless it is a file of Rust's that is made of valid tokens.
    tokens: Option<TokenStream>,
}

/// What becomes of a call's result.
#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    /// The call is all of a `let`'s value; this is its pattern.
    Bound(String),
    /// The call is its function's last expression.
    Returned,
    /// Anything else; this is the call.
    Used(String),
}

impl Source {
    pub fn new(file: &str, text: String) -> Source {
        let tokens = file.ends_with(".rs").then(|| text.parse().ok()).flatten();
        Source { text, tokens }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn tokens(&self) -> Option<&TokenStream> {
        self.tokens.as_ref()
    }

    /// The expression that starts at the offset, as far as it lies on that line.
    pub fn expression(&self, offset: usize) -> &str {
        let line = self.text[offset..].lines().next().unwrap_or_default();
        let length = match &self.tokens {
            Some(tokens) => {
                rust::Place::find(tokens, offset).map_or(0, |it| it.expression_end() - offset)
            }
            None => c::expression_length(line),
        };
        let length = line[..length.min(line.len())].trim_end().len();
        &line[..length.max(line.chars().next().map_or(0, char::len_utf8))]
    }

    /// Whether a call of `assert!`, `debug_assert_eq!` or one of their kin starts at the offset.
    pub fn is_assertion(&self, offset: usize) -> bool {
        let place = self.tokens.as_ref().and_then(|tokens| rust::Place::find(tokens, offset));
        let name = place.and_then(|place| place.macro_name()).unwrap_or_default();
        let name = name.strip_prefix("debug_").unwrap_or(&name);
        matches!(name, "assert" | "assert_eq" | "assert_ne" | "assert_matches")
    }

    /// Of the call that starts at the offset.
    pub fn destination(&self, offset: usize) -> Option<Destination> {
        match &self.tokens {
            Some(tokens) => rust::Place::find(tokens, offset)?.destination(&self.text),
            None => c::destination(&self.text[..offset], &self.text[offset..]),
        }
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::Destination::*;
    use super::*;

    /// The position is at the `@`.
    fn at(file: &str, text: &str) -> (Source, usize) {
        (Source::new(file, text.replace('@', "")), text.find('@').unwrap())
    }

    #[test]
    fn expressions_end_where_their_context_resumes() {
        for (file, text, expression) in [
            ("a.rs", "unsafe { @*p.add(i) = 1 };", "*p.add(i) = 1"),
            ("a.rs", "@assert!(a, \"b)\\\";\"); next()", "assert!(a, \"b)\\\";\")"),
            ("a.rs", "@f(r#\"\";\"#, '\\'', /* ) */ é); g()", "f(r#\"\";\"#, '\\'', /* ) */ é)"),
            ("a.rs", "f(@any_vec::<u8, 4>(), 1)", "any_vec::<u8, 4>()"),
            ("a.rs", "while @i < len {}", "i < len"),
            ("a.rs", "match a { _ if @b => c }", "b"),
            ("a.rs", "@f(')') // why", "f(')')"),
            ("a.rs", "@call(\n  1)", "call("),
            ("a.rs", "{\n@}\n", "}"),
            ("a.rs", "@", ""),
            ("a.c", "if (@a[i] == ')') {", "a[i] == ')'"),
            ("a.c", "@f(\"\\\";\", 1); // why", "f(\"\\\";\", 1)"),
        ] {
            let (source, offset) = at(file, text);
            assert_eq!(source.expression(offset), expression);
        }
    }

    #[test]
    fn assertions_are_told_from_other_panics() {
        let is_assertion = |text| Source::new("a.rs", String::from(text)).is_assertion(0);
        for text in ["assert!(a, \"b\")", "debug_assert_ne! { a, b }", "::core::assert_eq!(a, b)"] {
            assert!(is_assertion(text), "{text}");
        }
        for text in ["panic!(\"assert!\")", "assert(a)", "assert_sorted!(a)", "a + assert!(b)"] {
            assert!(!is_assertion(text), "{text}");
        }
    }

    #[test]
    fn inputs_of_c_are_named_by_their_assignment() {
        for (text, expected) in [
            ("{ unsigned char n = @f();", Bound("n".into())),
            ("a = 1; list->items[i] = @f();", Bound("list->items[i]".into())),
            ("{ return @f(); }", Returned),
            ("n -= @f();", Used("f()".into())),
            ("a == @f();", Used("f()".into())),
            ("int n = @f() % 4;", Used("f()".into())),
        ] {
            let (source, offset) = at("a.c", text);
            assert_eq!(source.destination(offset), Some(expected), "{text}");
        }
    }

    #[test]
    fn inputs_are_named_only_by_a_let_that_holds_exactly_them() {
        for (text, expected) in [
            ("let mut a: [u8; 4] = @any();", Bound("a".into())),
            ("let (mut a, b): (u8, u8) =\n @membound::any();", Bound("(a, b)".into())),
            ("let v = @any_vec::<(u8, u8), 4>();", Bound("v".into())),
            ("let n = @any_where(|n: &u8| {\n *n < f(4) });", Bound("n".into())),
            ("let a = @any::<u8>() % 4;", Used("any::<u8>()".into())),
            ("let a = 1; b = @any();", Used("any()".into())),
            ("let a; outlet = @any();", Used("any()".into())),
            ("let a = b == @any();", Used("any()".into())),
            ("fn f() -> u8 {\n @any()\n}\n\nfn g() {}", Returned),
            ("fn f() { if c {\n @any()\n }\n}", Used("any()".into())),
            ("let a = /* let b = */ @any(); // b", Bound("a".into())),
            ("let a = if c { @any() } else { 0 };", Used("any()".into())),
        ] {
            let (source, offset) = at("a.rs", text);
            assert_eq!(source.destination(offset), Some(expected), "{text}");
        }
        assert_eq!(Source::new("a.rs", "let a = make!();".into()).destination(8), None);
    }
}
