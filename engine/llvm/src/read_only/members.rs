//! The bytes of a C variable that belong to `const` members.

use std::ops::Range;

use crate::ffi::{Module, Shape, SourceType};

/// Each write to the variable is compared with all of its ranges, so those beyond are left out.
const MOST_RANGES: usize = 256;

/// Sorted and disjoint. C++ has none, as it may construct a new object in the place of an old one.
pub(crate) fn constant_members(ty: SourceType, module: Module) -> Vec<Range<u64>> {
    let mut ranges = Vec::new();
    collect(ty, 0, &mut ranges);
    if !ranges.is_empty() && module.is_cxx() { Vec::new() } else { ranges }
}

/// Only this has the size and the members.
fn plain(ty: SourceType) -> SourceType {
    ty.aliases().last().unwrap_or(ty)
}

fn add(range: Range<u64>, ranges: &mut Vec<Range<u64>>) {
    let has_room = ranges.len() < MOST_RANGES;
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ if has_room && !range.is_empty() => ranges.push(range),
        _ => {}
    }
}

/// A union's bytes may be written through another member, and a bit-field's through its neighbours.
fn collect(ty: SourceType, start: u64, ranges: &mut Vec<Range<u64>>) {
    let whole = plain(ty);
    match whole.shape() {
        _ if ty.is_const() => add(start..start + whole.size(), ranges),
        Shape::Struct => {
            let members = whole.members().into_iter().filter(|member| member.is_field());
            for (member, ty) in members.filter_map(|member| Some((member, member.base()?))) {
                collect(ty, start + member.offset(), ranges);
            }
        }
        Shape::Array => {
            let Some(element) = whole.base().filter(|&it| plain(it).size() > 0) else { return };
            let (stride, mut each) = (plain(element).size(), Vec::new());
            collect(element, 0, &mut each);
            if matches!(&each[..], [only] if *only == (0..stride)) {
                return add(start..start + whole.size(), ranges);
            }
            let starts = (start..start + whole.size()).step_by(stride as usize);
            for start in starts.take(MOST_RANGES) {
                each.iter().for_each(|it| add(start + it.start..start + it.end, ranges));
            }
        }
        _ => {}
    }
}
