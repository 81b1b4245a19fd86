//! Choosing the generic arguments of types and calls: the most hostile ones that meet the bounds.

use super::api::{Definition, Form, Function, Generics, Parameter};
use super::support::{HASHING, ITEM, LIAR};
use super::traits::Traits;
use super::types::{Bound, Head, Substitution, Type};

/// A trait may be implemented for types whose own parameters ask for such a trait.
const DEEPEST: u32 = 2;

/// The search for one function's arguments gives up after so many steps.
const MOST_STEPS: u32 = 400;

/// A function with all its generic arguments.
#[derive(Clone)]
pub struct Call {
    /// Its index in the API.
    pub function: usize,
    pub inputs: Vec<Type>,
    pub output: Type,
    /// The source of the call, with `$0` and so on for the arguments.
    template: String,
    has_method_syntax: bool,
}

impl Call {
    pub fn source(&self, arguments: &[String]) -> String {
        let mut pieces = self.template.split('$');
        let mut source = pieces.next().unwrap_or_default().to_owned();
        for (index, (argument, rest)) in arguments.iter().zip(pieces).enumerate() {
            // A method call borrows its receiver by itself.
            let bare =
                ["&mut *", "&*", "&mut ", "&"].iter().find_map(|it| argument.strip_prefix(it));
            let is_variable = |it: &&str| it.chars().all(char::is_alphanumeric);
            source += &match bare.or(Some(argument)).filter(is_variable) {
                _ if index > 0 || !self.has_method_syntax => argument.clone(),
                Some(variable) => variable.to_owned(),
                None => format!("({argument})"),
            };
            source += rest;
        }
        source
    }
}

/// `Vec::<u8>`, as an expression has it.
fn qualified(ty: &Type) -> String {
    match ty.head {
        Head::Path(_) => ty.to_string().replacen('<', "::<", 1),
        _ => format!("<{ty}>"),
    }
}

