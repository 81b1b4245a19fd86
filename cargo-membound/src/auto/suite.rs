//! The harnesses for one kind of element, as one source file, less those that rustc has refused.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Api, Function};
use super::catalogue::Catalogue;
use super::instances::Call;
use super::roles::Roles;
use super::script::Script;
use super::support::{Element, ITEM};
use super::traits::Traits;
use super::types::{Head, Type};
use super::writer::Writer;

/// A harness of several calls makes so many, each of up to so many methods.
pub const STEPS: usize = 3;
const MOST_METHODS: usize = 24;

const HEADER: &str = "//! Written by `cargo membound auto`.\n#![cfg(membound)]\n#![forbid(unsafe_code)]\n#![allow(warnings)]\n";
const ATTRIBUTES: [&str; 3] =
    ["#[membound::proof]", "#[membound::may_panic]", "#[membound::allow(leak)]"];

pub struct Generated {
    /// That of its function.
    pub name: String,
    /// The function that it is for, if just one.
    pub function: Option<usize>,
    pub script: Script,
}

pub struct Suite {
    pub element: Element,
    /// Those that are not refused yet. The first is in use.
    lengths: &'static [&'static str],
    pub harnesses: Vec<Generated>,
    /// For each function that has no harness, why.
    pub uncalled: BTreeMap<usize, String>,
    /// With rustc's reasons.
    refused_functions: BTreeMap<usize, String>,
    refused_harnesses: BTreeMap<String, String>,
    /// For each line of the source, its harness and the function to blame for it.
    origins: Vec<Option<(String, Option<usize>)>>,
}

fn function_name(title: &str, taken: &mut BTreeSet<String>) -> String {
    let words: Vec<&str> = title
        .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
        .filter(|it| !it.is_empty())
        .collect();
    let base = format!("try_{}", words.join("_"));
    let mut numbered =
        (1..).map(|number| if number == 1 { base.clone() } else { format!("{base}_{number}") });
    numbered.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn mentions_item(call: &Call) -> bool {
    call.inputs.iter().chain([&call.output]).any(|ty| ty.contains(&|it| it.full_name() == ITEM))
}

impl Suite {
    pub fn new(element: Element) -> Suite {
        let (harnesses, uncalled, refused_functions, refused_harnesses, origins) =
            Default::default();
        let lengths = element.lengths();
        Suite {
            element,
            lengths,
            harnesses,
            uncalled,
            refused_functions,
            refused_harnesses,
            origins,
        }
    }

    /// Writes at most `most` harnesses, those for functions that `has_unsafe` first. `usual` has what
    /// the first suite calls, which a later one need not repeat.
    pub fn generate(
        &mut self,
        api: &Api,
        most: usize,
        has_unsafe: &impl Fn(&Function) -> bool,
        usual: &mut BTreeSet<Vec<Type>>,
    ) {
        let traits = Traits { api, element: self.element, length: self.lengths[0] };
        let catalogue = Catalogue::new(traits, &self.refused_functions);
        let (roles, mut taken) = (Roles::new(&catalogue), BTreeSet::new());
        let (mut harnesses, mut uncalled, mut calls) = (Vec::new(), BTreeMap::new(), Vec::new());
        let mut is_new = |call: &Call, key: Type| {
            usual.insert([vec![key, call.output.clone()], call.inputs.clone()].concat())
                || mentions_item(call)
        };
        for (index, call) in
            catalogue.calls.iter().enumerate().filter(|it| api.functions[it.0].has_body())
        {
            match call {
                Ok(call) if is_new(call, Type::plain(&index.to_string())) => {
                    calls.push((call, function_name(&api.functions[index].title(), &mut taken)))
                }
                Ok(_) => {}
                Err(why) => drop(uncalled.insert(index, why.clone())),
            }
        }
        for ty in
            catalogue.types().filter(|it| !api.borrows(it) && !catalogue.sources(it).is_empty())
        {
            let mut methods = roles.methods(ty).to_vec();
            methods.retain(|it| it.inputs[0].head == Head::Exclusive || it.inputs.len() > 1);
            methods.sort_by_key(|it| {
                (it.inputs[0].head != Head::Exclusive, !has_unsafe(&api.functions[it.function]))
            });
            methods.truncate(MOST_METHODS);
            let name = function_name(&format!("{} several calls", ty.name()), &mut taken);
            if methods.len() > 1
                && is_new(&methods[0], ty.clone())
                && !self.refused_harnesses.contains_key(&name)
                && harnesses.len() < most / 8
            {
                let script = Writer::new(&catalogue, &roles).several_calls(ty, &methods, STEPS);
                harnesses.push(Generated { name, function: None, script });
            }
        }
        calls.sort_by_key(|(call, _)| {
            let only_reads = matches!(&call.inputs[..], [only] if only.head == Head::Shared)
                && call.output != *call.inputs[0].referent();
            (!has_unsafe(&api.functions[call.function]), only_reads)
        });
        for (position, (call, name)) in calls.into_iter().enumerate() {
            match self.refused_harnesses.get(&name) {
                Some(error) => drop(
                    uncalled
                        .insert(call.function, format!("its harness does not compile: {error}")),
                ),
                None if position >= most => {
                    drop(uncalled.insert(call.function, "the budget has no room for it".to_owned()))
                }
                None => {
                    let script = Writer::new(&catalogue, &roles).one_call(call);
                    harnesses.push(Generated { name, function: Some(call.function), script });
                }
            }
        }
        (self.harnesses, self.uncalled) = (harnesses, uncalled);
    }

    pub fn source(&mut self) -> String {
        let mut source = HEADER.to_owned();
        self.origins = vec![None; HEADER.lines().count()];
        for Generated { name, script, .. } in &self.harnesses {
            let head = [""]
                .into_iter()
                .chain(ATTRIBUTES)
                .map(str::to_owned)
                .chain([format!("fn {name}() {{")]);
            for (line, blame) in
                head.map(|it| (it, None)).chain(script.harness()).chain([("}".to_owned(), None)])
            {
                source += &(line + "\n");
                self.origins.push(Some((name.clone(), blame)));
            }
        }
        self.element.complete(&source)
    }

    /// Leaves out what has an error on this line of the last source. False if that is in no harness.
    pub fn refuse(&mut self, line: usize, error: &str, may_blame_function: bool) -> bool {
        match self.origins.get(line.wrapping_sub(1)).cloned().flatten() {
            Some((_, Some(function))) if may_blame_function => {
                drop(self.refused_functions.insert(function, error.to_owned()))
            }
            Some((harness, _)) => drop(self.refused_harnesses.insert(harness, error.to_owned())),
            None => return false,
        }
        true
    }

    pub fn refuse_function(&mut self, function: usize, error: &str) {
        self.refused_functions.entry(function).or_insert_with(|| error.to_owned());
    }

    pub fn has_refused(&self, function: usize) -> bool {
        self.refused_functions.contains_key(&function)
    }

    /// False if there is no other.
    pub fn try_next_length(&mut self) -> bool {
        let [_, rest @ ..] = self.lengths else { return false };
        if !rest.is_empty() {
            self.lengths = rest;
        }
        !rest.is_empty()
    }

    /// An integration test that does what the harness did on these draws.
    pub fn reproducer(&self, harness: &str, drawn: &[u128]) -> Option<String> {
        let Generated { name, script, .. } = self.harnesses.iter().find(|it| it.name == harness)?;
        let test = format!(
            "#![allow(warnings)]\n\n#[test]\nfn {name}() {{\n{}}}\n",
            script.reproducer(drawn)
        );
        Some(self.element.complete(&test))
    }
}
