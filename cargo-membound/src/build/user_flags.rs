//! What becomes of the `-C` and `-Z` options in the user's rustflags and profiles.
//!
//! One that changes what the program means is kept. One that only optimises or instruments it is
//! left out, as it could erase a bug. Each list is names apart by white space, and a name that ends
//! in `*` stands for all that start so.

use anyhow::{Result, bail};

use super::arguments::name_and_value;

/// The options of `-C` are stable and few, so all others are kept.
const CODEGEN_LEFT_OUT: &str = "collapse-macro-debuginfo embed-bitcode incremental inline-threshold
    instrument-coverage linker-plugin-lto llvm-args lto passes profile-* remark save-temps
    split-debuginfo strip";

const UNSTABLE_LEFT_OUT: &str = "annotate-moves box-noalias codegen-backend codegen-emit-retag
    coverage-options cross-crate-inline-threshold debug-info-* debuginfo-* dylib-lto embed-source
    fewer-names hint-mostly-unused inline-* instrument-* llvm-plugins merge-functions mir-*
    mutable-noalias no-profiler-runtime profile-sample-use profiler-runtime sanitizer*
    share-generics simulate-remapped-rust-src-base split-dwarf-* split-lto-unit stack-protector
    thinlto translate-remapped-path-to-local-path trap-unreachable ub-checks
    uninit-const-chunk-threshold unsound-mir-opts virtual-function-elimination";

const UNSTABLE_KEPT: &str = "allow-features always-encode-mir binary-dep-depinfo branch-protection
    cf-protection check-cfg-all-expected checksum-hash-algorithm contract-checks crate-attr
    deduplicate-diagnostics default-visibility direct-access-external-data dump-* dwarf-version
    embed-metadata emit-stack-sizes export-executable-symbols extra-const-ub-checks fixed-x18
    flatten-format-args fmt-debug force-unstable-if-unmarked function-return function-sections
    graphviz-* hint-msrv layout-seed link-directives link-native-libraries lint-* location-detail
    macro-* min-function-alignment min-recursion-limit move-size-limit next-solver no-parallel-backend
    on-broken-pipe panic-abort-tests panic-in-drop patchable-function-entry plt polonius
    pre-link-arg* print-* proc-macro-* randomize-layout reg-struct-return regparm
    relax-elf-relocations remap-cwd-prefix retpoline* self-profile* src-hash-algorithm
    strict-init-checks terminal-urls threads time-* tls-model trace-macros track-diagnostics
    trim-diagnostic-paths tune-cpu ui-testing unstable-options validate-mir verify-llvm-ir
    wasi-exec-model wasm-c-abi write-long-types-to-disk";

/// Whether the option after `flag` stays. An error if nothing is known of it.
pub fn is_kept(flag: &str, option: &str) -> Result<bool> {
    let (name, _) = name_and_value(option);
    let is_in = |list: &str| {
        list.split_whitespace().any(|entry| match entry.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == entry,
        })
    };
    match flag {
        "-C" => Ok(!is_in(CODEGEN_LEFT_OUT)),
        "-Z" if is_in(UNSTABLE_LEFT_OUT) => Ok(false),
        "-Z" if !is_in(UNSTABLE_KEPT) => bail!(
            "membound cannot tell whether `-Z {name}` hides bugs from it\n\
             help: leave that flag out of the rustflags for this command"
        ),
        _ => Ok(true),
    }
}
