//! The worker's side: the only place where the command's executable runs LLVM and the executor.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead};
use std::os::fd::AsFd;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result};
use membound_ir::std_name::{self, StdName};
use membound_ir::{Program, SymbolId};
use membound_llvm::{LinkedProgram, ModuleSource};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use super::footprint::{Bodies, Recorder};
use super::protocol::{self, Answer, Entry, Listed, Record, Request, Response, Reuse};
use super::{contracts, directives, given, lines, records, tests};
use crate::build::Module;
use crate::report::{Frame, Outcome};

/// Set for a worker whose panics should also be printed, with a backtrace if one is asked for.
pub const PRINT_PANICS: &str = "MEMBOUND_PRINT_PANICS";

/// Which of the engine's traces to print, as `debug` or `membound_exec=debug`.
const LOG: &str = "MEMBOUND_LOG";

/// Terms are evaluated recursively, and one may be as deep as a loop is long.
const STACK_BYTES: usize = 256 << 20;

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

pub fn run() -> Result<ExitCode> {
    let responses = take_standard_output().context("could not set up the worker's output")?;
    record_panics();
    start_tracing()?;
    let (sender, requests) = mpsc::channel();
    thread::Builder::new()
        .name("engine".to_owned())
        .stack_size(STACK_BYTES)
        .spawn(move || answer(requests, responses))
        .context("could not reserve the engine's stack")?;

    // This thread is always reading, so it sees at once when the command is gone, however it died.
    for line in io::stdin().lock().lines() {
        sender.send(serde_json::from_str(&line?)?).ok().context("the engine has stopped")?;
    }
    // SAFETY: `_exit` has no precondition. `exit` would run the C++ destructors of LLVM and cvc5
    // while the engine's thread may still use them.
    unsafe { libc::_exit(0) }
}

/// The pipe to the command. Whatever a library prints goes to standard error from now on.
fn take_standard_output() -> io::Result<File> {
    let pipe = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open for the life of the process, and nothing owns them.
    if unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(pipe.into())
}

fn start_tracing() -> Result<()> {
    let Ok(filter) = std::env::var(LOG) else { return Ok(()) };
    let targets: Targets = filter.parse().with_context(|| format!("{LOG} is not a filter"))?;
    let printer = fmt::layer().with_writer(io::stderr).with_timer(fmt::time::uptime());
    Ok(tracing_subscriber::registry().with(printer).with(targets).try_init()?)
}

fn record_panics() {
    let print = std::env::var_os(PRINT_PANICS).map(|_| panic::take_hook());
    panic::set_hook(Box::new(move |info| {
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = format!("membound {}", info.to_string().replacen(":\n", ": ", 1));
        }
        if let Some(print) = &print {
            print(info);
        }
    }));
}

fn answer(requests: mpsc::Receiver<Request>, mut responses: File) {
    let mut loaded = None;
    for request in requests {
        let response = panic::catch_unwind(AssertUnwindSafe(|| handle(&mut loaded, request)))
            .unwrap_or_else(|_| Err(LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default()))
            .unwrap_or_else(Response::Failed);
        if protocol::send(&mut responses, &response).is_err() {
            return;
        }
    }
}

fn handle(loaded: &mut Option<Loaded>, request: Request) -> Result<Response, String> {
    if let Request::Load(modules) = request {
        *loaded = None;
        return Ok(Response::Loaded(loaded.insert(Loaded::open(&modules)?).records.clone()));
    }
    let loaded = loaded.as_mut().ok_or("no program is loaded")?;
    match request {
        Request::Load(_) => unreachable!("answered above"),
        Request::Inspect => given::inspect(&mut loaded.program).map(Response::Inspected),
        Request::Clashes => Ok(Response::Clashes(loaded.program.clashes().to_vec())),
        Request::Unmatched => Ok(Response::Unmatched(unmatched(&loaded.program.names()?))),
        Request::Find(name) => given::entry(&mut loaded.program, &name).map(|_| Response::Found),
        Request::Vet(record) => {
            let harness = loaded.entry(&Entry::Record(record))?;
            directives::vet(&mut loaded.program, harness).map(|()| Response::Found)
        }
        Request::Locate(name) => {
            let found = loaded.program.own_functions(|it| it == name).into_iter();
            Ok(Response::Listed(
                found.filter_map(|id| given::describe(&mut loaded.program, id)).collect(),
            ))
        }
        Request::Tests => Ok(listed(tests::read(&mut loaded.program)?)),
        Request::Contracts => Ok(Response::Contracts(contracts::read(&mut loaded.program))),
        Request::Subject(record) => {
            let harness = loaded.entry(&Entry::Record(record))?;
            Ok(Response::Subject(contracts::subject(&mut loaded.program, harness)))
        }
        Request::Check { entry: Entry::NoInstance(definition), .. } => {
            Ok(Response::Checked(Box::new(contracts::without_instance(definition).into())))
        }
        Request::Check { entry, options, lines, reuse } => {
            let entry = loaded.entry(&entry)?;
            let check = |program: &mut dyn Program| {
                let outcome = membound_exec::check(program, entry, &options);
                let reached = if lines { &outcome.reached[..] } else { &[] };
                let lines = lines::executed(program, reached);
                Outcome { lines, ..Outcome::from_engine(outcome, program.target()) }
            };
            Ok(Response::Checked(Box::new(loaded.answer(entry, reuse, check))))
        }
    }
}

