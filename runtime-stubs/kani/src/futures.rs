//! Executors that poll until all is done, and ignore wakers.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker};

type Task = Pin<Box<dyn Future<Output = ()>>>;

/// Present during [`block_on_with_spawn`].
static mut TASKS: Option<Vec<State>> = None;

enum State {
    Waiting(Task),
    Running,
    Done,
}

fn with_tasks<T>(action: impl FnOnce(&mut Option<Vec<State>>) -> T) -> T {
    let tasks = &raw mut TASKS;
    // SAFETY: a harness has one thread, and no action polls or drops a task.
    action(unsafe { &mut *tasks })
}

fn with_started<T>(action: impl FnOnce(&mut Vec<State>) -> T) -> T {
    with_tasks(|tasks| action(tasks.as_mut().expect("`spawn` needs `block_on_with_spawn`")))
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

/// Whether the runs in which a strategy picked a finished task may be dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SchedulingAssumption {
    CanAssumeRunning,
    CannotAssumeRunning,
}

pub trait SchedulingStrategy {
    /// The index of the next task to poll.
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption);
}

#[derive(Default)]
pub struct RoundRobin {
    last: usize,
}

impl SchedulingStrategy for RoundRobin {
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption) {
        self.last = (self.last + 1) % num_tasks;
        (self.last, SchedulingAssumption::CannotAssumeRunning)
    }
}

/// Runs `future` and all that is spawned meanwhile, in the order that `strategy` picks.
pub fn block_on_with_spawn<F: Future<Output = ()> + 'static>(
    future: F,
    mut strategy: impl SchedulingStrategy,
) {
    assert!(with_tasks(|tasks| tasks.is_none()), "`block_on_with_spawn` cannot be nested");
    with_tasks(|tasks| *tasks = Some(Vec::new()));
    spawn(future);
    while with_started(|tasks| tasks.iter().any(|state| !matches!(state, State::Done))) {
        let (index, assumption) = strategy.pick_task(with_started(|tasks| tasks.len()));
        let exchange = |state| with_started(|tasks| core::mem::replace(&mut tasks[index], state));
        let mut next = State::Done;
        match exchange(State::Running) {
            State::Waiting(mut task) => {
                if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                    next = State::Waiting(task);
                }
            }
            _ => crate::assume(assumption == SchedulingAssumption::CannotAssumeRunning),
        }
        exchange(next);
    }
    with_tasks(Option::take);
}

pub fn spawn<F: Future<Output = ()> + 'static>(future: F) -> JoinHandle {
    with_started(|tasks| {
        tasks.push(State::Waiting(Box::pin(future)));
        JoinHandle(tasks.len() - 1)
    })
}

/// Ready when its task is done.
pub struct JoinHandle(usize);

impl Future for JoinHandle {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        let is_done = with_started(|tasks| matches!(tasks[self.0], State::Done));
        if is_done { Poll::Ready(()) } else { Poll::Pending }
    }
}

/// Pending once.
pub fn yield_now() -> impl Future<Output = ()> {
    let mut has_yielded = false;
    poll_fn(move |context| {
        context.waker().wake_by_ref();
        if core::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}
