//! One finding or reason, drawn as rustc draws an error.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use membound_exec::FindingKind;

use super::model::*;
use super::{Sources, schedule};
use crate::shell::Verbosity;

/// Without `-v`, longer lists of frames or inputs lose their middle.
const MOST_LINES: usize = 16;

pub struct Diagnostics<'a> {
    pub sources: &'a Sources,
    pub verbosity: Verbosity,
}

impl Diagnostics<'_> {
    /// `replay` is the command that runs it natively, if there is one.
    pub fn finding(&self, finding: &Finding, harness: &str, replay: Option<&str>) -> String {
        let message = printable(&finding.title());
        let (headline, details) = message.split_once('\n').unwrap_or((&message, ""));
        let title = Level::ERROR.primary_title(headline).id(finding.kind.name());
        let mut main = self.at(Group::with_title(title), &finding.stack, label(finding.kind));
        if !details.is_empty() {
            main = main.element(Level::NOTE.message(format!("the message goes on:\n{details}")));
        }
        main = main.element(Level::NOTE.message(self.stack(&finding.stack, harness)));
        if !finding.inputs.is_empty() {
            main = main.element(Level::NOTE.message(self.inputs(&finding.inputs)));
        }
        if !finding.schedule.is_empty() {
            let list =
                self.list("on this schedule:".to_owned(), schedule::lines(&finding.schedule));
            main = main.element(Level::NOTE.message(list));
        }
        let steps =
            (self.verbosity >= Verbosity::Verbose).then(|| self.sources.step_lines(finding));
        if let Some(steps) = steps.filter(|steps| !steps.is_empty()) {
            let list = self.list("the steps that lead there:".to_owned(), steps);
            main = main.element(Level::NOTE.message(list));
        }

        let mut groups = vec![main];
        for (text, stack) in finding.history() {
            if self.sources.users_frame(stack).is_some() {
                let note = Group::with_title(Level::NOTE.secondary_title(text));
                let calls =
                    std::ptr::eq(stack, &finding.racing[..]).then(|| self.stack(stack, harness));
                groups.push(
                    self.at(note, stack, "").elements(calls.map(|it| Level::NOTE.message(it))),
                );
            }
        }
        if let Some(aliasing) = &finding.aliasing {
            groups.push(Group::with_title(Level::HELP.secondary_title(&aliasing.help)));
        }
        if let Some(source) = &finding.reproducer {
            let title = "this test in safe Rust has the fault; save it in `tests/`";
            groups.push(
                Level::HELP
                    .secondary_title(title)
                    .element(Level::NOTE.no_name().message(printable(source))),
            );
        }
        if let Some(command) = replay {
            let caveat = if finding.schedule.is_empty() { "" } else { ", though on any schedule" };
            let help = printable(&format!("`{command}` runs it natively{caveat}"));
            groups.push(Group::with_title(Level::HELP.secondary_title(help)));
        }
        Renderer::styled().render(&groups)
    }

    pub fn reason(&self, reason: &Reason, harness: &str) -> String {
        let title =
            Level::WARNING.primary_title(printable(&reason.message)).id(name_of(reason.kind));
        let group = self
            .at(Group::with_title(title), &reason.stack, "")
            .element(Level::NOTE.message(self.stack(&reason.stack, harness)))
            .element(Level::HELP.message(printable(&reason.help)));
        Renderer::styled().render(&[group])
    }

    /// Adds the line of the user's code that is innermost in the stack.
    fn at<'a>(&self, group: Group<'a>, stack: &'a [Frame], label: &'a str) -> Group<'a> {
        let Some(frame) = self.sources.users_frame(stack) else { return group };
        let Some(position) = self.sources.position(frame) else {
            let origin = Origin::path(&frame.file).line(frame.line as usize);
            return group.element(origin.char_column(frame.column as usize));
        };
        let [lead, expression, rest] = position.line();
        let span = lead.len()..lead.len() + expression.len();
        let label = Some(label).filter(|label| !label.is_empty());
        let snippet = Snippet::source(format!("{lead}{expression}{rest}"))
            .path(&frame.file)
            .line_start(frame.line as usize)
            .annotation(AnnotationKind::Primary.span(span).label(label));
        group.element(snippet)
    }

    fn stack(&self, stack: &[Frame], harness: &str) -> String {
        let is_shown =
            |frame: &Frame| self.verbosity >= Verbosity::Verbose || self.sources.is_users(frame);
        let mut lines = Vec::new();
        for run in stack.chunk_by(|inner, outer| !is_shown(inner) && !is_shown(outer)) {
            // The outermost of std's frames is the function that the user's code called.
            let Some(frame @ Frame { function, file, line, column }) = run.last() else { continue };
            lines.push(match run.len() - 1 {
                _ if is_shown(frame) && *line == 0 => function.clone(),
                _ if is_shown(frame) && *column == 0 => format!("{function} at {file}:{line}"),
                _ if is_shown(frame) => format!("{function} at {file}:{line}:{column}"),
                0 => function.clone(),
                1 => format!("{function} (and 1 frame inside it)"),
                inside => format!("{function} (and {inside} frames inside it)"),
            });
        }
        if lines.is_empty() {
            return format!("in harness `{harness}`");
        }
        self.list(format!("in harness `{harness}`, innermost call first:"), lines)
    }

    fn inputs(&self, inputs: &[Input]) -> String {
        let line = |input: &Input| {
            let place = self.sources.users_frame(&input.stack);
            let place = place.map(|frame| format!("  // {}:{}", frame.file, frame.line));
            format!("{input}{}", place.unwrap_or_default())
        };
        self.list("with the inputs:".to_owned(), inputs.iter().map(line).collect())
    }

    fn list(&self, heading: String, mut lines: Vec<String>) -> String {
        if lines.len() > MOST_LINES + 1 && self.verbosity < Verbosity::Verbose {
            let middle = MOST_LINES / 2..lines.len() - MOST_LINES / 2;
            let gap = format!("... {} more, which -v shows", middle.len());
            lines.splice(middle, [gap]);
        }
        printable(&lines.iter().fold(heading, |text, line| format!("{text}\n  {line}")))
    }
}

/// Whether a CI runner would take a line that goes on like this for a command to it.
pub(super) fn starts_command(before: &str, rest: &str) -> bool {
    rest.starts_with("##[")
        || rest.starts_with("::")
            && before.rsplit('\n').next().is_some_and(|it| it.trim().is_empty())
}

/// Text from the checked program must not steer the terminal, or a CI runner.
pub fn printable(text: &str) -> String {
    let mut result = String::new();
    for (offset, character) in text.char_indices() {
        if starts_command(&result, &text[offset..]) {
            result.extend([character, '\\']);
        } else if character.is_control() && character != '\n' {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}

/// What goes beside the underlined code.
fn label(kind: FindingKind) -> &'static str {
    use FindingKind::*;
    match kind {
        OutOfBounds => "this access is outside its allocation",
        NullDereference => "the pointer is null here",
        UseAfterFree => "the memory is gone by now",
        DoubleFree => "freed again here",
        InvalidFree => "freed here",
        Leak => "allocated here and never freed",
        Assertion => "this assertion can fail",
        Panic => "this can panic",
        MissingPanic => "no run of this harness panics",
        Contract => "the contract is broken here",
        Deadlock => "this waits for ever",
        NonTermination => "this never ends",
        _ => "undefined behaviour here",
    }
}
