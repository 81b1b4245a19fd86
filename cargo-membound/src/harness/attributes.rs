//! From the records that attributes leave to harnesses.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use membound_exec::{Driver, Panics};

use super::{Attributes, DIRECTIVES, Harness};
use crate::cli::allowable_kind;
use crate::worker::protocol::{Entry, Record};

/// One harness for each function that has records, in the order of their lines.
pub fn gather(records: &[Record], unit: usize) -> Result<Vec<Harness>> {
    let mut by_function: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, record) in records.iter().enumerate() {
        by_function.entry(record.function).or_default().push(index);
    }
    let mut harnesses = Vec::new();
    for indices in by_function.values() {
        let Record { name, file, line, attribute, .. } = &records[indices[0]];
        let place = || format!("{file}:{line}: `{name}`");
        let Some(&record) = indices.iter().find(|&&index| records[index].attribute == "proof")
        else {
            bail!("{} has `#[membound::{attribute}]` but no `#[membound::proof]`", place());
        };
        let attributes = attributes(indices.iter().map(|&index| &records[index]));
        harnesses.push(Harness {
            name: name.clone(),
            unit,
            entry: Entry::Record(record),
            file: file.clone(),
            line: records[record].line,
            attributes: attributes.with_context(place)?,
        });
    }
    harnesses.sort_by_key(|harness| (harness.line, harness.entry.clone()));
    Ok(harnesses)
}

fn attributes<'a>(records: impl Iterator<Item = &'a Record>) -> Result<Attributes> {
    let mut attributes = Attributes::of(Driver::Harness);
    for record in records {
        match record.attribute.as_str() {
            "proof" => {}
            name if DIRECTIVES.contains(&name) => {}
            "kani" => attributes.driver = Driver::Kani,
            "unwind_hint" => attributes.unwind_hint = record.number,
            "ignore" => attributes.is_ignored = true,
            "terminates" => attributes.terminates = true,
            "unwind" => {
                let earlier = attributes.unwind.replace(record.number);
                ensure!(earlier.is_none(), "a harness takes one `unwind` at most");
            }
            "preemptions" => {
                let earlier = attributes.preemptions.replace(record.number);
                ensure!(earlier.is_none(), "a harness takes one `preemptions` at most");
            }
            name @ ("should_panic" | "may_panic") => {
                ensure!(
                    attributes.panics == Panics::Fail,
                    "a harness takes only one of `should_panic` and `may_panic`"
                );
                attributes.panics =
                    if name == "may_panic" { Panics::Accepted } else { Panics::Expected };
            }
            "allow" => {
                for kind in &record.arguments {
                    attributes.allowed.push(allowable_kind(kind).map_err(|why| anyhow!(why))?);
                }
            }
            unknown => bail!("unknown attribute `{unknown}`"),
        }
    }
    Ok(attributes)
}
