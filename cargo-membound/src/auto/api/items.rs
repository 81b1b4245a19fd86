//! rustdoc's items.

use std::collections::BTreeMap;

use serde_json::Value;

use super::paths::{Document, identifier, list, text, variant};
use super::{Api, Definition, Form, Function, Generics, Impl};
use crate::auto::types::{Head, Substitution, Type};

pub fn read(json: &Value) -> Api {
    let mut reader = Reader { document: Document::new(json), api: Api::default() };
    for item in reader.document.items() {
        match (variant(&item["inner"]), reader.document.path(&item["id"])) {
            (("impl", block), _) => reader.implementation(item, block),
            (("struct" | "enum" | "union", definition), Some(path)) => {
                reader.definition(item, definition, path)
            }
            (("trait", _), Some(path)) => reader.api.traits.push(path),
            (("function", _), Some(path)) => {
                let function = reader.function(item, Form::Free(path), &Generics::default());
                reader.api.functions.extend(function);
            }
            (("constant", constant), Some(path)) => {
                let output = reader.document.ty(&constant["type"]);
                reader.api.functions.push(value(item, Form::Constant(path), output));
            }
            _ => {}
        }
    }
    reader.api
}

struct Reader<'a> {
    document: Document<'a>,
    api: Api,
}

/// Something without inputs or generics that gives an `output`.
fn value(item: &Value, form: Form, output: Type) -> Function {
    let (span, (owner, generics, inputs)) = (&item["span"], Default::default());
    let line = |end: &str| span[end][0].as_u64().unwrap_or(0) as u32;
    let place =
        span["filename"].as_str().map(|file| (file.to_owned(), line("begin")..=line("end")));
    let name = text(&item["name"]).to_owned();
    Function {
        name,
        form,
        owner,
        generics,
        inherited_parameters: 0,
        has_receiver: false,
        inputs,
        output,
        place,
    }
}

fn has_attribute(item: &Value, name: &str) -> bool {
    list(&item["attrs"]).iter().any(|attribute| attribute.to_string().contains(name))
}

