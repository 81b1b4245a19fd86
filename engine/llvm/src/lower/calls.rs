//! Calls, and the checks of what they promise.

use membound_ir::{
    self as ir, Call, Callee, Inst, Param, Passing, Promises, Reg, Signature, Style, Unwind,
};

use super::emit::binds;
use super::{Lanes, Lowerer, Result, Scalar};
use crate::attributes::{Attributes, Traits};
use crate::ffi::{Block, Linkage, Value};
use crate::retags::Site;

pub(super) fn param(ty: ir::Type, traits: &Traits, style: Style) -> Param {
    let promises = Some(&traits.promises).filter(|promises| binds(promises, style));
    let Traits { passing, is_exclusive, is_read_only, extension, .. } = *traits;
    Param {
        ty,
        passing,
        promises: promises.cloned().unwrap_or_default(),
        is_exclusive,
        is_read_only,
        extension,
    }
}

impl Lowerer<'_> {
    pub(super) fn traits_at(&mut self, call: Value, index: u32) -> Traits {
        let importer = &mut *self.importer;
        importer.attributes.at(
            &importer.linker.modules.session,
            &importer.layouts.data,
            call,
            index,
        )
    }

    /// `pad` is the block that an `invoke` unwinds to.
    pub(super) fn call(&mut self, inst: Value, pad: Option<Block>) -> Result<Lanes> {
        let (callee, ty) = (inst.callee(), inst.called_type());
        if callee.is_asm() {
            return self.inline_asm(inst, callee);
        }
        if callee.is_function()
            && let Some(name) = callee.name().strip_prefix("llvm.")
        {
            return self.intrinsic(inst, name);
        }
        if callee.is_function()
            && let Some(site) = Site::of_callee(&callee.name())
        {
            return self.retag(inst, site);
        }
        if callee.is_function() && callee.name() == "membound_holds_valid" {
            return Ok(smallvec::smallvec![self.holds_valid(inst)?]);
        }
        if callee.is_function() && callee.name() == "membound_require_valid" {
            return self.require_valid_argument(inst).map(|()| Lanes::new());
        }
        // Under another type, the callee's attributes would not line up with the arguments.
        let declared = (callee.is_function() && callee.value_type() == ty).then(|| {
            let importer = &mut *self.importer;
            importer.attributes.of_function(
                &importer.linker.modules.session,
                &importer.layouts.data,
                callee,
            )
        });
        let target = self.scalar(callee)?.operand;
        let target = match self.draft.constant_of(target) {
            Some(&ir::Constant::Address { symbol, offset: 0 })
                if self.importer.linker.symbol(symbol).kind != ir::SymbolKind::Data =>
            {
                // A branch to one is then a check, which leaves the guard small.
                if callee.is_function()
                    && matches!(&*callee.name(), "reach_error" | "__VERIFIER_error")
                {
                    self.draft.failing.push(symbol);
                }
                Callee::Direct(symbol)
            }
            _ => Callee::Indirect(target),
        };

        let results = self.importer.layouts.parts(ty.result())?;
        let mut signature = Signature {
            params: Vec::new(),
            results: results.iter().map(|part| part.ty).collect(),
            variadic: ty.is_variadic(),
            convention: inst.call_convention(),
        };
        let (mut args, mut fixed_args) = (Vec::new(), 0);
        for index in 0..inst.arg_count() {
            let arg = inst.operand(index);
            let lanes = self.lanes(arg)?;
            let mut traits = self.traits_at(inst, index + 1);
            self.combine(
                &lanes,
                &mut traits,
                declared.as_ref().and_then(|d| d.params.get(index as usize)),
            );
            if !self.global_keeps(arg, &traits.promises) {
                self.require(&lanes, &traits.promises);
            }
            let parts = self.importer.layouts.parts(arg.ty())?;
            signature
                .params
                .extend(parts.iter().map(|part| param(part.ty, &traits, self.draft.style)));
            args.extend(lanes.iter().map(|lane| lane.operand));
            if index < ty.param_count() {
                fixed_args = args.len() as u32;
            }
        }

        let never_unwinds = self.importer.attributes.never_unwinds(inst)
            || declared.as_ref().is_some_and(|declared| declared.never_unwinds);
        let unwind = match pad {
            _ if never_unwinds => Unwind::Never,
            Some(pad) => Unwind::ToPad(self.landing_pad(inst.block(), pad)?),
            None => Unwind::ToCaller,
        };
        let results = Box::default();
        let call =
            Call { callee: target, args: args.into(), results, signature, fixed_args, unwind };
        let lanes = self.emit_call(call);

        let mut traits = self.traits_at(inst, Attributes::RESULT);
        let promised = declared.as_ref().map(|declared| &declared.result);
        self.combine(&lanes, &mut traits, promised);
        let callee_checks = promised
            .is_some_and(|promised| promised.promises.implies(&traits.promises))
            && callee.linkage() == Linkage::Local
            && self.importer.linker.is_own_definition(callee);
        if !callee_checks {
            self.require(&lanes, &traits.promises);
        }
        Ok(lanes)
    }

    /// Adds the declaration's traits to the call site's. One set of promises holds one of two
    /// different ranges, so the other is checked apart.
    fn combine(&mut self, lanes: &[Scalar], site: &mut Traits, declared: Option<&Traits>) {
        let Some(declared) = declared else { return };
        let ranges = site.promises.ranges.clone();
        site.promises.strengthen(&declared.promises);
        if !ranges.is_empty() && ranges != site.promises.ranges {
            self.require(lanes, &Promises { ranges, ..site.promises.clone() });
        }
        if site.passing == Passing::Direct {
            site.passing = declared.passing;
        }
    }

    fn global_keeps(&mut self, value: Value, promises: &Promises) -> bool {
        self.extent_of_global(value).is_some_and(|(dereferenceable, align)| {
            let ranges = Vec::new();
            Promises { defined: true, non_null: true, align, dereferenceable, ranges }
                .implies(promises)
        })
    }

    /// Gives the call registers for the results in its signature.
    fn emit_call(&mut self, mut call: Call) -> Lanes {
        let widths = || call.signature.results.iter().map(|ty| ty.width);
        let results: Box<[Reg]> = widths().map(|width| self.draft.new_register(width)).collect();
        let lanes =
            results.iter().zip(widths()).map(|(&reg, width)| Scalar { operand: reg.into(), width });
        let lanes = lanes.collect();
        call.results = results;
        self.push(Inst::Call(Box::new(call)));
        lanes
    }

    /// Calls a C function that does not unwind, linked as a declaration of `name` would be.
    pub(super) fn call_named(
        &mut self,
        name: &str,
        args: &[(ir::Class, Scalar)],
        results: &[ir::Type],
    ) -> Lanes {
        let param = |&(class, Scalar { width, .. }): &(ir::Class, Scalar)| {
            Param::plain(ir::Type { class, width })
        };
        let params = args.iter().map(param).collect();
        let callee = Callee::Direct(self.importer.linker.resolve_function(name, self.origin));
        self.emit_call(Call {
            callee,
            args: args.iter().map(|(_, arg)| arg.operand).collect(),
            results: Box::default(),
            signature: Signature { params, results: results.to_vec(), ..Signature::default() },
            fixed_args: args.len() as u32,
            unwind: Unwind::Never,
        })
    }
}
