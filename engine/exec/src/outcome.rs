//! What a run found, as typed data.

use std::time::Duration;

use membound_ir::{Location, SourceFrame, SymbolId};

/// Innermost frame first.
pub type Stack = Vec<SourceFrame>;

/// It has no default, as one without findings and reasons means `proved`.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Each was confirmed by a run on its inputs.
    pub findings: Vec<Finding>,
    /// Leaks, under [`crate::Leaks::Noted`].
    pub notes: Vec<Finding>,
    /// Why some runs were left unexplored.
    pub reasons: Vec<Reason>,
    /// Present if the time ran out.
    pub shortfall: Option<Shortfall>,
    pub assumptions: Vec<String>,
    pub covers: Vec<Cover>,
    /// The loops that the verdict rests on induction for.
    pub inductions: Vec<Induction>,
    /// The contracts that were checked or used.
    pub contracts: Vec<Contract>,
    /// The functions whose stubs were called.
    pub stubbed: Vec<String>,
    /// Whether a panic was thrown that did not have to be a failure.
    pub has_thrown: bool,
    /// Whether a test has read the machine's files or environment, which may be different next time.
    pub depends_on_host: bool,
    pub stats: Stats,
    /// For each function of the user's that was entered, the places in the blocks that were
    /// executed. A block may have been executed under a guard that no run satisfies.
    pub reached: Vec<(SymbolId, Vec<Location>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Failed,
    Inconclusive,
}

impl Outcome {
    /// Of a check that could not begin.
    pub(crate) fn doubted(reason: Reason) -> Outcome {
        let (findings, notes, shortfall, assumptions, covers, inductions) = Default::default();
        let (contracts, stubbed, has_thrown, depends_on_host, stats, reached) = Default::default();
        Outcome {
            findings,
            notes,
            reasons: vec![reason],
            shortfall,
            assumptions,
            covers,
            inductions,
            contracts,
            stubbed,
            has_thrown,
            depends_on_host,
            stats,
            reached,
        }
    }

    pub fn verdict(&self) -> Verdict {
        if !self.findings.is_empty() {
            Verdict::Failed
        } else if !self.reasons.is_empty() {
            Verdict::Inconclusive
        } else {
            Verdict::Proved
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// For a panic, its text.
    pub message: String,
    /// For a leak, where the block was allocated. Frames of the models are left out.
    pub stack: Stack,
    /// Where the block or stack slot in question came to be; empty if there is none.
    pub allocated: Stack,
    /// Where it was freed or went out of scope; empty if it was not.
    pub freed: Stack,
    pub inputs: Vec<Input>,
    pub route: Route,
    /// Absent unless an access or an offset at a known place of an allocation is at fault.
    pub extent: Option<Extent>,
    /// Present if the kind is [`FindingKind::Aliasing`].
    pub conflict: Option<Conflict>,
    /// The earlier access of a data race; empty for other kinds.
    pub racing: Stack,
    /// Empty unless the run has threads.
    pub schedule: Vec<Turn>,
    pub depends_on: Vec<Circumstance>,
}

/// One line of a schedule.
#[derive(Clone, Debug)]
pub struct Turn {
    /// The harness's is zero, and the others count up as they are spawned.
    pub thread: u16,
    /// The innermost outside std, if there is one.
    pub frame: SourceFrame,
    pub operation: String,
    /// Present if it loads from an atomic.
    pub source: Option<Source>,
}

/// The store that a load has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Source {
    /// What the atomic held before any thread stored to it.
    Initial,
    /// That of the turn with this number, counting from one.
    Turn(usize),
}

#[derive(Clone, Debug)]
pub struct Conflict {
    pub clash: Clash,
    /// Where the reference or the parameter whose rights are at issue was made.
    pub borrowed: Stack,
    /// The earlier access that the faulty one is in conflict with; empty if it takes none.
    pub earlier: Stack,
}

/// How an access breaks the rules of aliasing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Clash {
    /// It writes through a shared reference, or a `readonly` parameter.
    ReadOnly,
    /// Another pointer has written the bytes since its own was made.
    AfterWrite,
    /// It writes, and another pointer has read the bytes.
    AfterRead,
    /// A call in progress has the bytes through a parameter, and it goes through another pointer.
    BesideParameter,
    /// It frees what a reference that is a parameter points to.
    FreesParameter,
}

/// The lines of the user's code at which a failing run made calls, decisions and assignments, in order.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub passages: Vec<Passage>,
    /// False if it was too long, and has lost its beginning.
    pub is_whole: bool,
}

#[derive(Clone, Debug)]
pub struct Passage {
    pub frame: SourceFrame,
    /// How many calls of the user's functions were in progress around it.
    pub depth: u32,
    pub assigned: Vec<Assigned>,
}

/// A variable that is a number, and the value that a line has left in it.
#[derive(Clone, Debug)]
pub struct Assigned {
    pub variable: String,
    pub value: Draw,
}

/// What a failure needs besides its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Circumstance {
    Address,
    Processor,
    /// The checks of a debug build, or their absence.
    Profile,
    Schedule,
}

/// The bytes at fault, relative to their allocation.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Of the allocation; absent if it is dead.
    pub size: Option<u64>,
    pub offset: i64,
    /// Zero for a pointer that was only computed.
    pub len: u64,
}

