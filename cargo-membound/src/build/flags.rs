//! The rustc flags that keep bugs visible in bitcode.

use membound_exec::Borrows;

use super::Toolchain;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Semantics {
    Debug,
    /// Overflow checks and `debug_assert!` are off unless the profile turns them on, but std still
    /// checks its preconditions.
    Release,
    /// For membound's own crates: no inserted check of any kind.
    Unchecked,
}

const ALWAYS: [&str; 12] = [
    "--emit=llvm-bc",
    // Level 0 has no lifetime markers, `noundef` or ranges. No pass runs, as passes erase bugs.
    "-Copt-level=1",
    "-Cno-prepopulate-passes",
    "-Zmir-opt-level=0",
    "-Zmir-preserve-ub",
    // Otherwise a generic function may resolve to an optimised copy inside std.
    "-Zshare-generics=no",
    "-Ccodegen-units=1",
    "-Csymbol-mangling-version=v0",
    // std's sources then have one path, whether or not `rust-src` is installed.
    "-Ztranslate-remapped-path-to-local-path=no",
    "-Zunstable-options",
    "--cfg=membound",
    "--check-cfg=cfg(membound)",
];

/// The MIR shows transmutes and references that compile to nothing, and level 2 of debug
/// information has the layouts of their types. Only whole paths tell a type from its namesakes,
/// and only the names of the dumped files a function.
const TYPES: [&str; 5] = [
    "-Cdebuginfo=2",
    "--emit=mir",
    "-Zmir-include-spans=on",
    "-Ztrim-diagnostic-paths=no",
    "-Zdump-mir=runtime-optimized",
];

/// They need a nightly compiler or `RUSTC_BOOTSTRAP`.
pub fn bitcode(semantics: Semantics) -> Vec<String> {
    let own: &[&[&str]] = match semantics {
        Semantics::Debug => &[&TYPES, &["-Cdebug-assertions=on", "-Coverflow-checks=on"]],
        Semantics::Release => &[&TYPES, &["-Zub-checks=yes"]],
        Semantics::Unchecked => &[&["-Cdebuginfo=1"]],
    };
    ALWAYS.into_iter().chain(own.concat()).map(str::to_owned).collect()
}

/// For the user's crates. membound's own need only the promises of their parameters.
pub fn for_user(
    semantics: Semantics,
    toolchain: &Toolchain,
    borrows: Option<Borrows>,
) -> Vec<String> {
    bitcode(semantics).into_iter().chain(retags(toolchain, borrows).map(str::to_owned)).collect()
}

pub fn retags(toolchain: &Toolchain, borrows: Option<Borrows>) -> Option<&'static str> {
    (toolchain.emits_retags && borrows != Some(Borrows::Parameters))
        .then_some("-Zcodegen-emit-retag")
}
