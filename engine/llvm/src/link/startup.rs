//! The functions that run before `main` and after it, in the order that the linker gives them.

use membound_ir::{Origin, SymbolId};

use crate::ffi::{Module, Value};
use crate::program::Importer;

/// Where an entry goes that states no priority.
const LAST: u64 = 65535;

/// One of the linker's tables, by what is put into it.
pub(crate) struct Table {
    /// The special array in which clang lists functions.
    list: &'static str,
    /// The sections that hold pointers to functions. A priority may follow the name.
    section: &'static str,
    /// The older kind, whose priorities and contents count backwards.
    old_section: &'static str,
    /// Its entries come before all others.
    first_section: Option<&'static str>,
}

/// It is run from its start.
pub(crate) const INITIALIZERS: Table = Table {
    list: "llvm.global_ctors",
    section: ".init_array",
    old_section: ".ctors",
    first_section: Some(".preinit_array"),
};

/// It is run from its end.
pub(crate) const FINALIZERS: Table = Table {
    list: "llvm.global_dtors",
    section: ".fini_array",
    old_section: ".dtors",
    first_section: None,
};

/// The elements of one of LLVM's special arrays.
pub(crate) fn members(module: Module, name: &str) -> impl Iterator<Item = Value> + use<> {
    let array =
        module.global(name).filter(|global| global.is_variable()).and_then(Value::initializer);
    (0..).map_while(move |index| array?.element(index))
}

/// `None` if the section is another, and `Some(None)` if it has no priority.
fn priority_in(section: &str, name: &str) -> Option<Option<u64>> {
    match section.strip_prefix(name)? {
        "" => Some(None),
        suffix => suffix.strip_prefix('.').map(|number| number.parse().ok()),
    }
}

impl Table {
    /// What the modules that are not std's put into the table, in its order.
    pub fn entries(&self, importer: &mut Importer) -> Vec<SymbolId> {
        let mut found: Vec<(Option<u64>, SymbolId)> = Vec::new();
        let modules = &importer.linker.modules;
        let mut own = modules.read.clone();
        own.retain(|it| !modules.unlinked.contains(it) && modules.facts(*it).origin != Origin::Std);
        for module in own {
            // The code generator comes to the special array after all other variables.
            for variable in module.variables().filter(|it| !it.is_declaration()) {
                let section = variable.section();
                let (priority, is_reversed) = if Some(&*section) == self.first_section {
                    (None, false)
                } else if let Some(priority) = priority_in(&section, self.section) {
                    (Some(priority.unwrap_or(LAST)), false)
                } else if let Some(priority) = priority_in(&section, self.old_section) {
                    (Some(LAST.saturating_sub(priority.unwrap_or(0))), true)
                } else {
                    continue;
                };
                let Ok(mut data) = importer.evaluator().data(variable) else { continue };
                if is_reversed {
                    data.pointers.reverse();
                }
                found.extend(data.pointers.iter().map(|pointer| (priority, pointer.symbol)));
            }
            for entry in members(module, self.list) {
                let priority = entry.element(0).and_then(Value::as_u64).unwrap_or(LAST);
                let function = entry.element(1).filter(|function| function.is_global());
                let function = function.and_then(|function| importer.linker.resolve(function));
                found.extend(function.map(|function| (Some(priority), function)));
            }
        }
        found.sort_by_key(|&(priority, _)| priority);
        found.into_iter().map(|(_, function)| function).collect()
    }
}