impl Traits<'_> {
    /// `owner` is what `Self` is to be. The error has the name of a parameter for which no type was found.
    pub fn instantiate(self, index: usize, owner: Option<&Type>) -> Result<Call, String> {
        let (function, mut with) = (&self.api.functions[index], Substitution::new());
        if let (Some(generic), Some(owner)) = (&function.owner, owner)
            && !generic.unify(owner, &mut with)
        {
            return Err("Self".to_owned());
        }
        let defaults = function.owner.as_ref().map(|it| self.defaults_in(it)).unwrap_or_default();
        let with = self.solve(&function.generics, with, &defaults, DEEPEST)?;
        let resolve = |ty: &Type| self.resolve(ty, &with);
        let has_method_syntax = function.has_receiver && matches!(function.form, Form::Inherent);
        Ok(Call {
            function: index,
            inputs: function.inputs.iter().map(resolve).collect(),
            output: resolve(&function.output),
            template: template(function, &resolve),
            has_method_syntax,
        })
    }

    /// The instance of a type that the most of its functions can be called on.
    pub fn usual_instance(self, definition: &Definition) -> Option<Type> {
        let mut with = Substitution::new();
        for (position, parameter) in definition.generics.parameters.iter().enumerate() {
            let mut wanted = self.bounds_at(definition, position);
            wanted.retain(|bound| bound.of.is_concrete() && bound.bindings.is_empty());
            let subject = &definition.generic.arguments[position];
            let wanted: Vec<Bound> =
                wanted.into_iter().map(|it| Bound { subject: subject.clone(), ..it }).collect();
            let bounds = [&definition.generics.bounds[..], &wanted].concat();
            let default = definition.defaults[position].as_ref().map(|it| it.substituted(&with));
            let mut candidates = self.candidates(parameter, &bounds, &with, default, DEEPEST);
            let binding = |it: &Type| {
                with.clone().into_iter().chain([(parameter.name.clone(), it.clone())]).collect()
            };
            let unmet = |bounds: &[Bound], it: &Type| {
                bounds.iter().filter(|bound| !self.may_hold(bound, &binding(it))).count()
            };
            candidates.retain(|it| unmet(&definition.generics.bounds, it) == 0);
            // A few functions that want `Copy` must not take the hostile element from all others.
            let best = candidates
                .into_iter()
                .min_by_key(|it| unmet(&wanted, it) * 3 / (wanted.len() + 1))?;
            with.insert(parameter.name.clone(), best);
        }
        Some(definition.generic.substituted(&with))
    }

    /// What the type's functions ask of its parameter at this position, once for each function.
    fn bounds_at(self, definition: &Definition, position: usize) -> Vec<Bound> {
        let mut bounds = Vec::new();
        for function in &self.api.functions {
            let owner = function.owner.as_ref().filter(|it| it.head == definition.generic.head);
            let argument = owner.and_then(|owner| owner.arguments.get(position));
            bounds.extend(
                function.generics.bounds.iter().filter(|it| Some(&it.subject) == argument).cloned(),
            );
        }
        bounds
    }

    /// The defaults that the parameters of an `impl` have where they stand in its type.
    fn defaults_in(self, owner: &Type) -> Substitution {
        let defaults =
            self.api.definition(owner.referent()).into_iter().flat_map(|it| &it.defaults);
        let pair = |(argument, default): (&Type, &Option<Type>)| match &argument.head {
            Head::Parameter(name) => {
                Some((name.clone(), default.clone().filter(Type::is_concrete)?))
            }
            _ => None,
        };
        owner.referent().arguments.iter().zip(defaults).filter_map(pair).collect()
    }

    fn solve(
        self,
        generics: &Generics,
        with: Substitution,
        defaults: &Substitution,
        depth: u32,
    ) -> Result<Substitution, String> {
        let mut open: Vec<&Parameter> =
            generics.parameters.iter().filter(|it| !with.contains_key(&it.name)).collect();
        // A closure or an iterator is made to fit the other parameters.
        open.sort_by_key(|parameter| {
            let own = || bounds_on(parameter, &generics.bounds);
            (
                own().any(Bound::is_of_closure),
                own().any(Bound::is_of_iterator),
                own().any(|it| !it.of.is_concrete()),
            )
        });
        let (mut pending, mut stuck) = (vec![(0, with)], 0);
        for _ in 0..MOST_STEPS {
            let Some((done, with)) = pending.pop() else { break };
            if !generics.bounds.iter().all(|bound| self.may_hold(bound, &with)) {
                continue;
            }
            let Some(parameter) = open.get(done) else { return Ok(with) };
            stuck = stuck.max(done);
            let default = defaults.get(&parameter.name).cloned();
            for candidate in self
                .candidates(parameter, &generics.bounds, &with, default, depth)
                .into_iter()
                .rev()
            {
                let mut with = with.clone();
                with.insert(parameter.name.clone(), candidate);
                pending.push((done + 1, with));
            }
        }
        Err(open
            .get(stuck)
            .map_or("Self", |it| if it.is_anonymous { "impl Trait" } else { &it.name })
            .to_owned())
    }

    /// The best first.
    fn candidates(
        self,
        parameter: &Parameter,
        bounds: &[Bound],
        with: &Substitution,
        default: Option<Type>,
        depth: u32,
    ) -> Vec<Type> {
        if let Some(ty) = &parameter.of_type {
            return vec![Type::plain(if ty.is_integer() { self.length } else { "false" })];
        }
        let own: Vec<Bound> =
            bounds_on(parameter, bounds).map(|it| it.map(|ty| self.resolve(ty, with))).collect();
        let (item, byte) = (Type::plain(ITEM), Type::plain("u8"));
        let mut found = Vec::new();
        for bound in &own {
            let argument = bound.of.arguments.first().cloned();
            match bound.of.std_name() {
                _ if bound.is_of_closure() => {
                    found.push(Type::new(Head::Closure, bound.of.arguments.clone()))
                }
                _ if bound.is_of_iterator() => {
                    let named = own.iter().find_map(Bound::item).cloned();
                    let items = named.map_or(vec![item.clone(), byte.clone()], |it| vec![it]);
                    found.extend(items.into_iter().map(|it| Type::path(LIAR, [it])));
                }
                "BuildHasher" | "Hasher" => found.push(Type::plain(HASHING)),
                "RangeBounds" => found.push(Type::path("std::ops::Range", argument)),
                "SliceIndex" => found.push(Type::plain("usize")),
                "Read" | "BufRead" => {
                    found.push(Type::path("std::io::Cursor", [Type::path("Vec", [byte.clone()])]))
                }
                "Write" => found.extend([Type::path("Vec", [byte.clone()]), Type::plain("String")]),
                "AsRef" | "AsMut" | "Borrow" | "Into" => {
                    found.extend(argument.map(|it| match it.head {
                        Head::Slice => Type::path("Vec", it.arguments),
                        _ if ["str", "Path", "OsStr"].contains(&it.std_name()) => {
                            Type::plain("String")
                        }
                        _ => it,
                    }))
                }
                "" if depth > 0 => found.extend(self.implementers(&bound.of, depth - 1)),
                _ => {}
            }
        }
        // A default that is hidden, such as an allocator, is the only value that other crates can give.
        let (hidden, public): (Vec<_>, Vec<_>) =
            default.into_iter().partition(|it| matches!(it.head, Head::Hidden(_)));
        let is_own_type = |it: &Type| self.api.definition(it).is_some();
        let (own_default, other): (Vec<_>, Vec<_>) = public.into_iter().partition(is_own_type);
        found.extend([hidden, own_default, vec![item, byte, Type::plain("usize")], other].concat());
        found.retain(Type::is_concrete);
        found
    }

    /// Of one of the crate's traits. Each kind of element starts with another.
    fn implementers(self, of: &Type, depth: u32) -> Vec<Type> {
        let mut found = Vec::new();
        for block in self.api.impls.iter().filter(|block| block.of.head == of.head) {
            let mut with = Substitution::new();
            if of.is_concrete() && !block.of.unify(of, &mut with) {
                continue;
            }
            let solved =
                self.solve(&block.generics, with, &self.defaults_in(&block.subject), depth);
            found.extend(solved.map(|with| self.resolve(&block.subject, &with)));
        }
        found.retain(|it| {
            !matches!(it.head, Head::Hidden(_) | Head::Slice) && it.full_name() != "str"
        });
        let turn = self.element as usize % found.len().max(1);
        found.rotate_left(turn);
        let is_other_array =
            |it: &Type| it.head == Head::Array && it.arguments[1].full_name() != self.length;
        found.sort_by_key(|it| (is_other_array(it), self.api.borrows(it)));
        found.truncate(6);
        found
    }
}

