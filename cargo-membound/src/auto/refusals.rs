//! What a suite leaves out after rustc has refused it.

use std::collections::BTreeMap;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};

use super::api::Api;
use super::suite::Suite;

/// Each build drops what rustc has refused, and rustc shows some errors only once others are gone.
/// A suite that is still refused after so many is dropped as a whole.
const MOST_BUILDS: usize = 12;

/// After so many builds an error drops only its harness, so that no new call is tried.
const LAST_TO_BLAME_FUNCTIONS: usize = 4;

/// What the borrow checker says depends on how the arguments were made, and not on the call.
const OF_BORROWS: [&str; 8] = ["E038", "E0499", "E050", "E051", "E052", "E0596", "E0597", "E071"];

/// A constant has failed to evaluate, as `const { assert!(N > 1) }` does in one instance of a function.
const FAILED_CONSTANT: &str = "E0080";

/// Takes all that rustc has said of the suite. False if that changes nothing.
pub fn learn(suite: &mut Suite, api: &Api, messages: &[&Diagnostic], attempt: usize) -> bool {
    let Some(first) = messages.first() else { return false };
    if attempt < MOST_BUILDS {
        if !messages.iter().any(|it| code(it) == FAILED_CONSTANT) {
            let may_blame = attempt < LAST_TO_BLAME_FUNCTIONS;
            let learn_from = |has_learnt, it: &&Diagnostic| {
                let is_of_borrows = OF_BORROWS.iter().any(|start| code(it).starts_with(start));
                refuse_line(suite, it, &it.message, may_blame && !is_of_borrows) || has_learnt
            };
            return messages.iter().fold(false, learn_from);
        }
        if suite.try_next_length() || refuse_instances(suite, api, messages) {
            return true;
        }
    }
    (0..api.functions.len()).for_each(|function| suite.refuse_function(function, &first.message));
    true
}

fn code(message: &Diagnostic) -> &str {
    message.code.as_ref().map_or("", |it| &it.code)
}

/// False unless the message points into a harness.
fn refuse_line(suite: &mut Suite, message: &Diagnostic, error: &str, may_blame: bool) -> bool {
    let file = format!("{}.rs", suite.element.name());
    let mut lines = spans(message).filter(|it| it.file_name == file).map(|it| it.line_start);
    lines.any(|line| suite.refuse(line, error, may_blame))
}

/// rustc points at the constant, and in a note at only one call of its function, which may be in the
/// library too. Dropping that harness would only bring up the next.
fn refuse_instances(suite: &mut Suite, api: &Api, messages: &[&Diagnostic]) -> bool {
    let (mut has_learnt, mut blamed) = (false, BTreeMap::new());
    let (mut error, mut is_repeated) = ("", false);
    for message in messages {
        let function = spans(message).find_map(|span| function_at(api, span));
        if message.level == DiagnosticLevel::Error {
            error = &message.message;
            is_repeated = function.is_some_and(|it| suite.has_refused(it));
        }
        has_learnt |= refuse_line(suite, message, error, true);
        let Some(function) = function else { continue };
        blamed.insert(function, error);
        // Other functions lead to the one that is refused, so the type's arguments are at fault.
        if let Some(owner) = api.functions[function].owner.as_ref().filter(|_| is_repeated) {
            let is_sibling = |&other: &usize| {
                api.functions[other].owner.as_ref().is_some_and(|it| it.head == owner.head)
            };
            blamed.extend((0..api.functions.len()).filter(is_sibling).map(|it| (it, error)));
        }
    }
    for (function, error) in blamed {
        has_learnt |= !suite.has_refused(function);
        suite.refuse_function(function, error);
    }
    has_learnt
}

fn function_at(api: &Api, span: &DiagnosticSpan) -> Option<usize> {
    api.functions.iter().position(|function| {
        let Some((file, lines)) = &function.place else { return false };
        *file == span.file_name && lines.contains(&(span.line_start as u32))
    })
}

/// The primary ones first, each with the places that its macros were called from.
fn spans(diagnostic: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    let mut all: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
    all.sort_by_key(|span| !span.is_primary);
    all.extend(diagnostic.children.iter().flat_map(|child| &child.spans));
    all.into_iter()
        .flat_map(|span| std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span)))
}
