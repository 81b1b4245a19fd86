//! The text form, for dumps and snapshots. Nothing reads it back.

use std::fmt::{self, Display, Formatter};

use crate::{
    Align, Call, Callee, Class, Constant, Fate, Flags, Function, Inst, Operand, OperandKind, Param,
    Passing, Program, Promises, Signature, SymbolId, Type, Unwind,
};

/// A function's text, with the names of symbols and the lines of loops if a program is at hand.
pub struct Listing<'a> {
    function: &'a Function,
    program: Option<&'a dyn Program>,
}

impl Function {
    pub fn listing<'a>(&'a self, program: &'a dyn Program) -> Listing<'a> {
        Listing { function: self, program: Some(program) }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Listing { function: self, program: None }.fmt(f)
    }
}

/// The alternate form, `{:#}`, numbers the instructions.
impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        let Function { signature, language, style, registers, .. } = function;
        writeln!(f, "{signature} ; {language:?}, {style:?}, {} registers", registers.len())?;
        for (id, block) in function.block_ids().zip(&function.blocks) {
            write!(f, "{id}({}):", list(&block.live))?;
            for (index, found) in function.loops.iter().enumerate().filter(|(_, l)| l.head == id) {
                write!(f, " loop{index}")?;
                let frames = self.program.map(|program| program.frames(found.location));
                if let Some(frame) = frames.iter().flatten().next().filter(|frame| frame.line > 0) {
                    write!(f, " at line {}", frame.line)?;
                }
            }
            if block.catches {
                write!(f, " catches")?;
            }
            if block.fate != Fate::Continues {
                write!(f, " {}", word(block.fate))?;
            }
            writeln!(f)?;
            for index in function.block_range(id) {
                if f.alternate() {
                    write!(f, "{index:5}")?;
                }
                writeln!(f, "  {}", self.instruction(&function.code[index]))?;
            }
        }
        Ok(())
    }
}

impl Listing<'_> {
    pub fn instruction(&self, inst: &Inst) -> String {
        let mut results = Vec::new();
        inst.results(|&reg, _| results.push(reg));
        let mut operands = Vec::new();
        inst.operands(|&operand, _| operands.push(self.operand(operand)));
        let all = list(&operands);
        let text = match inst {
            Inst::Move { .. } => all,
            Inst::Binary { op, flags, width, .. } => format!("{}.{width}{flags} {all}", word(op)),
            Inst::Unary { op, width, .. } => format!("{}.{width} {all}", word(op)),
            Inst::Compare { op, width, .. } => format!("{}.{width} {all}", word(op)),
            Inst::Overflows { op, width, .. } => format!("overflows.{}.{width} {all}", word(op)),
            Inst::Cast { op, flags, from, to, .. } => {
                format!("{}.{from}.{to}{flags} {all}", word(op))
            }
            Inst::Slice { from, low, to, .. } => format!("slice.{from} {all}, {low}..{}", low + to),
            Inst::Join { width, .. } => format!("join.{width} {all}"),
            Inst::Select { width, .. } => format!("select.{width} {all}"),
            Inst::Freeze { width, .. } => format!("freeze.{width} {all}"),
            Inst::Float { op, width, .. } => format!("float.{}.{width} {all}", word(op)),
            Inst::PoisonIf { cause, width, .. } => {
                format!("poison_if.{}.{width} {all}", word(cause))
            }
            Inst::Offset { flags, scale, .. } => format!("offset{flags} {all} * {scale}"),
            Inst::Recover { .. } => format!("recover {all}"),
            Inst::Expose { .. } => format!("expose {all}"),
            Inst::Retag { borrow, .. } => format!("retag {borrow} {all}"),
            Inst::SameAllocation { .. } => format!("same_allocation {all}"),
            Inst::Load { mode, width, align, offset, .. } => {
                format!("load.{width}{mode} {all}+{offset}, {align}")
            }
            Inst::Store { mode, width, align, offset, .. } => {
                format!("store.{width}{mode} {all}+{offset}, {align}")
            }
            Inst::Exchange { orderings: [success, failure], width, align, .. } => {
                format!("exchange.{width} {} {} {all}, {align}", word(success), word(failure))
            }
            Inst::Fence { ordering } => format!("fence {}", word(ordering)),
            Inst::Copy { overlap, to_align, from_align, .. } => {
                format!("copy.{} {all}, to {to_align}, from {from_align}", word(overlap))
            }
            Inst::Fill { align, .. } => format!("fill {all}, {align}"),
            Inst::Slot { align, size, .. } => format!("slot {all} * {size}, {align}"),
            Inst::BeginSlot { align, size, .. } => format!("begin_slot {size}, {align}"),
            Inst::EndSlot { slot } => format!("end_slot {slot}"),
            Inst::ClearSlot { .. } => format!("clear_slot {all}"),
            Inst::Require { width, promises, .. } => format!("require.{width} {all}{promises}"),
            Inst::Assume { .. } => format!("assume {all}"),
            Inst::Call(call) => self.call(call),
            Inst::Caught { .. } => "caught".to_owned(),
            Inst::Jump { target } => format!("jump {target}"),
            Inst::Branch { then, otherwise, .. } => format!("branch {all}, {then}, {otherwise}"),
            Inst::Switch { width, cases, default, .. } => {
                let cases = list(cases.iter().map(|(value, target)| format!("{value}: {target}")));
                format!("switch.{width} {all} [{cases}], {default}")
            }
            Inst::Repeat { of } => format!("repeat {of}"),
            Inst::Return { .. } => format!("return {all}").trim_end().to_owned(),
            Inst::Resume { .. } => format!("resume {all}"),
            Inst::Unreachable => "unreachable".to_owned(),
            Inst::Unsupported { what } => format!("unsupported {what:?}"),
        };
        if results.is_empty() { text } else { format!("{} = {text}", list(&results)) }
    }

    fn call(&self, call: &Call) -> String {
        let callee = match call.callee {
            Callee::Direct(symbol) => self.symbol(symbol),
            Callee::Indirect(pointer) => self.operand(pointer),
        };
        let mut args: Vec<_> = call.args.iter().map(|&arg| self.operand(arg)).collect();
        if call.signature.variadic {
            args.insert(args.len().min(call.fixed_args as usize), "...".to_owned());
        }
        let unwind = match call.unwind {
            Unwind::ToCaller => String::new(),
            Unwind::ToPad(pad) => format!(" unwind {pad}"),
            Unwind::Never => " nounwind".to_owned(),
        };
        format!("call {callee}({}){unwind}", list(&args))
    }

    fn symbol(&self, id: SymbolId) -> String {
        self.program.map_or(id.to_string(), |program| format!("@{}", program.symbol(id).name))
    }

    fn operand(&self, operand: Operand) -> String {
        let OperandKind::Const(id) = operand.kind() else { return operand.to_string() };
        match self.function.constants.get(id.index()) {
            Some(Constant::Bits { words, .. }) => match words[..] {
                [small @ ..0x1_0000] => small.to_string(),
                [word] => format!("{word:#x}"),
                _ => {
                    let words: Vec<_> = words.iter().rev().map(|w| format!("{w:016x}")).collect();
                    format!("0x{}", words.join("_"))
                }
            },
            Some(&Constant::Address { symbol, offset: 0 }) => self.symbol(symbol),
            Some(&Constant::Address { symbol, offset }) => {
                format!("({}{:+})", self.symbol(symbol), offset as i64)
            }
            Some(Constant::Undefined) => "undefined".to_owned(),
            None => id.to_string(),
        }
    }
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.kind() {
            OperandKind::Reg(reg) => reg.fmt(f),
            OperandKind::Const(constant) => constant.fmt(f),
        }
    }
}

