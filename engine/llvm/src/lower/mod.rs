//! One LLVM function to a draft of the program form.
//!
//! An error from any of these methods names what cannot be expressed. It becomes an `Unsupported`
//! in place, so it matters only to the runs that get there.

mod asm;
mod asm_registers;
mod atomics;
mod bit_intrinsics;
mod borrows;
mod calls;
mod control;
mod emit;
mod fast_math;
mod features;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod retag_targets;
mod rust;
mod values;
mod variables;
mod vectors;
mod x86;
mod x86_aes;
mod x86_avx512;
mod x86_floats;
mod x86_sha;
mod x86_strings;

use membound_ir::{
    self as ir, BlockId, Callers, Draft, Function, Inst, Language, Location, Operand, Origin,
    Promises, Reg, Signature, Style, SymbolId,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use self::memory::Markers;
use self::values::Plan;
pub(crate) use self::values::type_near_uses;
use crate::ffi::{Block, Linkage, Opcode, Type, TypeKind, Value, Variable};
use crate::locations::Site;
use crate::program::Importer;

type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Scalar {
    operand: Operand,
    width: u32,
}

/// The scalars of one LLVM value.
type Lanes = SmallVec<[Scalar; 2]>;

struct Lowerer<'a> {
    importer: &'a mut Importer,
    symbol: SymbolId,
    function: Value,
    origin: Origin,
    draft: Draft,
    /// What the function promises of its result.
    result_promises: Promises,
    /// Casts that change no bit, and moves between aggregates, only add entries here.
    values: FxHashMap<Value, Lanes>,
    blocks: FxHashMap<Block, BlockId>,
    /// Blocks that are jumped to, and yet to be lowered. Any such order has a value's definition
    /// come before its uses.
    pending: Vec<(Block, BlockId)>,
    /// The pads of the blocks without phis, which all calls can share.
    pads: FxHashMap<Block, BlockId>,
    slots: FxHashMap<Reg, Markers>,
    /// Whether its source is std's, wherever it was compiled.
    is_of_std: bool,
    checks_variables: bool,
    /// By slot, once they have been asked for.
    variables: Option<FxHashMap<Value, Variable>>,
    /// The checks of values that are yet to be emitted.
    plan: Plan,
    current: BlockId,
    location: Location,
}

/// Of a function that may be only declared.
pub(crate) fn signature(importer: &mut Importer, function: Value) -> Result<Signature> {
    let session = &importer.linker.modules.session;
    let declared = importer.attributes.of_function(session, &importer.layouts.data, function);
    let ty = function.value_type();
    let mut params = Vec::new();
    for (index, traits) in (0..).zip(&declared.params) {
        let parts = importer.layouts.parts(function.param(index).ty())?;
        params.extend(parts.iter().map(|part| calls::param(part.ty, traits, Style::AsWritten)));
    }
    let results = importer.layouts.parts(ty.result())?.iter().map(|part| part.ty).collect();
    let (variadic, convention) = (ty.is_variadic(), function.function_convention());
    Ok(Signature { params, results, variadic, convention })
}

