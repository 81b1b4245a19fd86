//! What passes between code that is checked and std or C: results, parameters, and the strings that std
//! relies on.

use super::{Planner, checks_itself};
use crate::ffi::{Opcode, Value};
use crate::link::demangle;
use crate::lower::values::Check;
use crate::lower::values::catalogue::describe;
use crate::lower::values::validity::{Demands, Strings};
use crate::mir::{Call, Local, Place, text};
use crate::program::Importer;
use crate::std_items::{self, StringUse};
use crate::value_types::{Contents, Kind, Pointer, Role};

/// Neither MIR nor debug info has the ABI. With C's, a function does not unwind, is exported or is passed on.
pub(super) fn may_be_called_by_c(importer: &Importer, function: Value) -> bool {
    let passes_on = |user: Value| {
        let is_call = || matches!(user.opcode(), Opcode::Call | Opcode::Invoke);
        user.is_instruction() && !(is_call() && user.callee() == function)
    };
    importer.linker.modules.has_c()
        && (importer.attributes.never_unwinds(function)
            || demangle(&function.name()) == function.name()
            || function.users().any(passes_on))
}

impl Planner<'_> {
    /// The attributes of a reference have all that it asks, unless it is passed within a struct in memory.
    pub(super) fn parameter(&mut self, local: Local, may_be_from_c: bool) -> Option<()> {
        let written = self.body.type_of(local);
        (!checks_itself(written, self.word) && !written.starts_with('&')).then_some(())?;
        let is_in_memory =
            matches!(self.alignment.variables.get(&local), Some(it) if !it.slot.is_instruction());
        let is_suspect = may_be_from_c || is_in_memory && self.value(local)?.1.has_reference();
        is_suspect.then(|| self.require_valid(&local.into(), Strings::None))?.map(drop)
    }

    /// The path of the function that `inst` calls, if that is std's and the one that MIR names.
    fn std_callee(&self, call: &Call, inst: Value) -> Option<String> {
        let callee = inst.callee();
        let name = callee.name();
        (self.is_of_std(callee) && name.contains(&call.function)).then(|| demangle(&name))
    }

    pub(super) fn is_of_std(&self, function: Value) -> bool {
        let crate_name = || describe(self.session, function)?.crate_name();
        self.precompiled.contains(&function)
            || crate_name().is_some_and(|it| std_items::is_std(&it))
    }

    /// std's unsafe functions make values from whatever they are given, and a vector from whatever
    /// its length was set over. C knows nothing of what Rust's types ask.
    pub(super) fn result(&mut self, to: &Place, block: usize) -> Option<()> {
        let (call, inst) = (self.body.call_ending(block)?, *self.alignment.calls.get(&block)?);
        let written = self.body.type_of_place(to);
        let is_suspect =
            call.is_unsafe || std_items::takes_element(&call.function, &inst.callee().name());
        (is_suspect && !checks_itself(written, self.word)).then_some(())?;
        let callee = inst.callee();
        if !callee.is_function() || demangle(&callee.name()) == callee.name() {
            return self.require_valid(to, Strings::None).map(drop);
        }
        let path = self.std_callee(call, inst).filter(|it| !std_items::is_formatting(it))?;
        let signature = describe(self.session, inst.callee()).map(|callee| callee.signature());
        if let Some(&Some(result)) = signature.unwrap_or_default().first() {
            self.types.learn(written, result);
        }
        let strings = match call.is_unsafe {
            true if std_items::makes_owned_strings(&call.function) => Strings::All,
            true => Strings::Borrowed,
            false => Strings::None,
        };
        let (home, ty) = self.require_valid(to, strings)?;
        if std_items::vouches_for_target(&path, &call.function) {
            self.checks.push(Check::ValidTarget(home, ty));
        }
        Some(())
    }

    pub(super) fn call(&mut self, call: &Call, inst: Value) -> Option<()> {
        let locals = call.arguments.iter().filter_map(Place::as_local);
        if std_items::gives_up_ownership(&call.function)
            && let Some(local) = locals.clone().next()
            && self.types.instantiate(self.body.type_of(local)).contains("Box<")
        {
            self.require_live_box(local);
        }
        if std_items::gives_up_ownership(&call.function) && self.std_callee(call, inst).is_some() {
            self.checks.extend(self.vacate_argument(call));
        }
        if std_items::vouches_for_argument(&call.function) {
            self.vouched_argument(call, inst);
        }
        let strings: Vec<Local> = locals.filter(|&local| self.is_string(local)).collect();
        (!strings.is_empty()).then(|| self.std_callee(call, inst))??;
        match std_items::string_use(&call.function) {
            StringUse::Reads => strings.into_iter().for_each(|local| _ = self.use_string(local)),
            StringUse::Exposes => self.expose_string(),
            StringUse::Neither => {}
        }
        Some(())
    }

    /// `drop_in_place` asks for a live target even where that needs no drop, and nothing is called.
    pub(super) fn dropped_target(&mut self, call: &Call, inst: Option<Value>) -> Option<()> {
        let [argument] = &call.arguments[..] else { return None };
        (call.is_unsafe && std_items::DROP_GLUE.contains(&&*call.function)).then_some(())?;
        inst.is_none_or(|inst| self.is_of_std(inst.callee())).then_some(())?;
        let (home, ty) = self.value(argument.as_local()?)?;
        let Kind::Pointer(pointer) = &ty.kind else { return None };
        let reference = Pointer { role: Role::Reference, ..pointer.clone() }.into_type(self.word);
        self.checks.push(Check::Valid(home, reference, Demands::LEAST));
        Some(())
    }

    /// The argument points to one or more `MaybeUninit<T>` that are taken for a `T`.
    fn vouched_argument(&mut self, call: &Call, inst: Value) -> Option<()> {
        self.std_callee(call, inst)?;
        let (_, vouched) = describe(self.session, inst.callee())?.type_parameters().pop()?;
        let (home, ty) = self.value(call.arguments.first()?.as_local()?)?;
        let mut pointer = ty.first_pointer()?.1.clone();
        pointer.target.contents = Some(Contents::Named(vouched?));
        self.checks.push(Check::ValidTarget(home, pointer.into_type(self.word)));
        Some(())
    }

    /// Whether the local is a string, or pointers lead from it to one.
    pub(super) fn is_string(&self, local: Local) -> bool {
        let instance = self.types.instantiate(self.body.type_of(local));
        let ty = text::innermost_pointee(&instance);
        (ty.contains("str") || ty.contains("String"))
            && matches!(&*text::simplify(ty), "str" | "String" | "Box<str>")
    }

    pub(super) fn use_string(&mut self, local: Local) -> Option<()> {
        let (home, ty) = self.is_string(local).then(|| self.value(local))??;
        self.checks.push(Check::UseString(home, ty));
        Some(())
    }

    pub(super) fn expose_string(&mut self) {
        self.checks.push(Check::ExposeString);
    }
}
