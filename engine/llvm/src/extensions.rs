//! The extensions of an x86 processor that a function is compiled for.

use membound_ir::x86_features;
use rustc_hash::FxHashSet;

use crate::ffi::{Module, Session, Value};

/// The function that `membound_baseline.h` defines.
pub(crate) const BASELINE: &str = "membound.baseline";

/// Where LLVM's name for a feature is not Rust's.
const RENAMED: [(&str, &str); 4] =
    [("bmi", "bmi1"), ("cx16", "cmpxchg16b"), ("pclmul", "pclmulqdq"), ("rdrnd", "rdrand")];

const SETTING: &str = "target-features";

fn processor_of(setting: &str) -> u64 {
    let names = setting.split(',').filter_map(|entry| entry.strip_prefix('+'));
    x86_features::processor(
        names.map(|name| RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1)),
    )
}

/// Those of the first function in LLVM's text that has any.
pub fn extensions_in(code: &str) -> u64 {
    let setting =
        code.split_once(&format!("\"{SETTING}\"=\"")).and_then(|it| it.1.split('"').next());
    setting.map_or(0, processor_of)
}

pub(crate) fn of_function(function: Value) -> u64 {
    processor_of(&function.function_setting(SETTING))
}

/// Whether it is always inlined, as C's intrinsics are. clang lets only a function that has its
/// features call such a one.
pub(crate) fn is_inlined(session: &Session, function: Value) -> bool {
    function.has_function_attribute(session.attribute_kind("alwaysinline"))
}

/// Those of flags such as `-march`, which show only in the settings of functions. If the module was
/// not compiled with `membound_baseline.h`, they are taken to be those that all of its functions have.
pub(crate) fn of_module(session: &Session, module: Module) -> u64 {
    if let Some(baseline) = module.global(BASELINE).filter(|it| it.is_function()) {
        return of_function(baseline);
    }
    let functions = module.globals().filter(|&it| it.is_function() && !is_inlined(session, it));
    let settings: FxHashSet<String> = functions.map(|it| it.function_setting(SETTING)).collect();
    let stated = settings.iter().filter(|setting| !setting.is_empty());
    stated.fold(u64::MAX, |common, setting| common & processor_of(setting))
}
