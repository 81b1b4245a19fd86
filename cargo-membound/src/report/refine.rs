//! What only the source text can add to an outcome.

use membound_exec::{Circumstance, FindingKind};
use membound_ir::std_name::{PANIC_MACHINERY, is_among};

use super::syntax::Destination;
use super::{Finding, Frame, Input, Outcome, Sources};

impl Outcome {
    /// Names inputs, tells assertions from other panics, and shortens paths.
    pub fn consult_sources(&mut self, sources: &Sources) {
        self.frames_mut().for_each(|frame| sources.recount_column(frame));
        for finding in self.findings.iter_mut().chain(&mut self.notes) {
            if is_failed_assertion(finding, sources) {
                finding.kind = FindingKind::Assertion;
            }
            if finding.is_check_of_debug_build(sources) {
                finding.depends_on.push(Circumstance::Profile);
            }
            finding.inputs.iter_mut().for_each(|input| name_input(input, sources));
        }
        self.frames_mut().for_each(|frame| sources.shorten(&mut frame.file));
    }
}

impl Finding {
    /// A division that overflows panics in every build.
    fn is_check_of_debug_build(&self, sources: &Sources) -> bool {
        let operation = self
            .message
            .strip_prefix("attempt to ")
            .and_then(|it| it.strip_suffix(" with overflow"));
        let code = self.stack.first().and_then(|frame| sources.position(frame));
        match self.kind {
            FindingKind::Panic => {
                operation.is_some_and(|it| !["divide", "calculate the remainder"].contains(&it))
            }
            FindingKind::Assertion => {
                code.is_some_and(|it| it.line()[1].starts_with("debug_assert"))
            }
            _ => false,
        }
    }
}

/// An `assert!` with a message of its own compiles to the same code as `panic!`.
fn is_failed_assertion(finding: &Finding, sources: &Sources) -> bool {
    let raises = |frame: &&Frame| !is_among(PANIC_MACHINERY, &frame.function);
    let asserts = |frame: &Frame| {
        let position = sources.position(frame).filter(|_| sources.is_users(frame));
        frame.function == "kani::assert" || position.is_some_and(|position| position.is_assertion())
    };
    finding.kind == FindingKind::Panic && finding.stack.iter().find(raises).is_some_and(asserts)
}

/// Follows the value out of helpers that only return it, to the `let` that names it.
fn name_input(input: &mut Input, sources: &Sources) {
    let Some(caller) = input.stack.iter().position(|frame| sources.is_users(frame)) else { return };
    for depth in caller..input.stack.len() {
        let frame = Some(&input.stack[depth]).filter(|frame| sources.is_users(frame));
        let Some(position) = frame.and_then(|frame| sources.position(frame)) else { return };
        match position.destination() {
            Some(Destination::Bound(name) | Destination::Used(name)) => {
                input.name = name;
                input.stack.drain(..depth);
                return;
            }
            Some(Destination::Returned) => {}
            None => return,
        }
    }
}
