//! The proofs of the contracts that have no harness.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use membound_exec::Driver;

use super::Harness;
use crate::build::Unit;
use crate::worker::Worker;
use crate::worker::protocol::{Contracts, Definition, Entry, Instance, Listed, Subject};

/// The worker has loaded the unit's first module.
pub fn read(worker: &mut Worker, unit: &Unit) -> Result<Contracts> {
    let contracts = worker.contracts()?;
    if contracts.instances.iter().all(|it| it.definition.is_some()) {
        return Ok(contracts);
    }
    worker.load(&unit.modules)?;
    worker.contracts()
}

/// One for each instance, and one for each function that has none. `contracts` are by unit.
pub fn proofs(units: &[Unit], contracts: &[Contracts], subjects: &[Subject]) -> Vec<Harness> {
    let proved: BTreeSet<_> = subjects.iter().filter_map(|it| meant_by(it, contracts)).collect();
    let mut proofs = Vec::new();
    let mut generated = BTreeSet::new();
    for (unit, Contracts { instances, .. }) in contracts.iter().enumerate() {
        for (index, instance) in instances.iter().enumerate() {
            let Some(definition) = &instance.definition else { continue };
            if !proved.contains(definition) && is_own(instance, &units[unit], units, contracts) {
                // Under `no_mangle` or `export_name` the name is no path.
                let name = &instance.function.name;
                let name = proof_name(if name.contains("::") { name } else { &definition.path });
                let listed = Listed { name, ..instance.function.clone() };
                proofs.push(Harness::listed(
                    listed,
                    unit,
                    Entry::Contract(index),
                    Driver::Contract,
                ));
                generated.insert(definition);
            }
        }
    }
    for (unit, Contracts { definitions, .. }) in contracts.iter().enumerate() {
        let rest = definitions.iter().filter(|it| !proved.contains(it) && !generated.contains(it));
        for definition in rest {
            let Definition { path, file, line } = definition.clone();
            let entry = Entry::NoInstance(definition.clone());
            let listed = Listed { name: proof_name(&path), file, line, is_ignored: false };
            proofs.push(Harness::listed(listed, unit, entry, Driver::Contract));
        }
    }
    proofs
}

/// Absent for a path that fits several functions, as its harness need not call them all.
fn meant_by<'c>(subject: &Subject, contracts: &'c [Contracts]) -> Option<&'c Definition> {
    let instances = contracts.iter().flat_map(|it| &it.instances);
    let instances = instances.filter_map(|it| Some((&it.function.name, it.definition.as_ref()?)));
    let definitions = contracts.iter().flat_map(|it| &it.definitions).map(|it| (&it.path, it));
    let fits = |name: &str| match subject {
        Subject::Instance(whole) => whole == name,
        Subject::Path(path) => membound_exec::names(path, name),
    };
    let mut fitting = instances.chain(definitions).filter(|it| fits(it.0)).map(|it| it.1);
    fitting.next().filter(|&first| fitting.all(|it| it == first))
}

/// False of an instance of another package's generic function.
fn is_own(instance: &Instance, unit: &Unit, units: &[Unit], contracts: &[Contracts]) -> bool {
    let file = Path::new(&instance.function.file);
    let siblings = units.iter().zip(contracts).filter(|it| it.0.package == unit.package);
    let mut written = siblings.flat_map(|it| &it.1.definitions);
    written.any(|it| Some(it) == instance.definition.as_ref())
        // The package's library need not be among the units.
        || unit.directory.as_ref().is_some_and(|it| file.starts_with(it))
}

/// `contract:ring::Ring::push` for `<demo::ring::Ring>::push`.
fn proof_name(function: &str) -> String {
    let path = function.trim_start_matches('<');
    let short = function.replace(&format!("{}::", path.split("::").next().unwrap_or(path)), "");
    let inherent = short.strip_prefix('<').filter(|it| !it.contains(" as "));
    format!("contract:{}", inherent.map_or(short.clone(), |it| it.replacen(">::", "::", 1)))
}
