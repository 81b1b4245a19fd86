//! Which panics are failures, and gathering the text of one in a replay.

use membound_ir::std_name::{self, PANIC_MACHINERY, StdName, is_among};
use membound_ir::{Function, Inst, Origin};
use membound_term::Cond;
use rustc_hash::FxHashMap;

use super::threads::panic_ends_thread;
use crate::concurrency::ThreadId;
use crate::context::{Context, Ending, Step, Stop};
use crate::diagnosis::{Fault, Rule};
use crate::interp::Interpreter;
use crate::memory::Reader;
use crate::options;
use crate::options::PanicStrategy;
use crate::outcome::FindingKind;
use crate::thread::{Code, Trace};
use crate::value::{Pointee, Region, Value};

/// The compiler calls these itself, for an overflow or an index; no macro does.
const NOT_MACROS: &[StdName] = &[std_name::ARITHMETIC_PANIC, std_name::BOUNDS_PANIC];

/// What `assert!` without a message and `assert_eq!` call, and `panic!` does not.
const ASSERTIONS: &[StdName] = &[std_name::PANIC_WITH_LITERAL, std_name::ASSERT_FAILED];

/// No more lie between whoever raises a panic and the model that reports it.
const PANIC_FRAMES: usize = 5;

#[derive(Default)]
pub struct Panics {
    has_thrown: bool,
    /// The obligation whose message a model is writing, and the runs that it writes for.
    explaining: Option<(usize, Cond)>,
    /// The text of a panic that is about to be thrown.
    text: String,
    /// By thread.
    last_thrown: FxHashMap<ThreadId, (String, Trace)>,
    /// In a replay, the panics that only std's code for threads was there to catch.
    between_threads: Vec<ThreadPanic>,
}

#[derive(Clone)]
pub struct ThreadPanic {
    text: String,
    trace: Trace,
    moment: u64,
}

impl ThreadPanic {
    pub fn into_parts(self) -> (String, Trace, u64) {
        (self.text, self.trace, self.moment)
    }
}

/// Whether the panic that is starting may turn out to be no failure.
pub(super) fn may_be_survived(cx: &Context) -> bool {
    let is_accepted = || cx.options().panics != options::Panics::Fail && !is_own_panic(cx);
    let is_caught =
        cx.thread().would_catch() && cx.options().panic_strategy == PanicStrategy::Unwind;
    // Whoever joins the thread would raise another panic, which is not the harness's own.
    let is_lost = || cx.has_threads() && panic_ends_thread(cx) && is_own_panic(cx);
    // Kani's assertions are checks, which nothing catches.
    let is_check = || {
        cx.thread().callers().take(PANIC_FRAMES).any(|it| cx.name(it.symbol()) == "kani::assert")
    };
    (is_caught && !is_lost() && !is_check() || is_accepted()) && !cx.is_in_clause()
}

/// Under `may_panic`, whether a macro in the harness's own text is panicking.
fn is_own_panic(cx: &Context) -> bool {
    if cx.options().panics != options::Panics::Accepted || cx.overlooks(FindingKind::Panic) {
        return false;
    }
    let callers = cx.thread().callers().filter(|code| code.origin() != Origin::Model);
    let is_within = |name: &str, path: &str| {
        name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    };
    let (harness, mut called) = (cx.name(cx.setup().entry()), "");
    for code in callers {
        let name = cx.name(code.symbol());
        if is_among(PANIC_MACHINERY, name) && !is_among(NOT_MACROS, name) {
            called = name;
            continue;
        }
        // A type of the harness's own may panic on purpose, in `clone` or `drop`, to try the
        // code that is checked.
        let is_nested = is_within(name.strip_prefix('<').unwrap_or(name), harness)
            || is_on_lines_of_harness(cx, code.function()) == Some(true);
        return is_nested && (!name.starts_with('<') || is_among(ASSERTIONS, called));
    }
    false
}

/// An exported function and a method of an outer type have no path that tells where they are written.
fn is_on_lines_of_harness(cx: &Context, function: &Function) -> Option<bool> {
    let harness = cx.program().function(cx.setup().entry()).ok()?;
    let last = harness.code.iter().rposition(|inst| matches!(inst, Inst::Return { .. }))?;
    let [start, own, end] = [harness.location, function.location, harness.locations[last]]
        .map(|location| cx.program().frames(location).pop());
    let (start, own, end) = (start?, own?, end?);
    Some(
        start.file == own.file
            && own.file == end.file
            && start.line < own.line
            && own.line < end.line,
    )
}

/// Whether the panic that is starting is how std reports the misuse of an unsafe function. Its only
/// other panics that cannot unwind are for an unwinding that has to stop.
fn is_broken_precondition(cx: &Context) -> bool {
    let has = |wanted: &[StdName]| {
        let innermost = cx.thread().callers().take(PANIC_FRAMES);
        innermost.into_iter().any(|code| is_among(wanted, cx.name(code.symbol())))
    };
    has(&[std_name::PANIC_NOUNWIND, std_name::PRECONDITION_CHECK])
        && !has(&[std_name::CANNOT_UNWIND, std_name::PANIC_IN_CLEANUP])
}

