//! From the text of a type in a function's MIR to what debug info says of it.
//!
//! Within one function the same text is the same type, and debug info has those of the variables
//! and the result. Any other is put together from its parts, or looked for by name.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use membound_ir::std_name::BOX;
use rustc_hash::FxHashMap;

use super::alignment::Alignment;
use super::catalogue::{Catalogue, describe, variants_of};
use super::spellings::Spellings;
use crate::ffi::{Session, Shape, SourceType, Value};
use crate::mir::{Action, Body, Local, Place, STATE, Source, Step, text};
use crate::value_types::{Contents, Kind, Pointer, Role, Tail, Target, ValueType, ValueTypes};

pub(super) struct Types<'a> {
    session: &'a Session,
    function: Value,
    body: &'a Body,
    alignment: &'a Alignment,
    pub word: u64,
    /// The text that each type parameter stands for.
    arguments: Vec<(String, String)>,
    /// The value of the function's const parameter, if it has just one.
    constant: Option<u64>,
    /// By their text in MIR. None where two types have the same.
    known: RefCell<FxHashMap<String, Option<SourceType>>>,
    spellings: Spellings<'a>,
    reachable: OnceCell<Catalogue>,
    /// What was looked for in the rest of the module.
    far: RefCell<FxHashMap<String, Option<SourceType>>>,
}

/// Where a place is within its local, or within what that points to.
pub(super) struct Located {
    pub ty: Option<SourceType>,
    /// Of the fields on the way.
    pub offset: u64,
    /// The indices on the way, each with the type of its element.
    pub indices: Vec<(Option<Local>, String)>,
    pub is_in_union: bool,
}

/// The size of a type that is a number, a `bool` or a `char`.
pub(super) fn primitive_size(ty: &str, word: u64) -> Option<u64> {
    match ty {
        "bool" => Some(1),
        "char" => Some(4),
        "usize" | "isize" => Some(word),
        _ => {
            let bits: u64 = ty.strip_prefix(['u', 'i', 'f'])?.parse().ok()?;
            matches!(bits, 8 | 16 | 32 | 64 | 128).then_some(bits / 8)
        }
    }
}

