//! What findings mean, and what to do about an inconclusive harness.

use std::time::Duration;

use membound_exec::FindingKind;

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

    /// Gives each reason its help. `time` is how long the check took.
    pub fn advise(&mut self, time: Duration) {
        for reason in &mut self.reasons {
            reason.help = match (reason.kind, self.stats) {
                (ReasonKind::Timeout, Some(stats)) => where_the_time_went(stats, time),
                (kind, _) => remedy(kind).to_owned(),
            };
        }
    }
}

fn where_the_time_went(stats: Stats, time: Duration) -> String {
    let (solving, executing) = (stats.solver_seconds, time.as_secs_f64() - stats.solver_seconds);
    let remedy = if solving > executing {
        "narrow the inputs of multiplications, divisions and hashes with `assume` or smaller types"
    } else {
        "make the harness's collections and loops shorter"
    };
    format!(
        "{solving:.1} s went to the solver (calls: {}) and {:.1} s to executing {} instructions;\n\
         {remedy}, or raise --timeout",
        stats.solver_calls,
        executing.max(0.0),
        stats.instructions
    )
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
        ReasonKind::InternalError => "nothing is known about this harness; -v may show more",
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
        MissingPanic => "A harness that should panic cannot.",
    }
}
