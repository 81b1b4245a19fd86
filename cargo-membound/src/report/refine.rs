//! What only the source text can add to an outcome.

use membound_exec::FindingKind;

use super::syntax::{self, Destination};
use super::{Finding, Frame, Input, Outcome, Sources};

impl Outcome {
    /// Names inputs, tells assertions from other panics, and shortens paths.
    pub fn consult_sources(&mut self, sources: &Sources) {
        let shorten = |stack: &mut [Frame]| {
            stack.iter_mut().for_each(|frame| sources.shorten(&mut frame.file));
        };
        for finding in &mut self.findings {
            if is_failed_assertion(finding, sources) {
                finding.kind = FindingKind::Assertion;
            }
            for input in &mut finding.inputs {
                name_input(input, sources);
                shorten(&mut input.stack);
            }
            finding.steps.iter_mut().for_each(|step| sources.shorten(&mut step.frame.file));
            shorten(&mut finding.stack);
            shorten(&mut finding.allocated);
            shorten(&mut finding.freed);
        }
        self.reasons.iter_mut().for_each(|reason| shorten(&mut reason.stack));
        self.covers.iter_mut().for_each(|cover| shorten(&mut cover.stack));
    }
}

/// An `assert!` with a message of its own compiles to the same code as `panic!`.
fn is_failed_assertion(finding: &Finding, sources: &Sources) -> bool {
    const MACHINERY: [&str; 3] = ["core::panicking::", "std::panicking::", "std::rt::"];
    let raises = |frame: &&Frame| !MACHINERY.iter().any(|path| frame.function.starts_with(path));
    finding.kind == FindingKind::Panic
        && (finding.stack.iter().find(raises))
            .filter(|frame| sources.is_users(frame))
            .and_then(|frame| sources.position(frame))
            .is_some_and(|position| syntax::is_assertion(position.after()))
}

/// Follows the value out of helpers that only return it, to the `let` that names it.
fn name_input(input: &mut Input, sources: &Sources) {
    let Some(caller) = input.stack.iter().position(|frame| sources.is_users(frame)) else { return };
    for depth in caller..input.stack.len() {
        let frame = Some(&input.stack[depth]).filter(|frame| sources.is_users(frame));
        let Some(position) = frame.and_then(|frame| sources.position(frame)) else { return };
        match syntax::destination(position.before(), position.after()) {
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
