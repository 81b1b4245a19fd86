//! What a harness says about other functions: stubs, and contracts to prove or to use.
//!
//! The attributes leave calls in the harness's body (`directives.rs` in the library). Reading them
//! from the program keeps them within what the result cache compares.

mod paths;
mod shells;

use membound_ir::{Callee, Constant, Function, Inst, Operand, OperandKind, Program, SymbolId};

pub(crate) use paths::differ_only_in_arguments;
pub use paths::names;
pub(crate) use shells::{ENSURES_FUNCTION, hide_shells, library_function};

use crate::outcome::ContractRole;

const MARKERS: &str = "membound::directives::";

/// What the code of a contract starts with.
pub(crate) const CONTRACT_APPLIES: &str = "membound::contract::applies";

const PROOF_ALONE: &str = "membound::contract::alone::alone::<";

/// Follows the name of a `#[track_caller]` function in the symbol that a pointer to it has.
const POINTER_SHIM: &str = "::{shim:reify";

pub struct Directive {
    target: Target,
    effect: Effect,
}

impl Directive {
    pub(crate) fn proof_of(program: &dyn Program, symbol: SymbolId) -> Directive {
        let target = Target::Instance {
            symbol,
            name: program.symbol(symbol).name.clone(),
            tracks_caller: false,
        };
        Directive { target, effect: Effect::Contract(ContractRole::Checked) }
    }

