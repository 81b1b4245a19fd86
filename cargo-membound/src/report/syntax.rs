//! A little reading of Rust text around a position. Debug information has where an expression
//! starts and nothing more, so each answer here is a guess that only affects how a finding is told.

/// The length of the expression that starts `text`, as far as it lies on the first line.
pub fn expression_length(text: &str) -> usize {
    let line = text.lines().next().unwrap_or_default();
    let ends = |rest: &str| {
        rest.starts_with([';', ',']) || ["//", " {", " =>"].iter().any(|end| rest.starts_with(end))
    };
    let length = line[..scan(line, ends).unwrap_or(line.len())].trim_end().len();
    length.max(line.chars().next().map_or(0, char::len_utf8))
}

/// The length of the call, such as `any::<u8>()`, that starts `text`.
fn call_length(text: &str) -> Option<usize> {
    let path = text.find(|c: char| !(c.is_alphanumeric() || "_:".contains(c)))?;
    let generics = match text[path..].strip_prefix('<') {
        Some(_) => text[path..].find(">(")? + 1,
        None => 0,
    };
    let arguments = text[path + generics..].strip_prefix('(')?;
    Some(text.len() - arguments.len() + scan(arguments, |_| false)? + 1)
}

/// The first offset outside brackets and literals where `ends` holds or a bracket closes.
fn scan(text: &str, ends: impl Fn(&str) -> bool) -> Option<usize> {
    let mut depth = 0usize;
    let mut in_generics = 0usize;
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        let rest = &text[offset..];
        if depth == 0 && in_generics == 0 && ends(rest) {
            return Some(offset);
        }
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return Some(offset),
            ')' | ']' | '}' => depth -= 1,
            '<' if in_generics > 0 || text[..offset].ends_with("::") => in_generics += 1,
            '>' => in_generics = in_generics.saturating_sub(1),
            '\'' if rest.chars().nth(2) == Some('\'') => drop(characters.nth(1)),
            '"' => {
                while let Some((_, inside)) = characters.next().filter(|&(_, c)| c != '"') {
                    if inside == '\\' {
                        characters.next();
                    }
                }
            }
            _ => {}
        }
    }
    None
}

/// Whether `text` starts with a call of `assert!`, `debug_assert_eq!` or one of their kin.
pub fn is_assertion(text: &str) -> bool {
    let end = text.find(|c: char| !(c.is_alphanumeric() || "_:$".contains(c)));
    let (path, rest) = text.split_at(end.unwrap_or(text.len()));
    let name = path.rsplit("::").next().unwrap_or(path);
    let name = name.strip_prefix("debug_").unwrap_or(name);
    matches!(name, "assert" | "assert_eq" | "assert_ne" | "assert_matches")
        && rest.trim_start().starts_with('!')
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

/// Reads the call that starts `after`, and the text `before` it.
pub fn destination(before: &str, after: &str) -> Option<Destination> {
    let (call, rest) = after.split_at(call_length(after)?);
    let (before, rest) = (before.trim_end(), rest.trim_start());
    if let Some(pattern) = let_pattern(before).filter(|_| rest.starts_with(';')) {
        return Some(Destination::Bound(pattern));
    }
    // A function's closing brace is followed by a blank line or by another brace, not by code.
    let closes_function = rest.strip_prefix("}").is_some_and(|rest| {
        rest.trim().is_empty() || rest.starts_with("\n\n") || rest.starts_with("\n}")
    });
    if closes_function && before.ends_with(['{', ';']) {
        return Some(Destination::Returned);
    }
    Some(Destination::Used(one_line(call)))
}

/// Like [`destination`], for C and C++.
pub fn c_destination(before: &str, after: &str) -> Option<Destination> {
    let (call, rest) = after.split_at(call_length(after)?);
    let statement = before.rsplit([';', '{', '}', '\n']).next().unwrap_or_default().trim();
    let is_name = |c: char| c.is_alphanumeric() || "_.[]->".contains(c);
    let target = statement.strip_suffix('=').map(str::trim_end);
    let name = target.and_then(|target| target.rsplit(|c| !is_name(c)).next());
    let name =
        name.filter(|name| name.ends_with(|c: char| c.is_alphanumeric() || "_]".contains(c)));
    Some(match name {
        _ if !rest.trim_start().starts_with([';', ',']) => Destination::Used(one_line(call)),
        Some(name) => Destination::Bound(name.to_owned()),
        None if statement == "return" => Destination::Returned,
        None => Destination::Used(one_line(call)),
    })
}

/// The pattern in a text that ends with `let PATTERN =` or `let PATTERN: TYPE =`.
fn let_pattern(before: &str) -> Option<String> {
    let (earlier, declaration) = before.strip_suffix('=')?.rsplit_once("let ")?;
    let in_a_word = earlier.ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let is_other_statement = scan(declaration, |rest| rest.starts_with([';', '='])).is_some();
    if in_a_word || is_other_statement {
        return None;
    }
    let end = scan(declaration, |rest| rest.starts_with(':')).unwrap_or(declaration.len());
    let pattern = one_line(&declaration[..end]).replace("(mut ", "(").replace(" mut ", " ");
    Some(pattern.strip_prefix("mut ").unwrap_or(&pattern).to_owned())
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::Destination::*;
    use super::*;

    #[test]
    fn expressions_end_where_their_context_resumes() {
        for (text, expression) in [
            ("*p.add(i) = 1 };", "*p.add(i) = 1"),
            ("assert!(a, \"b)\\\";\"); next()", "assert!(a, \"b)\\\";\")"),
            ("any_vec::<u8, 4>(), 1)", "any_vec::<u8, 4>()"),
            ("i < len {", "i < len"),
            ("f(')') // why", "f(')')"),
            ("call(\n  1)", "call("),
            ("}\n", "}"),
            ("", ""),
        ] {
            assert_eq!(&text[..expression_length(text)], expression);
        }
    }

    #[test]
    fn assertions_are_told_from_other_panics() {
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
            let (before, after) = text.split_once('@').unwrap();
            assert_eq!(c_destination(before, after), Some(expected), "{text}");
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
            ("let a = if c { @any() } else { 0 };", Used("any()".into())),
        ] {
            let (before, after) = text.split_once('@').unwrap();
            assert_eq!(destination(before, after), Some(expected), "{text}");
        }
        assert_eq!(destination("let a = ", "make!();"), None);
    }
}