impl Display for Align {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "align {}", self.bytes())
    }
}

/// Each flag comes after a space.
impl Display for Flags {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = [
            (Flags::IN_BOUNDS, "inbounds"),
            (Flags::NO_UNSIGNED_WRAP, "nuw"),
            (Flags::NO_SIGNED_WRAP, "nsw"),
            (Flags::EXACT, "exact"),
            (Flags::DISJOINT, "disjoint"),
            (Flags::NON_NEGATIVE, "nneg"),
        ];
        names
            .iter()
            .filter(|(flag, _)| self.has(*flag))
            .try_for_each(|(_, name)| write!(f, " {name}"))
    }
}

/// Each promise comes after a space.
impl Display for Promises {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.defined {
            write!(f, " defined")?;
        }
        if self.non_null {
            write!(f, " nonnull")?;
        }
        if self.align.bytes() > 1 {
            write!(f, " {}", self.align)?;
        }
        if self.dereferenceable > 0 {
            write!(f, " dereferenceable {}", self.dereferenceable)?;
        }
        self.ranges.iter().try_for_each(|(low, high)| write!(f, " {low}..{high}"))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.class {
            Class::Int => write!(f, "i{}", self.width),
            Class::Pointer => write!(f, "ptr"),
            Class::Float => write!(f, "f{}", self.width),
            Class::Lane => write!(f, "lane{}", self.width),
        }
    }
}

impl Display for crate::AccessMode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain => Ok(()),
            Self::Volatile => write!(f, " volatile"),
            Self::Inspection => write!(f, " inspection"),
            Self::Atomic(ordering) => write!(f, " {}", word(ordering)),
            Self::Update(ordering) => write!(f, " update {}", word(ordering)),
        }
    }
}

impl Display for Param {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.ty, self.promises)?;
        f.write_str(if self.is_exclusive { " noalias" } else { "" })?;
        f.write_str(if self.is_read_only { " readonly" } else { "" })?;
        match self.passing {
            Passing::Direct => Ok(()),
            Passing::ByValue(size) => write!(f, " byval {size}"),
            Passing::Result(size) => write!(f, " sret {size}"),
        }
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let more = if self.variadic { ", ..." } else { "" };
        write!(f, "({}{more}) -> ({})", list(&self.params), list(&self.results))
    }
}

impl std::fmt::Display for crate::Borrow {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let word = |is_set: bool, word| if is_set { word } else { "" };
        match *self {
            Self::Inspection => write!(f, "inspection"),
            Self::Parameter { is_exclusive, is_read_only, .. } => {
                write!(
                    f,
                    "param{}{}",
                    word(is_exclusive, ".noalias"),
                    word(is_read_only, ".readonly")
                )
            }
            Self::Reference { kind, is_protected, ref outside_cells } => {
                write!(f, "{kind:?}{}", word(is_protected, ".protected"))?;
                outside_cells.iter().try_for_each(|ranges| write!(f, " frozen {ranges:?}"))
            }
        }
    }
}
