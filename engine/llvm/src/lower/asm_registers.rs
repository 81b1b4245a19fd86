//! Inline assembly for x86-64, in Intel's syntax, that only computes in its operands' registers. Crates
//! write it to hide a choice from the optimiser, to divide two words by one, or for a square root.

use membound_ir::x86_features;
use membound_ops::Signedness::{Signed, Unsigned};
use membound_ops::{BinaryOp, Comparison, FloatOp};

use super::asm::{Operands, register_in};
use super::{Lanes, Lowerer, Scalar};
use crate::ffi::Value;

const WORD: u32 = 64;
const VECTOR: u32 = 128;
const RAX: usize = 0;
const RDX: usize = 3;

/// An operand's number, and how many of its low bits an instruction names.
#[derive(Clone, Copy)]
struct Place(usize, u32);

/// As `${2:k}`. Only a byte register has no modifier.
fn place(text: &str) -> Option<Place> {
    let text = text.trim().strip_prefix("${")?.strip_suffix('}')?;
    let (number, modifier) = text.split_once(':').unwrap_or((text, "b"));
    let widths = [("b", 8), ("w", 16), ("k", 32), ("q", WORD), ("x", VECTOR)];
    Some(Place(number.parse().ok()?, widths.into_iter().find(|it| it.0 == modifier)?.1))
}

/// What a known instruction needs beyond the first x86-64.
fn extension_of(mnemonic: &str) -> Option<&'static str> {
    let by_start = [("vfmadd213", "fma"), ("vfmadd", "fma4"), ("v", "avx")];
    by_start.into_iter().find(|it| mnemonic.starts_with(it.0)).map(|it| it.1)
}

struct Registers<'a> {
    operands: &'a Operands<'a>,
    /// By the operands' numbers, which begin with the outputs.
    values: Vec<Scalar>,
    /// The numbers of the inputs that are in an output's register, or may be.
    shared: Vec<usize>,
    /// Absent until an instruction has set it.
    is_zero: Option<Scalar>,
    may_set_flags: bool,
    /// An output has been written that may share its register with any input.
    has_lost_inputs: bool,
}

impl Registers<'_> {
    fn set_zero_flag(&mut self, is_zero: Option<Scalar>) -> Option<()> {
        self.is_zero = is_zero;
        self.may_set_flags.then_some(())
    }

    fn output_in(&self, register: usize, width: u32) -> Option<Place> {
        let mut outputs = self.operands.outputs().iter();
        Some(Place(outputs.position(|it| register_in(it.0) == Some(register))?, width))
    }
}

