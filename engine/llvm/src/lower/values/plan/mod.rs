//! Decides which statements of a function are checked, and for what.

mod calls;
mod constants;
mod moments;
mod owners;
mod pairs;
mod reads;
mod transmutes;

use std::rc::Rc;

use membound_ir::{Origin, SymbolId};
use rustc_hash::FxHashMap;

use self::calls::may_be_called_by_c;
use self::reads::{Loan, loans};
use super::alignment::{Alignment, Point, align, code_from};
use super::body::{self, blocks, instructions};
use super::columns::Columns;
use super::homes::{Address, Home, Homes};
use super::padding::has_padding;
use super::types::{Types, primitive_size};
use super::validity::{Demands, MayDangle, Strings};
use super::{Check, Plan};
use crate::ffi::{DataLayout, Session, Value};
use crate::locations::Site;
use crate::mir::{Action, Body, Cast, Local, Operand, Place, Source, Step};
use crate::program::Importer;
use crate::std_items::may_share_coroutine;
use crate::value_types::{Kind, Role, ValueType, ValueTypes};

const UNKNOWN_MIR: &str = "a function that is not told from its namesakes in the MIR";
const UNALIGNED_MIR: &str =
    "a function whose MIR does not fit its code, as when a variable is named like `bb1`";

struct Planner<'a> {
    session: &'a Session,
    body: &'a Body,
    alignment: &'a Alignment,
    data: &'a DataLayout,
    columns: Columns,
    homes: Homes<'a>,
    types: Types<'a>,
    value_types: &'a mut ValueTypes,
    word: u64,
    /// The functions that are called, only declared, and defined in std.
    precompiled: Vec<Value>,
    lent: FxHashMap<Local, Loan>,
    /// Those of the statement at hand.
    checks: Vec<Check>,
    plan: Plan,
}

impl Plan {
    /// None for a function that has no MIR.
    pub fn of(importer: &mut Importer, symbol: SymbolId, function: Value) -> Option<Plan> {
        let session = &importer.linker.modules.session;
        let candidates = body::candidates(session, function)?;
        let code = blocks(function).flat_map(instructions);
        let variables: Vec<_> = code.flat_map(|inst| session.variables_before(inst)).collect();
        let [body] = &candidates[..] else { return Plan::refusing(function, UNKNOWN_MIR) };
        let Some(alignment) = align(function, body, &variables) else {
            return Plan::refusing(function, UNALIGNED_MIR);
        };

        let subprogram = function.subprogram()?;
        let takes_from_c = may_be_called_by_c(importer, function);
        let linker = &mut importer.linker;
        let callees = alignment.calls.values().map(|call| call.callee());
        let precompiled = callees.filter(|&callee| {
            let declared = callee.is_function() && callee.is_declaration();
            let symbol = declared.then(|| linker.resolve(callee)).flatten();
            symbol
                .map(|symbol| linker.symbol(symbol))
                .is_some_and(|symbol| symbol.origin == Origin::Std && symbol.name.contains("::"))
        });
        let precompiled = precompiled.collect();
        let (session, layouts) = (&linker.modules.session, &mut importer.layouts);
        let word = (layouts.target.pointer_width / 8).into();
        let homes = Homes::new(body, &alignment, &layouts.data);
        let mut planner = Planner {
            session,
            body,
            alignment: &alignment,
            data: &layouts.data,
            columns: Columns::of(linker.modules.std_files.file_of(subprogram).path),
            lent: loans(body, &homes),
            homes,
            types: Types::new(session, function, body, &alignment, word)?,
            value_types: &mut layouts.value_types,
            word,
            precompiled,
            checks: Vec::new(),
            plan: Plan::default(),
        };
        // The code that receives the parameters has no location.
        let start = code_from(function.first_block()?).find(|it| it.debug_location().is_some());
        if let Some(start) = start {
            (1..=body.parameters).for_each(|local| _ = planner.parameter(local, takes_from_c));
            let location = importer.locations.intern(Site::Function(symbol, Some(subprogram)));
            let checks = planner.checks.drain(..).map(|check| (Ok(check), Some(location)));
            planner.plan.checks.insert(start, checks.collect());
        }
        for (block, statements) in body.blocks.iter().map(|it| &it.statements).enumerate() {
            for (index, statement) in statements.iter().enumerate() {
                if let Some((wanted, before)) = planner.constant((block, index)) {
                    let site = statement.position.map(|at| Site::Statement(symbol, subprogram, at));
                    let location = site.map(|site| importer.locations.intern(site));
                    planner.plan.checks.entry(before).or_default().push((wanted, location));
                }
                let Some(before) = planner.statement((block, index), &statement.action) else {
                    continue;
                };
                let call = match statement.action {
                    Action::Assign(_, Source::ResultOf(block)) => alignment.calls.get(&block),
                    Action::Call(_) => alignment.calls.get(&block),
                    _ => None,
                };
                let site = match call.and_then(|call| call.debug_location()) {
                    Some(at) => Some(Site::Instruction(symbol, at)),
                    None => statement.position.map(|at| Site::Statement(symbol, subprogram, at)),
                };
                for check in planner.checks.drain(..) {
                    let location = site.map(|site| importer.locations.intern(site));
                    planner.plan.checks.entry(before).or_default().push((Ok(check), location));
                }
            }
        }
        let shares =
            |ty: &str| ty.contains('&') && may_share_coroutine(&planner.types.instantiate(ty));
        let shares_coroutine = body.locals.iter().any(|local| shares(&local.ty));
        if shares_coroutine {
            let plain =
                alignment.named.iter().filter(|((local, _), _)| !shares(body.type_of(*local)));
            planner.plan.plain_temporaries = plain.map(|(_, &value)| value).collect();
        }
        let (owners, shares_coroutine) = (planner.owning_calls(), shares_coroutine.into());
        Some(Plan { owners, shares_coroutine, ..planner.plan })
    }