impl<'a> Types<'a> {
    pub fn new(
        session: &'a Session,
        function: Value,
        body: &'a Body,
        alignment: &'a Alignment,
        word: u64,
    ) -> Option<Types<'a>> {
        let source = session.source_function(function)?;
        // Only the function's name has the arguments as they are written, slices and constants too.
        let name = source.name();
        let list = name.split_once('<').and_then(|(_, list)| list.strip_suffix('>'));
        let is_constant = |it: &&str| {
            it.starts_with(|c: char| c.is_ascii_digit() || "-'{".contains(c))
                || matches!(*it, "true" | "false")
        };
        let (constants, written): (Vec<_>, Vec<_>) =
            list.into_iter().flat_map(|list| text::split(list, b',')).partition(is_constant);
        let names: Vec<_> = source.type_parameters().into_iter().map(|(name, _)| name).collect();
        let is_paired = names.len() == written.len();
        let spellings = Spellings::new(
            source.crate_name()?,
            body.locals.iter().map(|local| &*local.ty).collect(),
            written.iter().map(|&it| it.to_owned()).collect(),
        );
        let arguments = names.into_iter().zip(written.into_iter().map(str::to_owned));
        let types = Types {
            session,
            function,
            body,
            alignment,
            word,
            arguments: arguments.filter(|_| is_paired).collect(),
            constant: constants
                .first()
                .filter(|_| constants.len() == 1)
                .and_then(|n| n.parse().ok()),
            known: RefCell::default(),
            spellings,
            reachable: OnceCell::new(),
            far: RefCell::default(),
        };
        let variables = alignment.variables.iter().map(|(&local, it)| (local, it.ty()));
        for (local, ty) in variables.chain(source.signature().into_iter().enumerate().take(2)) {
            ty.inspect(|&ty| types.learn(body.type_of(local), ty));
        }
        // Neither an associated type nor a coroutine is found by its name, but a field may lead to it.
        for statement in body.statements() {
            if let Action::Assign(_, Source::Read(place)) = &statement.action
                && let Some(Step::Field { ty, .. }) = place.steps.last()
                && text::pointee(ty).is_some_and(|it| it.starts_with(['<', '{']))
            {
                types.locate(place);
            }
        }
        Some(types)
    }

    pub fn learn(&self, written: &str, ty: SourceType) {
        let mut known = self.known.borrow_mut();
        let entry = known.entry(written.to_owned()).or_insert(Some(ty));
        *entry = entry.filter(|&old| old == ty);
        drop(known);
        let inner = match ty.shape() {
            Shape::Pointer => text::pointee(written),
            Shape::Array => text::element(written).map(|(element, _)| element),
            _ => None,
        };
        if let Some((written, ty)) = inner.zip(ty.base()) {
            self.learn(written, ty);
        }
    }

    /// With the function's generic arguments put in.
    pub fn instantiate(&self, written: &str) -> String {
        let argument = |word: &str| self.arguments.iter().find(|it| it.0 == word).map(|it| &*it.1);
        text::substitute(written, argument)
    }

    pub fn of_local(&self, local: usize, all: &mut ValueTypes) -> Option<Rc<ValueType>> {
        match self.alignment.variables.get(&local).and_then(|variable| variable.ty()) {
            Some(ty) => Some(all.of(ty)),
            None => self.of_text(self.body.type_of(local), all),
        }
    }

    pub fn of_text(&self, written: &str, all: &mut ValueTypes) -> Option<Rc<ValueType>> {
        if let Some(ty) = self.known(written) {
            return Some(all.of(ty));
        }
        if let Some(size) = primitive_size(written, self.word) {
            return Some(ValueType::new(size, Kind::of_primitive(written, size)));
        }
        if let Some(pointee) = text::pointee(written) {
            let role = if written.starts_with('&') { Role::Reference } else { Role::Raw };
            let target = self.target(pointee, all).or((role == Role::Raw).then(Target::default))?;
            return Some(Pointer { role, target }.into_type(self.word));
        }
        if let Some((element, Some(length))) = text::element(written)
            && let Some(count) = self.length(length)
        {
            let element = self.of_text(element, all)?;
            let size = element.size.checked_mul(count)?;
            return Some(ValueType::new(size, Kind::Array(element, count)));
        }
        self.search(written).map(|ty| all.of(ty))
    }

    pub fn length(&self, written: &str) -> Option<u64> {
        let is_parameter = written.chars().all(|c| c.is_alphanumeric() || c == '_');
        written.parse().ok().or(self.constant.filter(|_| is_parameter))
    }

    fn target(&self, written: &str, all: &mut ValueTypes) -> Option<Target> {
        let instance = self.instantiate(written);
        let pointers =
            |pointee: &str| ["&", "&mut ", "*const ", "*mut "].map(|it| [it, pointee].concat());
        let target_of = |pointer: SourceType, all: &mut ValueTypes| {
            all.of(pointer).first_pointer().map(|(_, pointer)| pointer.target.clone())
        };
        if let Some(pointer) = pointers(written).iter().find_map(|it| self.known(it)) {
            return target_of(pointer, all);
        }
        if instance == "str" {
            return Some(Target { tail: Some(Tail::Str), ..Target::default() });
        }
        if let Some((element, None)) = text::element(written).or(text::element(&instance)) {
            let (align, element) = (self.alignment_of(element), self.of_text(element, all)?);
            let tail = Some(Tail::Slice(element.size));
            let contents = Some(Contents::Described(element));
            return Some(Target { size: 0, align, tail, contents });
        }
        if let Some(ty) = self.known(written) {
            return Some(Target::sized(ty, self.word));
        }
        if primitive_size(&instance, self.word).is_some() || instance.starts_with(['[', '&', '*']) {
            let ty = self.of_text(written, all).or_else(|| self.of_text(&instance, all))?;
            let (size, contents) = (ty.size, Some(Contents::Described(ty)));
            return Some(Target { size, align: self.alignment_of(written), tail: None, contents });
        }
        match pointers(written).iter().find_map(|it| self.search(it)) {
            Some(pointer) => target_of(pointer, all),
            // If it has no fixed size, this is the least that it can have.
            None => self.search(written).map(|ty| Target::sized(ty, self.word)),
        }
    }

    /// At least. Zero if nothing is known.
    fn alignment_of(&self, written: &str) -> u64 {
        let instance = self.instantiate(written);
        if let Some((element, _)) = text::element(&instance) {
            return self.alignment_of(element);
        }
        let pointer = text::pointee(&instance).map(|_| self.word);
        let plain = pointer.or(primitive_size(&instance, self.word)).map(|it| it.min(self.word));
        plain.or_else(|| Some(self.find(written)?.align())).unwrap_or(0)
    }

    fn known(&self, written: &str) -> Option<SourceType> {
        *self.known.borrow().get(written)?
    }

    pub fn find(&self, written: &str) -> Option<SourceType> {
        self.known(written).or_else(|| self.search(written))
    }

    /// An associated type has no name of its own, but a function may take or give a value of it.
    fn type_in_calls(&self, written: &str) -> Option<SourceType> {
        self.alignment.calls.iter().find_map(|(&block, inst)| {
            let call = self.body.call_ending(block)?;
            let arguments = call.arguments.iter().map(Place::as_local);
            let locals: Vec<_> = [call.destination].into_iter().chain(arguments).collect();
            let is_of_type =
                |local: &Option<_>| local.is_some_and(|it| self.body.type_of(it) == written);
            let at = locals.iter().position(is_of_type)?;
            let signature = describe(self.session, inst.callee())?.signature();
            // A closure is called with one tuple, and described with its parts.
            let is_paired = signature.len() == locals.len() && !call.function.starts_with("call");
            *signature.get(at).filter(|_| is_paired)?
        })
    }

    fn search(&self, written: &str) -> Option<SourceType> {
        if written.starts_with('<') {
            return self.type_in_calls(written);
        }
        let instance = self.instantiate(written);
        let near = self.reachable.get_or_init(|| {
            let variables = self.alignment.variables.values().filter_map(|it| it.ty());
            Catalogue::around(self.session, self.function, variables)
        });
        near.find(&instance, &self.spellings).or_else(|| {
            let mut far = self.far.borrow_mut();
            let mentioning = || Catalogue::mentioning(self.session, self.function, &instance);
            *far.entry(instance.clone())
                .or_insert_with(|| mentioning()?.find(&instance, &self.spellings))
        })
    }

    /// Also learns the types of the fields on the way.
    pub fn locate(&self, place: &Place) -> Option<Located> {
        let mut written = self.body.type_of(place.local);
        let ty = self.alignment.variables.get(&place.local).and_then(|variable| variable.ty());
        let mut at = Located { ty, offset: 0, indices: Vec::new(), is_in_union: false };
        for step in &place.steps {
            let outer = || at.ty.or_else(|| self.find(written));
            at.ty = match step {
                Step::Deref => {
                    written = text::pointee(written)?;
                    at.ty.filter(|ty| ty.shape() == Shape::Pointer).and_then(SourceType::base)
                }
                &Step::Index(index) => {
                    written = text::element(written)?.0;
                    at.indices.push((index, written.to_owned()));
                    None
                }
                Step::Variant(name) => {
                    let name = name.strip_prefix(STATE).unwrap_or(name);
                    variants_of(outer()?).into_iter().find(|it| it.name() == name)?.base()
                }
                Step::Field { index, ty: field } => {
                    let outer = outer()?;
                    let member = *outer.members().get(*index)?;
                    let is_plain_field = matches!(outer.shape(), Shape::Struct | Shape::Union)
                        && member.shape() != Shape::Variants
                        && !BOX.matches(&outer.name());
                    // The member that ends a struct may stand for a slice.
                    let is_sized =
                        !matches!(text::element(&self.instantiate(field)), Some((_, None)))
                            && self.instantiate(field) != "str";
                    let ty = member.base().filter(|_| is_plain_field)?;
                    at.is_in_union |= outer.shape() == Shape::Union;
                    (written, at.offset) = (field, at.offset + member.offset());
                    is_sized.then_some(ty).inspect(|&ty| self.learn(field, ty))
                }
            };
        }
        let is_scalar =
            primitive_size(written, self.word).is_some() || written.starts_with(['*', '&']);
        at.ty = at.ty.or_else(|| if is_scalar { self.known(written) } else { self.find(written) });
        Some(at)
    }
}