fn bounds_on<'b>(parameter: &Parameter, bounds: &'b [Bound]) -> impl Iterator<Item = &'b Bound> {
    let head = Head::Parameter(parameter.name.clone());
    bounds.iter().filter(move |bound| bound.subject.head == head)
}

fn template(function: &Function, resolve: &impl Fn(&Type) -> Type) -> String {
    let own = function.generics.parameters[function.inherited_parameters..]
        .iter()
        .filter(|it| !it.is_anonymous);
    let own: Vec<String> = own
        .map(|it| resolve(&Type::new(Head::Parameter(it.name.clone()), [])).to_string())
        .collect();
    let is_inferred = |parameter: &Parameter| {
        let head = Head::Parameter(parameter.name.clone());
        function.inputs.iter().any(|input| input.referent().head == head)
    };
    let generics =
        match function.generics.parameters[function.inherited_parameters..].iter().all(is_inferred)
        {
            true => String::new(),
            false => format!("::<{}>", own.join(", ")),
        };
    let holes = |count: usize| vec!["$"; count].join(", ");
    let (name, count) = (&function.name, function.inputs.len());
    let owner = function.owner.as_ref().map_or(Type::unit(), resolve);
    match &function.form {
        Form::Free(path) => format!("{path}{generics}({})", holes(count)),
        Form::Inherent if function.has_receiver => {
            format!("$.{name}{generics}({})", holes(count - 1))
        }
        Form::Inherent => format!("{}::{name}{generics}({})", qualified(&owner), holes(count)),
        Form::OfTrait(of) => {
            format!("<{owner} as {}>::{name}{generics}({})", resolve(of), holes(count))
        }
        Form::Formatting(format) => format!("drop(format!({format:?}, $))"),
        Form::Literal(path, fields) => {
            let fields: Vec<String> = fields.iter().map(|field| format!(" {field}: $")).collect();
            let variant = path.strip_prefix(owner.full_name()).unwrap_or_default();
            format!("({}{variant} {{{} }})", qualified(&owner), fields.join(","))
        }
        Form::Constant(path) => path.clone(),
    }
}
