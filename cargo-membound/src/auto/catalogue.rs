//! Which calls can be made, and where values of the crate's types come from.
//!
//! It grows in rounds. A call is added once all its arguments can be made from the results of
//! earlier rounds, so making a value always ends.

use std::collections::{BTreeMap, BTreeSet};

use super::api::Form;
use super::expressions;
use super::instances::Call;
use super::traits::Traits;
use super::types::{Head, Substitution, Type};

/// Enough for a map, its entry, the occupied one within that, and a guard from that.
const ROUNDS: usize = 5;

/// A call that gives a value of one of the crate's types.
#[derive(Clone)]
pub struct Source {
    pub call: Call,
    /// It binds `$` to the value.
    pub pattern: String,
    /// `Shared` or `Exclusive` if that is a reference.
    pub reference: Option<Head>,
    round: usize,
}

pub struct Catalogue<'a> {
    pub traits: Traits<'a>,
    /// For each function, a call or why there is none.
    pub calls: Vec<Result<Call, String>>,
    /// The types in the order in which they were found.
    sources: Vec<(Type, Vec<Source>)>,
    /// The functions that rustc has refused a call of, with its reason.
    refused: &'a BTreeMap<usize, String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(traits: Traits<'a>, refused: &'a BTreeMap<usize, String>) -> Catalogue<'a> {
        let calls = traits.api.functions.iter().map(|_| Err(String::new())).collect();
        let mut catalogue = Catalogue { traits, calls, sources: Vec::new(), refused };
        let usual: Vec<Type> =
            traits.api.types.values().filter_map(|it| traits.usual_instance(it)).collect();
        for round in 0..ROUNDS {
            let open = (0..catalogue.calls.len()).filter(|&index| catalogue.calls[index].is_err());
            let tried: Vec<_> =
                open.map(|index| (index, catalogue.first_call(index, &usual))).collect();
            for (index, call) in tried {
                call.iter().for_each(|call| catalogue.add_sources(call, round));
                catalogue.calls[index] = call;
            }
            catalogue.sources.sort_by_key(|(ty, _)| !usual.contains(ty));
        }
        catalogue
    }

    fn first_call(&self, index: usize, usual: &[Type]) -> Result<Call, String> {
        let mut owners: Vec<Type> = Vec::new();
        if let Some(generic) = &self.traits.api.functions[index].owner {
            let known = self
                .sources
                .iter()
                .map(|(ty, _)| ty)
                .filter(|it| it.head == generic.referent().head);
            let usual = usual.iter().filter(|it| it.head == generic.referent().head);
            let referenced = |it: &Type| match generic.is_reference() {
                true => Type::new(generic.head.clone(), [it.clone()]),
                false => it.clone(),
            };
            owners.extend(usual.chain(known).map(referenced));
        }
        let mut tries = owners.iter().map(|owner| self.call_on(index, Some(owner)));
        tries.find(Result::is_ok).unwrap_or_else(|| self.call_on(index, None))
    }

    fn call_on(&self, index: usize, owner: Option<&Type>) -> Result<Call, String> {
        if let Some(error) = self.refused.get(&index) {
            return Err(format!("its call does not compile: {error}"));
        }
        let call = self
            .traits
            .instantiate(index, owner)
            .map_err(|it| format!("no type was found for `{it}`"))?;
        if call.output == Type::hidden("impl Future") {
            return Err("it is `async`".to_owned());
        }
        match call.inputs.iter().find(|input| !self.can_make(input, ROUNDS)) {
            Some(input) => Err(format!("no `{}` could be made", input.short())),
            None => Ok(call),
        }
    }

    fn add_sources(&mut self, call: &Call, round: usize) {
        let mut pending = vec![(call.output.clone(), "$".to_owned())];
        while let Some((ty, pattern)) = pending.pop() {
            let within = |inner: &str| pattern.replace('$', inner);
            match (ty.std_name(), &ty.head, &ty.arguments[..]) {
                ("Option", _, [inner]) => pending.push((inner.clone(), within("Some($)"))),
                ("Result", _, [inner, ..]) => pending.push((inner.clone(), within("Ok($)"))),
                (_, Head::Tuple, [first, second]) => {
                    pending.extend([
                        (first.clone(), within("($, _)")),
                        (second.clone(), within("(_, $)")),
                    ]);
                }
                _ => {}
            }
            let Some(definition) = self.traits.api.definition(ty.referent()) else { continue };
            let mut with = Substitution::new();
            if pattern.len() < 100 && definition.generic.unify(&ty, &mut with) {
                for (variant, field) in &definition.wrappers {
                    pending.push((
                        self.traits.resolve(field, &with),
                        within(&format!("{variant}($)")),
                    ));
                }
            }
            let reference = ty.is_reference().then(|| ty.head.clone());
            let source = Source { call: call.clone(), pattern, reference, round };
            match self.sources.iter_mut().find(|(known, _)| known == ty.referent()) {
                Some((_, sources)) => sources.push(source),
                None => self.sources.push((ty.referent().clone(), vec![source])),
            }
        }
    }

    /// The ways to get a `wanted`, which is one of the crate's types or a reference to one, from calls
    /// of the first round that has any. The plainest come first.
    pub fn sources(&self, wanted: &Type) -> Vec<&Source> {
        let all =
            self.sources.iter().filter(|(ty, _)| ty == wanted.referent()).flat_map(|it| &it.1);
        let serves = |source: &&Source| match &source.reference {
            None => true,
            Some(head) => *head == wanted.head || wanted.head == Head::Shared,
        };
        let mut found: Vec<&Source> = all.filter(serves).collect();
        let first = found.iter().map(|source| source.round).min();
        found.retain(|source| Some(source.round) == first);
        found.sort_by_key(|source| {
            let function = &self.traits.api.functions[source.call.function];
            let is_plain = |input: &Type| {
                input.is_scalar()
                    || !input.contains(&|it| it.head == Head::Closure || it.name() == "Liar")
            };
            let is_foreign = matches!(function.form, Form::OfTrait(_));
            (
                !source.call.inputs.iter().all(is_plain),
                source.pattern.len(),
                is_foreign,
                source.call.inputs.len(),
            )
        });
        // `new` and `default` mostly do the same.
        let mut signatures = BTreeSet::new();
        found.retain(|it| {
            !self.traits.api.functions[it.call.function].has_body()
                || signatures.insert(&it.call.inputs)
        });
        found
    }

    fn can_make(&self, ty: &Type, depth: usize) -> bool {
        match self.traits.api.definition(ty.referent()) {
            Some(_) => !self.sources(ty).is_empty(),
            None => {
                depth > 0
                    && expressions::parts(ty)
                        .is_some_and(|parts| parts.iter().all(|it| self.can_make(it, depth - 1)))
            }
        }
    }

    /// The calls whose receiver is a reference to this type, or to the one that it dereferences to.
    pub fn methods(&self, ty: &Type) -> Vec<Call> {
        let target = self
            .traits
            .associated(ty, "Deref", "Target")
            .filter(|it| self.traits.api.definition(it).is_some());
        let mut methods = Vec::new();
        for owner in [ty].into_iter().chain(&target) {
            for (index, function) in self.traits.api.functions.iter().enumerate() {
                if function.has_receiver
                    && function.inputs[0].is_reference()
                    && function.owner.as_ref().is_some_and(|it| it.head == owner.head)
                {
                    methods.extend(self.call_on(index, Some(owner)));
                }
            }
        }
        methods
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.sources.iter().map(|(ty, _)| ty)
    }

    pub fn name_of(&self, call: &Call) -> &'a str {
        &self.traits.api.functions[call.function].name
    }
}
