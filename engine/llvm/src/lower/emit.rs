//! Emits single instructions, so that the lowerings read as formulas.

use membound_ir::{ByteOrder, Cast, Constant, Flags, Inst, Poison, Promises, Reg, Style};
use membound_ops::{BinaryOp, Comparison, Signedness};

use super::{Lanes, Lowerer, Scalar};

impl Lowerer<'_> {
    pub(super) fn push(&mut self, inst: Inst) {
        self.draft.push(self.current, inst, self.location);
    }

    /// Emits an instruction that writes a new register.
    pub(super) fn define(&mut self, width: u32, inst: impl FnOnce(Reg) -> Inst) -> Scalar {
        let dst = self.draft.new_register(width);
        self.push(inst(dst));
        Scalar { operand: dst.into(), width }
    }

    pub(super) fn pointer_width(&self) -> u32 {
        self.draft.target.pointer_width
    }

    pub(super) fn int(&mut self, width: u32, value: u128) -> Scalar {
        Scalar { operand: self.draft.constant(Constant::int(width, value)), width }
    }

    /// The constant whose bits in `ones` are set.
    pub(super) fn mask(&mut self, width: u32, ones: std::ops::Range<u32>) -> Scalar {
        let mut words = vec![0u64; width.div_ceil(64) as usize];
        ones.for_each(|bit| words[bit as usize / 64] |= 1 << (bit % 64));
        Scalar {
            operand: self.draft.constant(Constant::Bits { width, words: words.into() }),
            width,
        }
    }

    pub(super) fn undefined(&mut self, width: u32) -> Scalar {
        Scalar { operand: self.draft.constant(Constant::Undefined), width }
    }

    pub(super) fn as_int(&self, value: Scalar) -> Option<u128> {
        self.draft.constant_of(value.operand)?.as_int()
    }

    pub(super) fn flagged(&mut self, op: BinaryOp, flags: Flags, a: Scalar, b: Scalar) -> Scalar {
        let (width, lhs, rhs) = (a.width, a.operand, b.operand);
        self.define(width, |dst| Inst::Binary { op, flags, width, dst, lhs, rhs })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Scalar, b: Scalar) -> Scalar {
        self.flagged(op, Flags::NONE, a, b)
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, a: Scalar, constant: u128) -> Scalar {
        let b = self.int(a.width, constant);
        self.binary(op, a, b)
    }

    /// Folds at least one value.
    pub(super) fn reduce(&mut self, op: BinaryOp, values: &[Scalar]) -> Scalar {
        values[1..].iter().fold(values[0], |total, &value| self.binary(op, total, value))
    }

    pub(super) fn not(&mut self, value: Scalar) -> Scalar {
        let ones = self.mask(value.width, 0..value.width);
        self.binary(BinaryOp::Xor, value, ones)
    }

    pub(super) fn negate(&mut self, value: Scalar) -> Scalar {
        let zero = self.int(value.width, 0);
        self.binary(BinaryOp::Sub, zero, value)
    }

    pub(super) fn compare(&mut self, op: Comparison, a: Scalar, b: Scalar) -> Scalar {
        self.define(1, |dst| Inst::Compare {
            op,
            width: a.width,
            dst,
            lhs: a.operand,
            rhs: b.operand,
        })
    }

    pub(super) fn compare_with(&mut self, op: Comparison, a: Scalar, constant: u128) -> Scalar {
        let b = self.int(a.width, constant);
        self.compare(op, a, b)
    }

    pub(super) fn less(&mut self, sign: Signedness, a: Scalar, b: Scalar) -> Scalar {
        self.compare(
            if sign == Signedness::Signed { Comparison::SLt } else { Comparison::ULt },
            a,
            b,
        )
    }

    pub(super) fn min(&mut self, sign: Signedness, a: Scalar, b: Scalar) -> Scalar {
        let less = self.less(sign, a, b);
        self.select(less, a, b)
    }

    pub(super) fn max(&mut self, sign: Signedness, a: Scalar, b: Scalar) -> Scalar {
        let less = self.less(sign, a, b);
        self.select(less, b, a)
    }

    pub(super) fn select(&mut self, cond: Scalar, then: Scalar, otherwise: Scalar) -> Scalar {
        let (width, cond, then, otherwise) =
            (then.width, cond.operand, then.operand, otherwise.operand);
        self.define(width, |dst| Inst::Select { width, dst, cond, then, otherwise })
    }

    pub(super) fn poison_if(&mut self, cause: Poison, cond: Scalar, value: Scalar) -> Scalar {
        let (width, src, cond) = (value.width, value.operand, cond.operand);
        self.define(width, |dst| Inst::PoisonIf { cause, width, dst, src, cond })
    }

    pub(super) fn cast(&mut self, op: Cast, flags: Flags, value: Scalar, to: u32) -> Scalar {
        self.define(to, |dst| Inst::Cast {
            op,
            flags,
            from: value.width,
            to,
            dst,
            src: value.operand,
        })
    }

    /// Truncates or extends, as needed.
    pub(super) fn resize(&mut self, sign: Signedness, value: Scalar, to: u32) -> Scalar {
        let op = match sign {
            _ if to == value.width => return value,
            _ if to < value.width => Cast::Truncate,
            Signedness::Signed => Cast::SignExtend,
            Signedness::Unsigned => Cast::ZeroExtend,
        };
        self.cast(op, Flags::NONE, value, to)
    }

    pub(super) fn slice(&mut self, value: Scalar, low: u32, to: u32) -> Scalar {
        if to == value.width {
            return value;
        }
        self.define(to, |dst| Inst::Slice { from: value.width, low, to, dst, src: value.operand })
    }

    pub(super) fn sign_bit(&mut self, value: Scalar) -> Scalar {
        self.slice(value, value.width - 1, 1)
    }

    /// Concatenates at least one part, least significant first.
    pub(super) fn join(&mut self, parts: &[Scalar]) -> Scalar {
        if let [only] = parts {
            return *only;
        }
        let (width, operands) = (parts[0].width, parts.iter().map(|part| part.operand).collect());
        self.define(width * parts.len() as u32, |dst| Inst::Join { width, dst, parts: operands })
    }

    /// The same bits in lanes of another width, as if stored and loaded again.
    pub(super) fn regroup(&mut self, lanes: &[Scalar], width: u32) -> Lanes {
        let is_big_endian = self.draft.target.byte_order == ByteOrder::Big;
        let mut lanes = Lanes::from_slice(lanes);
        if is_big_endian {
            lanes.reverse();
        }
        let from = lanes[0].width;
        let group = (1..).find(|count| (count * from).is_multiple_of(width)).unwrap_or(1);
        let mut regrouped = Lanes::new();
        for parts in lanes.chunks(group as usize) {
            let whole = self.join(parts);
            regrouped.extend(
                (0..whole.width / width).map(|lane| self.slice(whole, lane * width, width)),
            );
        }
        if is_big_endian {
            regrouped.reverse();
        }
        regrouped
    }

    pub(super) fn offset(
        &mut self,
        flags: Flags,
        base: Scalar,
        index: Scalar,
        scale: u64,
    ) -> Scalar {
        let index = self.resize(Signedness::Signed, index, base.width).operand;
        self.define(base.width, |dst| Inst::Offset { flags, dst, base: base.operand, index, scale })
    }

    /// `pointer`, moved to `address` without losing its provenance.
    pub(super) fn with_address(&mut self, pointer: Scalar, address: Scalar) -> Scalar {
        let distance = self.binary(BinaryOp::Sub, address, pointer);
        self.offset(Flags::NONE, pointer, distance, 1)
    }

    pub(super) fn require(&mut self, lanes: &[Scalar], promises: &Promises) {
        if binds(promises, self.draft.style) {
            for &Scalar { operand: src, width } in lanes {
                self.push(Inst::Require { width, src, promises: Box::new(promises.clone()) });
            }
        }
    }

    /// Runs what `body` emits only if `cond` holds.
    pub(super) fn when(&mut self, cond: Scalar, body: impl FnOnce(&mut Self)) {
        let (then, after) = (self.draft.new_block(), self.draft.new_block());
        self.push(Inst::Branch { cond: cond.operand, then, otherwise: after });
        self.current = then;
        body(self);
        self.push(Inst::Jump { target: after });
        self.current = after;
    }
}

/// Without `noundef` a broken promise only makes poison, and optimised code counts on that.
pub(super) fn binds(promises: &Promises, style: Style) -> bool {
    promises.defined || style == Style::AsWritten && *promises != Promises::default()
}
