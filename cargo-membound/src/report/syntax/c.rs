//! Reading the text of C and C++ around a position.

use super::{Destination, one_line};

/// The length of the expression that starts the line.
pub fn expression_length(line: &str) -> usize {
    let ends = |rest: &str| {
        rest.starts_with([';', ',']) || rest.starts_with("//") || rest.starts_with(" {")
    };
    scan(line, ends).unwrap_or(line.len())
}

/// The length of the call that starts `text`.
fn call_length(text: &str) -> Option<usize> {
    let arguments = text
        .trim_start_matches(|c: char| c.is_alphanumeric() || "_:".contains(c))
        .strip_prefix('(')?;
    Some(text.len() - arguments.len() + scan(arguments, |_| false)? + 1)
}

/// The first offset outside brackets and literals where `ends` holds or a bracket closes.
fn scan(text: &str, ends: impl Fn(&str) -> bool) -> Option<usize> {
    let (mut depth, mut characters) = (0usize, text.char_indices());
    while let Some((offset, character)) = characters.next() {
        match character {
            _ if depth == 0 && ends(&text[offset..]) => return Some(offset),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 0 => return Some(offset),
            ')' | ']' | '}' => depth -= 1,
            '"' | '\'' => {
                while let Some((_, inside)) = characters.next().filter(|&(_, c)| c != character) {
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

/// Reads the call that starts `after`, and the text `before` it.
pub fn destination(before: &str, after: &str) -> Option<Destination> {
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
