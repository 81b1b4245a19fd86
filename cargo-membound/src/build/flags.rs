//! The rustc flags that keep bugs visible in bitcode.

use super::toolchain::Toolchain;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Semantics {
    Debug,
    /// Arithmetic wraps and `debug_assert!` is off, but std still checks its preconditions.
    Release,
    /// For membound's own crates: no inserted check of any kind.
    Unchecked,
}

const STABLE: [&str; 6] = [
    "--emit=llvm-bc",
    // Level 0 has no lifetime markers, `noundef` or ranges. No pass runs, as passes erase bugs.
    "-Copt-level=1",
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Cdebuginfo=1",
    "-Csymbol-mangling-version=v0",
];

/// Each with what is taken for granted when rustc does not know it.
fn unstable(semantics: Semantics) -> Vec<(&'static str, &'static str)> {
    let mut flags = vec![
        ("-Zmir-opt-level=0", "rustc's MIR optimisations removed no bug"),
        ("-Zmir-preserve-ub", "rustc removed no unused read that has undefined behaviour"),
        ("-Zshare-generics=no", "generic code shared with the optimised std hides no bug"),
    ];
    if semantics == Semantics::Release {
        flags.push(("-Zub-checks=yes", "std's unsafe preconditions hold"));
    }
    flags
}

/// They need a nightly compiler or `RUSTC_BOOTSTRAP`.
pub fn bitcode(toolchain: &Toolchain, semantics: Semantics) -> Vec<String> {
    let checks = if semantics == Semantics::Debug { "on" } else { "off" };
    let unstable = unstable(semantics).into_iter().map(|(flag, _)| flag);
    let known = unstable.filter(|flag| toolchain.accepts(flag));
    let mut flags: Vec<_> = STABLE.into_iter().chain(known).map(str::to_owned).collect();
    flags.push(format!("-Cdebug-assertions={checks}"));
    flags.push(format!("-Coverflow-checks={checks}"));
    flags.extend(["--cfg=membound".to_owned(), "--check-cfg=cfg(membound)".to_owned()]);
    flags
}

/// An assumption for each flag that this compiler lacks.
pub fn losses(toolchain: &Toolchain, semantics: Semantics) -> Vec<String> {
    let missing = unstable(semantics).into_iter().filter(|(flag, _)| !toolchain.accepts(flag));
    missing.map(|(flag, loss)| format!("{loss} (this rustc has no {flag})")).collect()
}
