//! What attributes and metadata promise of a value.

use std::rc::Rc;

use membound_ir::{Align, Constant, Passing, Promises};
use membound_ops::Signedness;
use rustc_hash::FxHashMap;

use crate::constants;
use crate::ffi::{Attribute, DataLayout, Session, Value};

/// The attributes of a parameter, argument or result.
#[derive(Clone)]
pub(crate) struct Traits {
    pub promises: Promises,
    pub passing: Passing,
    /// `nofpclass`, with the bits of `llvm.is.fpclass`.
    pub excluded_classes: u64,
    pub is_exclusive: bool,
    pub is_read_only: bool,
    pub extension: Option<Signedness>,
}

/// The attributes of a function.
pub(crate) struct Declared {
    pub result: Traits,
    pub params: Vec<Traits>,
    pub never_unwinds: bool,
}

/// What the attributes and the metadata of these names have in common.
#[derive(Clone, Copy)]
enum Kind {
    Defined,
    NonNull,
    Align,
    Dereferenceable,
    DereferenceableOrNull,
    Range,
}

const KINDS: [(&str, Kind); 6] = [
    ("noundef", Kind::Defined),
    ("nonnull", Kind::NonNull),
    ("align", Kind::Align),
    ("dereferenceable", Kind::Dereferenceable),
    ("dereferenceable_or_null", Kind::DereferenceableOrNull),
    ("range", Kind::Range),
];

type Ranges = Vec<(u128, u128)>;

pub(crate) struct Attributes {
    attribute_kinds: [(u32, Kind); 6],
    metadata_kinds: [(u32, Kind); 6],
    by_value: u32,
    result: u32,
    no_unwind: u32,
    no_class: u32,
    no_alias: u32,
    read_only: u32,
    extensions: [(u32, Signedness); 2],
    ranges: FxHashMap<Attribute, Ranges>,
    functions: FxHashMap<Value, Rc<Declared>>,
}

impl Attributes {
    pub const RESULT: u32 = 0;

    pub fn new(session: &Session) -> Attributes {
        Attributes {
            attribute_kinds: KINDS.map(|(name, kind)| (session.attribute_kind(name), kind)),
            metadata_kinds: KINDS.map(|(name, kind)| (session.metadata_kind(name), kind)),
            by_value: session.attribute_kind("byval"),
            result: session.attribute_kind("sret"),
            no_unwind: session.attribute_kind("nounwind"),
            no_class: session.attribute_kind("nofpclass"),
            no_alias: session.attribute_kind("noalias"),
            read_only: session.attribute_kind("readonly"),
            extensions: [("signext", Signedness::Signed), ("zeroext", Signedness::Unsigned)]
                .map(|(name, signedness)| (session.attribute_kind(name), signedness)),
            ranges: FxHashMap::default(),
            functions: FxHashMap::default(),
        }
    }

    pub fn never_unwinds(&self, function_or_call: Value) -> bool {
        function_or_call.has_function_attribute(self.no_unwind)
    }

    pub fn of_function(
        &mut self,
        session: &Session,
        data: &DataLayout,
        function: Value,
    ) -> Rc<Declared> {
        if let Some(declared) = self.functions.get(&function) {
            return declared.clone();
        }
        let params = 1..=function.value_type().param_count();
        let declared = Rc::new(Declared {
            result: self.at(session, data, function, Self::RESULT),
            params: params.map(|index| self.at(session, data, function, index)).collect(),
            never_unwinds: self.never_unwinds(function),
        });
        self.functions.insert(function, declared.clone());
        declared
    }

    /// Of a function or call. Parameters are counted from one.
    pub fn at(
        &mut self,
        session: &Session,
        data: &DataLayout,
        holder: Value,
        index: u32,
    ) -> Traits {
        let mut traits = Traits {
            promises: Promises::default(),
            passing: Passing::Direct,
            excluded_classes: 0,
            is_exclusive: false,
            is_read_only: false,
            extension: None,
        };
        for attribute in holder.attributes(index).into_iter().filter(|a| !a.is_string()) {
            let id = attribute.kind();
            if id == self.by_value {
                traits.passing = Passing::ByValue(data.size(attribute.ty()));
            } else if id == self.result {
                traits.passing = Passing::Result(data.size(attribute.ty()));
            } else if id == self.no_alias {
                traits.is_exclusive = true;
            } else if id == self.read_only {
                traits.is_read_only = true;
            } else if let Some(extension) = self.extensions.iter().find(|it| it.0 == id) {
                traits.extension = Some(extension.1);
            } else if id == self.no_class {
                traits.excluded_classes = attribute.number();
            } else if let Some(&(_, kind)) = self.attribute_kinds.iter().find(|kind| kind.0 == id) {
                let ranges = || {
                    let read =
                        || parse_range(&session.attribute_text(attribute)).into_iter().collect();
                    self.ranges.entry(attribute).or_insert_with(read).clone()
                };
                add(&mut traits.promises, kind, || attribute.number(), ranges);
            }
        }
        traits
    }

    pub fn of_load(&self, load: Value) -> Promises {
        let mut promises = Promises::default();
        for &(id, kind) in &self.metadata_kinds {
            let Some(node) = load.metadata(id) else { continue };
            let numbers = || {
                let number = |n: Value| constants::integer(n, n.ty().int_width()?)?.as_int();
                let numbers = node.node_operands().into_iter().map(|n| number(n?));
                numbers.collect::<Option<Vec<_>>>().unwrap_or_default()
            };
            let ranges = || numbers().chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
            add(&mut promises, kind, || numbers().first().map_or(0, |&n| n as u64), ranges);
        }
        promises
    }
}

fn add(
    promises: &mut Promises,
    kind: Kind,
    number: impl FnOnce() -> u64,
    ranges: impl FnOnce() -> Ranges,
) {
    match kind {
        Kind::Defined => promises.defined = true,
        Kind::NonNull => promises.non_null = true,
        Kind::Align => promises.align = Align::from_bytes(number()),
        Kind::Range => promises.ranges = ranges(),
        // The language reference has both imply `noundef`.
        Kind::Dereferenceable | Kind::DereferenceableOrNull => {
            promises.defined = true;
            promises.non_null |= matches!(kind, Kind::Dereferenceable);
            promises.dereferenceable = promises.dereferenceable.max(number());
        }
    }
}

/// Finds `range(iN low, high)`. A range from zero to zero is empty, and marks a dead value.
fn parse_range(text: &str) -> Option<(u128, u128)> {
    let (inside, _) = text.split_once("range(i")?.1.split_once(')')?;
    let (width, bounds) = inside.split_once(' ')?;
    let (low, high) = bounds.split_once(", ")?;
    let bound = |text| {
        constants::from_decimal(text, width.parse().ok()?).as_ref().and_then(Constant::as_int)
    };
    Some((bound(low)?, bound(high)?)).filter(|(low, high)| low != high)
}
