//! The data of a report. Serialised, it is the JSON format, whose fields may only be added to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::process::ExitCode;
use std::time::Duration;

use membound_exec::{Bottleneck, Circumstance, Clash, FindingKind, Source};
use serde::{Deserialize, Serialize};

use super::audit::Audit;
use super::contracts::Contract;

use crate::partition::{Identity, Share};

pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// For all the checking, without the build.
    pub seconds: f64,
    /// The workspace's root, relative to that of its repository.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub workspace: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<Share>,
    pub harnesses: Vec<HarnessReport>,
    /// How many harnesses `--skip` and `ignore` have left out.
    #[serde(default)]
    pub skipped: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Vec<FileCoverage>>,
    /// Present if the harnesses were generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
}

impl Report {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.harnesses.iter().filter(|harness| harness.outcome.verdict == verdict).count()
    }

    pub fn verdict(&self) -> Verdict {
        let verdicts = self.harnesses.iter().map(|harness| harness.outcome.verdict);
        // A partition may be given no harness.
        let of_none =
            if self.partition.is_some() { Verdict::Proved } else { Verdict::Inconclusive };
        let of_coverage =
            if self.new_unreached_lines() > 0 { Verdict::Inconclusive } else { Verdict::Proved };
        verdicts.max().unwrap_or(of_none).max(of_coverage)
    }

    /// None in a partition, as another may reach them.
    pub fn new_unreached_lines(&self) -> usize {
        self.with_new_unreached().map(|file| file.new.len()).sum()
    }

    pub fn with_new_unreached(&self) -> impl Iterator<Item = &FileCoverage> {
        self.coverage.iter().flatten().filter(|it| self.partition.is_none() && !it.new.is_empty())
    }
}

impl Verdict {
    pub fn exit_status(self) -> ExitCode {
        ExitCode::from(match self {
            Verdict::Proved => 0,
            Verdict::Failed => 1,
            Verdict::Inconclusive => 3,
        })
    }
}

