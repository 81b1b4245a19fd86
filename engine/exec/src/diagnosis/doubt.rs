//! What stands in the way of a proof, short of a fault.

use std::time::Duration;

use membound_ir::LoopId;

use crate::outcome::{FindingKind, Reason, ReasonKind, Stack};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Unsupported(Gap),
    /// A loop or a recursion in the function can go on after this many iterations.
    Bound(Repetition, String, u64),
    /// Calls of the function nest deeper than this.
    TooDeep(String, usize),
    /// A thread reads atomics so often with no write, and is not back in an earlier state.
    Polls(u64),
    /// An execution has more atomic operations than this.
    LongExecution(u64),
    /// Schedules with more preemptions than this were left out, though the user did not ask for that.
    Preemptions(u64),
    /// Unrolling was given up before any bound was reached.
    Endless,
    /// A read through many writes at unknown offsets was cut short.
    LargeRead,
    NotInductive(Obstacle),
    /// An obligation of this kind fails after a loop's summary, but not in a real run.
    WeakInvariant(FindingKind),
    /// Only runs through a summary get to the end, and none of them was confirmed.
    NoRealRun,
    /// A failure rests on this, and a concrete run did not confirm it.
    Approximated(Approximation),
    NoRunEnds,
    PreconditionUnmet(String),
    PostconditionUnmet(String),
    ContractNotCalled(String),
    /// The limit, and what it interrupted.
    Timeout(Duration, Activity),
    /// A test has had its share of the time for them.
    ManySchedules,
    /// In the solver's words.
    SolverFailed(String),
    Unconfirmed,
    /// Some run is in no state that ended, failed or was assumed away.
    LostRun,
}

/// What the executor cannot follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// In the words of the importer, a model or the harness's attributes.
    Described(String),
    Undefined(String),
    /// A function, and why the importer has no body for it.
    Unimported(String, String),
    /// The same for a static.
    UndefinedStatic(String, String),
    UnexpectedSignature(String),
    /// A model that the program's start needs.
    NoModel(&'static str),
    WideStore(u32),
    TooManyObjects,
    TooManyAlignments,
    LeakSearch,
    TooManyThreads(usize),
    TooManyAtomics,
    Livelock,
    StaticOfCaller(String),
    PointerInBlock,
    SymbolicPath,
    UndeclaredRegister,
    PlainAccessToRegister,
    RegisterOrMemory,
    HiddenLink,
    ThreadsUnderContract,
    ThreadsUnderInduction,
    ForgottenStackPointer,
    ForgottenAllocation,
    ForgottenInitialization,
    FreesOlderBlock,
    /// The alignment of the struct if it is not packed.
    CopyUnlessPacked(u64),
    WriteUnlessCell,
    StubSignature(String),
    StubOfStub(String),
    AmbiguousPath(String, String),
    InlinedStub(String),
    InstanceWithoutStub(String),
    ContractSignature(String),
    ContractAbi(String),
    OutsideContract,
    /// A function, and the type of its result.
    ResultNotArbitrary(String, String),
    MadeUpPointer(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Loop(LoopId),
    Recursion,
}

/// Why a loop has no summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    ChangesLiveness,
    MovesPointer,
    UnknownChange,
    UnconfirmedInvariant,
    LocalOutlivesIteration,
    NoShape,
    LosesBlock,
    HidesPointer,
    UnclearLoan,
    NoMeasure,
    NoProgress,
}

/// Something that a search leaves open, though a real run has only one outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approximation {
    Math(&'static str),
    FastMath,
    SharedAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Running,
    Solving,
}

impl From<Gap> for Doubt {
    fn from(gap: Gap) -> Doubt {
        Doubt::Unsupported(gap)
    }
}

