//! The command's side of one worker: starting it, asking it, and holding it to its limits.

use std::env;
use std::fmt::Display;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use indicatif::HumanBytes;
use membound_ir::Target;

use super::memory::Gauge;
use super::pool::{Job, Measured};
use super::protocol::{self, Contracts, Listed, Record, Request, Response, Subject};
use super::serve::PRINT_PANICS;
use crate::build::files::Inspector;
use crate::build::toolchain::Toolchain;
use crate::build::{HOW_TO_REBUILD, Module};
use crate::report::{Outcome, ReasonKind};
use crate::shell::{Shell, Verbosity};

/// How long after its time limit a harness is killed. The engine normally stops by itself, and can
/// then say what it was doing.
const GRACE: Duration = Duration::from_secs(2);

const POLL: Duration = Duration::from_millis(20);

/// A worker that has grown by more is replaced, so that the next harness has its whole limit.
const MOST_GROWTH: u64 = 192 << 20;

/// How to start workers.
pub struct Launcher {
    executable: PathBuf,
    llvm_library: PathBuf,
    verbosity: Verbosity,
}

impl Launcher {
    pub fn new(toolchain: &Toolchain, shell: &Shell) -> Result<Launcher> {
        Ok(Launcher {
            executable: env::current_exe().context("could not find membound's own executable")?,
            llvm_library: toolchain.llvm_library.clone(),
            verbosity: shell.verbosity,
        })
    }
}

/// Dropping it ends the process.
pub struct Worker {
    child: Child,
    requests: ChildStdin,
    responses: Receiver<Response>,
    /// Resident bytes right after loading.
    baseline: u64,
    reusable: bool,
}

impl Inspector for Worker {
    fn launch(toolchain: &Toolchain, shell: &Shell) -> Result<Worker> {
        Worker::start(&Launcher::new(toolchain, shell)?)
    }

    fn inspect(&mut self, modules: &[Module]) -> Result<Target> {
        let mut target = None;
        for module in modules {
            self.open(std::slice::from_ref(module))?;
            let answer = self.ask(&Request::Inspect, &module.path.display())?;
            if let Response::Inspected(theirs) = answer {
                target.get_or_insert(theirs);
            }
        }
        target.context("the worker named no target")
    }

    fn clash(&mut self, modules: &[Module]) -> Result<Option<(String, [usize; 2])>> {
        self.open(modules)?;
        let Response::Clashes(clashes) = self.ask(&Request::Clashes, &"the files")? else {
            bail!("the worker did not link the files");
        };
        Ok(clashes.into_iter().next())
    }
}

