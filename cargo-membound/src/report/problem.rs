//! Findings and reasons in one form, for the formats that tools read.

use membound_exec::FindingKind;

use super::diagnostic::{Diagnostics, starts_command};
use super::model::*;
use super::{Style, printable};

/// The kind and the message of what `--require-coverage-since` finds.
pub const UNREACHED: [&str; 2] = ["unreached", "No harness reached this new unsafe code."];

pub struct Problem<'a> {
    pub harness: &'a HarnessReport,
    /// The harness's name, with its package and target where they are needed.
    pub label: String,
    /// The kind of the finding or the reason.
    pub kind: String,
    pub message: String,
    pub stack: &'a [Frame],
    pub subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Finding(&'a Finding),
    Reason(&'a Reason),
}

impl Style<'_> {
    /// Those of [`Self::all_problems`] that are worth showing.
    pub(super) fn problems<'a>(&self, harness: &'a HarnessReport) -> Vec<Problem<'a>> {
        let is_new =
            |it: &Problem| matches!(it.subject, Subject::Finding(it) if it.same_as.is_none());
        self.all_problems(harness).into_iter().filter(|it| !self.is_brief || is_new(it)).collect()
    }

    /// The findings of a failed harness, or else the reasons.
    pub(super) fn all_problems<'a>(&self, harness: &'a HarnessReport) -> Vec<Problem<'a>> {
        let problem = |kind, message: String, stack: &'a Vec<Frame>, subject| {
            let label = printable(&self.labels.of(harness));
            Problem { harness, label, kind, message, stack, subject }
        };
        let finding = |it: &'a Finding| {
            problem(it.kind.name().to_owned(), it.title(), &it.stack, Subject::Finding(it))
        };
        let reason = |it: &'a Reason| {
            problem(name_of(it.kind), it.message.clone(), &it.stack, Subject::Reason(it))
        };
        match &harness.outcome.findings[..] {
            [] => harness.outcome.reasons.iter().map(reason).collect(),
            findings => findings.iter().map(finding).collect(),
        }
    }

    /// The innermost place in the repository, which a fault in a dependency is not; failing that,
    /// the harness.
    pub(super) fn place(&self, problem: &Problem) -> Frame {
        let is_ours = |frame: &&Frame| {
            frame.line > 0
                && self.sources.is_users(frame)
                && self.sources.in_repository(&frame.file).is_some()
        };
        problem.stack.iter().find(is_ours).cloned().unwrap_or_else(|| {
            let HarnessReport { name, file, line, .. } = problem.harness;
            Frame { function: name.clone(), file: file.clone(), line: *line, column: 0 }
        })
    }

    /// As the human report has it, with colours.
    pub(super) fn diagnostic(&self, problem: &Problem) -> String {
        let diagnostics = Diagnostics { sources: self.sources, verbosity: self.verbosity };
        match problem.subject {
            Subject::Finding(finding) => {
                diagnostics.finding(finding, &problem.label, problem.harness.replay.as_deref())
            }
            Subject::Reason(reason) => diagnostics.reason(reason, &problem.label),
        }
    }

    /// A few lines for a place that shows the source itself.
    pub(super) fn digest(&self, problem: &Problem) -> String {
        const MOST_INPUTS: usize = 12;
        let mut text = format!("{}\n\nHarness: {}", problem.message, problem.label);
        let innermost = self.sources.users_frame(problem.stack);
        if let Some(frame) = innermost.filter(|&frame| *frame != self.place(problem)) {
            text += &format!("\nInside: {} at {}:{}", frame.function, frame.file, frame.line);
        }
        match problem.subject {
            Subject::Finding(finding @ Finding { inputs, aliasing, .. }) => {
                for (event, stack) in finding
                    .history()
                    .filter(|_| aliasing.is_some() || finding.kind == FindingKind::DataRace)
                {
                    let place = self.sources.users_frame(stack);
                    text.extend(
                        place.map(|it| format!("\nNote: {}:{}: {event}", it.file, it.line)),
                    );
                }
                for input in inputs.iter().take(MOST_INPUTS) {
                    text += &format!("\nInput: {input}");
                }
                if inputs.len() > MOST_INPUTS {
                    text += &format!("\n... and {} more inputs", inputs.len() - MOST_INPUTS);
                }
                text.extend(finding.reproducer.iter().map(|it| format!("\nReproducer:\n{it}")));
                text.extend(aliasing.iter().map(|it| format!("\nHelp: {}", it.help)));
                text.extend(problem.harness.replay.iter().map(|it| format!("\nReproduce: {it}")));
            }
            Subject::Reason(reason) => text += &format!("\nHelp: {}", reason.help),
        }
        printable(&text)
    }
}

/// For XML and HTML, in text and in attributes. XML cannot hold control characters in any form.
pub fn escape(text: &str) -> String {
    let mut result = String::new();
    for (offset, character) in text.char_indices() {
        match character {
            _ if starts_command(&result, &text[offset..]) => {
                result += &format!("&#{};", u32::from(character))
            }
            '&' => result += "&amp;",
            '<' => result += "&lt;",
            '>' => result += "&gt;",
            '"' => result += "&quot;",
            '\n' | '\t' => result.push(character),
            '\u{FFFE}' | '\u{FFFF}' => result.extend(character.escape_default()),
            _ if character.is_control() => result.extend(character.escape_default()),
            _ => result.push(character),
        }
    }
    result
}
