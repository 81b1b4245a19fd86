//! Which methods of a type fill it, and which show what it holds. A wrong guess only hides bugs.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::catalogue::Catalogue;
use super::instances::Call;
use super::support::ITEM;
use super::types::{Head, Type};

/// How the names of such methods start by convention, the likeliest first.
const FILLERS: [&str; 10] =
    ["push", "insert", "put", "add", "try_push", "try_insert", "set", "alloc", "write", "extend"];
const EMPTIERS: [&str; 4] = ["pop", "next", "remove", "advance"];
const VIEWS: [&str; 6] = ["iter", "as_slice", "as_str", "deref", "as_ref", "get"];

pub struct Roles<'a> {
    catalogue: &'a Catalogue<'a>,
    methods: RefCell<BTreeMap<Type, Rc<[Call]>>>,
}

fn rank(starts: &[&str], name: &str) -> Option<usize> {
    starts.iter().position(|start| name.starts_with(start))
}

fn has_item(ty: &Type) -> bool {
    ty.contains(&|it| it.full_name() == ITEM)
}

impl<'a> Roles<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>) -> Roles<'a> {
        Roles { catalogue, methods: RefCell::default() }
    }

    pub fn methods(&self, ty: &Type) -> Rc<[Call]> {
        let mut known = self.methods.borrow_mut();
        known.entry(ty.clone()).or_insert_with(|| self.catalogue.methods(ty).into()).clone()
    }

    /// Two that add to a value and two that take from it, at most.
    pub fn changers(&self, ty: &Type) -> Vec<Call> {
        let (methods, api) = (self.methods(ty), self.catalogue.traits.api);
        let is_simple = |call: &&Call| {
            call.inputs[1..].iter().all(|it| {
                !it.contains(&|it| api.definition(it).is_some() || it.head == Head::Closure)
            })
        };
        let best = |rank: &dyn Fn(&Call) -> Option<usize>| {
            let mut found: Vec<&Call> =
                methods.iter().filter(is_simple).filter(|it| rank(it).is_some()).collect();
            found.sort_by_key(|call| {
                (rank(call), call.inputs.len(), self.catalogue.name_of(call).len())
            });
            found.into_iter().take(2).cloned().collect::<Vec<_>>()
        };
        let fillers = best(&|call| {
            let takes_item = call.inputs[1..].iter().any(|it| it.full_name() == ITEM);
            let named =
                rank(&FILLERS, self.catalogue.name_of(call)).filter(|_| call.inputs.len() > 1);
            named.or(takes_item.then_some(FILLERS.len()))
        });
        let emptiers = best(&|call| {
            rank(&EMPTIERS, self.catalogue.name_of(call))
                .filter(|_| call.inputs[0].head == Head::Exclusive)
        });
        [fillers, emptiers].concat()
    }

    /// A method without arguments whose result leads to the contents.
    pub fn view(&self, ty: &Type) -> Option<Call> {
        let (methods, traits) = (self.methods(ty), self.catalogue.traits);
        let shows = |output: &Type| match traits.api.definition(output.referent()) {
            Some(_) => traits.implements(output, "Iterator"),
            None => {
                has_item(output)
                    || output.contains(&|it| it.is_reference() || it.head == Head::Iterator)
            }
        };
        let views = methods.iter().filter(|it| {
            matches!(&it.inputs[..], [only] if only.head == Head::Shared) && shows(&it.output)
        });
        let is_single = |call: &Call| call.output.std_name() == "Option";
        let key = |call: &&Call| {
            let name = self.catalogue.name_of(call);
            (
                has_item(ty) && !has_item(&call.output),
                is_single(call),
                rank(&VIEWS, name).unwrap_or(VIEWS.len()),
                name.len(),
            )
        };
        views.min_by_key(key).cloned()
    }
}