macro_rules! finding_kinds {
    ($($kind:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub enum FindingKind {
            $(#[cfg_attr(feature = "serde", serde(rename = $name))] $kind,)*
        }

        impl FindingKind {
            pub const ALL: &[FindingKind] = &[$(FindingKind::$kind,)*];

            /// The name in reports and in `allow`.
            pub fn name(self) -> &'static str {
                match self {
                    $(FindingKind::$kind => $name,)*
                }
            }
        }
    };
}

finding_kinds! {
    OutOfBounds "out-of-bounds",
    NullDereference "null-dereference",
    UseAfterFree "use-after-free",
    DoubleFree "double-free",
    InvalidFree "invalid-free",
    Leak "leak",
    Misaligned "misaligned",
    Uninitialized "uninitialized",
    InvalidValue "invalid-value",
    ReadOnlyWrite "read-only-write",
    OverlappingCopy "overlapping-copy",
    PointerArithmetic "pointer-arithmetic",
    Arithmetic "arithmetic",
    Unreachable "unreachable",
    InvalidCall "invalid-call",
    Precondition "precondition",
    Assertion "assertion",
    Panic "panic",
    MissingPanic "missing-panic",
    Contract "contract",
    NonTermination "non-termination",
    Aliasing "aliasing",
    DataRace "data-race",
    Deadlock "deadlock",
}

impl FindingKind {
    pub fn from_name(name: &str) -> Option<FindingKind> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    pub fn is_undefined_behaviour(self) -> bool {
        use FindingKind::*;
        !matches!(
            self,
            Leak | Assertion | Panic | MissingPanic | Contract | NonTermination | Deadlock
        )
    }

    pub fn can_be_allowed(self) -> bool {
        use FindingKind::*;
        matches!(
            self,
            Leak | Misaligned | PointerArithmetic | Arithmetic | Uninitialized | Aliasing
        )
    }
}

/// What one outermost call of `any`, `any_vec` or their kin returned.
#[derive(Clone, Debug)]
pub struct Input {
    /// The function called, such as `membound::any::<[u8; 4]>`.
    pub source: String,
    /// Where it was called.
    pub stack: Stack,
    pub parts: Vec<Part>,
}

/// What a call of `any` or its kin did to make its value, in order.
#[derive(Clone, Debug)]
pub enum Part {
    Draw(Draw),
    /// What the harness library said of the value's form; the engine gives it no meaning.
    Shape(String),
    /// Another such call.
    Call {
        source: String,
        parts: Vec<Part>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Draw {
    /// `tag` is what the harness library passed to the primitive; the engine gives it no meaning.
    Scalar { tag: u32, width: u32, bits: u128 },
    /// A block of `len` arbitrary bytes: those listed, and zeros elsewhere.
    Bytes { len: u64, set: Vec<(u64, u8)> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub kind: ReasonKind,
    pub message: String,
    /// Where the run stopped; empty if that is no single place.
    pub stack: Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
    BoundReached,
    Unsupported,
    Timeout,
    Vacuous,
    InternalError,
}

/// What a check had achieved when its time ran out, and where the work went.
#[derive(Clone, Debug)]
pub struct Shortfall {
    /// Every run with at most so many iterations of each loop and recursion was checked.
    pub checked_bound: Option<u64>,
    /// Every schedule with at most so many preemptions was checked.
    pub checked_preemptions: Option<u64>,
    /// How many executions of the threads one search has followed to their end.
    pub executions: u64,
    /// Lines outside std, each with its percentage of the work, largest first.
    pub hot_spots: Vec<(SourceFrame, u32)>,
    pub bottleneck: Bottleneck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Bottleneck {
    /// Running instructions on concrete values.
    Instructions,
    /// Following and merging the paths that the inputs choose.
    Paths,
    /// Following the schedules of the threads.
    Schedules,
    /// Queries on products or quotients of wide numbers.
    Arithmetic,
    /// Queries on floats.
    Floats,
    /// Queries that are just large.
    Conditions,
}

#[derive(Clone, Debug)]
pub struct Induction {
    /// Where the loop is.
    pub stack: Stack,
    /// Its conjuncts.
    pub invariant: Vec<String>,
    /// If it was proved by the shapes of the heap: the ones that it can have at the head.
    pub shapes: Vec<String>,
    /// What decreases in each iteration, if the loop was shown to end.
    pub ranking: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Contract {
    pub function: String,
    pub symbol: SymbolId,
    /// Why a proof for all arguments would not cover the calls that were made.
    pub beyond_proof: Option<String>,
    pub is_proved_alone: bool,
    pub role: ContractRole,
    /// If it is checked, whether the body may unwind. If it is used, whether each call allowed for
    /// that.
    pub may_panic: bool,
    /// In a proof without a harness, whether the body may end the process.
    pub may_exit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractRole {
    /// The body is checked against it.
    Checked,
    /// It stands for the body.
    Used,
}

#[derive(Clone, Debug)]
pub struct Cover {
    pub text: String,
    pub status: CoverStatus,
    pub stack: Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CoverStatus {
    /// No run gets there.
    Unreachable,
    /// Runs get there, but the condition holds in none.
    Unsatisfiable,
    /// Not satisfied in the runs explored, and some were not explored.
    Undetermined,
    Satisfied,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub instructions: u64,
    /// Those that had to build or inspect terms.
    pub symbolic_instructions: u64,
    pub terms: u64,
    pub merges: u64,
    /// Those of the threads that were followed to their end.
    pub executions: u64,
    pub solver_calls: u64,
    pub solver_time: Duration,
}

impl std::ops::AddAssign for Stats {
    fn add_assign(&mut self, other: Stats) {
        self.instructions += other.instructions;
        self.symbolic_instructions += other.symbolic_instructions;
        self.terms += other.terms;
        self.merges += other.merges;
        self.executions += other.executions;
        self.solver_calls += other.solver_calls;
        self.solver_time += other.solver_time;
    }
}
