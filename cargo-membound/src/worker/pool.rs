//! Shares jobs among workers.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::Result;
use membound_exec::Options;

use super::protocol::{Answer, Entry, Reuse};
use super::{Launcher, Worker};
use crate::build::Module;

pub const DEFAULT_MEMORY_LIMIT: u64 = 4 << 30;

/// One harness to check.
pub struct Job<'a> {
    pub modules: &'a [Module],
    pub entry: Entry,
    pub options: Options,
    pub memory_limit: u64,
    pub lines: bool,
    pub reuse: Reuse,
}

pub struct Measured {
    pub answer: Answer,
    /// Without the worker's start-up.
    pub time: Duration,
    pub peak_bytes: u64,
}

impl Measured {
    /// Of an answer that needed no worker.
    pub fn cached(answer: Answer) -> Measured {
        Measured {
            answer: Answer { is_reused: true, ..answer },
            time: Duration::ZERO,
            peak_bytes: 0,
        }
    }
}

/// Each names a job by its index.
pub enum Event {
    Started(usize),
    Finished(usize, Box<Measured>),
}

/// Starts the jobs in order. The first error, of a worker's set-up or of `observe`, ends them all.
pub fn run(
    launcher: &Launcher,
    jobs: &[Job],
    workers: NonZero<usize>,
    mut observe: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let pool =
        Pool { launcher, jobs, next: AtomicUsize::new(0), cancelled: AtomicBool::new(false) };
    std::thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        for _ in 0..workers.get().min(jobs.len()) {
            let (pool, sender) = (&pool, sender.clone());
            scope.spawn(move || {
                if let Err(error) = pool.drive_worker(&sender) {
                    let _ = sender.send(Err(error));
                }
            });
        }
        drop(sender);
        let result = events.iter().try_for_each(|event| observe(event?));
        pool.cancelled.store(true, Ordering::Relaxed);
        result
    })
}

struct Pool<'a> {
    launcher: &'a Launcher,
    jobs: &'a [Job<'a>],
    next: AtomicUsize,
    cancelled: AtomicBool,
}

impl Pool<'_> {
    fn drive_worker(&self, events: &Sender<Result<Event>>) -> Result<()> {
        let mut idle: Option<(Worker, &[Module])> = None;
        while !self.cancelled.load(Ordering::Relaxed) {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = self.jobs.get(index) else { break };
            let _ = events.send(Ok(Event::Started(index)));
            let mut worker = match idle.take().filter(|&(_, loaded)| loaded == job.modules) {
                Some((worker, _)) => worker,
                None => {
                    let mut worker = Worker::start(self.launcher)?;
                    match job.entry {
                        Entry::Named(_) => worker.open(job.modules)?,
                        _ => worker.load(job.modules)?,
                    };
                    worker
                }
            };
            if let Entry::Named(name) = &job.entry {
                worker.find(name)?;
            }
            let Some(measured) = worker.check(job, &self.cancelled) else { break };
            let _ = events.send(Ok(Event::Finished(index, Box::new(measured))));
            idle = worker.is_reusable().then_some((worker, job.modules));
        }
        Ok(())
    }
}
