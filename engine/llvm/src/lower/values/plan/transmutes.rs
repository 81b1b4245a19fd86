//! What a transmute asks of its result, and takes from it.

use super::Planner;
use crate::ffi::{Opcode, Value};
use crate::lower::values::Check;
use crate::lower::values::homes::{Home, LONGEST_CHAIN, Register};
use crate::lower::values::padding::has_padding;
use crate::lower::values::validity::Strings;
use crate::mir::{Cast, Local, Operand, Place, Source, text};
use crate::value_types::{Content, Kind, Tail, ValueType};
use crate::{retags, std_items};

/// The words of a transmuted value that are looked at for pointers. Each may cost a call.
const MOST_WORDS: u64 = 128;

impl Planner<'_> {
    pub(super) fn transmute(&mut self, to: &Place, operand: &Operand) -> Option<()> {
        let from = operand.as_local();
        let (old_text, new_text) =
            (from.map_or("", |it| self.body.type_of(it)), self.body.type_of_place(to));
        // rustc's own checks of pointers take their addresses in this way.
        if old_text.starts_with('*') && new_text == "usize" {
            return None;
        }
        if from.is_some_and(|from| self.is_string(from)) && new_text.contains("mut ") {
            self.expose_string();
        }
        let old = from.and_then(|from| self.types.of_local(from, self.value_types));
        let new = self.type_of(to);
        let [old_trait, new_trait] = [old_text, new_text].map(trait_name);
        if old_trait.zip(new_trait).is_some_and(|(old, new)| old != new)
            || old.as_ref().zip(new.as_ref()).is_some_and(|(a, b)| changes_trait(a, b, self.word))
        {
            self.checks.push(Check::WrongVtable);
        }
        let (home, new) = self.value_at(to)?;
        if let Some(old) = old.filter(|old| old.size == new.size) {
            self.drop_provenance(&home, &old, &new);
        }
        self.require_valid(to, self.strings_made(to, operand));
        if let (Some(address), true) = (home.address(), has_padding(&new)) {
            self.checks.push(Check::ResetPadding(address, new));
        }
        Some(())
    }

    /// A change of lifetimes leaves the bytes what they were.
    fn strings_made(&self, to: &Place, from: &Operand) -> Strings {
        let old = from.as_local().map(|from| self.body.type_of(from));
        if old == Some(self.body.type_of_place(to)) { Strings::None } else { Strings::All }
    }

    /// The result of a transmute may be a constant that no instruction shows. Then it is checked
    /// in what it is moved into.
    pub(super) fn folded_transmute(&mut self, to: &Place, source: &Source) -> Option<()> {
        let strings = self.unchecked_transmute_in(source, LONGEST_CHAIN)?;
        self.require_valid(to, strings).map(drop)
    }

    fn unchecked_transmute_in(&self, source: &Source, depth: usize) -> Option<Strings> {
        let unchecked = |local: Local| {
            let source = self.homes.source_of(local).filter(|_| depth > 0)?;
            let strings = match source {
                Source::Cast(Cast::Transmute, from) => Some(self.strings_made(&local.into(), from)),
                _ => self.unchecked_transmute_in(source, depth - 1),
            };
            strings.filter(|_| !self.homes.is_known(local, &self.types))
        };
        match source {
            Source::Read(place) => unchecked(place.as_local()?),
            Source::Reference(place) if place.is_indirect() => unchecked(place.local),
            Source::Cast(Cast::Unsize, from) => unchecked(from.as_local()?),
            Source::Aggregate(fields) => fields.iter().find_map(|it| unchecked(it.as_local()?)),
            _ => None,
        }
    }

    /// An integer has no provenance, so neither has a pointer that is transmuted from one.
    fn drop_provenance(&mut self, home: &Home, old: &ValueType, new: &ValueType) {
        for offset in words(new, self.word) {
            let [old, new] = [old, new].map(|ty| ty.content(offset..offset + self.word));
            match home {
                _ if old.is_none() || new.is_none() || old == new => {}
                Home::Memory(_) | Home::Part(_) => {
                    self.checks.extend(home.address().map(|it| Check::DropProvenance(it, offset)));
                }
                Home::Registers(registers) => {
                    if let Some(&(_, Register::Value(it))) =
                        registers.iter().find(|it| it.0 == offset)
                        && new == Some(Content::Address)
                        && let it = without_retag(it)
                        && it.is_instruction()
                        && matches!(it.opcode(), Opcode::IntToPtr | Opcode::Load)
                    {
                        self.plan.from_integers.insert(it);
                    }
                }
            }
        }
    }
}

fn without_retag(value: Value) -> Value {
    if value.is_instruction() && retags::is_retag(value) { value.operand(0) } else { value }
}

fn words(ty: &ValueType, word: u64) -> impl Iterator<Item = u64> + use<> {
    (0..MOST_WORDS.min(ty.size / word)).map(move |index| index * word)
}

/// Of a pointer to a trait object with methods, without the trait's path and arguments.
fn trait_name(pointer: &str) -> Option<&str> {
    let bounds = text::pointee(pointer)?.trim_start_matches('(').strip_prefix("dyn ")?;
    let first = if bounds.starts_with("for<") { bounds.split_once("> ")?.1 } else { bounds };
    let name = first.split(['<', '(', ')', ' ']).next()?.rsplit("::").next()?;
    (!std_items::AUTO_TRAITS.contains(&name)).then_some(name)
}

/// Whether a trait object in the value becomes one of another trait. Only a coercion can find the
/// vtable of a supertrait, but any vtable will do where the trait is dropped.
fn changes_trait(old: &ValueType, new: &ValueType, word: u64) -> bool {
    let principal = |ty: &ValueType, offset| match ty.innermost(offset..offset + word) {
        (start, ValueType { kind: Kind::Pointer(it), .. }) if start == offset => {
            let Some(Tail::Object { principal, .. }) = &it.target.tail else { return None };
            principal.clone()
        }
        _ => None,
    };
    let mut pairs = words(new, word).filter_map(|at| principal(old, at).zip(principal(new, at)));
    pairs.any(|(old, new)| new.is_some() && old != new)
}