/// Fails only if the function's own signature cannot be expressed.
pub(crate) fn function(
    importer: &mut Importer,
    symbol: SymbolId,
    function: Value,
) -> Result<Function> {
    let facts = importer.linker.modules.facts(function.module());
    let style = if facts.origin == Origin::Std { Style::Optimised } else { Style::AsWritten };
    let session = &importer.linker.modules.session;
    let declared = importer.attributes.of_function(session, &importer.layouts.data, function);
    let ty = function.value_type();
    let mut signature = Signature {
        params: Vec::new(),
        results: importer.layouts.parts(ty.result())?.iter().map(|part| part.ty).collect(),
        variadic: ty.is_variadic(),
        convention: function.function_convention(),
    };
    let mut params = Vec::new();
    for (index, traits) in (0..).zip(&declared.params) {
        let param = function.param(index);
        let mut lanes = Lanes::new();
        for part in importer.layouts.parts(param.ty())?.iter() {
            let reg = Reg(signature.params.len() as u32);
            lanes.push(Scalar { operand: reg.into(), width: part.ty.width });
            signature.params.push(calls::param(part.ty, traits, style));
        }
        params.push((param, lanes, traits));
    }

    let mut draft = Draft::new(signature, style, facts.language, importer.layouts.target);
    draft.location = importer.locations.intern(Site::Function(symbol, function.subprogram()));
    if function.linkage() == Linkage::Local {
        draft.callers = Callers::Local;
    }
    let files = &importer.linker.modules.std_files;
    // One of std's macros may define a function around the user's code, as `thread_local!` does.
    let is_of_std = facts.origin == Origin::Std
        || function.subprogram().is_some_and(|it| files.file_of(it).is_std)
            && !values::has_listing(&importer.linker.modules.session, function);
    // std's generic functions get their references from the code that is checked, and would only
    // repeat its checks many times over.
    let checks_variables = (facts.language, style) == (Language::Rust, Style::AsWritten)
        && function.subprogram().is_some()
        && !is_of_std;
    let plan = checks_variables.then(|| Plan::of(importer, symbol, function)).flatten();
    let has_plan = plan.is_some();
    let mut lowerer = Lowerer {
        importer,
        symbol,
        function,
        variables: None,
        origin: facts.origin,
        location: draft.location,
        draft,
        result_promises: declared.result.promises.clone(),
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        pending: function.first_block().map(|entry| (entry, Draft::ENTRY)).into_iter().collect(),
        pads: FxHashMap::default(),
        slots: FxHashMap::default(),
        is_of_std,
        checks_variables,
        plan: plan.unwrap_or_default(),
        current: Draft::ENTRY,
    };
    for (param, lanes, traits) in params {
        let lanes = lowerer.receive(lanes, traits);
        let lanes = lowerer.bind_promises(lanes, traits);
        let lanes = lowerer.exclude_classes(lanes, traits.excluded_classes);
        lowerer.values.insert(param, lanes);
    }
    if lowerer.begin_with_features(function) {
        return Ok(lowerer.draft.finish());
    }
    lowerer.check_printed_string(function);
    while let Some((block, id)) = lowerer.pending.pop() {
        lowerer.fill(id, |lowerer| lowerer.block(block));
    }
    lowerer.name_variables(function);
    // A crate that has its MIR printed also has full debug info.
    if has_plan {
        lowerer.draft.owners = Some(lowerer.owning_registers());
    }
    Ok(lowerer.draft.finish())
}

