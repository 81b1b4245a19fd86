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
}

impl<'p> Machine<'p> {
    pub fn new(mut cx: Context<'p>, plan: Plan, source: Source) -> Machine<'p> {
        let (lifecycle, options) = (Lifecycle::new(&mut cx), cx.options());
        let looks_at_every_loop = options.unwind.is_some()
            || options.termination == Termination::Required
            || matches!(plan.loops, Loops::Summarised { .. });
        let mut interp = Interpreter::new(Gate::new(cx), plan.policy);
        if looks_at_every_loop {
            interp.report_every_back_edge();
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

    pub async fn run(&mut self) -> Step<Pause> {
        while !self.cx().is_checkpoint_due() {
            let step = match self.interp.run()? {
                Event::Call(symbol) => match self.shims.call(&mut self.interp, symbol) {
                    Ok(Some(request)) => self.arrive(Some(request)).await,
                    answered => answered.map(drop),
                },
                Event::Atomic => self.arrive(None).await,
                Event::Returned => self.shims.returned(&mut self.interp),
                Event::BackEdge(of) if matches!(self.plan.loops, Loops::Summarised { .. }) => {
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
