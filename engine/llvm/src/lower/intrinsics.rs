//! Sorts LLVM's intrinsics, and lowers those about memory, control and hints.

use membound_ir::{Align, Class, Flags, Inst, Locals, Overlap, Promises, Style, Type, std_name};
use membound_ops::{BinaryOp, Comparison, Signedness};
use smallvec::smallvec;

use super::{Lanes, Lowerer, Result};
use crate::annotate::marker;
use crate::ffi::{Opcode, Value};

/// `name` without the types that tell an intrinsic's overloads apart.
fn base_name(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let size = ["nxv", "bf", "ppcf", "v", "i", "f", "p"]
            .iter()
            .find_map(|kind| part.strip_prefix(kind));
        size.is_some_and(|size| size.starts_with(|c: char| c.is_ascii_digit()))
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

impl Lowerer<'_> {
    /// `full_name` comes without `llvm.`.
    pub(super) fn intrinsic(&mut self, call: Value, full_name: &str) -> Result<Lanes> {
        let name = base_name(full_name);
        if self.effect_intrinsic(call, name)?.is_some() {
            return Ok(Lanes::new());
        }
        let lanes = if let Some(name) = name.strip_prefix("x86.") {
            self.x86_intrinsic(call, name)?
        } else if let Some(name) = name.strip_prefix("vector.reduce.") {
            self.vector_reduction(call, name)?
        } else if let Some(name) = name.strip_prefix("masked.") {
            self.masked_access(call, name)?
        } else if let Some(lanes) = self.bit_intrinsic(call, name)? {
            Some(lanes)
        } else if let Some(lanes) = self.value_intrinsic(call, name)? {
            Some(lanes)
        } else {
            self.float_intrinsic(call, name)?
        };
        lanes.ok_or_else(|| format!("the intrinsic `llvm.{full_name}`"))
    }

    /// Lowers an intrinsic without a result; none if `name` is no such.
    fn effect_intrinsic(&mut self, call: Value, name: &str) -> Result<Option<()>> {
        match name {
            // Up to LLVM 21 a size comes before the pointer.
            "lifetime.start" | marker::BEGIN => {
                let pointer = self.scalar(call.operand(call.arg_count() - 1))?;
                self.lifetime_start(pointer);
            }
            "lifetime.end" | marker::END => {
                let pointer = self.scalar(call.operand(call.arg_count() - 1))?;
                self.lifetime_end(pointer);
            }
            marker::FORGET => {
                let slot = self.scalar(call.operand(0))?.operand;
                self.push(Inst::ClearSlot { slot });
            }
            marker::PROGRESS => self.draft.require_progress(self.current),
            marker::OPTIMISED => self.draft.style = Style::Optimised,
            marker::KEEP_LOCALS => self.draft.locals = Locals::InMemory,
            // It fills its result with ones to soften old bugs, which would hide them.
            "memset" if self.is_std_function(std_name::UNINITIALIZED) => {}
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                self.require_length_to_fit(call.operand(2))?;
                let to = self.scalar(call.operand(0))?.operand;
                let (from, len) =
                    (self.scalar(call.operand(1))?.operand, self.scalar(call.operand(2))?);
                let len = self.resize(Signedness::Unsigned, len, self.pointer_width()).operand;
                let to_align = self.traits_at(call, 1).promises.align;
                let from_align = self.traits_at(call, 2).promises.align;
                let overlap = if name == "memmove" { Overlap::Allowed } else { Overlap::OnlyExact };
                self.push(if name.starts_with("memset") {
                    Inst::Fill {
                        mode: membound_ir::AccessMode::Plain,
                        align: to_align,
                        to,
                        byte: from,
                        len,
                    }
                } else {
                    Inst::Copy { overlap, to_align, from_align, to, from, len }
                });
            }
            "assume" => {
                let cond = self.scalar(call.operand(0))?.operand;
                self.push(Inst::Assume { cond });
                for index in 0..call.bundle_count() {
                    let (tag, args) = call.bundle(index);
                    self.assume_bundle(&tag, &args)?;
                }
            }
            "stackrestore" => {
                let saved = self.scalar(call.operand(0))?;
                self.call_named("membound.restore_stack", &[(Class::Pointer, saved)], &[]);
            }
            "trap" | "ubsantrap" | "debugtrap" => drop(self.call_named("abort", &[], &[])),
            "va_start" | "va_copy" | "va_end" => {
                let pointers = (0..call.arg_count())
                    .map(|i| Ok((Class::Pointer, self.scalar(call.operand(i))?)));
                let pointers = pointers.collect::<Result<Vec<_>>>()?;
                self.call_named(&format!("membound_{name}"), &pointers, &[]);
            }
            "experimental.noalias.scope.decl"
            | "prefetch"
            | "donothing"
            | "sideeffect"
            | "invariant.end"
            | "var.annotation"
            | "fake.use"
            | "pseudoprobe"
            | "clear_cache"
            | "aarch64.hint"
            | "aarch64.isb" => {}
            _ if name.starts_with("dbg.") || name.starts_with("instrprof.") => {}
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn assume_bundle(&mut self, tag: &str, args: &[Value]) -> Result<()> {
        let Some(&subject) = args.first() else { return Ok(()) };
        let mut promises = Promises { defined: true, ..Promises::default() };
        let number = args.get(1).and_then(|number| number.as_u64());
        let mut lanes = self.lanes(subject)?;
        if let ("align", Some(&skew)) = (tag, args.get(2)) {
            let skew = self.scalar(skew)?;
            let back = self.negate(skew);
            lanes = lanes.iter().map(|&lane| self.offset(Flags::NONE, lane, back, 1)).collect();
        }
        match (tag, number) {
            ("noundef", _) => {}
            ("nonnull", _) => promises.non_null = true,
            ("dereferenceable", Some(bytes)) => {
                promises.non_null = bytes > 0;
                promises.dereferenceable = bytes;
            }
            ("align", Some(bytes)) => promises.align = Align::from_bytes(bytes),
            ("align", None) if args.len() > 1 => {
                let bytes = self.scalar(args[1])?;
                let bytes = self.resize(Signedness::Unsigned, bytes, self.pointer_width());
                let low_bits = self.binary_with(BinaryOp::Sub, bytes, 1);
                let excess = self.binary(BinaryOp::And, lanes[0], low_bits);
                let cond = self.compare_with(Comparison::Eq, excess, 0).operand;
                self.push(Inst::Assume { cond });
            }
            ("dereferenceable_or_null", Some(bytes)) => promises.dereferenceable = bytes,
            ("cold" | "ignore" | "separate_storage", _) => return Ok(()),
            _ => return Err(format!("this form of the assumption `{tag}`")),
        }
        self.require(&lanes, &promises);
        Ok(())
    }

    fn value_intrinsic(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        Ok(Some(match name {
            "expect"
            | "expect.with.probability"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation" => self.lanes(call.operand(0))?,
            "threadlocal.address" => self.thread_local(call.operand(0))?,
            marker::ADD | marker::SUB | marker::MUL => {
                let op = match name {
                    marker::ADD => BinaryOp::Add,
                    marker::SUB => BinaryOp::Sub,
                    _ => BinaryOp::Mul,
                };
                self.lanewise(call, |this, [a, b]| this.flagged(op, Flags::NO_SIGNED_WRAP, a, b))?
            }
            "stacksave" => {
                let result = Type { class: Class::Pointer, width: self.pointer_width() };
                self.call_named("membound.save_stack", &[], &[result])
            }
            "is.constant" | "invariant.start" => {
                let width = self.lane_width(call.ty())?;
                smallvec![self.int(width, 0)]
            }
            "allow.runtime.check" | "allow.ubsan.check" => smallvec![self.int(1, 1)],
            // "Unknown" is zero where a lower bound is asked for, and else all ones.
            "objectsize" => {
                let width = self.lane_width(call.ty())?;
                smallvec![self.int(width, if call.operand(1).is_zero() { u128::MAX } else { 0 })]
            }
            "ptrmask" => self.lanewise(call, |this, [pointer, mask]| {
                let mask = this.resize(Signedness::Signed, mask, pointer.width);
                let address = this.binary(BinaryOp::And, pointer, mask);
                this.with_address(pointer, address)
            })?,
            "load.relative" => return self.load_relative(call),
            _ => return Ok(None),
        }))
    }

    /// A table of distances between globals has no place in memory where addresses are unknown,
    /// so this chooses among the globals that its entries lead to.
    fn load_relative(&mut self, call: Value) -> Result<Option<Lanes>> {
        let table = call.operand(0);
        let is_fixed = table.is_variable() && table.is_read_only();
        let Some(entries) = is_fixed.then(|| table.initializer()).flatten() else {
            return Ok(None);
        };
        let offset = self.scalar(call.operand(1))?;
        let (mut found, mut result) = (self.int(1, 0), self.undefined(self.pointer_width()));
        for (entry, position) in
            (0..).map_while(|index| entries.element(index)).zip((0..).step_by(4))
        {
            let difference =
                if entry.operation() == Opcode::Trunc { entry.operand(0) } else { entry };
            if difference.operation() != Opcode::Sub {
                return Ok(None);
            }
            let target = self.scalar(difference.operand(0))?;
            let chosen = self.compare_with(Comparison::Eq, offset, position);
            result = self.select(chosen, target, result);
            found = self.binary(BinaryOp::Or, found, chosen);
        }
        self.push(Inst::Assume { cond: found.operand });
        Ok(Some(smallvec![result]))
    }
}