impl Reader<'_> {
    fn definition(&mut self, item: &Value, json: &Value, path: String) {
        let (names, defaults): (Vec<String>, _) =
            self.document.defaults(&json["generics"]).into_iter().unzip();
        let generic =
            Type::path(&path, names.into_iter().map(|name| Type::new(Head::Parameter(name), [])));
        let (generics, mut wrappers) = (self.document.generics(&json["generics"]), Vec::new());
        let variants = list(&json["variants"]).iter().map(|id| self.document.item(id));
        let variants = variants
            .map(|it| (it, &it["inner"]["variant"], format!("{path}::{}", text(&it["name"]))));
        for (item, shape, path) in variants.chain([(item, json, path.clone())]).collect::<Vec<_>>()
        {
            let Some((names, inputs)) =
                self.fields(&shape["kind"]).filter(|_| !has_attribute(item, "non_exhaustive"))
            else {
                continue;
            };
            if path != generic.full_name() && names == ["0"] {
                wrappers.push((path.clone(), inputs[0].clone()));
            }
            self.api.functions.push(Function {
                owner: Some(generic.clone()),
                generics: generics.clone(),
                inherited_parameters: generics.parameters.len(),
                inputs,
                ..value(item, Form::Literal(path, names), generic.clone())
            });
        }
        let has_lifetimes = list(&json["generics"]["params"]).len() > generic.arguments.len();
        self.api
            .types
            .insert(path, Definition { generic, generics, defaults, has_lifetimes, wrappers });
    }

    /// Absent unless all are public.
    fn fields(&self, shape: &Value) -> Option<(Vec<String>, Vec<Type>)> {
        let ids = match variant(shape) {
            ("unit" | "plain", Value::Null) => &[],
            ("tuple", ids) => list(ids),
            (_, named) if named["has_stripped_fields"] == false => list(&named["fields"]),
            _ => return None,
        };
        let field = |id| {
            let field = Some(self.document.item(id)).filter(|it| !it.is_null())?;
            Some((
                identifier(text(&field["name"])),
                self.document.ty(&field["inner"]["struct_field"]),
            ))
        };
        ids.iter().map(field).collect()
    }

    fn implementation(&mut self, item: &Value, block: &Value) {
        if block["is_synthetic"] == true
            || block["is_negative"] == true
            || !block["blanket_impl"].is_null()
        {
            return;
        }
        let (subject, generics) =
            (self.document.ty(&block["for"]), self.document.generics(&block["generics"]));
        let of = (!block["trait"].is_null()).then(|| self.document.named(&block["trait"]));
        let mut members: Vec<&Value> =
            list(&block["items"]).iter().map(|id| self.document.item(id)).collect();
        let mut with = Substitution::from([("Self".to_owned(), subject.clone())]);
        let mut associated = BTreeMap::new();
        for member in members.iter().filter(|it| !it["inner"]["assoc_type"].is_null()) {
            let ty = self.document.ty(&member["inner"]["assoc_type"]["type"]).substituted(&with);
            associated.insert(text(&member["name"]).to_owned(), ty);
        }
        let of = of.map(|of| of.substituted(&with));
        let own_count = members.len();
        let declared = &self.document.item(&block["trait"]["id"]);
        if declared["crate_id"] == 0 {
            let declared = &declared["inner"]["trait"];
            let provided = list(&declared["items"]).iter().map(|id| self.document.item(id));
            let provided: Vec<_> =
                provided.filter(|it| members.iter().all(|own| own["name"] != it["name"])).collect();
            members.extend(provided);
        }
        let form = match &of {
            None => Some(Form::Inherent),
            Some(_) if has_attribute(item, "automatically_derived") => None,
            Some(of) => match of.std_name() {
                "Debug" => Some(Form::Formatting("{:?}")),
                "Display" => Some(Form::Formatting("{}")),
                "Drop" => None,
                _ => (!of.full_name().is_empty()).then(|| Form::OfTrait(of.clone())),
            },
        };
        let is_public = !matches!(subject.referent().head, Head::Hidden(_));
        for (index, member) in members.into_iter().enumerate().filter(|_| is_public) {
            if index == own_count {
                // A provided method is written in terms of the trait's own parameters.
                let names =
                    self.document.defaults(&declared["inner"]["trait"]["generics"]).into_iter();
                with.extend(
                    names.map(|it| it.0).zip(of.iter().flat_map(|of| of.arguments.clone())),
                );
            }
            let function = form.clone().and_then(|form| self.function(member, form, &generics));
            let bind = |ty: &Type| resolve_own(&ty.substituted(&with), &subject, &associated);
            self.api.functions.extend(function.map(|it| it.map(bind, subject.clone())));
        }
        let generics = Generics {
            bounds: generics.bounds.iter().map(|it| it.map(|ty| ty.substituted(&with))).collect(),
            ..generics
        };
        self.api.impls.extend(of.map(|of| Impl { generics, of, subject, associated }));
    }

    fn function(&self, item: &Value, form: Form, inherited: &Generics) -> Option<Function> {
        let json = &item["inner"]["function"];
        if json.is_null() || json["header"]["is_unsafe"] == true {
            return None;
        }
        let (mut generics, own) = (inherited.clone(), self.document.generics(&json["generics"]));
        generics.parameters.extend(own.parameters);
        generics.bounds.extend(own.bounds);
        let mut declared = list(&json["sig"]["inputs"]);
        if matches!(form, Form::Formatting(_)) {
            declared = declared.get(..1)?;
        }
        let inputs = declared.iter().map(|it| self.document.input(&it[1], &mut generics)).collect();
        let output = match form {
            Form::Formatting(_) => Type::unit(),
            _ if json["header"]["is_async"] == true => Type::hidden("impl Future"),
            _ => self.document.ty(&json["sig"]["output"]),
        };
        let mut function = value(item, form, output);
        function.name = identifier(&function.name);
        let has_receiver = declared.first().is_some_and(|it| it[0] == "self");
        Some(Function {
            generics,
            inherited_parameters: inherited.parameters.len(),
            has_receiver,
            inputs,
            ..function
        })
    }
}

/// Several traits may have an `Output`, so that of the `impl` at hand is filled in at once.
fn resolve_own(ty: &Type, subject: &Type, associated: &BTreeMap<String, Type>) -> Type {
    ty.map(&|it| match &it.head {
        Head::Projection(name) if it.arguments[0] == *subject => {
            associated.get(name).cloned().unwrap_or(it)
        }
        _ => it,
    })
}

impl Function {
    fn map(mut self, change: impl Fn(&Type) -> Type, owner: Type) -> Function {
        self.generics.bounds =
            self.generics.bounds.iter().map(|bound| bound.map(&change)).collect();
        self.inputs = self.inputs.iter().map(&change).collect();
        Function { output: change(&self.output), owner: Some(owner), ..self }
    }
}