impl Doubt {
    pub fn into_reason(self, stack: Stack) -> Reason {
        use Doubt::*;
        let kind = match self {
            Unsupported(_) | Approximated(_) | NoRealRun => ReasonKind::Unsupported,
            Bound(..) | TooDeep(..) | Endless | LargeRead | NotInductive(_) | WeakInvariant(_)
            | Polls(_) | LongExecution(_) | Preemptions(_) => ReasonKind::BoundReached,
            NoRunEnds | PreconditionUnmet(_) | PostconditionUnmet(_) | ContractNotCalled(_) => {
                ReasonKind::Vacuous
            }
            Timeout(..) | ManySchedules => ReasonKind::Timeout,
            SolverFailed(_) | Unconfirmed | LostRun => ReasonKind::InternalError,
        };
        Reason { kind, message: self.message(), stack }
    }

    pub fn message(&self) -> String {
        use Doubt::*;
        match self {
            Unsupported(gap) => gap.message(),
            Bound(Repetition::Loop(_), name, count) => {
                format!("a loop in `{name}` can run more than {count} iterations")
            }
            Bound(Repetition::Recursion, name, count) => {
                format!("`{name}` can make more than {count} nested recursive calls")
            }
            TooDeep(name, depth) => format!("calls of `{name}` nest more than {depth} deep"),
            Polls(count) => format!(
                "a thread can read atomics here more than {count} times in a row, in a loop that \
                 changes something each time"
            ),
            LongExecution(count) => {
                format!("the threads can make more than {count} atomic accesses")
            }
            Preemptions(most) => format!("a schedule can have more than {most} preemptions"),
            LargeRead => "a read here depends on too many copies at unknown offsets, or on too many merged pointers".into(),
            Endless => "a loop here has no bound that could be found".into(),
            NotInductive(obstacle) => {
                format!("induction does not cover this loop: {}", obstacle.message())
            }
            WeakInvariant(kind) => format!(
                "the loop invariant that was found does not rule out `{}` here",
                kind.name()
            ),
            NoRealRun => {
                "induction found no fault, but no run was found that gets to the harness's end"
                    .into()
            }
            Approximated(what) => {
                format!("the verdict depends on {}, which is only approximated", what.message())
            }
            NoRunEnds => {
                "no run reaches the end of the harness: its assumptions exclude every input".into()
            }
            PreconditionUnmet(name) => format!("no call of `{name}` meets its precondition"),
            PostconditionUnmet(name) => {
                format!("no outcome of this call meets the postcondition of `{name}`")
            }
            ContractNotCalled(name) => {
                format!("the harness calls no function `{name}` that has a contract")
            }
            Timeout(limit, activity) => {
                let activity = match activity {
                    Activity::Running => "running this code",
                    Activity::Solving => "deciding the checks",
                };
                format!("the limit of {} s ran out while {activity}", limit.as_secs_f64())
            }
            ManySchedules => "the threads have more schedules than there is time for".into(),
            SolverFailed(why) => why.clone(),
            Unconfirmed => "a counterexample did not fail when it was run again".into(),
            LostRun => "the executor lost some runs on the way".into(),
        }
    }
}

