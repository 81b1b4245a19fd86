//! What a script does with values after a call. Damage mostly shows only when they are read or dropped.

use super::expressions::{Maker, Manner};
use super::script::Statement;
use super::support::ITEM;
use super::types::{Head, Type};
use super::writer::Writer;

/// A length may be huge where elements have no size.
const MOST_READ: usize = 8;

/// How many of the crate's own types are looked into, one within another.
const DEEPEST: usize = 2;

impl Writer<'_> {
    /// Reads a result. An iterator is advanced from both ends, and a guard may be forgotten.
    pub(super) fn use_result(&mut self, variable: &str, ty: &Type) -> Vec<Statement> {
        let traits = self.catalogue.traits;
        let mut statements = Vec::new();
        if let Some(item) = self.item_of(ty) {
            let ends = ["", ".rev()"]
                .into_iter()
                .take(1 + usize::from(traits.implements(ty, "DoubleEndedIterator")));
            for end in ends {
                let count = self.holes().below(4);
                let each = self.read_each(
                    &format!("Iterator::by_ref(&mut {variable}){end}.take({count})"),
                    &item,
                    DEEPEST,
                );
                statements.push(Statement::Unless(count, vec![each]));
            }
        } else if traits.api.definition(ty).is_some() {
            statements = self.use_again(variable, ty);
        } else {
            return self.read(&format!("&{variable}"), ty, DEEPEST);
        }
        if traits.api.borrows(ty) && traits.implements(ty, "Drop") {
            let arms =
                vec![Vec::new(), vec![Statement::line(format!("std::mem::forget({variable});"))]];
            statements.push(Statement::Choice {
                hole: self.holes().below(2),
                variable: None,
                arms,
            });
        }
        statements
    }

    /// Reads a value and may add to it. It is dropped at the end of its scope.
    pub(super) fn use_again(&mut self, variable: &str, ty: &Type) -> Vec<Statement> {
        let mut statements = self.read(&format!("&{variable}"), ty, DEEPEST);
        if self.catalogue.traits.api.definition(ty).is_some() {
            let filler = self.roles.changers(ty).into_iter().next();
            statements.extend(filler.map(|filler| self.repeat(variable, &filler, 1)));
        }
        statements
    }

    fn item_of(&self, ty: &Type) -> Option<Type> {
        match ty.head {
            Head::Iterator => ty.arguments.first().cloned(),
            _ => self.catalogue.traits.associated(ty, "Iterator", "Item"),
        }
    }

    fn read_each(&mut self, iterator: &str, item: &Type, depth: usize) -> Statement {
        let each = self.variable();
        Statement::block(
            format!("for {each} in {iterator}"),
            self.read(&format!("&{each}"), item, depth),
        )
    }

    /// `reference` is the source of a shared reference to the value.
    fn read(&mut self, reference: &str, ty: &Type, depth: usize) -> Vec<Statement> {
        let place =
            reference.strip_prefix('&').map_or_else(|| format!("(*{reference})"), str::to_owned);
        let dereferenced = || format!("&(*{place})");
        match (&ty.head, ty.std_name(), &ty.arguments[..]) {
            (_, ITEM, _) => vec![Statement::line(format!("{place}.read();"))],
            (Head::Shared | Head::Exclusive, _, [inner]) if inner.full_name() == ITEM => {
                self.read(reference, inner, depth)
            }
            (Head::Shared | Head::Exclusive, _, [inner]) | (_, "Box", [inner]) => {
                match inner.is_scalar() {
                    true => vec![Statement::line(format!("std::hint::black_box(*{place});"))],
                    false => self.read(&dereferenced(), inner, depth),
                }
            }
            (_, "str" | "String", _) => {
                vec![Statement::line(format!("std::hint::black_box({place}.chars().next_back());"))]
            }
            (Head::Slice | Head::Array, _, [element, ..]) | (_, "Vec", [element]) => {
                let element = Type::new(Head::Shared, [element.clone()]);
                vec![self.read_each(&format!("{place}.iter().take({MOST_READ})"), &element, depth)]
            }
            (Head::Tuple, _, fields) => {
                let fields = fields.iter().enumerate();
                fields
                    .flat_map(|(index, field)| {
                        self.read(&format!("&{place}.{index}"), field, depth)
                    })
                    .collect()
            }
            (_, name @ ("Option" | "Result"), [inner, ..]) => {
                let (variant, variable) =
                    (if name == "Option" { "Some" } else { "Ok" }, self.variable());
                let body = self.read(&variable, inner, depth);
                let open = format!("if let {variant}({variable}) = {reference}");
                (!body.is_empty()).then(|| Statement::block(open, body)).into_iter().collect()
            }
            _ if depth > 0 && self.catalogue.traits.api.definition(ty).is_some() => {
                self.read_own(&place, ty, depth - 1)
            }
            _ => Vec::new(),
        }
    }

    fn read_own(&mut self, place: &str, ty: &Type, depth: usize) -> Vec<Statement> {
        let Some(view) = self.roles.view(ty) else { return Vec::new() };
        let (source, variable) = (self.call(&view, Some(place), Manner::Fixed), self.variable());
        let mut body =
            vec![Statement::Line(format!("let {variable} = {source};"), Some(view.function))];
        match self.item_of(&view.output) {
            Some(item) => body.push(self.read_each(
                &format!("Iterator::take({variable}, {MOST_READ})"),
                &item,
                depth,
            )),
            None => body.extend(self.read(&format!("&{variable}"), &view.output, depth)),
        }
        body
    }
}