impl Lowerer<'_> {
    /// Has `lower` write a block, and whatever that is split into, up to a terminator.
    fn fill(&mut self, block: BlockId, lower: impl FnOnce(&mut Self) -> Result<()>) {
        let outer = std::mem::replace(&mut self.current, block);
        if let Err(what) = lower(self) {
            self.push(Inst::Unsupported { what: what.into() });
        }
        self.current = outer;
    }

    fn block(&mut self, block: Block) -> Result<()> {
        self.location = self.draft.location;
        for inst in std::iter::successors(block.first(), |inst| inst.next()) {
            self.check_values_before(inst)?;
            self.check_declared_variables(inst)?;
            if let Some(at) = inst.debug_location() {
                self.location = self.importer.locations.intern(Site::Instruction(self.symbol, at));
            }
            match inst.opcode() {
                // The edges into the block have set these.
                Opcode::Phi | Opcode::LandingPad => {}
                Opcode::Invoke => self.invoke(inst)?,
                opcode @ (Opcode::Ret
                | Opcode::Br
                | Opcode::Switch
                | Opcode::Resume
                | Opcode::Unreachable) => {
                    self.terminator(inst, opcode)?;
                }
                opcode => {
                    let lanes = self.operation(inst, opcode)?;
                    let lanes = self.apply_float_flags(inst, lanes)?;
                    let lanes = self.finish_transmute(inst, lanes);
                    self.values.insert(inst, lanes);
                }
            }
        }
        Ok(())
    }

    /// An instruction that does not end its block, or a constant expression.
    fn operation(&mut self, inst: Value, opcode: Opcode) -> Result<Lanes> {
        use Opcode::*;
        match opcode {
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                self.integer_arithmetic(inst, opcode)
            }
            ICmp => self.integer_comparison(inst),
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => self.integer_cast(inst, opcode),
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | FPToUI | FPToSI | UIToFP | SIToFP
            | FPResize => self.float_instruction(inst, opcode),
            Select => {
                self.lanewise(inst, |this, [c, then, otherwise]| this.select(c, then, otherwise))
            }
            Freeze => self.lanewise(inst, |this, [Scalar { operand: src, width }]| {
                this.define(width, |dst| Inst::Freeze { width, dst, src })
            }),
            BitCast => {
                let (lanes, width) = (self.lanes(inst.operand(0))?, self.lane_width(inst.ty())?);
                Ok(self.regroup(&lanes, width))
            }
            Alloca => self.alloca(inst),
            Load => self.load_instruction(inst),
            Store => self.store_instruction(inst),
            GetElementPtr => self.element_pointer(inst),
            Fence => self.fence(inst),
            CmpXchg => self.compare_exchange(inst),
            AtomicRmw => self.read_modify_write(inst),
            ExtractValue | InsertValue => self.aggregate_member(inst, opcode),
            ExtractElement => self.extract_element(inst),
            InsertElement => self.insert_element(inst),
            ShuffleVector => self.shuffle(inst),
            Call => self.call(inst, None),
            _ => {
                let text = inst.text();
                let operation = text.split_once(" = ").map_or(&*text, |(_, operation)| operation);
                let name = operation.split_whitespace().next().unwrap_or_default();
                Err(format!("the LLVM instruction `{name}`"))
            }
        }
    }

    fn lanes(&mut self, value: Value) -> Result<Lanes> {
        if let Some(lanes) = self.values.get(&value) {
            return Ok(lanes.clone());
        }
        let parts = self.importer.layouts.parts(value.ty())?;
        if !value.is_constant() {
            return Err("invalid IR, which uses a value before its definition".to_owned());
        }
        // An expression may need instructions, which only serve the place where they are.
        if value.is_expression() {
            return self.operation(value, value.expression_opcode());
        }
        // Before LLVM 16 no intrinsic asks for the current thread's copy.
        if value.is_variable() && value.is_thread_local() {
            return self.thread_local(value);
        }
        if let TypeKind::Struct | TypeKind::Array | TypeKind::Vector = value.ty().kind() {
            let mut lanes = Lanes::new();
            let mut elements = (0..).map_while(|index| value.element(index));
            while lanes.len() < parts.len() {
                let element =
                    elements.next().ok_or_else(|| format!("the constant `{}`", value.text()))?;
                lanes.extend(self.lanes(element)?);
            }
            return Ok(lanes);
        }
        let constant = self.importer.evaluator().scalar(value)?;
        let lanes =
            smallvec![Scalar { operand: self.draft.constant(constant), width: parts[0].ty.width }];
        Ok(self.values.entry(value).or_insert(lanes).clone())
    }

    /// The address of the current thread's copy.
    fn thread_local(&mut self, global: Value) -> Result<Lanes> {
        let address = self.importer.evaluator().scalar(global)?;
        let ty = ir::Type { class: ir::Class::Pointer, width: self.pointer_width() };
        let address = Scalar { operand: self.draft.constant(address), width: ty.width };
        Ok(self.call_named("membound_thread_local", &[(ty.class, address)], &[ty]))
    }

    fn scalar(&mut self, value: Value) -> Result<Scalar> {
        match self.lanes(value)?[..] {
            [scalar] => Ok(scalar),
            _ => Err(format!("this use of a value of type `{}`", value.ty().text())),
        }
    }

    /// The width of a scalar type, or of a vector's lanes.
    fn lane_width(&mut self, ty: Type) -> Result<u32> {
        let parts = self.importer.layouts.parts(ty)?;
        Ok(parts.first().ok_or_else(|| format!("this use of the type `{}`", ty.text()))?.ty.width)
    }

    /// Applies `each` to the lanes of the first `N` operands. A lone scalar serves every lane.
    fn lanewise<const N: usize>(
        &mut self,
        inst: Value,
        mut each: impl FnMut(&mut Self, [Scalar; N]) -> Scalar,
    ) -> Result<Lanes> {
        let mut operands: [Lanes; N] = std::array::from_fn(|_| Lanes::new());
        for (index, lanes) in (0..).zip(&mut operands) {
            *lanes = self.lanes(inst.operand(index))?;
        }
        if operands.iter().any(Lanes::is_empty) {
            return Ok(Lanes::new());
        }
        let count = operands.iter().map(Lanes::len).max().unwrap_or(0);
        let column = |lane: usize| operands.each_ref().map(|lanes| lanes[lane % lanes.len()]);
        Ok((0..count).map(|lane| each(self, column(lane))).collect())
    }
}
