//! What rustc said of the crate at earlier attempts. The command's `build/kani/retries.rs` passes it on.

use proc_macro::Span;

/// Each line has a subject, a kind and a text, apart by tabs. For an attribute without its spaces, the
/// kind is an error's code, or `instance`. For `FILE:LINE` it is `line`.
const VARIABLE: &str = "MEMBOUND_KANI_REFUSED";

fn entries(wanted: impl Fn(&str, &str) -> bool) -> Vec<(String, String)> {
    let all = std::env::var(VARIABLE).unwrap_or_default();
    let entry = |line: &str| {
        let (subject, rest) = line.split_once('\t')?;
        let (kind, text) = rest.split_once('\t')?;
        wanted(subject, kind).then(|| (kind.to_owned(), text.to_owned()))
    };
    all.lines().filter_map(entry).collect()
}

fn this_attribute() -> String {
    Span::call_site().source_text().unwrap_or_default().split_whitespace().collect()
}

/// The code and the message of each error in the attribute that is being expanded.
pub fn errors() -> Vec<(String, String)> {
    let attribute = this_attribute();
    entries(|subject, kind| subject == attribute && kind != "instance")
}

/// The paths of the crate's functions that have the name which that attribute stubs.
pub fn instances() -> Vec<String> {
    let attribute = this_attribute();
    entries(|subject, kind| subject == attribute && kind == "instance")
        .into_iter()
        .map(|it| it.1)
        .collect()
}

/// The first error in these lines that no attribute is to blame for.
pub fn error_within(span: Span) -> Option<String> {
    let is_within = |place: &str| {
        let (file, line) = place.rsplit_once(':')?;
        Some(
            file == span.file()
                && (span.start().line()..=span.end().line()).contains(&line.parse().ok()?),
        )
    };
    entries(|subject, kind| kind == "line" && is_within(subject) == Some(true))
        .into_iter()
        .next()
        .map(|it| it.1)
}
