//! Moves between the lanes of vectors and aggregates, reductions, and masked accesses.

use membound_ir::{Align, Inst, Poison};
use membound_ops::Signedness::{Signed, Unsigned};
use membound_ops::{BinaryOp, Comparison, FloatOp};
use smallvec::smallvec;

use super::floats::{check_format, extreme_named};
use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::{Opcode, Value};

impl Lowerer<'_> {
    pub(super) fn aggregate_member(&mut self, inst: Value, opcode: Opcode) -> Result<Lanes> {
        let mut lanes = self.lanes(inst.operand(0))?;
        let start = self.importer.layouts.position(inst.operand(0).ty(), inst.indices())?;
        if opcode == Opcode::ExtractValue {
            let count = self.importer.layouts.parts(inst.ty())?.len();
            return Ok(Lanes::from_slice(&lanes[start..][..count]));
        }
        let member = self.lanes(inst.operand(1))?;
        lanes[start..][..member.len()].copy_from_slice(&member);
        Ok(lanes)
    }

    /// The lane's number, if it is a constant and the lane exists.
    fn fixed_lane(&self, index: Scalar, lanes: &[Scalar]) -> Option<usize> {
        usize::try_from(self.as_int(index)?).ok().filter(|&lane| lane < lanes.len())
    }

    /// The index in a width that can count any vector's lanes, and whether it is past the last.
    fn variable_lane(&mut self, index: Scalar, lanes: &[Scalar]) -> (Scalar, Scalar) {
        let index = self.resize(Unsigned, index, index.width.max(32));
        let count = self.int(index.width, lanes.len() as u128);
        (index, self.compare(Comparison::ULe, count, index))
    }

    /// The lane at `index`, or the first if there is none.
    pub(super) fn choose_lane(&mut self, lanes: &[Scalar], index: Scalar) -> Scalar {
        (1..).zip(&lanes[1..]).fold(lanes[0], |chosen, (number, &lane)| {
            let is_here = self.compare_with(Comparison::Eq, index, number);
            self.select(is_here, lane, chosen)
        })
    }

    pub(super) fn extract_element(&mut self, inst: Value) -> Result<Lanes> {
        let (lanes, index) = (self.lanes(inst.operand(0))?, self.scalar(inst.operand(1))?);
        if let Some(lane) = self.fixed_lane(index, &lanes) {
            return Ok(smallvec![lanes[lane]]);
        }
        let (index, is_outside) = self.variable_lane(index, &lanes);
        let chosen = self.choose_lane(&lanes, index);
        Ok(smallvec![self.poison_if(Poison::Lane, is_outside, chosen)])
    }

    pub(super) fn insert_element(&mut self, inst: Value) -> Result<Lanes> {
        let mut lanes = self.lanes(inst.operand(0))?;
        let (value, index) = (self.scalar(inst.operand(1))?, self.scalar(inst.operand(2))?);
        if let Some(lane) = self.fixed_lane(index, &lanes) {
            lanes[lane] = value;
            return Ok(lanes);
        }
        let (index, is_outside) = self.variable_lane(index, &lanes);
        for (number, lane) in (0..).zip(&mut lanes) {
            let is_here = self.compare_with(Comparison::Eq, index, number);
            let chosen = self.select(is_here, value, *lane);
            *lane = self.poison_if(Poison::Lane, is_outside, chosen);
        }
        Ok(lanes)
    }

    pub(super) fn shuffle(&mut self, inst: Value) -> Result<Lanes> {
        if !inst.is_instruction() {
            return Err(format!("the constant `{}`", inst.text()));
        }
        let mut sources = self.lanes(inst.operand(0))?;
        sources.extend(self.lanes(inst.operand(1))?);
        let undefined = self.undefined(sources[0].width);
        let source =
            |lane| inst.mask_element(lane).and_then(|from| sources.get(from as usize).copied());
        Ok((0..inst.ty().vector_length()).map(|lane| source(lane).unwrap_or(undefined)).collect())
    }

    /// Goes from the first lane to the last, after the start value if there is one.
    pub(super) fn vector_reduction(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        check_format(call.ty())?;
        let mut lanes = Lanes::new();
        for index in 0..call.arg_count() {
            lanes.extend(self.lanes(call.operand(index))?);
        }
        let mut combine = |a, &b| {
            Some(match name {
                "add" => self.binary(BinaryOp::Add, a, b),
                "mul" => self.binary(BinaryOp::Mul, a, b),
                "and" => self.binary(BinaryOp::And, a, b),
                "or" => self.binary(BinaryOp::Or, a, b),
                "xor" => self.binary(BinaryOp::Xor, a, b),
                "umin" => self.min(Unsigned, a, b),
                "smin" => self.min(Signed, a, b),
                "umax" => self.max(Unsigned, a, b),
                "smax" => self.max(Signed, a, b),
                "fadd" => self.float(FloatOp::Add, &[a, b]),
                "fmul" => self.float(FloatOp::Mul, &[a, b]),
                _ => {
                    let (extreme, nan, zeros) = extreme_named(name)?;
                    self.float_extreme(extreme, nan, zeros, a, b)
                }
            })
        };
        let total = lanes
            .split_first()
            .and_then(|(&first, rest)| rest.iter().try_fold(first, &mut combine));
        Ok(total.map(|total| smallvec![total]))
    }

    pub(super) fn masked_access(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        let count = call.arg_count();
        let reads = match name {
            "load" | "gather" => true,
            "store" | "scatter" => false,
            _ => return Ok(None),
        };
        let (pointer_at, mask_at, values_at) =
            if reads { (0, count - 2, count - 1) } else { (1, count - 1, 0) };
        // Up to LLVM 21 the alignment is an argument, after the pointer.
        let align = match count {
            4 => Align::from_bytes(call.operand(pointer_at + 1).as_u64().unwrap_or(1)),
            _ => self.traits_at(call, pointer_at + 1).promises.align,
        };
        let (pointers, mask) =
            (self.lanes(call.operand(pointer_at))?, self.lanes(call.operand(mask_at))?);
        let values = self.lanes(call.operand(values_at))?;
        if !values[0].width.is_multiple_of(8) {
            return Ok(None);
        }
        let mut results = Lanes::new();
        for (lane, (value, enabled)) in values.into_iter().zip(mask).enumerate() {
            let (pointer, offset) = match pointers[..] {
                [base] => (base, lane as u32 * (value.width / 8)),
                _ => (pointers[lane], 0),
            };
            if !reads {
                self.when(enabled, |this| this.store(value, pointer, offset, align));
                continue;
            }
            let load = |this: &mut Self| this.load(value.width, pointer, offset, align);
            results.push(self.replaced_when(enabled, value, load));
        }
        Ok(Some(results))
    }

    /// `value`, unless `cond` holds. Only then is what `other` emits run.
    pub(super) fn replaced_when(
        &mut self,
        cond: Scalar,
        value: Scalar,
        other: impl FnOnce(&mut Self) -> Scalar,
    ) -> Scalar {
        let dst = self.draft.new_register(value.width);
        self.push(Inst::Move { dst, src: value.operand });
        self.when(cond, |this| {
            let src = other(this).operand;
            this.push(Inst::Move { dst, src });
        });
        Scalar { operand: dst.into(), ..value }
    }
}