impl Gap {
    fn message(&self) -> String {
        use Gap::*;
        match self {
            Described(what) => what.clone(),
            Undefined(name) => format!(
                "call of `{name}`: it has no body in the checked code and no model; define it \
                 beside the harness"
            ),
            Unimported(name, why) => format!("call of `{name}`: {why}"),
            UndefinedStatic(name, why) => format!("access to the static `{name}`: {why}"),
            UnexpectedSignature(name) => format!("call of `{name}` with an unexpected signature"),
            NoModel(purpose) => (*purpose).into(),
            WideStore(width) => format!("a store of an integer of {width} bits"),
            TooManyObjects => "billions of allocations or references in one harness".into(),
            TooManyAlignments => "an allocation whose alignment has too many values".into(),
            TooManyThreads(most) => format!("more than {most} threads in one run"),
            TooManyAtomics => "an atomic access whose address has too many values".into(),
            StaticOfCaller(name) => {
                format!("it uses the mutable static `{name}`, which holds more than numbers")
            }
            PointerInBlock => {
                "its precondition asks about a pointer that lies behind another, and no memory is \
                 made for those"
                    .into()
            }
            SymbolicPath => "a file or a variable whose name is not one fixed text".into(),
            UndeclaredRegister => "a volatile access to an address that is in no allocation or declared \
                 device: declare registers with `membound::mem::device`".into(),
            PlainAccessToRegister => "an access to a device's register that is no volatile load or store".into(),
            RegisterOrMemory => "a volatile access that may be to a register or to memory, or reads more than 16 bytes of registers".into(),
            InstanceWithoutStub(name) => format!("a call of `{name}`, for whose type arguments there is no instance of its stub"),
            HiddenLink => {
                "a pointer into a list or tree of any size is used in a way that cannot be followed"
                    .into()
            }
            Livelock => {
                "all threads wait, in loops that only an input or a lucky moment could end".into()
            }
            ThreadsUnderContract => {
                "threads that synchronise within a call under a contract".into()
            }
            ThreadsUnderInduction => "induction does not cover a run that spawns or waits".into(),
            LeakSearch => {
                "a leak check through a large block that holds pointers at unknown offsets".into()
            }
            ForgottenStackPointer => "a stack pointer that a loop's summary has forgotten".into(),
            ForgottenAllocation => {
                "asking for the allocation of an integer after a loop's summary".into()
            }
            ForgottenInitialization => {
                "a question about bytes that a loop's summary does not know to be initialized"
                    .into()
            }
            CopyUnlessPacked(align) => format!(
                "a cast is not aligned to {align} bytes, and clang's output does not say whether it \
                 is to a packed struct; `memcpy` needs no alignment"
            ),
            WriteUnlessCell => "a write to an `extern` static without `mut`, whose type is not known \
                                to hold an `UnsafeCell`; declare it `static mut`"
                .into(),
            FreesOlderBlock => {
                "induction does not cover a loop that frees or moves a block made before it".into()
            }
            StubSignature(name) => {
                format!("a call of `{name}` whose signature is not that of its stub")
            }
            StubOfStub(name) => format!("`{name}` is a stub and has a stub"),
            AmbiguousPath(one, other) => format!("the path in an attribute fits both `{one}` and `{other}`"),
            InlinedStub(name) => {
                format!("an inlined copy of `{name}`, which its stub cannot replace")
            }
            ContractSignature(name) => {
                format!("a call of `{name}` under its contract, with another signature")
            }
            ContractAbi(name) => {
                format!("the contract of `{name}`: its ABI or another attribute gets in the way")
            }
            OutsideContract => "a call of membound's code for contracts, outside any".into(),
            ResultNotArbitrary(name, result) => format!(
                "a call of `{name}` by its contract: its result, `{result}`, does not implement \
                 `Arbitrary`"
            ),
            MadeUpPointer(name) => format!(
                "the postcondition of `{name}` asks about a pointer that the call has made or \
                 overwritten"
            ),
        }
    }
}

impl Obstacle {
    fn message(self) -> &'static str {
        match self {
            Obstacle::ChangesLiveness => "a round can leave other blocks live than it began with",
            Obstacle::MovesPointer => {
                "it moves a pointer between allocations, and `uninitialized` is allowed"
            }
            Obstacle::UnknownChange => "what the loop changes could not be told",
            Obstacle::UnconfirmedInvariant => "its invariant could not be confirmed",
            Obstacle::LocalOutlivesIteration => "a local of one round lives on into the next",
            Obstacle::NoShape => "its heap does not fold into lists and trees",
            Obstacle::LosesBlock => "a block may be lost in it",
            Obstacle::HidesPointer => {
                "it keeps a pointer in a buffer, in a number, or to an array in a struct"
            }
            Obstacle::UnclearLoan => {
                "a call borrows a static, or reaches a caller's mutable parameter in two ways"
            }
            Obstacle::NoMeasure => "no measure was found that falls in every round",
            Obstacle::NoProgress => {
                "it has no side effect, so C requires it to end, and no measure was found that \
                 falls in every round"
            }
        }
    }
}

impl Approximation {
    fn message(self) -> String {
        match self {
            Approximation::Math(name) => format!("`{name}` of a symbolic value"),
            Approximation::FastMath => "the result of an algebraic or fast-math operation".into(),
            Approximation::SharedAddress => {
                "whether two functions or constants share an address".into()
            }
        }
    }
}