impl Lowerer<'_> {
    /// The outputs, each as one number. None unless all instructions are known.
    pub(super) fn register_asm(
        &mut self,
        statements: &[String],
        operands: &Operands,
        may_set_flags: bool,
    ) -> Option<Vec<Scalar>> {
        let mut values = Vec::new();
        for (number, &(constraint, width)) in operands.outputs().iter().enumerate() {
            let named = register_in(constraint).and_then(|it| operands.input_in(it));
            let first = match operands.tied_to(number).or(named) {
                Some(input) => self.whole_operand(input)?,
                None => self.undefined(width),
            };
            values.push(self.in_register(constraint, first)?);
        }
        let mut shared = Vec::new();
        for &(constraint, input) in operands.inputs() {
            shared.extend((!matches!(constraint, "r" | "q" | "x")).then_some(values.len()));
            let value = self.whole_operand(input)?;
            values.push(self.in_register(constraint, value)?);
        }
        let mut registers = Registers {
            operands,
            values,
            shared,
            is_zero: None,
            may_set_flags,
            has_lost_inputs: false,
        };
        for statement in statements {
            (!registers.has_lost_inputs).then_some(())?;
            let (mnemonic, places) = statement.split_once(char::is_whitespace)?;
            let places: Vec<Place> = places.split(',').map(place).collect::<Option<_>>()?;
            self.run_instruction(&mut registers, mnemonic, &places)?;
        }
        let results = registers.values.into_iter().zip(operands.outputs());
        Some(results.map(|(value, &(_, width))| self.slice(value, 0, width)).collect())
    }

    fn whole_operand(&mut self, input: Value) -> Option<Scalar> {
        let lanes = self.lanes(input).ok()?;
        Some(self.join(&lanes))
    }

    /// The bits above a narrow operand may be anything.
    fn in_register(&mut self, constraint: &str, value: Scalar) -> Option<Scalar> {
        let class = constraint.trim_start_matches(['=', '&']);
        let is_general = matches!(class, "r" | "q") || register_in(class).is_some();
        let width = match value.width {
            32 | WORD | VECTOR if class == "x" => VECTOR,
            VECTOR if class.parse::<usize>().is_ok() => VECTOR,
            8 | 16 | 32 | WORD if is_general || class.parse::<usize>().is_ok() => WORD,
            _ => return None,
        };
        let mut parts = vec![self.undefined(value.width); (width / value.width) as usize];
        parts[0] = value;
        Some(self.join(&parts))
    }

    fn run_instruction(
        &mut self,
        registers: &mut Registers,
        mnemonic: &str,
        places: &[Place],
    ) -> Option<()> {
        let read = |&Place(number, width): &Place| {
            let whole =
                *registers.values.get(number).filter(|_| !registers.shared.contains(&number))?;
            ((width == VECTOR) == (whole.width == VECTOR)).then(|| self.slice(whole, 0, width))
        };
        let values: Vec<Scalar> = places.iter().map(read).collect::<Option<_>>()?;
        let is_packed = values.last()?.width == VECTOR;
        let result = match (mnemonic, &values[..]) {
            ("div", &[divisor]) if divisor.width > 8 && !is_packed => {
                return self.divide_pair(registers, divisor);
            }
            ("pmovmskb" | "vpmovmskb", &[mask, bytes]) if is_packed => {
                let bytes = self.regroup(&[bytes], 8);
                let signs = self.packed("pmovmskb", &[&bytes])?;
                self.resize(Unsigned, signs[0], mask.width)
            }
            (_, &[.., a, b]) if a.width != b.width => return None,
            _ if is_packed && (mnemonic.ends_with("ss") || mnemonic.ends_with("sd")) => {
                self.scalar_float(mnemonic, &values)?
            }
            ("pxor" | "vpxor" | "pcmpeqb" | "vpcmpeqb", _) if matches!(places, [.., a, b] if a.0 == b.0) =>
            {
                return None;
            }
            (_, &[a, b]) if is_packed => self.packed_logic(mnemonic, a, b)?,
            (_, &[_, a, b]) if is_packed => self.packed_logic(mnemonic.strip_prefix('v')?, a, b)?,
            ("mov", &[_, source]) => source,
            ("cmovz" | "cmove", &[kept, source]) => self.select(registers.is_zero?, source, kept),
            ("cmovnz" | "cmovne", &[kept, source]) => self.select(registers.is_zero?, kept, source),
            (_, &[a, b]) => {
                let op = match mnemonic {
                    "and" | "test" => BinaryOp::And,
                    "xor" | "cmp" => BinaryOp::Xor,
                    "or" => BinaryOp::Or,
                    _ => return None,
                };
                // That clears a register, whatever it held.
                let result = match op == BinaryOp::Xor && places[0].0 == places[1].0 {
                    true => self.int(a.width, 0),
                    false => self.binary(op, a, b),
                };
                registers.set_zero_flag(Some(self.compare_with(Comparison::Eq, result, 0)))?;
                if matches!(mnemonic, "test" | "cmp") {
                    return Some(());
                }
                result
            }
            _ => return None,
        };
        self.require_processor(x86_features::processor(extension_of(mnemonic)));
        self.write_register(registers, places[0], result)
    }

    /// On the first lanes of the vectors.
    fn scalar_float(&mut self, mnemonic: &str, vectors: &[Scalar]) -> Option<Scalar> {
        let (name, format) = mnemonic.split_at(mnemonic.len() - 2);
        let width = if format == "ss" { 32 } else { WORD };
        let floats: Lanes = vectors.iter().map(|&it| self.slice(it, 0, width)).collect();
        let mut lanes = self.regroup(&vectors[..1], width);
        lanes[0] = match (name, &floats[..]) {
            ("sqrt", &[_, source]) => self.float(FloatOp::Sqrt, &[source]),
            ("vfmadd213", &[_, _, _]) => self.float(FloatOp::MulAdd, &floats),
            // AMD's form with four operands clears the other lanes.
            ("vfmadd", &[_, a, b, c]) => {
                lanes.fill(self.int(width, 0));
                self.float(FloatOp::MulAdd, &[a, b, c])
            }
            _ => return None,
        };
        Some(self.join(&lanes))
    }

    fn packed_logic(&mut self, mnemonic: &str, a: Scalar, b: Scalar) -> Option<Scalar> {
        let [a, b] = [a, b].map(|it| self.regroup(&[it], 8));
        let op = match mnemonic {
            "pand" => Some(BinaryOp::And),
            "por" => Some(BinaryOp::Or),
            "pxor" => Some(BinaryOp::Xor),
            "pcmpeqb" => None,
            _ => return None,
        };
        let bytes: Lanes = self.pairwise(&a, &b, |this, a, b| match op {
            Some(op) => this.binary(op, a, b),
            None => {
                let are_equal = this.compare(Comparison::Eq, a, b);
                this.resize(Signed, are_equal, 8)
            }
        });
        Some(self.join(&bytes))
    }

    /// A quotient that does not fit traps just as a division by zero does.
    fn divide_pair(&mut self, registers: &mut Registers, divisor: Scalar) -> Option<()> {
        let width = divisor.width;
        let places = [registers.output_in(RAX, width)?, registers.output_in(RDX, width)?];
        let halves = places.map(|place| self.slice(registers.values[place.0], 0, width));
        let (fits, zero) = (self.less(Unsigned, halves[1], divisor), self.int(width, 0));
        let divisor = self.select(fits, divisor, zero);
        let (dividend, divisor) = (self.join(&halves), self.resize(Unsigned, divisor, 2 * width));
        for (place, op) in places.into_iter().zip([BinaryOp::UDiv, BinaryOp::URem]) {
            let result = self.binary(op, dividend, divisor);
            let result = self.slice(result, 0, width);
            self.write_register(registers, place, result)?;
        }
        registers.set_zero_flag(None)
    }

    /// Writing 32 bits clears those above, and writing fewer keeps them.
    fn write_register(
        &mut self,
        registers: &mut Registers,
        Place(number, width): Place,
        value: Scalar,
    ) -> Option<()> {
        let (constraint, _) = registers.operands.outputs().get(number)?;
        registers.has_lost_inputs |= !constraint.contains('&');
        let old = registers.values[number];
        registers.values[number] = if width < 32 {
            let mut parts = self.regroup(&[old], width);
            parts[0] = value;
            self.join(&parts)
        } else {
            self.resize(Unsigned, value, old.width)
        };
        Some(())
    }
}