    /// Whether it is about the function.
    pub(crate) fn applies_to(&self, id: SymbolId, name: &str) -> bool {
        match (self.effect, &self.target) {
            (Effect::Stub { .. }, Target::Path(path)) => paths::names_exactly(path, name),
            // It only makes a harness inconclusive, so it may as well take in what is exported under another path.
            (Effect::Unstubbed, Target::Path(path)) => paths::is_namesake(path, name),
            (_, target) => target.is(id, name),
        }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn effect(&self) -> Effect {
        self.effect
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Stub {
        fake: SymbolId,
    },
    /// A generic function has a stub, which is missing for the instances that no other directive names.
    Unstubbed,
    Contract(ContractRole),
}

pub enum Target {
    Instance {
        symbol: SymbolId,
        name: String,
        tracks_caller: bool,
    },
    /// Every instance of the functions whose paths end like this.
    Path(String),
}

impl Target {
    pub fn name(&self) -> &str {
        match self {
            Target::Instance { name, .. } | Target::Path(name) => name,
        }
    }

    /// Each crate may have its own copy of an inline or generic function, so a path counts for more
    /// than a symbol. Any other name may be that of a `static` function in C.
    pub(crate) fn is(&self, id: SymbolId, its_name: &str) -> bool {
        match self {
            Target::Instance { name, .. } if name.contains("::") => name == its_name,
            Target::Instance { symbol, .. } => *symbol == id,
            Target::Path(path) => paths::names(path, its_name),
        }
    }
}

/// The error says what is wrong with the harness's attributes.
pub fn directives(program: &mut dyn Program, harness: SymbolId) -> Result<Vec<Directive>, String> {
    let Ok(function) = program.function(harness) else { return Ok(Vec::new()) };
    let mut found: Vec<Directive> = Vec::new();
    for inst in &function.code {
        let Inst::Call(call) = inst else { continue };
        let Some(marker) = callee_name(program, inst).strip_prefix(MARKERS).map(str::to_owned)
        else {
            continue;
        };
        let directive =
            decode(program, harness, &function, &marker, &call.args).ok_or_else(|| {
                format!(
                    "`{}` must name functions by their paths",
                    marker.trim_end_matches("_at_path")
                )
            })?;
        let name = directive.target.name();
        let proves = |it: &Directive| it.effect == Effect::Contract(ContractRole::Checked);
        let is_said = |it: &Directive| it.target.name() == name && it.effect != Effect::Unstubbed;
        if directive.effect != Effect::Unstubbed
            && found.iter().any(|it| is_said(it) && it.effect != directive.effect)
        {
            return Err(format!("two attributes say different things about `{name}`"));
        }
        if proves(&directive) && found.iter().any(proves) {
            return Err("a harness takes one `proof_for_contract` at most".to_owned());
        }
        if let (Effect::Contract(_), &Target::Instance { symbol, tracks_caller: false, .. }) =
            (directive.effect, &directive.target)
            && program.function(symbol).is_ok_and(|body| !has_contract(program, &body))
        {
            return Err(lacks_contract(name));
        }
        found.push(directive);
    }
    found.sort_by_key(|it| it.effect == Effect::Unstubbed);
    Ok(found)
}

fn decode(
    program: &mut dyn Program,
    harness: SymbolId,
    body: &Function,
    marker: &str,
    arguments: &[Operand],
) -> Option<Directive> {
    let constant = |operand: &Operand| match operand.kind() {
        OperandKind::Const(id) => Some(&body.constants[id.index()]),
        OperandKind::Reg(_) => None,
    };
    let arguments: Vec<&Constant> = arguments.iter().map(constant).collect::<Option<_>>()?;
    let (&Constant::Address { symbol, offset: 0 }, rest) = (*arguments.first()?, &arguments[1..])
    else {
        return None;
    };
    let role = match marker.starts_with("proof_for_contract") {
        true => ContractRole::Checked,
        false => ContractRole::Used,
    };
    let instance = |program: &dyn Program| {
        let name = &program.symbol(symbol).name;
        let behind_shim = name.rsplit_once(POINTER_SHIM).map(|(name, _)| name);
        let tracks_caller = behind_shim.is_some();
        Target::Instance { symbol, name: behind_shim.unwrap_or(name).to_owned(), tracks_caller }
    };
    let (target, effect) = match *rest {
        [] => (instance(program), Effect::Contract(role)),
        [&Constant::Address { symbol: fake, offset: 0 }] => {
            (instance(program), Effect::Stub { fake })
        }
        [Constant::Bits { .. }, ref others @ ..] if marker.ends_with("_at_path") => {
            let text = String::from_utf8_lossy(&program.data(symbol).ok()?.bytes).into_owned();
            let effect = match *others {
                [&Constant::Address { symbol: fake, offset: 0 }] => Effect::Stub { fake },
                [] if marker.starts_with("unstubbed") => Effect::Unstubbed,
                [] => Effect::Contract(role),
                _ => return None,
            };
            let path = match effect {
                Effect::Stub { .. } => paths::rooted(&text, &program.symbol(harness).name),
                _ => paths::tidy(&text),
            };
            (Target::Path(path), effect)
        }
        _ => return None,
    };
    Some(Directive { target, effect })
}

/// What calls the function with all arguments, as a harness would.
pub(crate) fn proof_alone(program: &mut dyn Program, symbol: SymbolId) -> Option<SymbolId> {
    let function = program.function(symbol).ok()?;
    let marker =
        function.code.iter().find(|inst| callee_name(program, inst).starts_with(PROOF_ALONE))?;
    let Inst::Call(call) = marker else { return None };
    let OperandKind::Const(last) = call.args.last()?.kind() else { return None };
    let Constant::Address { symbol, offset: 0 } = function.constants[last.index()] else {
        return None;
    };
    Some(symbol)
}

/// Whether the function only finds out if a call is among those that such a proof covers.
pub(crate) fn is_of_coverage(function: &str) -> bool {
    function.starts_with("membound::contract::alone::covered::<")
}

/// Whether it only finds out if a call by contract could write all that the body has left.
pub(crate) fn is_of_written_values(function: &str) -> bool {
    function.starts_with("membound::contract::region::require_valid_bytes::<")
}

pub fn has_contract(program: &dyn Program, function: &Function) -> bool {
    function.code.iter().any(|inst| callee_name(program, inst) == CONTRACT_APPLIES)
}

pub(crate) fn lacks_contract(name: &str) -> String {
    format!("`{name}` has no contract: give it `requires`, `ensures`, `modifies` or `frees`")
}

/// Empty unless it is a direct call.
pub(crate) fn callee_name<'p>(program: &'p dyn Program, inst: &Inst) -> &'p str {
    match inst {
        Inst::Call(call) => match call.callee {
            Callee::Direct(symbol) => &program.symbol(symbol).name,
            Callee::Indirect(_) => "",
        },
        _ => "",
    }
}
