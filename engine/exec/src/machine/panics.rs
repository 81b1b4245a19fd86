//! Which panics are failures, and what a failure that arrives as a panic is called.

use membound_ir::Origin;
use membound_ir::std_name::{self, PANIC_MACHINERY, StdName, is_among};
use membound_term::Cond;

use super::checks::Claim;
use super::control::Exit;
use super::state::Ending;
use super::{Machine, Step, Stop, waivers};
use crate::fault::Fault;
use crate::memory::Reader;
use crate::value::{Pointee, Region, Value};
use crate::{Finding, FindingKind, PanicStrategy, Panics};

/// The compiler calls these itself, for an overflow or an index; no macro does.
const NOT_MACROS: &[StdName] = &[std_name::ARITHMETIC_PANIC, std_name::BOUNDS_PANIC];

/// What `assert!` without a message and `assert_eq!` call, and `panic!` does not.
const ASSERTIONS: &[StdName] = &[std_name::PANIC_WITH_LITERAL, std_name::ASSERT_FAILED];

impl Machine<'_> {
    /// Whether the panic that is starting may turn out to be no failure.
    pub(super) fn panic_may_be_survived(&self) -> bool {
        let is_accepted = || self.options.panics != Panics::Fail && !self.is_own_panic();
        let is_caught = self.catchers > 0 && self.options.panic_strategy == PanicStrategy::Unwind;
        (is_caught || is_accepted()) && !self.contracts.is_in_clause()
    }

    /// Under `may_panic`, whether a macro in the harness's own text is panicking.
    fn is_own_panic(&self) -> bool {
        if self.options.panics != Panics::Accepted {
            return false;
        }
        let codes = self.frames.iter().rev().map(|frame| &frame.code);
        let callers =
            codes.filter(|code| code.origin != Origin::Model).map(|code| self.name(code.symbol));
        let is_within = |name: &str, path: &str| {
            name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        };
        let (harness, mut called) = (self.name(self.entry), "");
        for name in callers {
            if is_among(PANIC_MACHINERY, name) && !is_among(NOT_MACROS, name) {
                called = name;
                continue;
            }
            // A type of the harness's own may panic on purpose, in `clone` or `drop`, to try the
            // code that is checked.
            let is_own_method = name.strip_prefix('<').is_some_and(|it| is_within(it, harness));
            return is_within(name, harness) || is_own_method && is_among(ASSERTIONS, called);
        }
        false
    }

    /// The blocks that an exception points to, one of which is its panic's payload.
    fn payloads(&mut self, exception: Value) -> Vec<Pointee> {
        let Value::Known { object, .. } = exception else { return Vec::new() };
        let Some(object) = self.loaded_entry(object).map(|entry| entry.object.clone()) else {
            return Vec::new();
        };
        let (width, guard, mut blocks) = (self.pointer_width(), self.guard(), Vec::new());
        for offset in (0..object.size.as_int().unwrap_or(0)).step_by(width as usize / 8) {
            let word = Reader::new(&mut self.values, guard).read_known(
                &object.contents,
                offset,
                width / 8,
            );
            let word = self.values.expand(word, width);
            let pointees = self.values.pointees(word, guard).into_iter();
            blocks.extend(pointees.filter(|pointee| pointee.object.region == Region::Heap));
        }
        blocks
    }

    /// The runs in which the panic is the harness's own. One that is resumed is known by its payload.
    fn ownership(&mut self, exception: Value) -> Cond {
        if self.options.panics != Panics::Accepted {
            return Cond::FALSE;
        }
        let payloads = self.payloads(exception);
        if self.is_own_panic() {
            self.own_payloads.extend(payloads.iter().map(|payload| payload.object));
            return Cond::TRUE;
        }
        let own = payloads.iter().filter(|payload| self.own_payloads.contains(&payload.object));
        let own: Vec<Cond> = own.map(|payload| payload.when).collect();
        self.values.any_of(&own)
    }

    pub(super) fn throw(&mut self, exception: Value) -> Stop {
        if self.contracts.is_in_clause() {
            return self.fail(Fault::stated(FindingKind::Panic, "a clause of a contract panics"));
        }
        let is_resumed = self.callers().take(8).any(|name| std_name::RESUME_UNWIND.matches(name));
        // A panic that will be caught says nothing of an earlier one, which may be unwinding
        // around it.
        let is_own = self.ownership(exception);
        if self.catchers == 0 {
            self.state.own_panic = is_own;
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