fn listed(found: Vec<(SymbolId, Listed)>) -> Response {
    Response::Listed(found.into_iter().map(|(_, listed)| listed).collect())
}

fn unmatched(names: &[String]) -> Vec<String> {
    // A type has no symbol, but the names of its methods have it after their `<`.
    let is_found = |entry: &StdName| {
        names.iter().any(|name| entry.matches(name) || entry.matches(name.trim_start_matches('<')))
    };
    std_name::ALL.iter().filter(|it| !is_found(it)).map(|it| it.pattern.to_owned()).collect()
}

/// Kept between harnesses, with all that has been imported for them.
struct Loaded {
    program: LinkedProgram,
    records: Vec<Record>,
    /// The descriptions of its tests, once one is asked for.
    tests: Vec<SymbolId>,
    bodies: Bodies,
}

impl Loaded {
    fn open(modules: &[Module]) -> Result<Loaded, String> {
        let source = |module: &Module| ModuleSource {
            path: module.path.clone(),
            origin: module.origin,
            is_optional: module.is_optional,
        };
        let mut program = LinkedProgram::open(&modules.iter().map(source).collect::<Vec<_>>())?;
        if let Some(module) = modules.iter().find(|module| !module.is_unchanged()) {
            return Err(format!("another build has replaced {}; run again", module.path.display()));
        }
        let records = records::read(&mut program)?;
        Ok(Loaded { program, records, tests: Vec::new(), bodies: Bodies::default() })
    }

    fn entry(&mut self, entry: &Entry) -> Result<SymbolId, String> {
        const GONE: &str = "the harness is gone";
        match entry {
            Entry::Record(index) => Ok(SymbolId(self.records.get(*index).ok_or(GONE)?.function)),
            Entry::Test(index) => {
                if self.tests.is_empty() {
                    self.tests = tests::read(&mut self.program)?.iter().map(|it| it.0).collect();
                }
                Ok(*self.tests.get(*index).ok_or(GONE)?)
            }
            Entry::Contract(index) => {
                Ok(contracts::instances(&mut self.program).get(*index).ok_or(GONE)?.0)
            }
            Entry::NoInstance(function) => Err(format!("`{}` has no code", function.path)),
            Entry::Named(name) => given::entry(&mut self.program, name),
        }
    }

    fn answer(
        &mut self,
        entry: SymbolId,
        reuse: Reuse,
        check: impl FnOnce(&mut dyn Program) -> Outcome,
    ) -> Answer {
        let earlier = match reuse {
            Reuse::Never => return check(&mut self.program).into(),
            Reuse::Later => None,
            Reuse::IfUnaffected(earlier) => self.renew(entry, *earlier),
        };
        earlier.unwrap_or_else(|| {
            let mut recorder = Recorder::new(&mut self.program);
            let outcome = check(&mut recorder);
            let may_be_kept = outcome.is_settled() && !outcome.depends_on_host;
            let footprint = may_be_kept.then(|| recorder.finish(entry, &mut self.bodies));
            Answer { footprint: footprint.flatten(), ..outcome.into() }
        })
    }

    /// The earlier answer with today's line numbers, if it still stands.
    fn renew(&mut self, entry: SymbolId, earlier: Answer) -> Option<Answer> {
        let Answer { mut outcome, footprint, .. } = earlier;
        let (footprint, moves) = footprint?.compare(&mut self.program, entry, &mut self.bodies)?;
        let mut places = HashMap::<Frame, Frame>::new();
        for (then, now) in moves {
            let (then, now) = (Frame::from(then), Frame::from(now));
            // Lines are not frames, and a place that has become two cannot be followed.
            let is_lost = then != now && !outcome.lines.is_empty();
            if is_lost || *places.entry(then).or_insert_with(|| now.clone()) != now {
                return None;
            }
        }
        for frame in outcome.frames_mut().filter(|frame| frame.line > 0) {
            *frame = places.get(frame)?.clone();
        }
        Some(Answer { outcome, footprint: Some(footprint), is_reused: true })
    }
}
