//! Comparing a path as a harness spells it with a demangled name. Type arguments are left out.

/// Without the spaces that printing tokens puts in.
pub fn tidy(path: &str) -> String {
    let pieces = path.split(" as ").map(|piece| piece.split_whitespace().collect::<String>());
    pieces.collect::<Vec<_>>().join(" as ")
}

/// As [`tidy`], with the name of the harness's crate in the place of a leading `crate`.
pub fn rooted(path: &str, harness: &str) -> String {
    let path = tidy(path);
    match (path.strip_prefix("crate::"), harness.trim_start_matches('<').split_once("::")) {
        (Some(rest), Some((root, _))) => format!("{root}::{rest}"),
        _ => path,
    }
}

/// Whether the path, as an attribute spells it, is that of the function.
pub fn names(path: &str, demangled: &str) -> bool {
    let last = demangled.contains(Path::parse(path).rest.last().map_or("", String::as_str));
    last && Path::parse(path).names(&Path::parse(demangled))
}

/// As [`names`], but a method's type must have all of the path's modules, and no trait may stand between.
pub fn names_exactly(path: &str, demangled: &str) -> bool {
    names(path, demangled)
        && (!demangled.starts_with('<')
            || segments(&demangled.replace(['<', '>'], "")).ends_with(&segments(path)))
}

/// As [`names`], or the function has the path's last segment, and is generic or a method of a type that
/// has no name.
pub fn is_namesake(path: &str, demangled: &str) -> bool {
    let theirs = Path::parse(demangled);
    let may_be_meant = match theirs.owner {
        Some(_) => demangled.starts_with("<*") || demangled.starts_with("<["),
        None => demangled.contains('<'),
    };
    names(path, demangled) || may_be_meant && Path::parse(path).rest.last() == theirs.rest.last()
}

/// Whether the two are instances of one function.
pub fn differ_only_in_arguments(one: &str, other: &str) -> bool {
    without_arguments(one) == without_arguments(other)
}

/// What is between the leading angle brackets, and what follows them.
fn without_arguments(text: &str) -> (String, String) {
    let qualifier_depth = i32::from(text.starts_with('<'));
    let (mut qualifier, mut rest, mut depth) = (String::new(), String::new(), 0);
    for character in text.replace("->", "").chars() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ if depth == 0 => rest.push(character),
            _ if depth == qualifier_depth && rest.is_empty() => qualifier.push(character),
            _ => {}
        }
    }
    (qualifier, rest)
}

/// `<OWNER as TRAIT>::REST`, with only the last segment of the first two, since they may be imported.
struct Path {
    owner: Option<String>,
    of_trait: Option<String>,
    rest: Vec<String>,
}

impl Path {
    fn parse(text: &str) -> Path {
        let (qualifier, rest) = without_arguments(text);
        let mut qualifiers = qualifier.split(" as ").map(|part| segments(part).pop());
        Path {
            owner: qualifiers.next().flatten(),
            of_trait: qualifiers.next().flatten(),
            rest: segments(&rest),
        }
    }

    fn names(&self, function: &Path) -> bool {
        if self.owner.is_some() {
            return (&self.owner, &self.rest) == (&function.owner, &function.rest)
                && (self.of_trait.is_none() || self.of_trait == function.of_trait);
        }
        let before_rest = self.rest.strip_suffix(&function.rest[..]).and_then(<[String]>::last);
        let lacks_owner = function.owner.is_some() && function.rest == self.rest;
        !self.rest.is_empty() && function.rest.ends_with(&self.rest) && !lacks_owner
            || before_rest.is_some()
                && [&function.owner, &function.of_trait].iter().any(|it| it.as_ref() == before_rest)
    }
}

fn segments(path: &str) -> Vec<String> {
    let is_name =
        |segment: &&str| !["", "crate", "$crate", "self", "super", "Self"].contains(segment);
    path.split("::").filter(is_name).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_name_functions_by_their_ends() {
        for (path, function, is_named) in [
            ("largest :: < _ >", "demo::order::largest::<fn() -> u8>", true),
            ("crate::order::largest", "demo::order::largest", true),
            ("other::largest", "demo::order::largest", false),
            ("largest", "demo::order::largest::{closure#0}", false),
            ("largest", "demo::second_largest", false),
            ("export::Stack::<_>::push", "<demo::inner::Stack<u8>>::push", true),
            ("Queue::push", "<demo::Stack<demo::Queue>>::push", false),
            ("Push::push", "<demo::Stack as demo::Push<u8>>::push", true),
            ("< Stack < _ > as Push >::push", "<demo::Stack<u8> as demo::Push>::push", true),
            ("<Stack as Other>::push", "<demo::Stack as demo::Push>::push", false),
            ("<Stack<_>>::push", "demo::push", false),
            ("push", "<demo::Stack<u8>>::push", false),
            ("", "demo::push", false),
        ] {
            assert_eq!(names(&tidy(path), function), is_named, "{path} and {function}");
        }
    }
}
