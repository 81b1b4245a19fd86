//! Constants, and the initial contents of globals.

use membound_ir::{Align, ByteOrder, Constant, Data, Holds, Relocation};
use num_bigint::BigInt;

use crate::ffi::{DataLayout, Opcode, Type, TypeKind, Value};
use crate::layout::Layouts;
use crate::link::Linker;

/// The bits of an integer constant.
pub(crate) fn integer(value: Value, width: u32) -> Option<Constant> {
    if let Some(word) = value.as_u64() {
        return Some(Constant::int(width, word.into()));
    }
    // The C API gives the high words only as text.
    from_decimal(value.text().rsplit(' ').next()?, width)
}

pub(crate) fn from_decimal(text: &str, width: u32) -> Option<Constant> {
    let bits = text.parse::<BigInt>().ok()? & ((BigInt::from(1) << width) - 1);
    let mut words = BigInt::to_u64_digits(&bits).1;
    words.resize(width.div_ceil(64) as usize, 0);
    Some(Constant::Bits { width, words: words.into() })
}

pub(crate) struct Evaluator<'a> {
    pub linker: &'a mut Linker,
    pub layouts: &'a Layouts,
}

impl Evaluator<'_> {
    /// Folds expressions without regard to their flags, as a linker would.
    pub fn scalar(&mut self, value: Value) -> Result<Constant, String> {
        let width = self.layouts.data.width(value.ty());
        let constant =
            if value.is_int() {
                integer(value, width)
            } else if value.is_global() {
                let symbol = self.linker.address(value)?;
                Some(symbol.map_or(Constant::int(width, 0), |symbol| Constant::Address {
                    symbol,
                    offset: 0,
                }))
            } else if value.is_undefined() {
                Some(Constant::Undefined)
            } else if value.is_zero() {
                Some(Constant::int(width, 0))
            } else if value.is_float() {
                integer(value.float_bits(width), width)
            } else if value.is_expression() {
                self.expression(value, width)?
            } else {
                None
            };
        constant.ok_or_else(|| format!("the constant `{}`", value.text()))
    }

    fn expression(&mut self, value: Value, width: u32) -> Result<Option<Constant>, String> {
        let opcode = value.expression_opcode();
        if value.operand(0).ty().kind() == TypeKind::Vector {
            return Ok(None);
        }
        let first = self.scalar(value.operand(0))?;
        let plus = |base: &Constant, step: u128| match *base {
            Constant::Address { symbol, offset } if width == self.layouts.target.pointer_width => {
                let offset = offset.wrapping_add(step as u64) & u64::MAX >> (64 - width);
                Some(Constant::Address { symbol, offset })
            }
            _ => Some(Constant::int(width, base.as_int()?.wrapping_add(step))),
        };
        Ok(match opcode {
            Opcode::BitCast | Opcode::PtrToInt | Opcode::IntToPtr | Opcode::Trunc => {
                plus(&first, 0)
            }
            Opcode::GetElementPtr => {
                self.gep_offset(value).and_then(|step| plus(&first, step as u128))
            }
            Opcode::Add | Opcode::Sub => {
                let step = value.operand(1).as_u64().map(u128::from);
                let signed =
                    step.map(|step| if opcode == Opcode::Sub { step.wrapping_neg() } else { step });
                signed.and_then(|step| plus(&first, step))
            }
            _ => None,
        })
    }

    fn gep_offset(&self, gep: Value) -> Option<i128> {
        gep_steps(&self.layouts.data, gep)
            .into_iter()
            .try_fold(0i128, |total, step| Some(total.wrapping_add(step.constant()?)))
    }

    pub fn data(&mut self, variable: Value) -> Result<Data, String> {
        let contents = variable.initializer().ok_or("no contents")?;
        let align = match variable.alignment() {
            0 => self.layouts.data.align(contents.ty()),
            bytes => Align::from_bytes(bytes.into()),
        };
        let mut image = Image::default();
        self.write(contents, 0, &mut image)?;
        Ok(Data {
            size: self.layouts.data.size(contents.ty()),
            align,
            writable: !variable.is_read_only(),
            holds: Holds::Other,
            read_only: Vec::new(),
            address_points: Vec::new(),
            bytes: image.bytes.into(),
            undefined: image.undefined,
            pointers: image.pointers,
        })
    }

    /// Is called in order of position.
    fn write(&mut self, value: Value, at: u64, image: &mut Image) -> Result<(), String> {
        let (ty, data) = (value.ty(), &self.layouts.data);
        if value.is_zero() {
            return Ok(());
        }
        if value.is_undefined() {
            image.leave_undefined(at, data.size(ty));
            return Ok(());
        }
        let element =
            |index| value.element(index).ok_or_else(|| format!("the constant `{}`", value.text()));
        match ty.kind() {
            TypeKind::Array if value.is_packed_array() && ty.element().int_width() == Some(8) => {
                image.put(at, value.bytes());
            }
            TypeKind::Struct => {
                for field in 0..ty.field_count() {
                    self.write(element(field)?, at + data.field_offset(ty, field), image)?;
                }
            }
            TypeKind::Array => {
                let stride = data.size(ty.element());
                for index in 0..ty.array_length() {
                    self.write(element(index as u32)?, at + index * stride, image)?;
                }
            }
            TypeKind::Vector if data.width(ty.element()).is_multiple_of(8) => {
                let stride = u64::from(data.width(ty.element()) / 8);
                for lane in 0..ty.vector_length() {
                    self.write(element(lane)?, at + u64::from(lane) * stride, image)?;
                }
            }
            TypeKind::Vector => return Err(format!("a constant of type `{}`", ty.text())),
            _ => match self.scalar(value)? {
                Constant::Bits { width, words } => {
                    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
                    let mut bytes: Vec<_> = bytes.take(width.div_ceil(8) as usize).collect();
                    if self.layouts.target.byte_order == ByteOrder::Big {
                        bytes.reverse();
                    }
                    image.put(at, &bytes);
                }
                Constant::Address { symbol, offset } => {
                    image.pointers.push(Relocation { at, symbol, offset });
                }
                Constant::Undefined => image.leave_undefined(at, data.size(ty)),
            },
        }
        Ok(())
    }
}

