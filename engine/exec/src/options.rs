//! What the caller asks of one run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use membound_ir::{Class, Passing, Signature};

use crate::outcome::FindingKind;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Options {
    pub driver: Driver,
    /// The most iterations of a loop and nested recursive calls; found by search if absent.
    pub unwind: Option<u64>,
    /// How many iterations the search for a bound should at least start with.
    pub unwind_hint: u64,
    /// The most times that a thread which could go on is switched away from; any number if absent.
    pub preemptions: Option<u64>,
    pub panics: Panics,
    pub panic_strategy: PanicStrategy,
    pub leaks: Leaks,
    pub unnamed_contracts: UnnamedContracts,
    /// Only kinds for which [`FindingKind::can_be_allowed`] holds.
    pub allowed: Vec<FindingKind>,
    /// All packages of the program, if any has kinds allowed in its code alone.
    pub packages: Vec<Package>,
    pub borrows: Borrows,
    pub termination: Termination,
    pub timeout: Duration,
    /// Ends the check, as a timeout, after the work that usually takes this long.
    pub effort: Option<Duration>,
    pub merging: Merging,
    pub allocation: Allocation,
    /// The user's bound on the arguments that follow the program's name.
    pub most_arguments: Option<u16>,
    /// The user's bound on the bytes of each argument, and of each variable of the environment.
    pub longest_argument: Option<u16>,
    /// The x86 features that the build takes for granted, as [`membound_ir::x86_features`] has them.
    pub least_processor: u64,
    /// Whether cvc5 confirms each "unsatisfiable", and a proof is checked to have lost no run.
    pub cross_check: bool,
    /// A directory that gets each query as an SMT-LIB script.
    pub dump_queries: Option<PathBuf>,
    /// The cvc5 library. It is loaded at the first query that needs it.
    pub solver_library: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            driver: Driver::Harness,
            effort: None,
            unwind: None,
            unwind_hint: 0,
            preemptions: None,
            panics: Panics::Fail,
            panic_strategy: PanicStrategy::Unwind,
            leaks: Leaks::Fail,
            unnamed_contracts: UnnamedContracts::Ignored,
            allowed: Vec::new(),
            packages: Vec::new(),
            borrows: Borrows::Tree,
            termination: Termination::Ignored,
            timeout: Duration::from_secs(120),
            merging: Merging::Adaptive,
            allocation: Allocation::Succeeds,
            most_arguments: None,
            longest_argument: None,
            least_processor: 0,
            cross_check: false,
            dump_queries: None,
            solver_library: None,
        }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Package {
    pub name: String,
    /// A source file belongs to the package that has the nearest directory around it.
    pub directories: Vec<PathBuf>,
    /// In its functions, and in std's and the models' while it calls them.
    pub allowed: Vec<FindingKind>,
}

/// What the entry of a check is, which decides how it is called and what it runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Driver {
    Harness,
    /// A harness under Kani's rules: mutable statics are arbitrary in the proof of a contract.
    Kani,
    /// A function, which is proved against its contract on all that its precondition admits.
    Contract,
    /// libtest's description of a test. That runs on this machine's files and environment, with one
    /// clock and one source of random numbers.
    Test(TestProcess),
    /// The library's caller of a fuzz target, with the length of the longest input.
    Fuzz(u32),
    /// A harness in safe Rust, of which only undefined behaviour is a failure.
    Audit,
}

/// How cargo would start a test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct TestProcess {
    pub directory: PathBuf,
    /// They are set on top of this process's environment.
    pub variables: BTreeMap<String, String>,
}

/// What a panic that leaves the harness means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Panics {
    Fail,
    /// `may_panic`.
    Accepted,
    /// `should_panic`.
    Expected,
}

/// What the program was built to do about a panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum PanicStrategy {
    Unwind,
    Abort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Leaks {
    Fail,
    /// They are looked for, and leave the verdict alone.
    Noted,
}

/// What becomes of the contracts that no attribute of the harness names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum UnnamedContracts {
    Ignored,
    /// Each call checks `requires` and `ensures` around the real body.
    Asserted,
}

/// How much of aliasing is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Borrows {
    /// Tree Borrows in the code that has retags, and the promises of parameters in all other.
    Tree,
    /// The promises of parameters, as the user has asked.
    Parameters,
    /// The same, as the compiler can show no more.
    WithoutRetags,
}

/// Whether a proof also has to show that every run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Termination {
    Ignored,
    Required,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Merging {
    /// The others take turns.
    Adaptive,
    Always,
    /// The same, into a plain circuit.
    Circuit,
    /// Only states with the same heap blocks, pointers and lengths.
    ByShape,
    /// Only states that are reading at one place of their input.
    ByPosition,
    /// Every path on its own: the oracle against which merging is tested.
    Never,
    /// `Always`, with long loops summarised and not unrolled.
    Inductive,
    /// `Never`, with the heap folded in long loops and deep calls.
    Folding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Allocation {
    Succeeds,
    /// Each call of an allocator may return null.
    MayFail,
}

/// Whether a check can start in such a function: it takes nothing, or what C's `main` may take.
pub fn can_be_entry(signature: &Signature) -> bool {
    use Class::{Int, Pointer};
    let params = &signature.params;
    let classes: Vec<Class> = params.iter().map(|param| param.ty.class).collect();
    matches!(classes[..], [] | [Int, Pointer] | [Int, Pointer, Pointer])
        && params.first().is_none_or(|count| count.ty.width == 32)
        && params.iter().all(|param| param.passing == Passing::Direct)
}
