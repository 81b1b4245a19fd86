//! Which panics are failures, and what a failure that arrives as a panic is called.

use membound_ir::Origin;
use membound_ir::std_name::{self, PANIC_MACHINERY, StdName, is_among};
use membound_term::Cond;

use super::checks::Claim;
use super::control::Exit;
use super::state::Ending;
use super::{Machine, Step, Stop, waivers};
use crate::fault::Fault;
use crate::value::Value;
use crate::{Finding, FindingKind, PanicStrategy, Panics};

/// The compiler calls these itself, for an overflow or an index; no macro does.
const NOT_MACROS: &[StdName] = &[std_name::ARITHMETIC_PANIC, std_name::BOUNDS_PANIC];

impl Machine<'_> {
    /// Whether the panic that is starting may turn out to be no failure.
    pub(super) fn panic_may_be_survived(&self) -> bool {
        let is_accepted = || self.options.panics != Panics::Fail && !self.is_own_panic();
        let is_caught = self.catchers > 0 && self.options.panic_strategy == PanicStrategy::Unwind;
        (is_caught || is_accepted()) && !self.contracts.is_in_clause()
    }

    /// Under `may_panic`, whether a macro in the harness's own body is panicking.
    fn is_own_panic(&self) -> bool {
        if self.options.panics != Panics::Accepted {
            return false;
        }
        let codes = self.frames.iter().rev().map(|frame| &frame.code);
        let mut callers =
            codes.filter(|code| code.origin != Origin::Model).map(|code| self.name(code.symbol));
        let raiser =
            callers.find(|name| !is_among(PANIC_MACHINERY, name) || is_among(NOT_MACROS, name));
        let rest = raiser.and_then(|name| name.strip_prefix(self.name(self.entry)));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::{closure"))
    }

    pub(super) fn throw(&mut self, exception: Value) -> Stop {
        if self.contracts.is_in_clause() {
            return self.fail(Fault::stated(FindingKind::Panic, "a clause of a contract panics"));
        }
        let is_resumed = self.callers().take(8).any(|name| std_name::RESUME_UNWIND.matches(name));
        // A panic that will be caught says nothing of an earlier one, which may be unwinding
        // around it or be resumed later.
        if self.is_own_panic() {
            self.state.own_panic = Cond::TRUE;
        } else if !is_resumed && self.catchers == 0 {
            self.state.own_panic = Cond::FALSE;
        }
        let trace = self.is_replay().then(|| self.trace());
        if let (Some(history), Some(trace)) = (&mut self.history, trace)
            && (!is_resumed || history.last_panic.1.is_empty())
        {
            history.last_panic = (std::mem::take(&mut history.panic_text), trace);
        }
        if self.options.panic_strategy == PanicStrategy::Abort {
            return self.abort_by_panic();
        }
        self.state.exception = exception;
        self.exits.push(Exit { state: std::mem::take(&mut self.state), results: None });
        self.end(Ending::Moved)
    }

    /// The process ends here, so no destructor runs and nothing counts as leaked.
    fn abort_by_panic(&mut self) -> Stop {
        let is_accepted = self.options.panics != Panics::Fail
            && !self.is_own_panic()
            && self.frames.iter().any(|frame| frame.code.symbol == self.entry);
        let checked = self.fail_by_last_panic((!is_accepted).into());
        checked.err().unwrap_or_else(|| self.end(Ending::Panicked))
    }

    /// The runs in which `when` holds fail, by the panic that has just unwound the harness.
    pub(super) fn fail_by_last_panic(&mut self, when: Cond) -> Step {
        let (text, trace) =
            self.history.as_ref().map(|history| history.last_panic.clone()).unwrap_or_default();
        let recorded = self.ledger.checks.len();
        let checked = self.check(when, || Fault::Stated(FindingKind::Panic, text));
        if let Some(Claim::Explained(evidence)) =
            self.ledger.checks.get_mut(recorded).map(|check| &mut check.claim)
        {
            evidence.trace = trace;
        }
        checked
    }

    /// A search ends here. A replay goes on, for the model to write the message and then stop.
    pub(super) fn begin_failure(&mut self, kind: FindingKind) -> Step {
        let fault = Fault::Stated(kind, String::new());
        if !self.is_replay() {
            return Err(self.fail(fault));
        }
        self.record_fault(Cond::TRUE, fault)?;
        let explaining = Some((self.ledger.checks.len() - 1, self.guard()));
        self.history.get_or_insert_default().explaining = explaining;
        Ok(())
    }

    /// Adds to the message of the failure that has begun, or else of the panic about to be thrown.
    pub(super) fn add_to_message(&mut self, text: &str) {
        let Some(history) = &mut self.history else { return };
        match history.explaining {
            Some((index, runs)) if runs == self.state.guard => {
                if let Claim::Explained(evidence) = &mut self.ledger.checks[index].claim
                    && let Fault::Stated(_, message) = &mut evidence.fault
                {
                    message.push_str(text);
                }
            }
            _ => history.panic_text.push_str(text),
        }
    }
}

/// Tells assertions and std's precondition checks from other panics, and drops the frames that say
/// only how a panic is raised.
pub fn refine(finding: &mut Finding) {
    let machinery =
        finding.stack.iter().take_while(|frame| is_among(PANIC_MACHINERY, &frame.function)).count();
    let dropped: Vec<_> = finding.stack.drain(..machinery).collect();
    if finding.kind != FindingKind::Panic {
        return;
    }
    let is_fatal = dropped.iter().any(|frame| std_name::PANIC_NOUNWIND.matches(&frame.function));
    let checker = finding.stack.first().map_or("", |frame| &frame.function);
    let is_check = is_fatal || std_name::PRECONDITION_CHECK.matches(checker);
    if is_check
        && let Some(broken) = finding.message.strip_prefix("unsafe precondition(s) violated: ")
    {
        finding.kind = waivers::precondition_kind(checker).unwrap_or(FindingKind::Precondition);
        // The paragraph after it is the same advice for every precondition.
        finding.message = broken.split("\n\n").next().unwrap_or_default().to_owned();
    } else if finding.message.starts_with("assertion failed")
        || dropped.iter().any(|frame| std_name::ASSERT_FAILED.matches(&frame.function))
    {
        finding.kind = FindingKind::Assertion;
    } else if finding.message.is_empty() {
        finding.message = "a panic without a message".to_owned();
    }
}
