//! Finds a type by its name. Debug info has no list of types: each hangs on a function or variable.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{blocks, instructions};
use crate::ffi::{Opcode, Session, Shape, SourceFunction, SourceType, Value};
use crate::mir::text;
use crate::std_items::is_std;

/// Reading a function's body takes time, and the first few that name a type will have it.
const MOST_FUNCTIONS: usize = 16;

/// By their simplified names.
pub(super) struct Catalogue(FxHashMap<String, Vec<SourceType>>);

/// Where the name of a type is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// It leaves out the crate that it is of, and may name a type by a public path, or by none.
    Mir,
    DebugInfo,
}

/// The path to the type, or to the one that pointers lead to from it.
fn path_in(ty: &str) -> Option<&str> {
    let is_path = |path: &&str| path.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
    let name = text::innermost_pointee(ty).split('<').next()?;
    name.rsplit_once("::").map(|(path, _)| path).filter(is_path)
}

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
pub(super) fn spelling(ty: SourceType) -> String {
    match (ty.shape(), ty.base()) {
        (Shape::Array, Some(element)) => {
            format!("[{};{}]", spelling(element), ty.length().unwrap_or_default())
        }
        _ => text::simplify(&ty.name()),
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
        let near = Catalogue::around(session, function, variables).find(ty, Naming::Mir);
        near.or_else(|| Catalogue::mentioning(session, function, ty)?.find(ty, Naming::Mir))
    })
}

impl Catalogue {
    /// From the variables and the signature of a function, and the signatures of its callees.
    pub fn around(
        session: &Session,
        function: Value,
        variables: impl Iterator<Item = SourceType>,
    ) -> Catalogue {
        let code = blocks(function).flat_map(instructions);
        let calls = code.filter(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke));
        let functions = calls.map(|call| call.callee()).chain([function]);
        let described = functions.filter_map(|function| describe(session, function));
        Catalogue::reached_from(described.flat_map(types_of).chain(variables).collect())
    }

    /// From the functions in the same module that have the type in their names, as its methods do.
    pub fn mentioning(session: &Session, function: Value, ty: &str) -> Option<Catalogue> {
        let name = ty.split('<').next()?.rsplit("::").next()?;
        name.chars().all(|c| c.is_alphanumeric() || c == '_').then_some(())?;
        // A symbol has the length of each identifier before it.
        let mangled = format!("{}{name}", name.len());
        let all =
            std::iter::successors(function.module().first_function(), |it| it.next_function());
        let functions = all.filter(|it| !it.is_declaration() && it.name().contains(&mangled));
        let described = functions.take(MOST_FUNCTIONS).filter_map(|it| describe(session, it));
        Some(Catalogue::reached_from(described.flat_map(types_of).collect()))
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
    pub fn find(&self, ty: &str, naming: Naming) -> Option<SourceType> {
        let namesakes = self.0.get(&text::simplify(ty))?;
        let is_pointer = text::pointee(ty).is_some();
        let scope_of = |it: &SourceType| match is_pointer {
            true => path_in(&it.name()).unwrap_or_default().to_owned(),
            false => it.scope(),
        };
        let is_meant = |it: &&SourceType| match (path_in(ty), scope_of(it)) {
            (Some(path), scope) if naming == Naming::DebugInfo => scope == path,
            (Some(path), scope) if is_std(path) => is_std(&scope),
            (Some(path), scope) => {
                scope.ends_with(path) || scope.split(':').next() == path.split(':').next()
            }
            (None, scope) => namesakes.len() == 1 || !scope.contains("::"),
        };
        let mut meant = namesakes.iter().filter(is_meant);
        meant.next().filter(|_| meant.next().is_none()).copied()
    }
}
