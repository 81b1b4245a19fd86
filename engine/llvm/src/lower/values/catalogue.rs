//! Finds a type by its name. Debug info lists only plain enums: other types hang on a function or variable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{blocks, instructions};
use super::spellings::Spellings;
use crate::ffi::{Opcode, Session, Shape, SourceFunction, SourceType, Value};
use crate::mir::text;

/// Reading a function's body takes time, and the first few that name a type will have it.
const MOST_FUNCTIONS: usize = 16;

/// By their simplified names.
pub(super) struct Catalogue(FxHashMap<String, Vec<SourceType>>);

/// Reads the function's body if it has one, as its debug info comes with that.
pub(super) fn describe(session: &Session, function: Value) -> Option<SourceFunction> {
    function.is_function().then(|| session.materialize(function))?.ok()?;
    session.source_function(function)
}

fn types_of(function: SourceFunction) -> impl Iterator<Item = SourceType> {
    let parameters = function.type_parameters().into_iter().map(|(_, ty)| ty);
    function.signature().into_iter().chain(parameters).flatten()
}

pub(super) fn variants_of(ty: SourceType) -> Vec<SourceType> {
    let parts = ty.members().into_iter().filter(|member| member.shape() == Shape::Variants);
    parts.flat_map(SourceType::members).collect()
}

/// The type's name, simplified. Debug info gives an array none.
fn spelling(ty: SourceType) -> String {
    match (ty.shape(), ty.base()) {
        (Shape::Array, Some(element)) => {
            format!("[{};{}]", spelling(element), ty.length().unwrap_or_default())
        }
        _ => text::simplify(&ty.name()),
    }
}

fn full_name(ty: SourceType) -> String {
    match (ty.shape(), ty.base(), ty.scope()) {
        (Shape::Array, Some(element), _) => full_name(element),
        (.., scope) if scope.is_empty() => ty.name(),
        (.., scope) => format!("{scope}::{}", ty.name()),
    }
}

/// Looks in the functions that use a global. That reads all of its module, as only a function that has
/// been read counts as a user.
pub(crate) fn type_near_uses(session: &Session, global: Value, ty: &str) -> Option<SourceType> {
    let all = std::iter::successors(global.module().first_function(), |it| it.next_function());
    all.for_each(|function| drop(session.materialize(function)));
    let users = global.users().filter(|user| user.is_instruction());
    let functions: Vec<Value> = users.map(|user| user.block().function()).collect();
    functions.into_iter().find_map(|function| {
        let code = blocks(function).flat_map(instructions);
        let variables =
            code.flat_map(|inst| session.variables_before(inst)).filter_map(|it| it.ty());
        let own_crate = session.source_function(function)?.crate_name()?;
        let spellings = Spellings::new(own_crate, Vec::new(), Vec::new());
        let near = Catalogue::around(session, function, variables).find(ty, &spellings);
        near.or_else(|| Catalogue::mentioning(session, function, ty)?.find(ty, &spellings))
    })
}

impl Catalogue {
    /// From the variables and the signature of a function, the signatures of its callees, and its statics.
    pub fn around(
        session: &Session,
        function: Value,
        variables: impl Iterator<Item = SourceType>,
    ) -> Catalogue {
        let code = || blocks(function).flat_map(instructions);
        // rustc compares the address of one that is written with zero.
        let compared = code().filter(|it| it.opcode() == Opcode::ICmp).map(|it| it.operand(0));
        let addresses = compared.filter(|it| it.operation() == Opcode::PtrToInt);
        let statics = addresses.map(|it| it.operand(0)).filter(|it| it.is_variable());
        let variables = variables.chain(statics.filter_map(|it| session.type_of_global(it)));
        let calls = code().filter(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke));
        let functions = calls.map(|call| call.callee()).chain([function]);
        let described = functions.filter_map(|function| describe(session, function));
        Catalogue::reached_from(described.flat_map(types_of).chain(variables).collect())
    }

    /// From the functions in the same module that have the type in their names, as its methods do, and
    /// from the module's list of enums.
    pub fn mentioning(session: &Session, function: Value, ty: &str) -> Option<Catalogue> {
        let name = ty.split('<').next()?.rsplit("::").next()?;
        name.chars().all(|c| c.is_alphanumeric() || c == '_').then_some(())?;
        // A symbol has the length of each identifier before it.
        let mangled = format!("{}{name}", name.len());
        let all =
            std::iter::successors(function.module().first_function(), |it| it.next_function());
        let functions = all.filter(|it| !it.is_declaration() && it.name().contains(&mangled));
        let described = functions.take(MOST_FUNCTIONS).filter_map(|it| describe(session, it));
        let enums =
            session.source_function(function)?.enums_of_module().filter(|it| it.name() == name);
        Some(Catalogue::reached_from(described.flat_map(types_of).chain(enums).collect()))
    }

    fn reached_from(mut pending: Vec<SourceType>) -> Catalogue {
        let (mut seen, mut found) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            found.entry(spelling(ty)).or_default().push(ty);
            match ty.shape() {
                Shape::Pointer | Shape::Array => pending.extend(ty.base()),
                Shape::Struct | Shape::Union => {
                    let variants = variants_of(ty).into_iter().filter_map(SourceType::base);
                    let members = variants.flat_map(SourceType::members).chain(ty.members());
                    pending.extend(members.filter_map(SourceType::base));
                }
                _ => {}
            }
        }
        Catalogue(found)
    }

    /// None if several may be meant.
    pub fn find(&self, ty: &str, spellings: &Spellings) -> Option<SourceType> {
        let namesakes = self.0.get(&text::simplify(ty))?.iter();
        let mut meant: Vec<_> =
            namesakes.filter(|&&it| spellings.agree(ty, &full_name(it))).collect();
        if meant.len() > 1 {
            meant.retain(|&&it| spellings.are_same(ty, &full_name(it)));
        }
        meant.pop().filter(|_| meant.is_empty()).copied()
    }
}
