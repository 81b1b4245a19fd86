//! Writing one script: making the arguments of calls, and values of the crate's types for them.

use super::api::Form;
use super::catalogue::{Catalogue, Source};
use super::expressions::{Maker, Manner, owned_form};
use super::instances::Call;
use super::roles::Roles;
use super::script::{Hole, Holes, Script, Statement};
use super::types::{Head, Type};

const MOST_CONSTRUCTORS: usize = 3;
const MOST_VARIANTS: usize = 16;

/// How often a value is filled at most, and how often it is changed after that.
const FILLS: usize = 5;
const CHANGES: usize = 2;

/// Values within the making of this many others are made in one way, and not filled.
const DEEPEST_FILLED: usize = 2;

/// The latest tick at which a fuse blows.
const LONGEST_FUSE: usize = 6;

/// Where statements go.
#[derive(Default)]
struct Scope {
    /// Those that make values which borrow nothing, and so can outlive a panic.
    before: Vec<Statement>,
    body: Vec<Statement>,
    /// The variables of `before` that are only lent, with their types.
    lent: Vec<(String, Type)>,
}

pub struct Writer<'a> {
    pub(super) catalogue: &'a Catalogue<'a>,
    pub(super) roles: &'a Roles<'a>,
    holes: Holes,
    scope: Scope,
    variables: usize,
    depth: usize,
}

impl Maker for Writer<'_> {
    fn holes(&mut self) -> &mut Holes {
        &mut self.holes
    }

    fn value(&mut self, ty: &Type, manner: Manner) -> String {
        let is_own = self.catalogue.traits.api.definition(ty.referent()).is_some();
        match manner {
            Manner::Fixed if is_own => self.expression(ty),
            _ if is_own => self.own_value(ty),
            Manner::Hostile | Manner::Mild if ty.is_reference() => self.borrowed(ty, manner),
            _ => self.foreign_value(ty, manner),
        }
    }
}

fn borrow(head: &Head) -> &'static str {
    match head {
        Head::Shared => "&",
        Head::Exclusive => "&mut ",
        _ => "",
    }
}

