//! Finds the bodies of the functions in a file of C or C++, without preprocessing it.

use std::collections::BTreeSet;

use super::regions::Region;

/// What may stand between a function's parameters and its body.
const QUALIFIERS: [&str; 4] = ["const", "noexcept", "override", "final"];

pub fn find(text: &str) -> Vec<Region> {
    let (code, mut regions) = (only_code(text), Vec::new());
    // The body in progress, with how many braces are open in it.
    let mut open: Option<(Region, u32)> = None;
    let mut line = 1;
    for (offset, character) in code.char_indices() {
        match (character, &mut open) {
            ('\n', _) => line += 1,
            ('{', None) if follows_parameters(&code[..offset]) => {
                open = Some((Region { lines: BTreeSet::new(), scope: line..=line }, 1));
            }
            ('{', Some((_, depth))) => *depth += 1,
            ('}', Some((region, 1))) => {
                region.scope = *region.scope.start()..=line;
                regions.extend(open.take().map(|(region, _)| region));
            }
            ('}', Some((_, depth))) => *depth -= 1,
            (_, Some((region, _))) if character.is_alphanumeric() => {
                region.lines.insert(line);
            }
            _ => {}
        }
    }
    regions
}

fn follows_parameters(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with(')')
        || QUALIFIERS.iter().filter_map(|word| before.strip_suffix(word)).any(follows_parameters)
}

/// The same lines without comments, directives and literals. Of a conditional whose branches each open
/// a brace, only the first is kept.
fn only_code(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    // For each conditional around this place, where it starts in `code` and whether the branch is left out.
    let mut conditionals: Vec<(usize, bool)> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let to_line_end =
            || rest.match_indices('\n').map(|it| it.0).find(|&end| !rest[..end].ends_with('\\'));
        let skipped = match first {
            '/' if rest.starts_with("/*") => {
                Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
            }
            '/' if rest.starts_with("//") => Some(to_line_end().unwrap_or(rest.len())),
            '#' => Some(to_line_end().unwrap_or(rest.len())),
            '"' | '\'' => literal_length(rest, first),
            _ => None,
        };
        match (first, rest[first.len_utf8()..].trim_start().get(..2)) {
            ('#', Some("if")) => conditionals.push((code.len(), false)),
            ('#', Some("el")) => {
                conditionals.last_mut().into_iter().for_each(|(start, is_left_out)| {
                    *is_left_out |=
                        code[*start..].matches('{').count() != code[*start..].matches('}').count();
                })
            }
            ('#', Some("en")) => drop(conditionals.pop()),
            _ => {}
        }
        let (piece, after) = rest.split_at(skipped.unwrap_or(first.len_utf8()));
        let is_kept = skipped.is_none() && conditionals.iter().all(|it| !it.1);
        code.extend(piece.chars().filter(|&it| is_kept || it == '\n'));
        rest = after;
    }
    code
}

/// None if it does not end on its line, as a separator of digits does not.
fn literal_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (_, '\n') => return None,
            (offset, character) if character == quote => return Some(offset + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    /// The lines marked `//!!` must be exactly those found.
    #[test]
    fn finds_bodies_and_nothing_else() {
        let text = r#"
            #define BODY(x) { \
                x; }
            struct s { int a; } table[] = { { 1 } };
            int f(int a) /* { */
            {
                puts("}\"}"); //!!
            #if A
                if (a) { //!!
            #else
                if (!a) {
            #endif
                    a = '}'; //!!
                }
            }
            namespace n { struct t { int g() const { return 1; } }; } //!!
        "#;
        let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("//!!"));
        let found: Vec<_> = super::find(text).into_iter().flat_map(|region| region.lines).collect();
        assert_eq!(found, marked.map(|(_, number)| number).collect::<Vec<u32>>());
    }
}
