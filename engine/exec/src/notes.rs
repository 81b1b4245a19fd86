//! Leaks that are reported without failing the harness.

use std::time::Instant;

use membound_ir::{Program, SymbolId};

use crate::{FindingKind, Leaks, Options, Outcome, seeds};

/// Checks the harness `entry`, a function without parameters. Needs [`crate::STACK_BYTES`] of stack.
pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options) -> Outcome {
    let started = Instant::now();
    let mut first = seeds::check(program, entry, options);
    if options.leaks == Leaks::Fail {
        return first;
    }
    let findings = std::mem::take(&mut first.findings).into_iter();
    let (notes, findings): (Vec<_>, Vec<_>) = findings.partition(|it| it.kind == FindingKind::Leak);
    if notes.is_empty() || !findings.is_empty() {
        return Outcome { findings, notes, ..first };
    }
    // The search stopped at the leak, so all else is still open.
    let options = Options {
        allowed: [&options.allowed[..], &[FindingKind::Leak]].concat(),
        timeout: options.timeout.saturating_sub(started.elapsed()),
        ..options.clone()
    };
    let mut second = seeds::check(program, entry, &options);
    second.stats += first.stats;
    Outcome { notes, ..second }
}
