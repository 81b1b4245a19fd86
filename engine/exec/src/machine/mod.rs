//! One pass over a harness: the interpreter, with its events answered.
//!
//! The machine is a value that is run in stretches. It waits for its turn wherever it uses up work.

mod bounds;
mod cycles;
mod lifecycle;
mod snapshot;
mod threads;

use cycles::Cycles;
use lifecycle::Lifecycle;
use membound_ir::LoopId;
use threads::Threads;

use crate::access::Gate;
use crate::context::{Context, Step, survive};
use crate::interp::{Event, Interpreter, Policy};
use crate::options::Termination;
use crate::shims::{Shims, Source};
use crate::thread::Thread;
pub use lifecycle::Stage;
pub use snapshot::{Snapshot, changes_besides_data, is_not_covered, read_under};
pub use threads::Note;

pub struct Machine<'p> {
    interp: Interpreter<'p>,
    shims: Shims,
    lifecycle: Lifecycle,
    cycles: Cycles,
    threads: Threads,
    plan: Plan,
}

/// How a pass explores.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub policy: Policy,
    pub loops: Loops,
    /// The most iterations of a loop that depend on the inputs, unless the user gave a bound.
    pub budget: u64,
    /// The most in one schedule; any number if absent.
    pub preemptions: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loops {
    Unrolled,
    /// Unrolled for at most this many iterations that depend on the inputs, whatever the budget.
    Shallow(u64),
    /// Summarised if more than this many depend on them.
    Summarised {
        after: u32,
    },
    /// Long loops and deep calls go by the shape of the heap.
    Folded {
        /// Whether blocks that several others point to are taken to form a DAG.
        shares: bool,
    },
}

impl Loops {
    pub fn are_folded(self) -> bool {
        matches!(self, Loops::Folded { .. })
    }

    /// Whether a state may stand for others.
    pub fn are_generalised(self) -> bool {
        matches!(self, Loops::Summarised { .. } | Loops::Folded { .. })
    }
}

/// A point of the program to come back to, with another state.
pub struct Bookmark {
    /// Suspended.
    thread: Thread,
    stage: Stage,
}

impl Bookmark {
    pub fn stage(&self) -> &Stage {
        &self.stage
    }
}

/// Why [`Machine::run`] has returned. It can be run again, unless it has finished.
pub enum Pause {
    /// Every state has ended.
    Finished,
    /// Some work has been done, or an obligation is urgent.
    Checkpoint,
    /// Only if loops are summarised. Either the state is ended, or [`Machine::repeat`] is called.
    BackEdge(LoopId),
    EndOfRange,
    /// These two only if loops are folded. Either the state is ended, or [`Machine::recurse`] is called.
    Recursion,
    /// The interpreter has the states that have left a frame which was awaited.
    Returned,
}

impl<'p> Machine<'p> {
    pub fn new(mut cx: Context<'p>, plan: Plan, source: Source) -> Machine<'p> {
        let (lifecycle, options) = (Lifecycle::new(&mut cx), cx.options());
        let looks_at_every_loop = options.unwind.is_some()
            || options.termination == Termination::Required
            || plan.loops.are_generalised();
        if matches!(plan.loops, Loops::Summarised { .. }) {
            cx.values().reading().hide_lanes();
        }
        let mut interp = Interpreter::new(Gate::new(cx), plan.policy);
        if looks_at_every_loop {
            interp.report_every_back_edge();
        }
        if plan.loops.are_folded() {
            interp.gate().monitors().folds().activate();
        }
        let (shims, threads) = (Shims::new(source), Threads::new(plan.preemptions));
        Machine { interp, shims, lifecycle, cycles: Cycles::default(), threads, plan }
    }

    #[inline]
    pub fn cx(&mut self) -> &mut Context<'p> {
        self.interp.cx()
    }

    pub fn interp(&mut self) -> &mut Interpreter<'p> {
        &mut self.interp
    }

    pub fn parts(&mut self) -> (&mut Interpreter<'p>, &Shims) {
        (&mut self.interp, &self.shims)
    }

    pub fn shims(&self) -> &Shims {
        &self.shims
    }

    pub fn plan(&self) -> Plan {
        self.plan
    }

    pub fn bookmark(&mut self) -> Bookmark {
        Bookmark { thread: self.cx().copy_thread(), stage: self.lifecycle.stage().clone() }
    }

    /// No state may be left.
    pub fn go_back_to(&mut self, Bookmark { thread, stage }: &Bookmark) {
        self.cx().replace_thread(thread.clone());
        self.lifecycle.stage().clone_from(stage);
        self.interp.adopt_thread();
    }

    pub async fn run(&mut self) -> Step<Pause> {
        while !self.cx().is_checkpoint_due() {
            let step = match self.interp.run()? {
                Event::Call(symbol) => match self.shims.call(&mut self.interp, symbol) {
                    Ok(Some(request)) => self.arrive(Some(request)).await,
                    answered => answered.map(drop),
                },
                Event::Volatile => self.shims.access_volatile(&mut self.interp),
                Event::Atomic => self.arrive(None).await,
                Event::Returned if self.plan.loops.are_folded() => {
                    survive(self.shims.returned(&mut self.interp))?;
                    return Ok(Pause::Returned);
                }
                Event::Recursion if self.plan.loops.are_folded() => {
                    return Ok(Pause::Recursion);
                }
                Event::Returned => self.shims.returned(&mut self.interp),
                Event::BackEdge(of) if self.plan.loops.are_generalised() => {
                    return Ok(Pause::BackEdge(of));
                }
                Event::BackEdge(of) => self.repeat(of).await,
                Event::Recursion => self.recurse().await,
                Event::Checkpoint => break,
                Event::Done if self.interp.cx_ref().thread().depth() > 0 => {
                    return Ok(Pause::EndOfRange);
                }
                Event::Done => {
                    match self.lifecycle.make_next_call(&mut self.interp, &mut self.shims)? {
                        true => Ok(()),
                        false if self.has_further_execution() => self.begin_next_execution().await,
                        false => return Ok(Pause::Finished),
                    }
                }
            };
            survive(step)?;
        }
        self.cx().checkpoint().await?;
        Ok(Pause::Checkpoint)
    }
}