/// To the microsecond.
pub fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HarnessReport {
    pub name: String,
    pub package: String,
    pub target: String,
    #[serde(default)]
    pub file: String,
    #[serde(default)]
    pub line: u32,
    pub seconds: f64,
    pub peak_bytes: u64,
    /// Whether the outcome is that of an earlier run.
    #[serde(default)]
    pub cached: bool,
    /// Whether the verdict is that of the release build, after the debug build was proved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_release_build: bool,
    /// The command that runs a counterexample natively.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl HarnessReport {
    pub fn identity(&self) -> Identity<'_> {
        (&self.package, &self.target, &self.name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// Findings that leave the verdict alone: the leaks of a harness for Kani.
    #[serde(default)]
    pub notes: Vec<Finding>,
    pub reasons: Vec<Reason>,
    /// Present if the time ran out, and the engine could still say how far it had got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    pub assumptions: Vec<String>,
    pub covers: Vec<Cover>,
    /// The loops that the verdict rests on induction for.
    #[serde(default)]
    pub inductions: Vec<Induction>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub contracts: Vec<Contract>,
    /// The functions whose stubs were called.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stubbed: Vec<String>,
    /// Whether some run may go on after a panic, or end in one that is accepted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub survives_panics: bool,
    /// Whether a test has read the machine's files or environment.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub depends_on_host: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stats: Option<Stats>,
    /// On their way from a worker into the report's coverage.
    #[serde(default, skip_serializing_if = "Lines::is_empty")]
    pub lines: Lines,
}

impl Outcome {
    /// Of a harness for which the executor gave no answer.
    pub fn stopped(kind: ReasonKind, message: String) -> Outcome {
        Outcome {
            verdict: Verdict::Inconclusive,
            findings: Vec::new(),
            notes: Vec::new(),
            reasons: vec![Reason::new(kind, message, Vec::new())],
            progress: None,
            assumptions: Vec::new(),
            covers: Vec::new(),
            inductions: Vec::new(),
            contracts: Vec::new(),
            stubbed: Vec::new(),
            survives_panics: false,
            depends_on_host: false,
            stats: None,
            lines: Lines::new(),
        }
    }

    /// Whether more time or memory could not have changed the verdict, or what a proof says.
    pub fn is_settled(&self) -> bool {
        match self.verdict {
            Verdict::Proved => self.covers.iter().all(|it| it.status != CoverStatus::Undetermined),
            Verdict::Failed => true,
            Verdict::Inconclusive => false,
        }
    }

    /// Every place in the source that it names.
    pub fn frames_mut(&mut self) -> impl Iterator<Item = &mut Frame> {
        let findings = self.findings.iter_mut().chain(&mut self.notes).flat_map(|finding| {
            let inputs = finding.inputs.iter_mut().map(|input| &mut input.stack);
            let stacks = [
                &mut finding.stack,
                &mut finding.allocated,
                &mut finding.freed,
                &mut finding.racing,
            ];
            let steps = finding.steps.iter_mut().map(|step| &mut step.frame);
            let steps = steps.chain(finding.schedule.iter_mut().map(|turn| &mut turn.frame));
            let borrows =
                finding.aliasing.iter_mut().flat_map(|it| [&mut it.borrowed, &mut it.earlier]);
            stacks.into_iter().chain(borrows).chain(inputs).flatten().chain(steps)
        });
        let reasons = self.reasons.iter_mut().flat_map(|reason| &mut reason.stack);
        let loops = self.inductions.iter_mut().flat_map(|induction| &mut induction.stack);
        let hot_spots = self.progress.iter_mut().flat_map(|it| &mut it.hot_spots);
        findings
            .chain(hot_spots.map(|spot| &mut spot.frame))
            .chain(reasons)
            .chain(loops)
            .chain(self.covers.iter_mut().flat_map(|cover| &mut cover.stack))
    }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Proved,
    Inconclusive,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub stack: Vec<Frame>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allocated: Vec<Frame>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub freed: Vec<Frame>,
    pub inputs: Vec<Input>,
    /// The inputs as `membound::replay` takes them.
    #[serde(default)]
    pub counterexample: String,
    /// The lines of the user's code that lead to the fault, in order.
    #[serde(default)]
    pub steps: Vec<Step>,
    /// Whether there were earlier steps than those kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steps_are_cut: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<Extent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aliasing: Option<Aliasing>,
    /// The earlier access of a data race, unless that is the allocation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub racing: Vec<Frame>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<Turn>,
    /// What the failure needs besides its inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<Circumstance>,
    /// If the harness was generated, the source of an integration test that has the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproducer: Option<String>,
    /// Another generated harness, whose finding seems to be of the same bug and is the one to show.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
}

/// One line of a schedule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// The harness's is zero, and the others count up as they are spawned.
    pub thread: u16,
    #[serde(flatten)]
    pub frame: Frame,
    pub operation: String,
    /// The store that it has read, if it loads from an atomic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reads: Option<Source>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aliasing {
    pub clash: Clash,
    /// Where the reference or the parameter whose rights are at issue was made.
    pub borrowed: Vec<Frame>,
    /// The earlier access that the faulty one is in conflict with, if it takes one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Frame>,
    pub help: String,
}

impl Aliasing {
    fn history(&self) -> [(&'static str, &Vec<Frame>); 2] {
        let (borrowed, earlier) = match self.clash {
            Clash::ReadOnly => ("the pointer comes from this shared reference", ""),
            Clash::AfterWrite => ("the pointer was made here", "this write invalidated it"),
            Clash::AfterRead => {
                ("the pointer was made here", "this read or borrow made it read-only")
            }
            Clash::BesideParameter | Clash::FreesParameter => (
                "a parameter of this function holds the bytes",
                "they were accessed through it here",
            ),
        };
        [(borrowed, &self.borrowed), (earlier, &self.earlier)]
    }
}

/// How the message of a finding starts that only the second build of a harness has.
pub const IN_RELEASE_BUILD: &str = "in the release build: ";

impl Finding {
    /// The message, after what the failure depends on.
    pub fn title(&self) -> String {
        let phrase = |circumstance: &Circumstance| match circumstance {
            Circumstance::Address => Some("at some addresses only: "),
            Circumstance::Processor => Some("on some processors only: "),
            Circumstance::Profile if self.message.starts_with(IN_RELEASE_BUILD) => None,
            Circumstance::Profile => Some("with debug checks: "),
            Circumstance::Schedule => Some("on this schedule of the threads: "),
        };
        self.depends_on.iter().filter_map(phrase).chain([&*self.message]).collect()
    }

