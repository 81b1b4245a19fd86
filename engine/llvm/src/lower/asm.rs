//! The inline assembly that has no effect beyond its results.

use llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectIntel;
use membound_ir::{self as ir, AccessMode, Align, Class};
use membound_ops::Signedness::Unsigned;
use membound_ops::UnaryOp;

use super::{Lanes, Lowerer, Result, Scalar};
use crate::ffi::Value;

/// The instructions of `text`, without comments.
fn statements(text: &str) -> Vec<String> {
    let mut code = text.to_lowercase();
    while let Some((before, rest)) = code.split_once("/*") {
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_in_comment = line.contains("//") || line.contains('#');
        let (end, kept) = if is_in_comment { ("\n", "\n") } else { ("*/", "") };
        code = format!("{before}{kept}{}", rest.split_once(end).map_or("", |(_, after)| after));
    }
    let lines = code
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let statements = lines.flat_map(|line| line.split(';')).map(str::trim);
    statements.filter(|statement| !statement.is_empty()).map(str::to_owned).collect()
}

/// 0 to 3 for a constraint that asks for `eax`, `ebx`, `ecx` or `edx`.
pub(super) fn register_in(constraint: &str) -> Option<usize> {
    ["ax}", "bx}", "cx}", "dx}"].iter().position(|name| constraint.ends_with(name))
}