impl Worker {
    pub fn start(launcher: &Launcher) -> Result<Worker> {
        let mut command = Command::new(&launcher.executable);
        command.arg("worker").env(membound_llvm::LIBRARY_VARIABLE, &launcher.llvm_library);
        if launcher.verbosity >= Verbosity::Verbose {
            command.env(PRINT_PANICS, "1");
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("could not start a worker")?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, output) = pipes.context("the worker has no pipes")?;
        let (sender, responses) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            for response in lines.map_while(|line| serde_json::from_str(&line).ok()) {
                let _ = sender.send(response);
            }
        });
        Ok(Worker { child, requests, responses, baseline: 0, reusable: true })
    }

    /// Gives the worker a program that cargo built, and returns the records of its first module.
    pub fn load(&mut self, modules: &[Module]) -> Result<Vec<Record>> {
        self.open(modules).map_err(|problem| {
            anyhow!(
                "could not read the bitcode: {problem}\n\
                 help: if the file is damaged, {HOW_TO_REBUILD}"
            )
        })
    }

    /// Like [`Worker::load`], for a program from anywhere.
    pub fn open(&mut self, modules: &[Module]) -> Result<Vec<Record>> {
        let subject = modules[0].path.display();
        let Response::Loaded(records) = self.ask(&Request::Load(modules.to_vec()), &subject)?
        else {
            bail!("the worker did not load {subject}");
        };
        self.baseline = Gauge::start(self.child.id()).sample();
        Ok(records)
    }

    /// The patterns in the table of std's names that nothing in the loaded program matches.
    pub fn unmatched_std_names(&mut self) -> Result<Vec<String>> {
        let Response::Unmatched(patterns) = self.ask(&Request::Unmatched, &"std")? else {
            bail!("the worker did not read std");
        };
        Ok(patterns)
    }

    /// Fails unless the loaded program has a function of this name that can be a harness.
    pub fn find(&mut self, name: &str) -> Result<()> {
        self.ask(&Request::Find(name.to_owned()), &format_args!("`{name}`")).map(drop)
    }

    /// Fails if the attributes that name other functions are wrong on the harness with this record.
    pub fn vet(&mut self, record: usize) -> Result<()> {
        self.ask(&Request::Vet(record), &"its attributes").map(drop)
    }

    /// `request` is for tests or functions.
    pub fn list(&mut self, request: &Request) -> Result<Vec<Listed>> {
        let Response::Listed(found) = self.ask(request, &"the crate")? else {
            bail!("the worker did not read the crate");
        };
        Ok(found)
    }

    /// Where the first module defines the function of this link name, if it does.
    pub fn locate(&mut self, name: &str) -> Result<Option<Listed>> {
        Ok(self.list(&Request::Locate(name.to_owned()))?.pop())
    }

    pub fn contracts(&mut self) -> Result<Contracts> {
        let Response::Contracts(found) = self.ask(&Request::Contracts, &"the crate")? else {
            bail!("the worker did not read the crate");
        };
        Ok(found)
    }

    /// The function whose contract is proved by the harness with this record.
    pub fn subject(&mut self, record: usize) -> Result<Option<Subject>> {
        let Response::Subject(path) = self.ask(&Request::Subject(record), &"its attributes")?
        else {
            bail!("the worker did not read the harness");
        };
        Ok(path)
    }

    fn ask(&mut self, request: &Request, subject: &dyn Display) -> Result<Response> {
        self.send(request);
        match self.responses.recv() {
            Ok(Response::Failed(problem)) => bail!(problem),
            Ok(response) => Ok(response),
            Err(_) => bail!("{} on {subject}", self.death()),
        }
    }

    /// Checks a harness of the loaded program, unless the run is cancelled first.
    pub fn check(&mut self, job: &Job, cancelled: &AtomicBool) -> Option<Measured> {
        let mut gauge = Gauge::start(self.child.id());
        let started = Instant::now();
        let (entry, options, reuse) = (job.entry.clone(), job.options.clone(), job.reuse.clone());
        self.send(&Request::Check { entry, options: Box::new(options), lines: job.lines, reuse });
        self.reusable = false;
        let answer = loop {
            let response = self.responses.recv_timeout(POLL);
            let resident = gauge.sample();
            let (kind, message) = match response {
                Ok(Response::Checked(answer)) => {
                    let growth = resident.saturating_sub(self.baseline);
                    self.reusable = growth <= MOST_GROWTH.min(job.memory_limit / 4);
                    break *answer;
                }
                Ok(Response::Failed(problem)) => (ReasonKind::InternalError, problem),
                Ok(_) | Err(RecvTimeoutError::Disconnected) => {
                    (ReasonKind::InternalError, self.death())
                }
                Err(_) if cancelled.load(Ordering::Relaxed) => return None,
                Err(_) if gauge.peak() > job.memory_limit => {
                    let limit = HumanBytes(job.memory_limit);
                    (ReasonKind::MemoryLimit, format!("the harness needed more than {limit}"))
                }
                Err(_) if started.elapsed() > job.options.timeout + GRACE => {
                    let limit = job.options.timeout.as_secs_f64();
                    (ReasonKind::Timeout, format!("the harness was not decided in {limit} s"))
                }
                Err(_) => continue,
            };
            break Outcome::stopped(kind, message).into();
        };
        Some(Measured { answer, time: started.elapsed(), peak_bytes: gauge.peak() })
    }

    /// False once it has been stopped, has failed, or holds on to much memory.
    pub fn is_reusable(&self) -> bool {
        self.reusable
    }

    fn send(&mut self, request: &Request) {
        // A dead worker is noticed when its answer does not come.
        let _ = protocol::send(&mut self.requests, request);
    }

    /// Says how a worker that stopped answering ended.
    fn death(&mut self) -> String {
        let _ = self.child.kill();
        match self.child.wait() {
            Ok(status) if status.signal() == Some(libc::SIGKILL) => {
                "the worker process was killed, perhaps because the machine ran out of memory"
                    .into()
            }
            Ok(status) => format!("the worker process crashed ({status})"),
            Err(error) => format!("the worker process was lost ({error})"),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