    /// What happened to the memory before, and the stack at each such event.
    pub fn history(&self) -> impl Iterator<Item = (&'static str, &[Frame])> {
        let events = [
            ("the memory was allocated here", &self.allocated),
            ("its life ended here", &self.freed),
            ("it races with this", &self.racing),
        ];
        // A leak's own stack is where it was allocated.
        let is_news = |stack| self.kind != FindingKind::Leak || stack != &self.stack;
        let events = events.into_iter().chain(self.aliasing.iter().flat_map(Aliasing::history));
        events.filter(move |event| is_news(event.1)).map(|(text, it)| (text, &it[..]))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub frame: Frame,
    /// How many calls of the user's functions are in progress around it.
    pub depth: u32,
    /// The variables that the line has assigned, if they are numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Variable>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

/// The bytes at fault, relative to their allocation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Extent {
    /// Of the allocation; absent if it is dead.
    pub size: Option<u64>,
    pub offset: i64,
    /// Zero for a pointer that was only computed.
    pub len: u64,
}

/// Stacks have the innermost frame first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    /// Relative to the workspace's root if it lies below it; empty if unknown.
    pub file: String,
    /// Zero if unknown.
    pub line: u32,
    /// In bytes, from one; zero if unknown.
    pub column: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// The variable it was bound to, or else the call that made it.
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub value: String,
    /// Where it was made.
    pub stack: Vec<Frame>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {} = {}", self.name, self.type_name, self.value)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub kind: ReasonKind,
    pub message: String,
    /// What to do next.
    #[serde(default)]
    pub help: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<Frame>,
}

impl Reason {
    /// [`Outcome::advise`] adds the help.
    pub fn new(kind: ReasonKind, message: String, stack: Vec<Frame>) -> Reason {
        Reason { kind, message, help: String::new(), stack }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReasonKind {
    BoundReached,
    Unsupported,
    Timeout,
    MemoryLimit,
    Vacuous,
    MissedCover,
    NoInstance,
    InternalError,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// Every run with at most so many iterations of each loop and recursion was checked.
    pub checked_bound: Option<u64>,
    /// Every schedule with at most so many preemptions was checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_preemptions: Option<u64>,
    /// How many executions of the threads were followed to their end, without a fault.
    #[serde(default)]
    pub executions: u64,
    pub hot_spots: Vec<HotSpot>,
    pub bottleneck: Bottleneck,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HotSpot {
    #[serde(flatten)]
    pub frame: Frame,
    /// Of the work.
    pub percent: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Induction {
    /// Where the loop is.
    pub stack: Vec<Frame>,
    pub invariant: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<String>,
    pub ranking: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cover {
    pub text: String,
    pub status: CoverStatus,
    pub stack: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CoverStatus {
    Unreachable,
    Unsatisfiable,
    Undetermined,
    Satisfied,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stats {
    pub instructions: u64,
    pub symbolic_instructions: u64,
    pub terms: u64,
    pub merges: u64,
    /// Those of the threads that were followed to their end.
    #[serde(default)]
    pub executions: u64,
    pub solver_calls: u64,
    pub solver_seconds: f64,
}

/// By file and line, whether it was executed. It has the lines of entered functions only.
pub type Lines = BTreeMap<String, BTreeMap<u32, bool>>;

/// The lines of one file that are in `unsafe` blocks and functions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileCoverage {
    pub file: String,
    pub reached: BTreeSet<u32>,
    pub unreached: BTreeSet<u32>,
    /// Under `--require-coverage-since`, those of the unreached lines that were added or changed.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub new: BTreeSet<u32>,
}

/// The name that a verdict, reason or status has in JSON, for the other formats to share.
pub fn name_of(variant: impl Serialize) -> String {
    let value = serde_json::to_value(variant).unwrap_or_default();
    value.as_str().unwrap_or_default().to_owned()
}