/// The blocks that an exception points to, one of which is its panic's payload.
fn payloads(cx: &mut Context, exception: Value) -> Vec<Pointee> {
    let Value::Known { object, .. } = exception else { return Vec::new() };
    let Some(object) = cx.loaded_entry(object).map(|entry| entry.object().clone()) else {
        return Vec::new();
    };
    let (width, guard, mut blocks) = (cx.pointer_width(), cx.guard(), Vec::new());
    for offset in (0..object.size().as_int().unwrap_or(0)).step_by(width as usize / 8) {
        let word = Reader::new(cx.values(), guard).read_known(object.contents(), offset, width / 8);
        let word = cx.expand(word, width);
        let pointees = cx.values().pointees(word, guard).into_iter();
        blocks.extend(pointees.filter(|pointee| pointee.object.region == Region::Heap));
    }
    blocks
}

/// The runs in which the panic is the harness's own. One that is resumed is known by its payload.
fn ownership(cx: &mut Context, exception: Value) -> Cond {
    if cx.options().panics != options::Panics::Accepted {
        return Cond::FALSE;
    }
    let mut payloads = payloads(cx, exception);
    if is_own_panic(cx) {
        payloads.iter().for_each(|it| cx.ledger().note_own_payload(it.object));
        return Cond::TRUE;
    }
    payloads.retain(|it| cx.ledger().is_own_payload(it.object));
    cx.any_of(&payloads.iter().map(|payload| payload.when).collect::<Vec<_>>())
}

impl Panics {
    /// Whether a panic was thrown that did not have to be a failure.
    pub fn has_thrown(&self) -> bool {
        self.has_thrown
    }

    /// The first panic of a replay that ended a thread or a scope before that moment.
    pub fn between_threads(&self, until: u64) -> Option<ThreadPanic> {
        self.between_threads.first().filter(|it| it.moment < until).cloned()
    }

    pub(super) fn throw(&mut self, interp: &mut Interpreter, exception: Value) -> Stop {
        let cx = interp.cx();
        self.has_thrown = true;
        if cx.is_in_clause() {
            return cx.fail(Fault::Breaks(Rule::ClausePanics));
        }
        let is_own = ownership(cx, exception);
        // A panic that will be caught says nothing of an earlier one, which may be unwinding
        // around it.
        if !cx.thread().would_catch() {
            cx.state().set_own_panic(is_own);
        }
        let resumes = |code: &Code| std_name::RESUME_UNWIND.matches(cx.name(code.symbol()));
        let is_first = !self.last_thrown.contains_key(&cx.thread_id());
        if cx.is_replay() && (is_first || !cx.thread().callers().take(8).any(resumes)) {
            let (text, trace) = (std::mem::take(&mut self.text), cx.thread().trace());
            let scopes =
                cx.thread().callers().filter(|it| std_name::SCOPE.matches(cx.name(it.symbol())));
            let is_spawned = cx.thread_id() != ThreadId::MAIN;
            if cx.has_threads()
                && cx.thread().catchers() == scopes.count() + usize::from(is_spawned)
            {
                let (text, trace, moment) = (text.clone(), trace.clone(), cx.moment());
                self.between_threads.push(ThreadPanic { text, trace, moment });
            }
            self.last_thrown.insert(cx.thread_id(), (text, trace));
        }
        match cx.options().panic_strategy {
            PanicStrategy::Unwind => interp.throw(exception),
            PanicStrategy::Abort => self.abort(cx),
        }
    }

    /// The process ends here, so no destructor runs and nothing counts as leaked.
    fn abort(&self, cx: &mut Context) -> Stop {
        let is_accepted = cx.options().panics != options::Panics::Fail
            && !is_own_panic(cx)
            && cx.thread().callers().any(|code| code.symbol() == cx.setup().entry());
        let checked = self.fail_by_last(cx, (!is_accepted).into());
        checked.err().unwrap_or_else(|| cx.end(Ending::Panicked))
    }

    /// The runs in which `when` holds fail, by the panic that has just unwound the harness.
    pub fn fail_by_last(&self, cx: &mut Context, when: Cond) -> Step {
        let (text, trace) = self.last_thrown.get(&cx.thread_id()).cloned().unwrap_or_default();
        cx.check_at(trace, when, Fault::Reported(FindingKind::Panic, text))
    }

    /// A search ends here. A replay goes on, for the model to write the message and then stop.
    pub(super) fn begin_failure(&mut self, cx: &mut Context, kind: FindingKind) -> Step {
        let kind = if cx.overlooks(kind) && is_broken_precondition(cx) {
            FindingKind::Precondition
        } else {
            kind
        };
        let fault = Fault::Reported(kind, String::new());
        if !cx.is_replay() || cx.overlooks(kind) {
            return Err(cx.fail(fault));
        }
        self.explaining = Some((cx.ledger().obligations().count(), cx.guard()));
        cx.record_fault(Cond::TRUE, fault);
        Ok(())
    }

    /// Adds to the message of the failure that has begun, or else of the panic about to be thrown.
    pub(super) fn add_to_message(&mut self, cx: &mut Context, text: &str) {
        match self.explaining {
            _ if !cx.is_replay() => {}
            Some((index, runs)) if runs == cx.guard() => {
                cx.ledger().obligations().extend_message(index, text)
            }
            _ => self.text.push_str(text),
        }
    }
}