    fn refusing(function: Value, what: &'static str) -> Option<Plan> {
        let start = instructions(function.first_block()?).last()?;
        Some(Plan {
            checks: FxHashMap::from_iter([(start, vec![(Err(what), None)])]),
            ..Plan::default()
        })
    }
}

/// Whether loading or returning the type is checked by what the instruction itself promises.
fn checks_itself(ty: &str, word: u64) -> bool {
    let is_thin_raw = ty.starts_with('*') && !ty.contains("dyn ");
    ty == "()" || is_thin_raw || ty != "char" && primitive_size(ty, word).is_some()
}

impl Planner<'_> {
    /// Adds the statement's checks, and gives the instruction that they come before.
    fn statement(&mut self, point: Point, action: &Action) -> Option<Value> {
        if let Action::Call(call) = action {
            let inst = self.alignment.calls.get(&point.0).copied();
            let before = inst.or_else(|| self.alignment.ends.get(&point).copied())?;
            self.dropped_target(call, inst);
            inst.inspect(|&inst| _ = self.call(call, inst));
            return Some(before);
        }
        let end = *self.alignment.ends.get(&point)?;
        match action {
            Action::Mention(place) => self.mention(place),
            Action::Assign(to, source) if to.is_local_or_kept() => self.assignment(to, source),
            Action::Assign(to, source) => {
                self.folded_transmute(to, source);
                self.write(to)
            }
            _ => None,
        };
        Some(end)
    }

    fn assignment(&mut self, to: &Place, source: &Source) -> Option<()> {
        self.folded_transmute(to, source);
        match source {
            Source::Read(place) => self.read(to, place),
            Source::Reference(place) => self.reference(to, place),
            Source::Discriminant(place) => self.discriminant(to.as_local()?, place),
            Source::Cast(Cast::Transmute, from) => self.transmute(to, from),
            Source::Cast(Cast::BoxToPointer, Operand::Place(field)) => {
                self.followed_box(field.local)
            }
            Source::Cast(Cast::Pointer, from) => {
                // rustc's own checks of pointers cast them to `*const ()`.
                let is_writable = self.body.type_of_place(to).starts_with("*mut ");
                let changes = is_writable && to.as_local().is_none_or(|it| !self.is_string(it));
                (changes && self.is_string(from.as_local()?)).then(|| self.expose_string())
            }
            // It can be printed as a trait object.
            Source::Cast(Cast::Unsize, from) => self.use_string(from.as_local()?),
            Source::ResultOf(block) => {
                self.typed_access(*block);
                self.result(to, *block)
            }
            _ => None,
        }
    }

    fn value(&mut self, local: Local) -> Option<(Home, Rc<ValueType>)> {
        let ty = self.types.of_local(local, self.value_types)?;
        Some((self.homes.of(local, ty.size, &self.types)?, ty))
    }

    fn value_at(&mut self, place: &Place) -> Option<(Home, Rc<ValueType>)> {
        match place.as_local() {
            Some(local) => self.value(local),
            None => Some((Home::Part(self.address_of(place)?), self.type_of(place)?)),
        }
    }

    fn address_of(&mut self, place: &Place) -> Option<Address> {
        self.homes.address_of(place, &self.types, self.value_types)
    }

    fn type_of(&mut self, place: &Place) -> Option<Rc<ValueType>> {
        if let Some(local) = place.as_local() {
            return self.types.of_local(local, self.value_types);
        }
        match self.types.locate(place).and_then(|at| at.ty) {
            Some(ty) => Some(self.value_types.of(ty)),
            None => self.types.of_text(self.body.type_of_place(place), self.value_types),
        }
    }

    fn require_valid(&mut self, place: &Place, strings: Strings) -> Option<(Home, Rc<ValueType>)> {
        let (home, ty) = self.value_at(place)?;
        let demands = Demands { strings, ..Demands::LEAST };
        self.checks.push(Check::Valid(home.clone(), ty.clone(), demands));
        Some((home, ty))
    }

    /// A box is followed through a raw pointer that rustc takes out of it.
    fn is_behind_raw_pointer(&self, place: &Place) -> bool {
        let source = self.homes.source_of(place.local);
        let is_box = matches!(source, Some(Source::Cast(Cast::BoxToPointer, _)));
        place.is_indirect() && self.body.type_of(place.local).starts_with('*') && !is_box
    }

    fn reference(&mut self, to: &Place, place: &Place) -> Option<()> {
        self.is_behind_raw_pointer(place).then_some(())?;
        if place.steps.len() > 1 {
            self.types.locate(place);
        }
        self.require_valid(to, Strings::Borrowed).map(drop)
    }

    /// The fields must be within the allocation, as if their addresses were taken.
    fn mention(&mut self, place: &Place) -> Option<()> {
        self.is_behind_raw_pointer(place).then_some(())?;
        let address =
            self.address_of(place).filter(|it| it.offset > 0 || !it.indices.is_empty())?;
        self.checks.push(Check::InBounds(address));
        Some(())
    }

    /// Bytes of another type may have been there, and a pair is stored without its padding.
    fn write(&mut self, place: &Place) -> Option<()> {
        if let Some(Step::Field { ty, .. }) = place.steps.last()
            && checks_itself(ty, self.word)
        {
            return None;
        }
        let is_raw = self.is_behind_raw_pointer(place);
        let at = (is_raw || !place.is_indirect()).then(|| self.types.locate(place))??;
        let ty = self.value_types.of(at.ty.filter(|_| is_raw || at.is_in_union)?);
        if has_padding(&ty) {
            let address = self.address_of(place)?;
            self.checks.push(Check::ResetPadding(address, ty));
        }
        Some(())
    }

    /// Only one that was read through a raw pointer, as the next step may not access its target.
    fn followed_box(&mut self, local: Local) -> Option<()> {
        let Source::Read(place) = self.homes.source_of(local)? else { return None };
        self.is_behind_raw_pointer(place).then(|| self.require_live_box(local))?
    }

    fn require_live_box(&mut self, local: Local) -> Option<()> {
        let (home, ty) = self.value(local)?;
        let demands = Demands { may_dangle: MayDangle::None, ..Demands::LEAST };
        let is_box = matches!(&ty.kind, Kind::Pointer(it) if it.role == Role::Box);
        is_box.then(|| self.checks.push(Check::Valid(home, ty, demands)))
    }
}
