//! The x86 integer intrinsics that have no generic form.

use membound_ir::{self as ir, Align, Class, Flags};
use membound_ops::Signedness::{self, Signed, Unsigned};
use membound_ops::{BinaryOp, Comparison, Overflow};
use smallvec::smallvec;

use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::Value;

/// Shuffles, packs and horizontal sums work within each 128 bits of a wider vector.
pub(super) fn halves(lanes: &[Scalar]) -> std::slice::Chunks<'_, Scalar> {
    lanes.chunks((128 / lanes[0].width) as usize)
}

impl Lowerer<'_> {
    /// `name` is as `avx2.pshuf.b`, or as `xgetbv` for an instruction outside the extensions.
    pub(super) fn x86_intrinsic(&mut self, call: Value, name: &str) -> Result<Option<Lanes>> {
        let args = (0..call.arg_count()).map(|index| self.lanes(call.operand(index)));
        let args = args.collect::<Result<Vec<_>>>()?;
        let args: Vec<&[Scalar]> = args.iter().map(|lanes| &lanes[..]).collect();
        let (extension, rest) = name.split_once('.').unwrap_or((name, ""));
        let rest = rest.trim_end_matches(".128").trim_end_matches(".256");
        Ok(match (extension, rest, &args[..]) {
            ("xgetbv", _, [[register]]) => Some(smallvec![self.xgetbv(*register)]),
            ("addcarry", _, [[carry], [a], [b]]) => {
                Some(self.with_carry(BinaryOp::Add, *carry, *a, *b))
            }
            ("subborrow", _, [[carry], [a], [b]]) => {
                Some(self.with_carry(BinaryOp::Sub, *carry, *a, *b))
            }
            ("pclmulqdq", "" | "256" | "512", [a, b, [choice]]) => {
                self.carryless_products(a, b, *choice)
            }
            ("sse42", _, [[crc], [data]]) if rest.starts_with("crc32") => {
                Some(smallvec![self.crc32(*crc, *data)])
            }
            ("sse42", _, _) => {
                rest.strip_prefix("pcmp").and_then(|name| self.string_intrinsic(name, &args))
            }
            ("aesni", _, _) => self.aes_intrinsic(rest.trim_end_matches(".512"), &args),
            (_, "", _) if extension.starts_with("sha") => self.sha_intrinsic(extension, &args),
            ("vcvtps2ph", "128" | "256", [lanes, [mode]]) => self.narrow_to_f16(lanes, *mode),
            ("bmi", _, [[a], [b]]) => {
                self.bit_manipulation(rest, *a, *b).map(|bits| smallvec![bits])
            }
            ("sse3" | "avx", "ldu.dq", [[pointer]]) => Some(self.load_value(
                membound_ir::AccessMode::Plain,
                call.ty(),
                *pointer,
                Align(0),
            )?),
            // A 64-bit vector is MMX, whose lanes its type does not show.
            ("ssse3", _, [[_], ..]) => None,
            ("sse" | "sse2" | "sse3" | "ssse3" | "sse41" | "avx" | "avx2", _, _) => {
                self.packed(rest, &args).or_else(|| self.packed_floats(rest, &args))
            }
            ("avx512", _, _) => self.avx512_intrinsic(rest.trim_end_matches(".512"), &args),
            _ => None,
        })
    }

    pub(super) fn permute(&mut self, table: &[Scalar], indices: &[Scalar]) -> Lanes {
        let lane = |&index| {
            let index = self.binary_with(BinaryOp::And, index, table.len() as u128 - 1);
            self.choose_lane(table, index)
        };
        indices.iter().map(lane).collect()
    }

    pub(super) fn xgetbv(&mut self, register: Scalar) -> Scalar {
        let result = ir::Type { class: Class::Int, width: 64 };
        self.call_named("membound.xgetbv", &[(Class::Int, register)], &[result])[0]
    }

    pub(super) fn packed(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        let (mnemonic, variant) = name.split_once('.').unwrap_or((name, ""));
        Some(match (mnemonic, args) {
            ("pause" | "lfence" | "sfence" | "vzeroupper" | "vzeroall", []) => Lanes::new(),
            ("mfence", []) => {
                self.push(ir::Inst::Fence { ordering: ir::Ordering::SeqCst });
                Lanes::new()
            }
            ("pmovmskb" | "movmsk", [lanes]) => {
                let signs: Lanes = lanes.iter().map(|&lane| self.sign_bit(lane)).collect();
                let mask = self.join(&signs);
                smallvec![self.resize(Unsigned, mask, 32)]
            }
            ("pshuf", [table, indices]) if variant == "b" => self.shuffle_bytes(table, indices),
            ("permd" | "permps", [table, indices]) => self.permute(table, indices),
            ("pblendvb" | "blendvps" | "blendvpd" | "blendv", [a, b, mask]) => (0..a.len())
                .map(|lane| {
                    let takes_second = self.sign_bit(mask[lane]);
                    self.select(takes_second, b[lane], a[lane])
                })
                .collect(),
            ("packsswb" | "packssdw", [a, b]) => self.pack(Signed, a, b),
            ("packuswb" | "packusdw", [a, b]) => self.pack(Unsigned, a, b),
            ("ptestz" | "ptestc" | "ptestnzc", [a, b]) => smallvec![self.test_bits(mnemonic, a, b)],
            ("gather", [others, [base], indices, mask, [scale]]) => {
                let scale = self.as_int(*scale)? as u64;
                let mut lanes: Lanes = smallvec![self.int(others[0].width, 0); others.len()];
                for (lane, &index) in indices.iter().enumerate().take(others.len()) {
                    let (enabled, other) = (self.sign_bit(mask[lane]), others[lane]);
                    lanes[lane] = self.replaced_when(enabled, other, |this| {
                        let pointer = this.offset(Flags::NONE, *base, index, scale);
                        this.load(other.width, pointer, 0, Align(0))
                    });
                }
                lanes
            }
            ("mpsadbw", [a, b, [choice]]) => {
                let choice = self.as_int(*choice)? as usize;
                let mut sums = Lanes::new();
                for (half, (a, b)) in halves(a).zip(halves(b)).enumerate() {
                    let choice = choice >> (3 * half);
                    for window in a[choice & 4..].windows(4).take(8) {
                        sums.push(self.sum_of_distances(window, &b[(choice & 3) * 4..][..4]));
                    }
                }
                sums
            }
            ("phadd" | "phsub", [a, b]) => self.horizontal(name, a, b),
            (_, [lanes, counts])
                if ["psll", "psrl", "psra"].iter().any(|s| mnemonic.starts_with(s)) =>
            {
                self.shift_lanes(mnemonic, lanes, counts)
            }
            (_, [a, b]) => self.packed_arithmetic(name, a, b)?,
            _ => return None,
        })
    }

    pub(super) fn pairwise(
        &mut self,
        a: &[Scalar],
        b: &[Scalar],
        mut each: impl FnMut(&mut Self, Scalar, Scalar) -> Scalar,
    ) -> Lanes {
        a.iter().zip(b).map(|(&a, &b)| each(self, a, b)).collect()
    }

    /// In twice the width.
    fn widened(
        &mut self,
        op: BinaryOp,
        signs: [Signedness; 2],
        a: &[Scalar],
        b: &[Scalar],
    ) -> Lanes {
        self.pairwise(a, b, |this, a, b| {
            let (a, b) =
                (this.resize(signs[0], a, 2 * a.width), this.resize(signs[1], b, 2 * b.width));
            this.binary(op, a, b)
        })
    }

    fn packed_arithmetic(&mut self, name: &str, a: &[Scalar], b: &[Scalar]) -> Option<Lanes> {
        let width = a[0].width;
        // Adds `rounding` to each wide lane, and keeps the bits from `low` up.
        let narrowed = |this: &mut Self, op, sign, rounding, low| {
            let wide = this.widened(op, [sign; 2], a, b);
            let narrow = |lane| {
                let rounded = this.binary_with(BinaryOp::Add, lane, rounding);
                this.slice(rounded, low, width)
            };
            wide.into_iter().map(narrow).collect()
        };
        Some(match name {
            "pavg.b" | "pavg.w" => narrowed(self, BinaryOp::Add, Unsigned, 1, 1),
            "pmulh.w" => narrowed(self, BinaryOp::Mul, Signed, 0, 16),
            "pmulhu.w" => narrowed(self, BinaryOp::Mul, Unsigned, 0, 16),
            "pmul.hr.sw" => narrowed(self, BinaryOp::Mul, Signed, 1 << 14, 15),
            "pmadd.wd" => {
                let products = self.widened(BinaryOp::Mul, [Signed; 2], a, b);
                products.chunks(2).map(|pair| self.reduce(BinaryOp::Add, pair)).collect()
            }
            "pmadd.ub.sw" => {
                let products = self.widened(BinaryOp::Mul, [Unsigned, Signed], a, b);
                products
                    .chunks(2)
                    .map(|p| self.saturating(BinaryOp::Add, Overflow::SAdd, p[0], p[1]))
                    .collect()
            }
            "psad.bw" => {
                let sum = |(a, b)| {
                    let sum = self.sum_of_distances(a, b);
                    self.resize(Unsigned, sum, 64)
                };
                a.chunks(8).zip(b.chunks(8)).map(sum).collect()
            }
            "psign.b" | "psign.w" | "psign.d" => self.pairwise(a, b, |this, value, sign| {
                let (is_negative, negated) = (this.sign_bit(sign), this.negate(value));
                let signed = this.select(is_negative, negated, value);
                let is_zero = this.compare_with(Comparison::Eq, sign, 0);
                this.select(is_zero, sign, signed)
            }),
            _ => return None,
        })
    }

    fn sum_of_distances(&mut self, a: &[Scalar], b: &[Scalar]) -> Scalar {
        let differences = self.widened(BinaryOp::Sub, [Unsigned; 2], a, b);
        let distances: Lanes = differences.iter().map(|&lane| self.magnitude(lane)).collect();
        self.reduce(BinaryOp::Add, &distances)
    }

    fn shuffle_bytes(&mut self, table: &[Scalar], indices: &[Scalar]) -> Lanes {
        let zero = self.int(8, 0);
        let mut result = Lanes::new();
        for (table, indices) in halves(table).zip(halves(indices)) {
            let whole = self.join(table);
            for &index in indices {
                let (chosen, clears) = (self.byte_at(whole, index), self.sign_bit(index));
                result.push(self.select(clears, zero, chosen));
            }
        }
        result
    }

    /// The one of sixteen bytes that the low bits of the index name.
    pub(super) fn byte_at(&mut self, bytes: Scalar, index: Scalar) -> Scalar {
        let byte = self.slice(index, 0, 4);
        let byte = self.resize(Unsigned, byte, bytes.width);
        let bit = self.binary_with(BinaryOp::Shl, byte, 3);
        let shifted = self.binary(BinaryOp::LShr, bytes, bit);
        self.slice(shifted, 0, 8)
    }

    /// Narrows signed lanes to half their width, clamped to the range of `sign`.
    fn pack(&mut self, sign: Signedness, a: &[Scalar], b: &[Scalar]) -> Lanes {
        let (width, narrow) = (a[0].width, a[0].width / 2);
        let (least, most) = match sign {
            Signed => (self.mask(width, narrow - 1..width), self.mask(width, 0..narrow - 1)),
            Unsigned => (self.int(width, 0), self.mask(width, 0..narrow)),
        };
        let clamp = |&lane| {
            let raised = self.max(Signed, lane, least);
            let clamped = self.min(Signed, raised, most);
            self.slice(clamped, 0, narrow)
        };
        halves(a).zip(halves(b)).flat_map(|(a, b)| a.iter().chain(b)).map(clamp).collect()
    }

    fn horizontal(&mut self, name: &str, a: &[Scalar], b: &[Scalar]) -> Lanes {
        let (op, overflow) = if name.starts_with("phadd") {
            (BinaryOp::Add, Overflow::SAdd)
        } else {
            (BinaryOp::Sub, Overflow::SSub)
        };
        let pairs = halves(a).zip(halves(b)).flat_map(|(a, b)| a.chunks(2).chain(b.chunks(2)));
        let combine = |pair: &[Scalar]| {
            if name.ends_with(".sw") {
                self.saturating(op, overflow, pair[0], pair[1])
            } else {
                self.reduce(op, pair)
            }
        };
        pairs.map(combine).collect()
    }

    fn test_bits(&mut self, mnemonic: &str, a: &[Scalar], b: &[Scalar]) -> Scalar {
        let inverted: Lanes = a.iter().map(|&lane| self.not(lane)).collect();
        let [zero, carry] = [a, &inverted].map(|a| {
            let shared = self.pairwise(a, b, |this, a, b| this.binary(BinaryOp::And, a, b));
            let any = self.reduce(BinaryOp::Or, &shared);
            self.compare_with(Comparison::Eq, any, 0)
        });
        let flag = match mnemonic {
            "ptestz" => zero,
            "ptestc" => carry,
            _ => {
                let either = self.binary(BinaryOp::Or, zero, carry);
                self.not(either)
            }
        };
        self.resize(Unsigned, flag, 32)
    }

    /// The count is a scalar (`pslli`), each lane's own (`psllv`), or a vector's low 64 bits
    /// (`psll`). One that is too large shifts everything out.
    fn shift_lanes(&mut self, mnemonic: &str, lanes: &[Scalar], counts: &[Scalar]) -> Lanes {
        let width = lanes[0].width;
        let (op, form) = match mnemonic.split_at(4) {
            ("psll", form) => (BinaryOp::Shl, form),
            ("psrl", form) => (BinaryOp::LShr, form),
            (_, form) => (BinaryOp::AShr, form),
        };
        let counts = match form {
            "" => smallvec![self.join(&counts[..(64 / width) as usize])],
            _ => Lanes::from_slice(counts),
        };
        let clamp = |count: Scalar| {
            let most = self.int(count.width, (width - 1).into());
            let fits = self.compare(Comparison::ULe, count, most);
            let clamped = self.select(fits, count, most);
            (fits, self.resize(Unsigned, clamped, width))
        };
        let counts: Vec<_> = counts.into_iter().map(clamp).collect();
        let zero = self.int(width, 0);
        let shift = |(&lane, &(fits, count))| {
            let shifted = self.binary(op, lane, count);
            if op == BinaryOp::AShr { shifted } else { self.select(fits, shifted, zero) }
        };
        lanes.iter().zip(counts.iter().cycle()).map(shift).collect()
    }

    /// The carry or borrow as a byte, then the result.
    fn with_carry(&mut self, op: BinaryOp, carry: Scalar, a: Scalar, b: Scalar) -> Lanes {
        let overflow = if op == BinaryOp::Add { Overflow::UAdd } else { Overflow::USub };
        let carry = self.compare_with(Comparison::Ne, carry, 0);
        let carry = self.resize(Unsigned, carry, a.width);
        let partial = self.binary(op, a, b);
        let carries = [self.overflows(overflow, a, b), self.overflows(overflow, partial, carry)];
        let carries = self.reduce(BinaryOp::Or, &carries);
        smallvec![self.resize(Unsigned, carries, 8), self.binary(op, partial, carry)]
    }

    fn carryless_products(&mut self, a: &[Scalar], b: &[Scalar], choice: Scalar) -> Option<Lanes> {
        let choice = self.as_int(choice)? as usize;
        let mut result = Lanes::new();
        for (a, b) in halves(a).zip(halves(b)) {
            let wide = self.resize(Unsigned, a[choice & 1], 128);
            let mut product = self.int(128, 0);
            for bit in 0..64 {
                let shifted = self.binary_with(BinaryOp::Shl, wide, bit.into());
                let (is_set, sum) = (
                    self.slice(b[choice >> 4 & 1], bit, 1),
                    self.binary(BinaryOp::Xor, product, shifted),
                );
                product = self.select(is_set, sum, product);
            }
            result.extend(self.regroup(&[product], 64));
        }
        Some(result)
    }

    fn crc32(&mut self, crc: Scalar, data: Scalar) -> Scalar {
        const CASTAGNOLI_REFLECTED: u128 = 0x82F6_3B78;
        let start = self.resize(Unsigned, crc, 32);
        let wide = [self.resize(Unsigned, start, 64), self.resize(Unsigned, data, 64)];
        let mut state = self.reduce(BinaryOp::Xor, &wide);
        for _ in 0..data.width {
            let (is_odd, halved) =
                (self.slice(state, 0, 1), self.binary_with(BinaryOp::LShr, state, 1));
            let reduced = self.binary_with(BinaryOp::Xor, halved, CASTAGNOLI_REFLECTED);
            state = self.select(is_odd, reduced, halved);
        }
        self.resize(Unsigned, state, crc.width)
    }

    fn bit_manipulation(&mut self, name: &str, value: Scalar, control: Scalar) -> Option<Scalar> {
        let width = value.width;
        let mut result = self.int(width, 0);
        match name.split('.').next()? {
            "bzhi" => {
                let count = self.binary_with(BinaryOp::And, control, 0xFF);
                let (ones, by) = (
                    self.mask(width, 0..width),
                    self.binary_with(BinaryOp::And, count, (width - 1).into()),
                );
                let high = self.binary(BinaryOp::Shl, ones, by);
                let low = self.not(high);
                let kept = self.binary(BinaryOp::And, value, low);
                let clears = self.compare_with(Comparison::ULt, count, width.into());
                result = self.select(clears, kept, value);
            }
            "bextr" => {
                let start = self.binary_with(BinaryOp::And, control, 0xFF);
                let by = self.binary_with(BinaryOp::And, start, (width - 1).into());
                let (shifted, len) = (
                    self.binary(BinaryOp::LShr, value, by),
                    self.binary_with(BinaryOp::LShr, control, 8),
                );
                let field = self.bit_manipulation("bzhi", shifted, len)?;
                let is_inside = self.compare_with(Comparison::ULt, start, width.into());
                result = self.select(is_inside, field, result);
            }
            "pext" => {
                for bit in (0..width).rev() {
                    let (taken, next) = (self.slice(control, bit, 1), self.slice(value, bit, 1));
                    let parts = [
                        self.binary_with(BinaryOp::Shl, result, 1),
                        self.resize(Unsigned, next, width),
                    ];
                    let longer = self.reduce(BinaryOp::Or, &parts);
                    result = self.select(taken, longer, result);
                }
            }
            "pdep" => {
                let (mut rest, mut bits) = (value, Lanes::new());
                for bit in 0..width {
                    let (taken, next) = (self.slice(control, bit, 1), self.slice(rest, 0, 1));
                    bits.push(self.binary(BinaryOp::And, taken, next));
                    let shorter = self.binary_with(BinaryOp::LShr, rest, 1);
                    rest = self.select(taken, shorter, rest);
                }
                result = self.join(&bits);
            }
            _ => return None,
        }
        Some(result)
    }
}
