//! Rust's `#[target_feature]` and `is_x86_feature_detected!`.

use membound_ir::x86_features::{self, WITNESSES};
use membound_ir::{self as ir, Class, Inst, Language, Style, std_name};

use super::{Lowerer, Result};
use crate::ffi::Value;

/// Where LLVM's name for a feature is not Rust's.
const RENAMED: [(&str, &str); 4] =
    [("bmi", "bmi1"), ("cx16", "cmpxchg16b"), ("pclmul", "pclmulqdq"), ("rdrnd", "rdrand")];

impl Lowerer<'_> {
    /// Comes first in a function. Says whether it has taken the place of the whole body.
    pub(super) fn begin_with_features(&mut self, function: Value) -> bool {
        if (self.draft.language, self.draft.style) != (Language::Rust, Style::AsWritten) {
            return false;
        }
        let name = &self.importer.linker.symbol(self.symbol).name;
        if let Some(feature) = std_name::IS_FEATURE_DETECTED.argument(name) {
            let feature = feature.replace('_', ".");
            self.fill(self.current, |this| this.detect(&feature));
            return true;
        }
        let enabled = function.function_setting("target-features");
        if !enabled.is_empty() {
            self.require_features(&enabled, &function.module().triple());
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

    fn require_features(&mut self, enabled: &str, triple: &str) {
        let always = match triple.split('-').next() {
            Some("x86_64") => x86_features::processor(["sse", "sse2", "fxsr"]),
            Some("i386" | "i586" | "i686") => 0,
            _ => return,
        };
        let names = enabled.split(',').filter_map(|entry| entry.strip_prefix('+'));
        let names =
            names.map(|name| RENAMED.iter().find(|it| it.0 == name).map_or(name, |it| it.1));
        for index in x86_features::highest(x86_features::processor(names) & !always) {
            let index = (Class::Int, self.int(32, index as u128));
            self.call_named("membound.require_feature", &[index], &[]);
        }
    }
}
