//! From rustc's debug info to value types.

use std::rc::Rc;

use membound_ir::std_name::BOX;
use rustc_hash::FxHashMap;

use super::{Contents, Enum, Field, Kind, Pointer, Role, Tail, Target, ValueType};
use crate::ffi::{Shape, SourceType};
use crate::mir::text;
use crate::std_items::{self, TypeRule};

#[derive(Default)]
pub(crate) struct ValueTypes(FxHashMap<SourceType, Rc<ValueType>>);

impl ValueTypes {
    pub fn of(&mut self, ty: SourceType) -> Rc<ValueType> {
        if let Some(known) = self.0.get(&ty) {
            return known.clone();
        }
        let described = ValueType::new(ty.size(), self.kind(ty).unwrap_or(Kind::Anything));
        self.0.entry(ty).or_insert(described).clone()
    }

    pub fn contents_of(&mut self, target: &Target) -> Option<Rc<ValueType>> {
        Some(match target.contents.as_ref()? {
            Contents::Named(ty) => self.of(*ty),
            Contents::Described(ty) => ty.clone(),
        })
    }

    fn kind(&mut self, ty: SourceType) -> Option<Kind> {
        let name = ty.name();
        Some(match ty.shape() {
            Shape::Primitive => Kind::of_primitive(&name, ty.size()),
            Shape::Enumeration => Kind::Number(ranges_of(ty.enumerators()?, ty.size())),
            // A function item is described as a pointer without bytes.
            Shape::Pointer if ty.size() == 0 => Kind::Struct(Vec::new()),
            Shape::Pointer => Kind::Pointer(Pointer { role: role(&name), target: Target::of(ty)? }),
            Shape::Array => {
                let (element, count) = (self.of(ty.base()?), ty.length()?);
                // An enum without fields is described as its tag, however far it is aligned.
                let stride = ty.size().checked_div(count).filter(|&it| it > element.size);
                Kind::Array(stride.map_or(element.clone(), |it| element.padded_to(it)), count)
            }
            Shape::Struct if is_wide_pointer(ty) => {
                Kind::Pointer(Pointer { role: role(&name), target: Target::of(ty)? })
            }
            Shape::Struct => self.structure(ty, &name)?,
            Shape::Union if rule_for(ty, &name) == Some(TypeRule::Anything) => Kind::Anything,
            Shape::Union => Kind::Union(self.fields(ty)?),
            Shape::Variants | Shape::Other => return None,
        })
    }

    fn fields(&mut self, ty: SourceType) -> Option<Vec<Field>> {
        let field = |member: SourceType| {
            Some(Field { offset: member.offset(), ty: self.of(member.base()?) })
        };
        ty.members().into_iter().map(field).collect()
    }

    fn structure(&mut self, ty: SourceType, name: &str) -> Option<Kind> {
        // The variables that a coroutine keeps may have been moved out.
        if name.starts_with('{') && !name.starts_with("{closure") {
            return None;
        }
        if let [variants] = ty.members()[..]
            && variants.shape() == Shape::Variants
        {
            return self.variants(variants);
        }
        let (fields, size) = (self.fields(ty)?, ty.size());
        let all_ones = u128::MAX.checked_shr(128 - 8 * size.min(16) as u32).unwrap_or(0);
        Some(match rule_for(ty, name) {
            None => Kind::Struct(fields),
            Some(TypeRule::Anything) => Kind::Anything,
            Some(TypeRule::MayDangle) => Kind::MayDangle(fields),
            Some(TypeRule::NonZero) => Kind::Number(vec![(1, 0)]),
            Some(TypeRule::NonZeroChar) => Kind::Number(characters_from(1)),
            Some(TypeRule::NotAllOnes) => Kind::Number(vec![(0, all_ones)]),
            Some(TypeRule::NoHighBit) => Kind::Number(vec![(0, all_ones / 2 + 1)]),
            Some(TypeRule::Below(end)) => Kind::Number(vec![(0, end)]),
            Some(TypeRule::NonNull) => {
                let target = fields.first()?.ty.first_pointer()?.1.target.clone();
                Kind::Pointer(Pointer { role: Role::NonNull, target })
            }
            Some(TypeRule::String) => {
                let (vector, bytes) = (*ty.members().first()?, fields.first()?);
                let mut members = vector.base()?.members().into_iter();
                let length = members.find(|member| member.name() == std_items::VEC_LENGTH)?;
                let start = bytes.offset + bytes.ty.first_pointer()?.0;
                Kind::Text { start, length: bytes.offset + length.offset(), fields }
            }
        })
    }

    fn variants(&mut self, all: SourceType) -> Option<Kind> {
        let mut variants = Vec::new();
        for variant in all.members() {
            let fields = self.fields(variant.base()?)?;
            // The layout may have no room for the others, and then their tags mean nothing.
            if fields.iter().all(|field| field.ty.is_inhabited()) {
                variants.push((variant.tag_value(), fields));
            }
        }
        Some(match (all.tag(), variants.len()) {
            (_, 0) => Kind::Never,
            (None, 1) => Kind::Struct(variants.pop()?.1),
            (None, _) => return None,
            (Some(tag), _) => Kind::Enum(Enum { tag: (tag.offset(), tag.size()), variants }),
        })
    }
}

impl Kind {
    pub fn of_primitive(name: &str, size: u64) -> Kind {
        match name {
            "!" => Kind::Never,
            "bool" => Kind::Number(vec![(0, 2)]),
            "char" => Kind::Number(characters_from(0)),
            _ if size == 0 => Kind::Struct(Vec::new()),
            _ => Kind::Number(Vec::new()),
        }
    }
}

