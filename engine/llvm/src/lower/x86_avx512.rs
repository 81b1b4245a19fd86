//! The integer intrinsics of AVX-512 that take no mask. Most only widen an older instruction.

use membound_ops::BinaryOp;

use super::{Lanes, Lowerer, Scalar};

impl Lowerer<'_> {
    pub(super) fn avx512_intrinsic(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        match (name.split_once('.').map_or(name, |it| it.0), args) {
            ("pmaddw", _) => self.packed("pmadd.wd", args),
            ("pmaddubs", _) => self.packed("pmadd.ub.sw", args),
            ("permvar", [table, indices]) => Some(self.permute(table, indices)),
            ("vpermi2var", [low, indices, high]) => {
                Some(self.permute(&[*low, *high].concat(), indices))
            }
            ("pternlog", [a, b, c, [table]]) => {
                let table = self.as_int(*table)? as u8;
                Some(
                    (0..a.len())
                        .map(|at| self.by_truth_table(table, &[a[at], b[at], c[at]]))
                        .collect(),
                )
            }
            ("mask" | "maskz" | "gather", _) => None,
            _ => self.packed(name, args),
        }
    }

    /// Bit by bit. The first operand gives the highest bit of the index into the table.
    fn by_truth_table(&mut self, table: u8, operands: &[Scalar]) -> Scalar {
        let (&first, rest) = operands.split_first().expect("there is an operand");
        let rows = 1u32 << rest.len();
        let tables = [table & ((1 << rows) - 1), table >> rows];
        let [if_clear, if_set] = tables.map(|table| match rest {
            [] => {
                self.int(first.width, if table == 1 { membound_ops::mask(first.width) } else { 0 })
            }
            _ => self.by_truth_table(table, rest),
        });
        if tables[0] == tables[1] {
            return if_clear;
        }
        let inverted = self.not(first);
        let sides = [(first, if_set), (inverted, if_clear)];
        let sides = sides.map(|(when, bits)| self.binary(BinaryOp::And, when, bits));
        self.reduce(BinaryOp::Or, &sides)
    }
}
