//! What findings mean, and what to do about an inconclusive harness.

use membound_exec::{Bottleneck, Clash, FindingKind};

use super::model::*;

impl Outcome {
    /// A proof whose covers are not all satisfied has not looked at what it was meant to.
    pub fn require_covers(&mut self) {
        if self.verdict == Verdict::Failed {
            return;
        }
        for cover in self.covers.iter().filter(|cover| cover.status != CoverStatus::Satisfied) {
            let message = format!("the cover `{}` is {}", cover.text, name_of(cover.status));
            self.reasons.push(Reason::new(ReasonKind::MissedCover, message, cover.stack.clone()));
            self.verdict = Verdict::Inconclusive;
        }
    }

    /// Gives each reason its help.
    pub fn advise(&mut self) {
        for reason in &mut self.reasons {
            reason.help = match (reason.kind, &self.progress) {
                (ReasonKind::Timeout, Some(progress)) => after_timeout(progress),
                (kind, _) => remedy(kind).to_owned(),
            };
        }
    }
}

/// What was achieved, where the work went, and what would lessen it: a line for each.
fn after_timeout(progress: &Progress) -> String {
    let mut lines = Vec::new();
    if let Some(bound) = progress.checked_bound {
        let plural = if bound == 1 { "" } else { "s" };
        lines.push(format!(
            "every run with at most {bound} iteration{plural} of each loop was checked"
        ));
    }
    if progress.executions > 0 {
        let plural = if progress.executions == 1 { " was" } else { "s were" };
        lines.push(format!("{} schedule{plural} explored without a fault", progress.executions));
    }
    if let Some(most) = progress.checked_preemptions {
        let plural = if most == 1 { "" } else { "s" };
        lines.push(format!("every schedule with at most {most} preemption{plural} was checked"));
    }
    for HotSpot { frame, percent } in &progress.hot_spots {
        lines.push(format!("{percent}% of the work went to {}:{}", frame.file, frame.line));
    }
    let remedy = match progress.bottleneck {
        Bottleneck::Instructions => {
            "the code runs long whatever the inputs: make it do less under `#[cfg(membound)]`"
        }
        Bottleneck::Paths => {
            "the inputs choose too many paths: make the collections and loops shorter"
        }
        Bottleneck::Schedules => {
            "the threads have too many schedules: use fewer threads and operations, set \
             `preemptions`"
        }
        Bottleneck::Arithmetic => {
            "the solver is held up by multiplications or divisions: narrow their inputs with \
             `assume` or smaller types, or stub a hash function"
        }
        Bottleneck::Floats => {
            "the solver is held up by floats: give them fewer values, or use `f32`"
        }
        Bottleneck::Conditions => {
            "the solver is held up by the size of its queries: make the inputs shorter, or check one \
             property in each harness"
        }
    };
    lines.push(format!("{remedy}, or raise --timeout"));
    lines.join("\n")
}

pub fn remedy(kind: ReasonKind) -> &'static str {
    match kind {
        ReasonKind::BoundReached => {
            "limit the input that drives the loop, raise `unwind` if you set one, or give \
             induction a hint with `invariant!`"
        }
        ReasonKind::Unsupported => {
            "runs that get here were not followed; keep the harness from it with `assume`, or \
             replace the code with `#[membound::stub]` or under `#[cfg(membound)]`"
        }
        ReasonKind::Timeout => "raise --timeout, or make the inputs smaller",
        ReasonKind::MemoryLimit => "raise --memory-limit, or make the inputs smaller",
        ReasonKind::Vacuous => {
            "look for assumptions that contradict each other, or an endless loop"
        }
        ReasonKind::MissedCover => {
            "covers are required: loosen the assumptions or enlarge the inputs, or remove the cover"
        }
        ReasonKind::NoInstance => {
            "call the function from a harness, or write a `proof_for_contract` for it"
        }
        ReasonKind::InternalError => "nothing is known about this harness; -v may show more",
    }
}

pub fn after_clash(clash: Clash) -> &'static str {
    match clash {
        Clash::ReadOnly => {
            "take the pointer from `&mut`, `&raw mut` or `as_mut_ptr()`, or put the data in an \
             `UnsafeCell`"
        }
        Clash::AfterWrite | Clash::AfterRead => {
            "take both pointers from one `as_mut_ptr()` or `&raw mut`, and leave the owner alone \
             while they are in use; or take this one again after the other access"
        }
        Clash::BesideParameter => {
            "a reference, `Box` or `restrict` parameter has its bytes to itself until the call \
             returns: keep the ranges apart, or make the parameter a plain pointer"
        }
        Clash::FreesParameter => {
            "a reference must stay valid until its call returns: pass a `Box` or a raw pointer"
        }
    }
}

/// One sentence for a reader who does not know the kind's name.
pub fn meaning(kind: FindingKind) -> &'static str {
    use FindingKind::*;
    match kind {
        OutOfBounds => "Memory is accessed outside the pointer's allocation.",
        NullDereference => "Memory is accessed through a null pointer.",
        UseAfterFree => "Memory is used after it was freed or went out of scope.",
        DoubleFree => "A heap block is freed twice.",
        InvalidFree => "Memory is freed with the wrong pointer, layout or allocator.",
        Leak => "A heap block is never freed.",
        Misaligned => "Memory is accessed below the alignment that its type needs.",
        Uninitialized => "Bytes that were never written are used.",
        InvalidValue => "A value is made that its type does not allow.",
        ReadOnlyWrite => "A constant is written to.",
        OverlappingCopy => "A copy that forbids overlap is given ranges that overlap.",
        PointerArithmetic => "Pointer arithmetic leaves the allocation.",
        Arithmetic => "An arithmetic operation has undefined behaviour.",
        Unreachable => "Code that was promised to be unreachable is reached.",
        InvalidCall => "A function is called through a bad pointer or with the wrong signature.",
        Precondition => "The precondition of an unsafe function is broken.",
        Assertion => "An assertion can fail.",
        Panic => "The code can panic or abort.",
        Contract => "A clause of a function's contract is broken.",
        NonTermination => "A run never ends.",
        Aliasing => {
            "Memory is accessed through a pointer that has lost, or never had, the right to."
        }
        DataRace => {
            "Two threads access the same memory, one of them writes, and nothing orders them."
        }
        Deadlock => "The harness waits for ever, and no thread can run.",
        MissingPanic => "A harness that should panic cannot.",
    }
}