impl Enum {
    /// The values that the tag may have. None are listed if a variant takes all that are left.
    pub fn tag_ranges(&self) -> Vec<(u128, u128)> {
        let values: Option<Vec<_>> = self.variants.iter().map(|(value, _)| *value).collect();
        values.map(|values| ranges_of(values, self.tag.1)).unwrap_or_default()
    }
}

/// Unicode's scalar values, which leave out the surrogates.
fn characters_from(first: u128) -> Vec<(u128, u128)> {
    vec![(first, 0xD800), (0xE000, 0x11_0000)]
}

fn ranges_of(mut values: Vec<u128>, size: u64) -> Vec<(u128, u128)> {
    let mask = u128::MAX >> (128 - 8 * size.clamp(1, 16));
    values.iter_mut().for_each(|value| *value &= mask);
    values.sort_unstable();
    let runs = values.chunk_by(|a, b| b - a <= 1);
    let ranges = runs.map(|run| (run[0], run[run.len() - 1].wrapping_add(1) & mask));
    // A range that ends where it starts has every value.
    ranges.filter(|(first, end)| first != end).collect()
}

fn rule_for(ty: SourceType, name: &str) -> Option<TypeRule> {
    std_items::type_rule(name.split('<').next()?, || ty.scope())
}

/// A pointer within another type has no name.
fn role(name: &str) -> Role {
    match name {
        _ if name.starts_with('&') => Role::Reference,
        _ if BOX.matches(name) => Role::Box,
        _ if name.is_empty() || name.starts_with('*') => Role::Raw,
        _ => Role::Function,
    }
}

fn is_wide_pointer(ty: SourceType) -> bool {
    let name = ty.name();
    name.starts_with(['&', '*']) || BOX.matches(&name)
}

impl Target {
    pub fn sized(ty: SourceType, word: u64) -> Target {
        // That of a number is not recorded. No target asks less than its size or a word.
        let is_number = ty.shape() == Shape::Primitive;
        Target {
            size: ty.size(),
            align: if is_number { ty.size().min(word) } else { ty.align() },
            tail: None,
            contents: Some(Contents::Named(ty)),
        }
    }

    /// Of a thin or a wide pointer.
    fn of(pointer: SourceType) -> Option<Target> {
        if pointer.shape() == Shape::Pointer {
            return Some(
                pointer.base().map(|ty| Target::sized(ty, pointer.size())).unwrap_or_default(),
            );
        }
        let [data, extra] = pointer.members()[..] else { return None };
        let (referent, name) = (data.base()?.base()?, pointer.name());
        let boxed = || text::split(BOX.argument(&name)?, b',').next();
        let written = text::pointee(&name).or_else(boxed)?;
        if extra.name() == "vtable" {
            let vtable_size = extra.base()?.base()?.size();
            // A packed struct cannot drop its tail, and nothing else tells that it is packed.
            let inner = last_members(referent).filter_map(SourceType::base);
            let structs = [referent].into_iter().chain(inner);
            let may_be_packed = structs
                .skip_while(|it| std_items::is_std(&it.scope()))
                .any(|it| rule_for(it, &it.name()) == Some(TypeRule::MayDangle));
            let tail = Tail::Object { principal: principal(written), vtable_size, may_be_packed };
            let size = last_members(referent).map(SourceType::offset).sum();
            return Some(Target {
                size,
                align: referent.align(),
                tail: Some(tail),
                contents: None,
            });
        }
        if written == "str" {
            return Some(Target { tail: Some(Tail::Str), ..Target::default() });
        }
        // The pointer is described as one to an element.
        if written.starts_with('[') {
            let tail = Some(Tail::Slice(referent.size()));
            return Some(Target { size: 0, tail, ..Target::sized(referent, data.size()) });
        }
        let size = last_members(referent).map(SourceType::offset).sum();
        let element = last_members(referent).last().and_then(element_of);
        let tail = Some(Tail::Slice(element.map_or(0, SourceType::size)));
        Some(Target { size, align: referent.align(), tail, contents: None })
    }
}

/// The last member of a struct, the last of that, and so on to the slice or object that ends them all.
fn last_members(ty: SourceType) -> impl Iterator<Item = SourceType> {
    let last_of = |ty: SourceType| (ty.shape() == Shape::Struct).then(|| ty.members().pop())?;
    std::iter::successors(last_of(ty), move |&member| {
        element_of(member).is_none().then(|| last_of(member.base()?))?
    })
}

/// A member that is a slice has no size. Its type is an array without a length, or in Rust 1.95 one element.
fn element_of(member: SourceType) -> Option<SourceType> {
    let ty = member.base().filter(|_| member.size() == 0)?;
    if ty.shape() == Shape::Array && ty.length() == Some(u64::MAX) {
        return ty.base();
    }
    (ty.size() > 0).then_some(ty)
}

/// Of `dyn A` or `(dyn A + Send)`. None for any other type.
fn principal(object: &str) -> Option<Option<String>> {
    let bare = object.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(object);
    let first = text::split(bare.strip_prefix("dyn ")?, b'+').next()?;
    Some((!std_items::is_auto_trait(first)).then(|| first.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_values_share_a_range() {
        assert_eq!(ranges_of(vec![4, 0, u128::MAX, 1], 1), [(0, 2), (4, 5), (255, 0)]);
        assert_eq!(ranges_of((0..256).collect(), 1), []);
    }

    #[test]
    fn auto_traits_are_not_principal() {
        assert_eq!(principal("(dyn a::B<u8> + core::marker::Send)"), Some(Some("a::B<u8>".into())));
        assert_eq!(principal("dyn core::marker::Send"), Some(None));
        assert_eq!(principal("a::Tail<dyn a::B>"), None);
    }
}
