//! rustdoc's types, generics and bounds.

use serde_json::Value;

use super::paths::{Document, list, text, variant};
use super::{Generics, Parameter};
use crate::auto::types::{Bound, Head, Substitution, Type};

fn parameter(name: &str) -> Type {
    Type::new(Head::Parameter(name.to_owned()), [])
}

fn constant(expression: &str) -> Type {
    match expression.chars().next() {
        _ if expression.contains([' ', ':', '_']) => Type::hidden(expression),
        Some(first) if first.is_uppercase() => parameter(expression),
        _ => Type::plain(expression),
    }
}

impl Document<'_> {
    pub fn ty(&self, json: &Value) -> Type {
        let (kind, inner) = variant(json);
        match kind {
            _ if json.is_null() => Type::unit(),
            "primitive" if inner != "never" => Type::plain(text(inner)),
            "generic" => parameter(text(inner)),
            "resolved_path" => self.named(inner),
            "borrowed_ref" => {
                let head = if inner["is_mutable"] == true { Head::Exclusive } else { Head::Shared };
                Type::new(head, [self.ty(&inner["type"])])
            }
            "slice" => Type::new(Head::Slice, [self.ty(inner)]),
            "array" => {
                Type::new(Head::Array, [self.ty(&inner["type"]), constant(text(&inner["len"]))])
            }
            "tuple" => Type::new(Head::Tuple, list(inner).iter().map(|it| self.ty(it))),
            "qualified_path" => {
                let arguments =
                    [vec![self.ty(&inner["self_type"])], self.arguments(&inner["trait"]["args"])];
                Type::new(Head::Projection(text(&inner["name"]).to_owned()), arguments.concat())
            }
            "function_pointer" if inner["header"]["abi"] == "Rust" => {
                let inputs = list(&inner["sig"]["inputs"]).iter().map(|input| self.ty(&input[1]));
                Type::new(Head::Closure, inputs.chain([self.ty(&inner["sig"]["output"])]))
            }
            "impl_trait" => {
                let bounds = self.bounds(&Type::unit(), inner);
                let item = bounds.iter().filter(|it| it.is_of_iterator()).find_map(Bound::item);
                item.map_or(Type::hidden("impl Trait"), |item| {
                    Type::new(Head::Iterator, [item.clone()])
                })
            }
            "dyn_trait" => {
                let bound = self.bound(&Type::unit(), &inner["traits"][0]["trait"]);
                match bound.is_of_closure() {
                    true => Type::new(Head::Closure, bound.of.arguments),
                    false => Type::hidden(&format!("dyn {}", bound.of.name())),
                }
            }
            _ => Type::hidden(&kind.replace('_', " ")),
        }
    }

    /// A path with its arguments. Aliases are expanded, and defaults filled in.
    pub fn named(&self, json: &Value) -> Type {
        let (kind, definition) = variant(&self.item(&json["id"])["inner"]);
        let (mut arguments, mut with) = (self.arguments(&json["args"]), Substitution::new());
        for (index, (name, default)) in
            self.defaults(&definition["generics"]).into_iter().enumerate()
        {
            if index == arguments.len() && kind != "trait" {
                arguments.extend(default.map(|it| it.substituted(&with)));
            }
            with.extend(arguments.get(index).map(|argument| (name, argument.clone())));
        }
        match self.path(&json["id"]) {
            _ if kind == "type_alias" => self.ty(&definition["type"]).substituted(&with),
            Some(path) => Type::path(&path, arguments),
            None => Type::new(
                Head::Hidden(Type::plain(text(&json["path"])).name().to_owned()),
                arguments,
            ),
        }
    }

    fn arguments(&self, json: &Value) -> Vec<Type> {
        if let ("parenthesized", call) = variant(json) {
            return list(&call["inputs"])
                .iter()
                .chain([&call["output"]])
                .map(|it| self.ty(it))
                .collect();
        }
        let argument = |json: &Value| match variant(json) {
            ("type", ty) => Some(self.ty(ty)),
            ("const", value) => Some(constant(text(&value["expr"]))),
            _ => None,
        };
        list(&json["angle_bracketed"]["args"]).iter().filter_map(argument).collect()
    }

    /// Each parameter that is no lifetime, with its default.
    pub fn defaults(&self, generics: &Value) -> Vec<(String, Option<Type>)> {
        let described = |json: &Value| {
            let default = match variant(&json["kind"]) {
                ("lifetime", _) => return None,
                (_, kind) if kind["default"].is_null() => None,
                ("const", kind) => Some(constant(text(&kind["default"]))),
                (_, kind) => Some(self.ty(&kind["default"])),
            };
            Some((text(&json["name"]).to_owned(), default))
        };
        list(&generics["params"]).iter().filter_map(described).collect()
    }

    pub fn generics(&self, json: &Value) -> Generics {
        let mut generics = Generics::default();
        for declared in list(&json["params"]) {
            let (name, (kind, details)) = (text(&declared["name"]), variant(&declared["kind"]));
            // The parameter for an `impl Trait` is made where that is met.
            if kind != "lifetime" && details["is_synthetic"] != true {
                let of_type = (kind == "const").then(|| self.ty(&details["type"]));
                generics.parameters.push(Parameter {
                    name: name.to_owned(),
                    of_type,
                    is_anonymous: false,
                });
                generics.bounds.extend(self.bounds(&parameter(name), &details["bounds"]));
            }
        }
        for predicate in list(&json["where_predicates"]).iter().map(|it| &it["bound_predicate"]) {
            generics.bounds.extend(self.bounds(&self.ty(&predicate["type"]), &predicate["bounds"]));
        }
        generics
    }

    /// The type of an argument, with a new parameter for an `impl Trait` that is or is behind a reference.
    pub fn input(&self, json: &Value, generics: &mut Generics) -> Type {
        let mut ty = self.ty(json);
        match variant(json) {
            ("impl_trait", bounds) => {
                let name = format!("impl#{}", generics.parameters.len());
                ty = parameter(&name);
                generics.bounds.extend(self.bounds(&ty, bounds));
                generics.parameters.push(Parameter { name, of_type: None, is_anonymous: true });
            }
            ("borrowed_ref", reference) => {
                ty.arguments[0] = self.input(&reference["type"], generics)
            }
            _ => {}
        }
        ty
    }

    fn bounds(&self, subject: &Type, json: &Value) -> Vec<Bound> {
        let traits = list(json).iter().map(|bound| &bound["trait_bound"]);
        let required = traits.filter(|it| !it.is_null() && it["modifier"] != "maybe");
        required.map(|it| self.bound(subject, &it["trait"])).collect()
    }

    fn bound(&self, subject: &Type, json: &Value) -> Bound {
        let binding = |it: &Value| {
            let ty = &it["binding"]["equality"]["type"];
            (!ty.is_null()).then(|| (text(&it["name"]).to_owned(), self.ty(ty)))
        };
        let constraints = list(&json["args"]["angle_bracketed"]["constraints"]);
        Bound {
            subject: subject.clone(),
            of: self.named(json),
            bindings: constraints.iter().filter_map(binding).collect(),
        }
    }
}
