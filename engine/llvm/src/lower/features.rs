//! Rust's `#[target_feature]` and `is_x86_feature_detected!`, and C's `target` attribute.

use membound_ir::x86_features::{self, WITNESSES};
use membound_ir::{self as ir, Class, Inst, Language, Style, std_name};

use super::{Lowerer, Result};
use crate::extensions;
use crate::ffi::Value;

/// With the first of a pair clang enables the second, for which no program has a test of its own.
const ADDED_BY_CLANG: [(&str, &str); 2] = [("sse4.2", "popcnt"), ("sse", "mmx")];

impl Lowerer<'_> {
    /// Comes first in a function. Says whether it has taken the place of the whole body.
    pub(super) fn begin_with_features(&mut self, function: Value) -> bool {
        if self.draft.style != Style::AsWritten {
            return false;
        }
        let name = &self.importer.linker.symbol(self.symbol).name;
        if let Some(feature) = std_name::IS_FEATURE_DETECTED.argument(name) {
            let feature = feature.replace('_', ".");
            self.fill(self.current, |this| this.detect(&feature));
            return true;
        }
        let modules = &self.importer.linker.modules;
        if self.draft.language == Language::Rust
            || !extensions::is_inlined(&modules.session, function)
        {
            self.require_features(function, modules.facts(function.module()).extensions);
        }
        false
    }

    /// std's own body would ask for every feature at once, and branch on each.
    fn detect(&mut self, feature: &str) -> Result<()> {
        let index = x86_features::position(feature);
        let index =
            index.ok_or_else(|| format!("a test for the processor's feature `{feature}`"))?;
        let witnesses = (Class::Int, self.int(64, WITNESSES[index].into()));
        let bit = ir::Type { class: Class::Int, width: 1 };
        let has = self.call_named("membound.has_feature", &[witnesses], &[bit])[0];
        self.push(Inst::Return { values: [has.operand].into() });
        Ok(())
    }

    /// Beyond those that were `granted` to the whole file.
    fn require_features(&mut self, function: Value, granted: u64) {
        let mut needed = extensions::of_function(function);
        for (named, added) in ADDED_BY_CLANG {
            let has_named = needed & x86_features::processor([named]) != 0;
            if has_named && self.draft.language == Language::C {
                needed &= !x86_features::processor([added]);
            }
        }
        // Every processor that `arch=` can name has it if it has SSE4.2, and clang offers no test for it.
        let has_model = !matches!(&*function.function_setting("target-cpu"), "" | "x86-64");
        let has_sse42 = needed & x86_features::processor(["sse4.2"]) != 0;
        if has_model && has_sse42 && self.draft.language == Language::C {
            needed &= !x86_features::processor(["cmpxchg16b"]);
        }
        if needed & !granted == 0 {
            return;
        }
        let always = match function.module().triple().split('-').next() {
            Some("x86_64") => x86_features::processor(["sse", "sse2", "fxsr"]),
            Some("i386" | "i586" | "i686") => 0,
            _ => return,
        };
        self.require_processor(needed & !granted & !always);
    }

    pub(super) fn require_processor(&mut self, needed: u64) {
        for index in x86_features::highest(needed) {
            let index = (Class::Int, self.int(32, index as u128));
            self.call_named("membound.require_feature", &[index], &[]);
        }
    }
}
