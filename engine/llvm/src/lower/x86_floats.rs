//! The x86 float intrinsics that have no generic form, under the default rounding mode.

use membound_ops::Signedness::{Signed, Unsigned};
use membound_ops::{FloatOp, Rounding};
use smallvec::smallvec;

use super::x86::halves;
use super::{Lanes, Lowerer, Scalar};

/// LLVM's `fcmp` predicate for each of `cmpps`. The next sixteen differ only in what they signal.
const PREDICATES: [u32; 16] = [1, 4, 5, 8, 14, 11, 10, 7, 9, 12, 13, 0, 6, 3, 2, 15];

const COMPARISONS: [(&str, u32); 6] =
    [("eq", 1), ("gt", 2), ("ge", 3), ("lt", 4), ("le", 5), ("neq", 14)];

const ROUNDINGS: [Rounding; 4] =
    [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero];

impl Lowerer<'_> {
    /// `name` is as `cmp.ps` or `cvtt.ps2dq`, without the extension and the vector's width.
    pub(super) fn packed_floats(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        if let (Some(conversion), [lanes]) = (name.replace('.', "").strip_prefix("cvt"), args) {
            return self.convert_floats(conversion, lanes);
        }
        if let ("cvtsd2ss", [[_, kept @ ..], [wide, _]]) = (name, args) {
            let narrow = self.float(FloatOp::Convert(32), &[*wide]);
            return Some([narrow].iter().chain(kept).copied().collect());
        }
        let (mnemonic, form @ ("ps" | "pd" | "ss" | "sd")) = name.split_once('.')? else {
            return None;
        };
        let mut lanes = Lanes::from_slice(args.first()?);
        // A scalar form changes the first lane only.
        let changed = if form.starts_with('s') { 1 } else { lanes.len() };
        Some(match (mnemonic, args) {
            // These give the second operand unless the first is strictly beyond it.
            ("min" | "max", [a, b]) => {
                for lane in 0..changed {
                    let (a, b) = (a[lane], b[lane]);
                    let order = if mnemonic == "min" { [a, b] } else { [b, a] };
                    let is_beyond = self.float(FloatOp::Lt, &order);
                    lanes[lane] = self.select(is_beyond, a, b);
                }
                lanes
            }
            ("cmp", [a, b, [mode]]) => {
                let predicate = PREDICATES[self.as_int(*mode)? as usize % 16];
                for lane in 0..changed {
                    let holds = self.float_comparison(predicate, a[lane], b[lane]);
                    lanes[lane] = self.resize(Signed, holds, a[lane].width);
                }
                lanes
            }
            ("round", [.., source, [mode]]) => {
                let mode = self.as_int(*mode)? as usize;
                let rounding = ROUNDINGS[if mode & 4 == 0 { mode % 4 } else { 0 }];
                for lane in 0..changed {
                    lanes[lane] = self.float(FloatOp::ToIntegral(rounding), &[source[lane]]);
                }
                lanes
            }
            ("hadd" | "hsub", [a, b]) => {
                let op = if mnemonic == "hadd" { FloatOp::Add } else { FloatOp::Sub };
                let pairs =
                    halves(a).zip(halves(b)).flat_map(|(a, b)| a.chunks(2).chain(b.chunks(2)));
                pairs.map(|pair| self.float(op, pair)).collect()
            }
            (_, [a, b]) => {
                let relation = mnemonic.trim_start_matches('u').strip_prefix("comi")?;
                let (_, predicate) = COMPARISONS.into_iter().find(|known| known.0 == relation)?;
                let holds = self.float_comparison(predicate, a[0], b[0]);
                smallvec![self.resize(Unsigned, holds, 32)]
            }
            _ => return None,
        })
    }

    /// Only the rounding to nearest, which mode 0 names and modes from 4 on take from the default.
    pub(super) fn narrow_to_f16(&mut self, lanes: &[Scalar], mode: Scalar) -> Option<Lanes> {
        self.as_int(mode).filter(|mode| mode % 8 == 0 || mode & 4 != 0)?;
        let mut narrow: Lanes =
            lanes.iter().map(|&lane| self.float(FloatOp::Convert(16), &[lane])).collect();
        narrow.resize(8, self.int(16, 0));
        Some(narrow)
    }

    /// A float that does not fit an integer becomes the least one.
    fn convert_floats(&mut self, conversion: &str, lanes: &[Scalar]) -> Option<Lanes> {
        if conversion == "pd2ps" {
            let mut narrow: Lanes =
                lanes.iter().map(|&lane| self.float(FloatOp::Convert(32), &[lane])).collect();
            narrow.resize(4, self.int(32, 0));
            return Some(narrow);
        }
        let (rounding, conversion) = match conversion.strip_prefix('t') {
            Some(rest) => (Rounding::TowardZero, rest),
            None => (Rounding::NearestEven, conversion),
        };
        let (lanes, width, count) = match conversion {
            "ps2dq" | "pd2dq" => (lanes, 32, lanes.len().max(4)),
            "ss2si" | "sd2si" => (&lanes[..1], 32, 1),
            "ss2si64" | "sd2si64" => (&lanes[..1], 64, 1),
            _ => return None,
        };
        let least = self.mask(width, width - 1..width);
        let mut integers: Lanes = smallvec![self.int(width, 0); count];
        for (integer, &lane) in integers.iter_mut().zip(lanes) {
            let whole = self.float(FloatOp::ToIntegral(rounding), &[lane]);
            let fits = self.fits_integer(Signed, whole, width);
            let converted = self.float(FloatOp::ToInt(Signed, width), &[whole]);
            *integer = self.select(fits, converted, least);
        }
        Some(integers)
    }
}
