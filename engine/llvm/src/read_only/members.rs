//! The bytes of a C variable that belong to `const` members.

use membound_ir::Ranges;

use crate::ffi::{Module, Shape, SourceType};

/// C++ has none, as it may construct a new object in the place of an old one.
pub(crate) fn constant_members(ty: SourceType, module: Module) -> Vec<Ranges> {
    let ranges = constant_bytes(ty);
    if !ranges.is_empty() && module.is_cxx() { Vec::new() } else { ranges }
}

fn constant_bytes(ty: SourceType) -> Vec<Ranges> {
    let whole = ty.plain();
    let of_member = |member: SourceType| {
        let inner = member.base().filter(|_| member.is_field()).map(constant_bytes);
        inner.into_iter().flatten().map(move |it| moved(it, member.offset()))
    };
    match whole.shape() {
        _ if whole.size() == 0 => Vec::new(),
        _ if ty.is_const() => vec![Ranges::one(0, whole.size())],
        Shape::Struct => {
            let members = whole.members();
            joined(members.iter().copied().flat_map(of_member).chain(constant_bit_fields(&members)))
        }
        // The others may be written through a member that is not `const` there.
        Shape::Union => {
            let members = whole.members().into_iter().map(|it| of_member(it).collect());
            members.reduce(common).unwrap_or_default()
        }
        Shape::Array => {
            let Some(element) = whole.base().filter(|it| it.plain().size() > 0) else {
                return Vec::new();
            };
            let stride = element.plain().size();
            let each = constant_bytes(element).into_iter();
            each.flat_map(|it| repeated(it, stride, whole.size() / stride)).collect()
        }
        _ => Vec::new(),
    }
}

/// A write to a bit-field rewrites its neighbours, so a row of them counts only if all are `const`.
fn constant_bit_fields(members: &[SourceType]) -> impl Iterator<Item = Ranges> {
    let rows = members.split(|member| member.bytes_of_bit_field().is_none());
    let is_const = |member: &SourceType| member.base().is_some_and(SourceType::is_const);
    rows.filter(move |row| row.iter().all(is_const)).filter_map(|row| {
        let (first, last) = (row.first()?.bytes_of_bit_field()?, row.last()?.bytes_of_bit_field()?);
        (first.start < last.end).then(|| Ranges::one(first.start, last.end - first.start))
    })
}

fn moved(ranges: Ranges, by: u64) -> Ranges {
    Ranges { start: ranges.start + by, ..ranges }
}

fn joined(parts: impl Iterator<Item = Ranges>) -> Vec<Ranges> {
    let mut all: Vec<Ranges> = Vec::new();
    for part in parts {
        match all.last_mut() {
            Some(last) if (last.count, part.count) == (1, 1) && last.end() == part.start => {
                *last = Ranges::one(last.start, last.len + part.len);
            }
            _ => all.push(part),
        }
    }
    all
}

/// Of two nested arrays, the shorter is spelled out.
fn repeated(inner: Ranges, stride: u64, count: u64) -> Vec<Ranges> {
    if inner == Ranges::one(0, stride) {
        vec![Ranges::one(0, stride * count)]
    } else if count < inner.count {
        (0..count).map(|index| moved(inner, index * stride)).collect()
    } else {
        let first = Ranges { stride, count, ..inner };
        (0..inner.count).map(|index| moved(first, index * inner.stride)).collect()
    }
}

fn common(ours: Vec<Ranges>, theirs: Vec<Ranges>) -> Vec<Ranges> {
    let covers = |outer: Ranges, inner: Ranges| {
        outer.count == 1 && outer.start <= inner.start && inner.end() <= outer.end()
    };
    let overlap = |a: Ranges, b: Ranges| {
        let (start, end) = (a.start.max(b.start), a.end().min(b.end()));
        match () {
            () if a == b || covers(b, a) => Some(a),
            () if covers(a, b) => Some(b),
            () => ((a.count, b.count) == (1, 1) && start < end)
                .then(|| Ranges::one(start, end - start)),
        }
    };
    ours.iter().flat_map(|&a| theirs.iter().filter_map(move |&b| overlap(a, b))).collect()
}
