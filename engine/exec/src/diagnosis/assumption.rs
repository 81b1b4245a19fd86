//! The ways in which a verdict leaves runs out, each of which is listed under it.

use crate::outcome::FindingKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assumption {
    AllocationsSucceed,
    GlobalAllocator,
    HashSeeds,
    HostLibm,
    Host,
    LoopMayNotEnd,
    OnlyParameters,
    WithoutRetags,
    SpuriousFailures,
    SpuriousWakes,
    MostPreemptions(u64),
    MostArguments(u16),
    LongestArgument(u16),
    LongestInput(u32),
    Allowed(FindingKind),
    /// With a package's name.
    AllowedIn(FindingKind, String),
    Stub {
        real: String,
        fake: String,
    },
    /// The function, and why its contract is not known to hold. It leaves nothing out, but explains.
    RanBody(String, String),
    /// In the words of a model.
    Described(String),
}

impl Assumption {
    pub fn message(&self) -> String {
        use Assumption::*;
        match self {
            AllocationsSucceed => "allocations below 2^47 bytes succeed".into(),
            GlobalAllocator => {
                "the `#[global_allocator]` is replaced by the checker's allocator".into()
            }
            HashSeeds => "the seeds of `HashMap` and `HashSet` are sampled".into(),
            HostLibm => "libm's functions give the results of this machine's libm".into(),
            Host => "the test's files and environment are those of this machine".into(),
            LoopMayNotEnd => {
                "a loop that was summarised may not end; `--termination` checks that".into()
            }
            OnlyParameters => "aliasing is checked only for parameters, as `borrows` asks".into(),
            WithoutRetags => {
                "aliasing is checked only for parameters; Rust 1.99 and later check Tree Borrows"
                    .into()
            }
            SpuriousFailures => {
                "a weak compare-and-exchange never fails spuriously twice in a row".into()
            }
            SpuriousWakes => "a thread that waits never wakes spuriously twice in a row".into(),
            MostPreemptions(1) => "a schedule has at most 1 preemption".into(),
            MostPreemptions(most) => format!("a schedule has at most {most} preemptions"),
            MostArguments(most) => format!("the program is given at most {most} arguments"),
            LongestArgument(most) => format!("arguments and variables have at most {most} bytes"),
            LongestInput(most) => format!("the input has at most {most} bytes"),
            Allowed(kind) => format!("`{}` is allowed", kind.name()),
            AllowedIn(kind, package) => {
                format!("`{}` is allowed in the code of `{package}`", kind.name())
            }
            Stub { real, fake } => format!("`{real}` is replaced by `{fake}`"),
            RanBody(name, why) => {
                format!("nothing of the contract of `{name}`, whose body was run instead: {why}")
            }
            Described(text) => text.clone(),
        }
    }
}
