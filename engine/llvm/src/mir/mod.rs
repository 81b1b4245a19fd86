//! The MIR that rustc prints beside a crate's bitcode.
//!
//! Much of what is undefined in Rust compiles to a plain move or to nothing: a transmute, a
//! reference made from a raw pointer, a place that is only named. The MIR says where those are. It
//! has no layouts and is generic, so types stay text here. Whatever is not understood is left out.

mod externs;
mod listing;
mod parse;
mod paths;
mod symbols;
pub(crate) mod text;

pub(crate) use self::externs::Extern;
pub(crate) use self::listing::Listing;
pub use self::paths::add_paths;
pub(crate) use self::symbols::{Definition, crate_id};

/// The `N` of `_N`. Zero is the result, and the parameters follow.
pub(crate) type Local = usize;

/// With a number after it, the name of a coroutine's variant.
pub(crate) const STATE: &str = "variant#";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub parameters: usize,
    pub locals: Vec<Declaration>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Declaration {
    pub ty: String,
    /// Absent for a temporary.
    pub name: Option<String>,
    /// Whether some assignment to it is a move, as opposed to a copy.
    pub is_moved_to: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Block {
    pub statements: Vec<Statement>,
    /// The one block that follows, unless this one chooses among several or ends the function.
    pub next: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Statement {
    pub action: Action,
    /// The line and column, if the statement is written in the body's own file.
    pub position: Option<(u32, u32)>,
    /// The same in any file. Debug info has it too, unless that is a macro of another crate.
    pub origin: Option<(u32, u32)>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Action {
    Assign(Place, Source),
    StorageLive(Local),
    StorageDead(Local),
    /// The place is computed and not accessed, as in `let _ = place`.
    Mention(Place),
    Drop(Place),
    /// Its result is assigned by a statement of its own, which follows.
    Call(Call),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Call {
    /// The last segment of the callee's path. Empty for a call through a pointer.
    pub function: String,
    pub is_unsafe: bool,
    /// The arguments that are not constants.
    pub arguments: Vec<Place>,
    pub destination: Option<Local>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Source {
    Read(Place),
    Reference(Place),
    RawPointer(Place),
    Discriminant(Place),
    Cast(Cast, Operand),
    /// The fields of a tuple, struct, variant or array. An operator has the same form.
    Aggregate(Vec<Operand>),
    Literal(Literal),
    /// Any other constant.
    Constant,
    /// The result of the call that ends this block.
    ResultOf(usize),
    Other,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Operand {
    Place(Place),
    Literal(Literal),
    OtherConstant,
}

/// An integer.
#[derive(Debug, PartialEq)]
pub(crate) struct Literal {
    pub bits: u128,
    pub ty: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cast {
    Transmute,
    /// From the field of a box to the raw pointer through which it is followed.
    BoxToPointer,
    Pointer,
    Integer,
    Unsize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub local: Local,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Deref,
    Field {
        index: usize,
        ty: String,
    },
    Variant(String),
    /// The element that a local names. A pattern names an element or a range without one.
    Index(Option<Local>),
}

impl From<Local> for Place {
    fn from(local: Local) -> Place {
        Place { local, steps: Vec::new() }
    }
}

impl Place {
    /// The local, if the place is all of it.
    pub fn as_local(&self) -> Option<Local> {
        self.steps.is_empty().then_some(self.local)
    }

    /// Whether it is all of a local, or of what was one until a coroutine had to keep it.
    pub fn is_local_or_kept(&self) -> bool {
        match &self.steps[..] {
            [] => true,
            [Step::Deref, Step::Variant(name), Step::Field { .. }] => name.starts_with(STATE),
            _ => false,
        }
    }

    /// rustc gives each pointer that is followed a local, so only the first step can do so.
    pub fn is_indirect(&self) -> bool {
        self.steps.first() == Some(&Step::Deref)
    }
}

impl Operand {
    pub fn as_local(&self) -> Option<Local> {
        match self {
            Operand::Place(place) => place.as_local(),
            _ => None,
        }
    }
}

impl Source {
    /// Those that are all of the value, or all of one of its fields.
    pub fn whole_locals(&self) -> Vec<Local> {
        match self {
            Source::Read(place) => Vec::from_iter(place.as_local()),
            Source::Cast(_, from) => Vec::from_iter(from.as_local()),
            Source::Aggregate(fields) => fields.iter().filter_map(Operand::as_local).collect(),
            _ => Vec::new(),
        }
    }
}

impl Body {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// By its block and its index there.
    pub fn statement(&self, (block, index): (usize, usize)) -> &Statement {
        &self.blocks[block].statements[index]
    }

    pub fn call_ending(&self, block: usize) -> Option<&Call> {
        let mut actions = self.blocks.get(block)?.statements.iter().rev().map(|it| &it.action);
        actions.find_map(|it| if let Action::Call(call) = it { Some(call) } else { None })
    }

    pub fn type_of(&self, local: Local) -> &str {
        self.locals.get(local).map_or("", |declaration| &declaration.ty)
    }

    pub fn type_of_place<'a>(&'a self, place: &'a Place) -> &'a str {
        let ty = place.steps.iter().try_fold(self.type_of(place.local), |outer, step| match step {
            Step::Deref => text::pointee(outer),
            Step::Field { ty, .. } => Some(ty.as_str()),
            Step::Variant(_) => Some(outer),
            Step::Index(_) => Some(text::element(outer)?.0),
        });
        ty.unwrap_or_default()
    }

    pub fn name_of(&self, local: Local) -> Option<&str> {
        self.locals.get(local)?.name.as_deref()
    }

    pub fn is_moved_temporary(&self, local: Local) -> bool {
        self.locals.get(local).is_some_and(|it| it.is_moved_to && it.name.is_none())
    }

    /// Whether the address of the local or of a part of it is taken.
    pub fn is_borrowed(&self, local: Local) -> bool {
        self.statements().any(|statement| match &statement.action {
            Action::Assign(_, Source::Reference(place) | Source::RawPointer(place)) => {
                place.local == local && !place.is_indirect()
            }
            _ => false,
        })
    }
}