impl<'a> Writer<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>, roles: &'a Roles<'a>) -> Writer<'a> {
        Writer {
            catalogue,
            roles,
            holes: Holes::default(),
            scope: Scope::default(),
            variables: 0,
            depth: 0,
        }
    }

    /// Makes the call on hostile arguments, and goes on to use all that it has left.
    pub fn one_call(mut self, call: &Call) -> Script {
        let body = self.attempt(call, None);
        Script { holes: self.holes, body }
    }

    /// Makes any of the methods' calls, several times over, on one value.
    pub fn several_calls(mut self, ty: &Type, methods: &[Call], count: usize) -> Script {
        let mut variable = String::new();
        let mut body = self.block(|it| variable = it.own_value(ty));
        for _ in 0..count {
            let arms = methods.iter().map(|method| self.attempt(method, Some(&variable))).collect();
            body.push(Statement::Choice {
                hole: self.holes.below(methods.len()),
                variable: None,
                arms,
            });
        }
        body.extend(self.use_again(&variable, ty));
        Script { holes: self.holes, body }
    }

    pub(super) fn variable(&mut self) -> String {
        self.variables += 1;
        format!("v{}", self.variables)
    }

    /// All that `write` adds.
    pub(super) fn block(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.scope);
        write(self);
        let Scope { before, body, .. } = std::mem::replace(&mut self.scope, outer);
        before.into_iter().chain(body).collect()
    }

    fn attempt(&mut self, call: &Call, receiver: Option<&str>) -> Vec<Statement> {
        let outer = std::mem::take(&mut self.scope);
        let source = self.call(call, receiver, Manner::Hostile);
        let Scope { mut before, mut body, lent } = std::mem::replace(&mut self.scope, outer);
        if source.contains("flip()") {
            body.push(Statement::line(format!(
                "answers({});",
                self.holes.add(Hole::Integer("u8".to_owned()))
            )));
        }
        let (ticks, result) = (self.holes.below(LONGEST_FUSE + 1), self.variable());
        body.push(Statement::Unless(
            ticks.clone(),
            vec![Statement::line(format!("fuse({ticks});"))],
        ));
        let uses = self.use_result(&result, &call.output);
        let binding =
            if uses.is_empty() { "let _ = ".to_owned() } else { format!("let mut {result} = ") };
        let binding = if call.output == Type::unit() { "" } else { &binding };
        body.push(Statement::Line(format!("{binding}{source};"), Some(call.function)));
        body.extend(uses);
        before.push(Statement::Block {
            open: "attempt(Box::new(||".to_owned(),
            body,
            close: "}));",
        });
        before.extend(
            lent.iter().flat_map(|(variable, ty)| self.use_again(variable, ty)).collect::<Vec<_>>(),
        );
        before
    }

    /// The source of a call. `receiver` is a variable that its first argument borrows.
    pub(super) fn call(&mut self, call: &Call, receiver: Option<&str>, manner: Manner) -> String {
        let given = receiver.map(|variable| format!("{}{variable}", borrow(&call.inputs[0].head)));
        let others = call.inputs[usize::from(given.is_some())..].iter();
        let arguments: Vec<String> =
            given.into_iter().chain(others.map(|it| self.value(it, manner))).collect();
        call.source(&arguments)
    }

    fn borrowed(&mut self, ty: &Type, manner: Manner) -> String {
        let (referent, owned) = (ty.referent(), owned_form(ty.referent()));
        if ty.head == Head::Shared && referent.full_name() == "str" {
            return self.foreign_value(ty, manner);
        }
        let (value, variable) = (self.value(&owned, manner), self.variable());
        let statement = Statement::line(format!("let mut {variable} = {value};"));
        self.keep(&variable, &owned, ty.head == Head::Exclusive, vec![statement]);
        format!("{}{variable}{}", borrow(&ty.head), if owned == *referent { "" } else { "[..]" })
    }

    fn keep(&mut self, variable: &str, ty: &Type, is_used_again: bool, making: Vec<Statement>) {
        if self.catalogue.traits.api.borrows(ty) {
            return self.scope.body.extend(making);
        }
        self.scope.before.extend(making);
        self.scope.lent.extend(is_used_again.then(|| (variable.to_owned(), ty.clone())));
    }

    /// One of the crate's types or a reference to one, with no statement and no hole.
    fn expression(&mut self, wanted: &Type) -> String {
        let source = self.catalogue.sources(wanted)[0];
        let mut value = self.call(&source.call, None, Manner::Fixed);
        if source.pattern != "$" {
            value = format!(
                "match {value} {{ {} => it, _ => panic!() }}",
                source.pattern.replace('$', "it")
            );
        }
        match source.reference.is_none() && wanted.is_reference() {
            true => format!("{}*Box::leak(Box::new({value}))", borrow(&wanted.head)),
            false => value,
        }
    }

    /// The same in any of the states that a few calls lead to.
    fn own_value(&mut self, wanted: &Type) -> String {
        let (ty, variable, mut sources) =
            (wanted.referent(), self.variable(), self.catalogue.sources(wanted));
        self.depth += 1;
        let is_lent = sources[0].reference.is_some();
        if is_lent || self.catalogue.traits.api.borrows(ty) {
            let making = self.bind(&variable, sources[0]);
            self.scope.body.push(making);
            let filling = if is_lent { Vec::new() } else { self.fill(&variable, ty) };
            self.scope.body.extend(filling);
        } else {
            sources.retain(|source| source.reference.is_none());
            // A variant without fields costs next to nothing.
            let plain =
                sources.iter().take_while(|it| self.is_literal(it) && it.call.inputs.is_empty());
            let most = MOST_CONSTRUCTORS + plain.count().min(MOST_VARIANTS);
            sources.truncate(if self.depth > DEEPEST_FILLED + 1 { 1 } else { most });
            let arm = |source: &&Source| {
                self.block(|it| {
                    let making = it.bind(&variable, source);
                    it.scope.body.push(making);
                })
            };
            let arms: Vec<Vec<Statement>> = sources.iter().map(arm).collect();
            let choice = Statement::Choice {
                hole: self.holes.below(arms.len()),
                variable: Some(variable.clone()),
                arms,
            };
            let making = [choice].into_iter().chain(self.fill(&variable, ty)).collect();
            self.keep(&variable, ty, wanted.is_reference(), making);
        }
        self.depth -= 1;
        format!("{}{}{variable}", borrow(&wanted.head), if is_lent { "*" } else { "" })
    }

    fn is_literal(&self, source: &Source) -> bool {
        matches!(self.catalogue.traits.api.functions[source.call.function].form, Form::Literal(..))
    }

    fn bind(&mut self, variable: &str, source: &Source) -> Statement {
        // No constructor stands between a caller and public fields.
        let is_open = self.is_literal(source) && source.call.inputs.iter().all(Type::is_scalar);
        let value =
            self.call(&source.call, None, if is_open { Manner::Hostile } else { Manner::Mild });
        let pattern = source.pattern.replace('$', &format!("mut {variable}"));
        let otherwise = if source.pattern == "$" { "" } else { " else { return }" };
        Statement::Line(format!("let {pattern} = {value}{otherwise};"), Some(source.call.function))
    }

    fn fill(&mut self, variable: &str, ty: &Type) -> Vec<Statement> {
        let changers =
            if self.depth > DEEPEST_FILLED + 1 { Vec::new() } else { self.roles.changers(ty) };
        let Some((filler, others)) = changers.split_first() else { return Vec::new() };
        let mut statements = vec![self.repeat(variable, filler, FILLS)];
        if !others.is_empty() && self.depth <= DEEPEST_FILLED {
            let arms =
                others.iter().map(|other| vec![self.repeat(variable, other, CHANGES)]).collect();
            statements.push(Statement::Choice {
                hole: self.holes.below(others.len()),
                variable: None,
                arms,
            });
        }
        statements
    }

    pub(super) fn repeat(&mut self, variable: &str, call: &Call, most: usize) -> Statement {
        let count = self.holes.below(most + 1);
        let body = self.block(|it| {
            let source = it.call(call, Some(variable), Manner::Counted);
            it.scope.body.push(Statement::Line(format!("let _ = {source};"), Some(call.function)));
        });
        Statement::Unless(
            count.clone(),
            vec![Statement::block(format!("for key in 0..{count}"), body)],
        )
    }
}
