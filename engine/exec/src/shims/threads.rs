//! The primitives about threads: questions that are answered here, and requests to the scheduler.

use membound_ir::std_name::{self, StdName, is_among};
use membound_ir::{Origin, SourceFrame};

use super::arguments::Arguments;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::options::Panics;
use crate::thread::Code;
use crate::value::Value;

/// What a model asks of the scheduler. The models' `engine.rs` describes each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Spawn,
    EndThread,
    OutliveOthers,
    BeginThreads,
    TriedInVain,
    CouldTimeOut,
    LeaveToOtherExecution,
    Alternative,
    WakesSpuriously,
    FutexQueue,
}

impl Request {
    pub(super) fn named(name: &str) -> Option<Request> {
        Some(match name {
            "membound_spawn" => Request::Spawn,
            "membound_end_thread" => Request::EndThread,
            "membound_outlive_others" => Request::OutliveOthers,
            "membound_begin_threads" => Request::BeginThreads,
            "membound_tried_in_vain" => Request::TriedInVain,
            "membound_could_time_out" => Request::CouldTimeOut,
            "membound_leave_to_other_execution" => Request::LeaveToOtherExecution,
            "membound_alternative" => Request::Alternative,
            "membound_wakes_spuriously" => Request::WakesSpuriously,
            "membound_futex_queue" => Request::FutexQueue,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Inquiry {
    ThreadLocal,
    HasThreads,
    Number,
    IsAtomicOfStd,
    IsCalledByStd,
    IsWithin(StdName),
    PanicEndsThread,
    PanicsAreFailures,
    HasCleanups,
    LeaveCallers,
    LocksStreams,
    MayHoldStream,
    NeedsToken,
}

impl Inquiry {
    pub fn named(name: &str) -> Option<Inquiry> {
        Some(match name {
            "membound_thread_local" => Inquiry::ThreadLocal,
            "membound_has_threads" => Inquiry::HasThreads,
            "membound_thread_number" => Inquiry::Number,
            "membound_is_atomic_of_std" => Inquiry::IsAtomicOfStd,
            "membound_is_called_by_std" => Inquiry::IsCalledByStd,
            "membound_is_in_condvar" => Inquiry::IsWithin(std_name::CONDVAR),
            "membound_is_in_park_timeout" => Inquiry::IsWithin(std_name::PARK_TIMEOUT),
            "membound_is_in_scope_itself" => Inquiry::IsWithin(std_name::SCOPE),
            "membound_is_in_scoped_spawn" => Inquiry::IsWithin(std_name::SPAWN_SCOPED),
            "membound_panics_are_failures" => Inquiry::PanicsAreFailures,
            "membound_has_cleanups" => Inquiry::HasCleanups,
            "membound_leave_callers" => Inquiry::LeaveCallers,
            "membound_locks_streams" => Inquiry::LocksStreams,
            "membound_may_hold_stream" => Inquiry::MayHoldStream,
            "membound_needs_token" => Inquiry::NeedsToken,
            "membound_panic_ends_thread" => Inquiry::PanicEndsThread,
            _ => return None,
        })
    }

    pub fn answer(self, gate: &mut Gate, arguments: &Arguments) -> Step<Value> {
        let cx = gate.cx();
        let is_so = match (self, arguments.values()) {
            (Inquiry::ThreadLocal, &[global]) => {
                return cx.thread_local(global).ok_or_else(|| arguments.unexpected(cx));
            }
            (Inquiry::Number, []) => return Ok(Value::int(cx.thread_id().0.into())),
            (Inquiry::HasThreads, []) => cx.has_threads(),
            (Inquiry::IsAtomicOfStd, []) => is_atomic_of_std(cx),
            (Inquiry::IsCalledByStd, []) => callers(cx).next().is_some_and(|it| it.is_std),
            (Inquiry::IsWithin(name), []) => {
                callers(cx).take_while(|it| it.is_std).any(|it| name.matches(&it.function))
            }
            (Inquiry::PanicsAreFailures, []) => cx.options().panics == Panics::Fail,
            (Inquiry::PanicEndsThread, []) => panic_ends_thread(cx),
            (Inquiry::HasCleanups, []) => cx.thread().has_cleanups(),
            (Inquiry::LocksStreams, []) => cx.has_threads() && cx.refinements().locks_streams(),
            (Inquiry::MayHoldStream, []) => cx.refinements().lock_streams().map(|()| true)?,
            (Inquiry::NeedsToken, []) => cx.refinements().let_channels_park().map(|()| true)?,
            (Inquiry::LeaveCallers, []) => {
                gate.end_slots_of_callers();
                true
            }
            _ => return Err(arguments.unexpected(cx)),
        };
        Ok(Value::int(is_so.into()))
    }
}

/// Innermost first, with those that were inlined, and without the models.
fn callers(cx: &Context) -> impl Iterator<Item = SourceFrame> {
    let frames =
        cx.thread().positions().filter(|(frame, _)| frame.code().origin() != Origin::Model);
    frames.flat_map(|(frame, pc)| {
        let code = frame.code();
        let mut frames = cx.program().frames(code.location_near(pc));
        frames.pop();
        let function = cx.name(code.symbol()).to_owned();
        frames.push(SourceFrame { function, is_std: cx.is_of_std(code), ..SourceFrame::default() });
        frames
    })
}

pub fn is_atomic_wrapper(function: &str) -> bool {
    is_among(&[std_name::ATOMIC_FUNCTION, std_name::ATOMIC_METHOD], function)
}

/// Whether the atomic operation in progress was called by std, as for a lock or an `Arc`.
pub fn is_atomic_of_std(cx: &Context) -> bool {
    let is_user =
        |code: &&Code| code.origin() != Origin::Model && !is_atomic_wrapper(cx.name(code.symbol()));
    cx.thread().callers().find(is_user).is_some_and(|code| cx.is_of_std(code))
}

pub fn is_printing(cx: &Context) -> bool {
    let models = cx.thread().callers().filter(|code| code.origin() == Origin::Model);
    models
        .map(|code| cx.name(code.symbol()))
        .any(|it| is_among(&[std_name::PRINT, std_name::EPRINT], it))
}

/// Whether what would catch a panic here is std's own code at the start of a spawned thread.
pub(super) fn panic_ends_thread(cx: &Context) -> bool {
    let is_root = |code: &Code| std_name::THREAD_START.matches(cx.name(code.symbol()));
    cx.thread().catchers() == 1 && cx.thread().callers().any(is_root)
}