#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    undefined: Vec<std::ops::Range<u64>>,
    pointers: Vec<Relocation>,
}

impl Image {
    fn put(&mut self, at: u64, bytes: &[u8]) {
        self.bytes.resize(at as usize, 0);
        self.bytes.extend_from_slice(bytes);
    }

    fn leave_undefined(&mut self, at: u64, length: u64) {
        match self.undefined.last_mut() {
            Some(last) if last.end == at => last.end += length,
            _ if length > 0 => self.undefined.push(at..at + length),
            _ => {}
        }
    }
}

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Field { offset: u64 },
    Element { index: Value, scale: u64 },
}

impl Step {
    pub fn constant(self) -> Option<i128> {
        match self {
            Step::Field { offset } => Some(offset.into()),
            Step::Element { index, scale } => {
                let unused = 64 - index.as_u64().and(index.ty().int_width())?;
                let index = (index.low_word() << unused) as i64 >> unused;
                Some(i128::from(index) * i128::from(scale))
            }
        }
    }
}

pub(crate) fn gep_steps(data: &DataLayout, gep: Value) -> Vec<Step> {
    let mut within: Option<Type> = None;
    let step = |position| {
        let index = gep.operand(position);
        if let Some(ty) = within.filter(|ty| ty.kind() == TypeKind::Struct) {
            // A field's number is a constant, repeated in every lane if the pointers are a vector.
            let is_vector = index.ty().kind() == TypeKind::Vector;
            let number = if is_vector { index.element(0) } else { Some(index) };
            let field = number.and_then(Value::as_u64).unwrap_or(0) as u32;
            within = Some(ty.field(field));
            return Step::Field { offset: data.field_offset(ty, field) };
        }
        let element = within.map_or_else(|| gep.gep_type(), Type::element);
        within = Some(element);
        Step::Element { index, scale: data.size(element) }
    };
    (1..gep.operand_count()).map(step).collect()
}