pub(super) struct Operands<'a> {
    /// The constraint and width of each result.
    outputs: Vec<(&'a str, u32)>,
    /// For each result, the number by which an input is tied to it.
    numbers: Vec<usize>,
    /// The outputs through memory come first, with their addresses.
    inputs: Vec<(&'a str, Value)>,
}

fn is_output_through_memory(constraint: &str) -> bool {
    constraint.starts_with('=') && constraint.contains('*')
}

impl<'a> Operands<'a> {
    pub fn outputs(&self) -> &[(&'a str, u32)] {
        &self.outputs
    }

    pub fn inputs(&self) -> &[(&'a str, Value)] {
        &self.inputs
    }

    pub fn tied_to(&self, output: usize) -> Option<Value> {
        self.tied_to_number(*self.numbers.get(output)?)
    }

    fn tied_to_number(&self, number: usize) -> Option<Value> {
        self.inputs.iter().find(|input| input.0.parse() == Ok(number)).map(|input| input.1)
    }

    /// The constraint, the address and the tied input of each.
    fn outputs_through_memory(&self) -> impl Iterator<Item = (&'a str, Value, Option<Value>)> {
        let numbers = (0..).filter(|number| !self.numbers.contains(number));
        let outputs = self.inputs.iter().filter(|input| is_output_through_memory(input.0));
        outputs.zip(numbers).map(|(it, number)| (it.0, it.1, self.tied_to_number(number)))
    }

    pub fn input_in(&self, register: usize) -> Option<Value> {
        let named = self.inputs.iter().find(|input| register_in(input.0) == Some(register));
        let output = self.outputs.iter().position(|output| register_in(output.0) == Some(register));
        named.map(|input| input.1).or_else(|| self.tied_to(output?))
    }
}

/// Whether the statement is a `bswap` of the whole of the only result.
fn swaps_bytes(statement: &str, operands: &Operands) -> bool {
    matches!(
        (statement, &operands.outputs[..]),
        ("bswap$0" | "bswapq$0" | "bswap${0:q}", [(_, 64)])
            | ("bswap$0" | "bswapl$0" | "bswap${0:k}", [(_, 32)])
    )
}

impl Lowerer<'_> {
    pub(super) fn inline_asm(&mut self, call: Value, asm: Value) -> Result<Lanes> {
        let (text, constraints) = (asm.asm_text(), asm.asm_constraints());
        let may_set_flags = constraints.contains("~{flags}");
        let is_intel_x86_64 = asm.asm_dialect() == LLVMInlineAsmDialectIntel as u32
            && call.block().function().module().triple().starts_with("x86_64");
        let constraints =
            constraints.split(',').filter(|c| !c.is_empty() && !c.starts_with(['~', '!']));
        let is_result = |c: &&str| c.starts_with('=') && !is_output_through_memory(c);
        let numbers = (0..).zip(constraints.clone()).filter(|it| is_result(&it.1)).map(|it| it.0);
        let (outputs, inputs): (Vec<_>, Vec<_>) = constraints.partition(is_result);
        let parts = self.importer.layouts.parts(call.ty())?;
        let is_plain = parts.len() == outputs.len();
        // A sole result may be a vector.
        let widths: Vec<u32> = match outputs.len() {
            1 => vec![parts.iter().map(|part| part.ty.width).sum()],
            _ => parts.iter().map(|part| part.ty.width).collect(),
        };
        let has_widths = widths.len() == outputs.len();
        let operands = Operands {
            outputs: outputs.into_iter().zip(widths).collect(),
            numbers: numbers.collect(),
            inputs: inputs
                .into_iter()
                .zip((0..call.arg_count()).map(|i| call.operand(i)))
                .collect(),
        };

        let mut statements = statements(&text);
        statements.retain(|statement| !matches!(&**statement, "nop" | "pause" | "rep"));
        // Compilers keep `rbx` for themselves, so `cpuid` comes between moves that save it.
        let saves_rbx = |s: &&String| {
            (s.starts_with("mov") || s.starts_with("xchg"))
                && s.contains("bx")
                // `$(` only starts a choice between dialects.
                && !s.replace("$(", "").contains(['[', '('])
        };
        let essential: Vec<_> =
            statements.iter().filter(|s| !saves_rbx(s)).map(|s| s.replace(' ', "")).collect();
        let is_alone = is_plain && statements.len() == 1;
        let lanes = match &essential[..] {
            _ if statements.is_empty() => self.empty_asm(&operands, parts.len())?,
            _ if operands.outputs_through_memory().next().is_some() => None,
            [only] if is_plain && only == "cpuid" => {
                self.cpuid_asm(&operands, statements.last().map_or("", |it| it))?
            }
            [only] if is_alone && (only == "xgetbv" || only == ".byte0x0f,0x01,0xd0") => {
                self.xgetbv_asm(&operands)?
            }
            [only] if is_alone && swaps_bytes(only, &operands) => {
                let value = self.empty_asm(&operands, 1)?;
                value.map(|value| smallvec::smallvec![self.unary(UnaryOp::SwapBytes, value[0])])
            }
            _ if is_intel_x86_64 && has_widths => self
                .register_asm(&statements, &operands, may_set_flags)
                .map(|results| match is_plain {
                    true => results.into(),
                    false => self.regroup(&results, parts[0].ty.width),
                }),
            _ => None,
        };
        lanes.ok_or_else(|| format!("the inline assembly `{}`", text.trim().replace('\n', "; ")))
    }

    /// An output that is tied to no input would be whatever its register held.
    fn empty_asm(&mut self, operands: &Operands, results: usize) -> Result<Option<Lanes>> {
        for (constraint, address, tied) in operands.outputs_through_memory() {
            let is_own_input = |it: &(&str, Value)| it.0.starts_with('*') && it.1 == address;
            match tied {
                // No register is stored there, or only one that was loaded from there.
                None if constraint.trim_start_matches(['=', '&', '*']) == "m" => {}
                None if operands.inputs.iter().any(is_own_input) => {}
                None => return Ok(None),
                Some(input) => {
                    let (value, address) = (self.lanes(input)?, self.scalar(address)?);
                    let value = self.join(&value);
                    self.store_as(AccessMode::Plain, value, address, 0, Align(0));
                }
            }
        }
        let mut lanes = Lanes::new();
        for (output, &(_, width)) in operands.outputs.iter().enumerate() {
            let Some(input) = operands.tied_to(output) else { return Ok(None) };
            match self.lanes(input)?[..] {
                [only] => lanes.push(self.resize(Unsigned, only, width)),
                ref vector => lanes.extend_from_slice(vector),
            }
        }
        Ok((lanes.len() == results).then_some(lanes))
    }

    fn asm_input(&mut self, operands: &Operands, register: usize) -> Result<Scalar> {
        let Some(input) = operands.input_in(register) else { return Ok(self.int(32, 0)) };
        let input = self.scalar(input)?;
        Ok(self.resize(Unsigned, input, 32))
    }

    /// One result in another register may get `ebx` from the last statement, a move.
    fn cpuid_asm(&mut self, operands: &Operands, last: &str) -> Result<Option<Lanes>> {
        let mut others = operands.outputs.iter().filter(|output| register_in(output.0).is_none());
        let is_moved_to = |constraint: &str| match constraint.split(['{', '}']).nth(1) {
            Some(register) => last.contains(register),
            None => last.contains('$'),
        };
        if others.next().is_some_and(|output| !is_moved_to(output.0)) || others.next().is_some() {
            return Ok(None);
        }
        let (leaf, subleaf) = (self.asm_input(operands, 0)?, self.asm_input(operands, 2)?);
        let output = |&(constraint, width): &(&str, u32)| {
            let register = self.int(32, register_in(constraint).unwrap_or(1) as u128);
            let args = [leaf, subleaf, register].map(|arg| (Class::Int, arg));
            let value = self.call_named(
                "membound.cpuid",
                &args,
                &[ir::Type { class: Class::Int, width: 32 }],
            );
            self.resize(Unsigned, value[0], width)
        };
        Ok(Some(operands.outputs.iter().map(output).collect()))
    }

    fn xgetbv_asm(&mut self, operands: &Operands) -> Result<Option<Lanes>> {
        let register = self.asm_input(operands, 2)?;
        let value = self.xgetbv(register);
        let output = |&(constraint, width): &(&str, u32)| {
            let half = match register_in(constraint)? {
                0 => self.slice(value, 0, 32),
                3 => self.slice(value, 32, 32),
                _ => return None,
            };
            Some(self.resize(Unsigned, half, width))
        };
        Ok(operands.outputs.iter().map(output).collect())
    }
}
