//! A `static_cast` to a derived class needs an object of that class. Its vtable tells.

use membound_ir::AddressPoint;
use membound_ops::Comparison;
use membound_term::Cond;

use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Gap, Rule};
use crate::value::{Pointee, Value};

pub(super) fn check_downcast(cx: &mut Context, vtable: Value, class: u64) -> Step {
    let (parts, guard) = (cx.expand(vtable, cx.pointer_width()), cx.guard());
    let mut cases = vec![cx.values().is_flawed(&[parts])];
    for pointee in cx.values().pointees(parts, guard) {
        let fits = is_vtable_of(cx, pointee, class);
        cases.push(cx.terms().and(pointee.when, !fits));
    }
    let fails = cx.any_of(&cases);
    let callers = || cx.thread().frames().iter().map(|frame| cx.name(frame.code().symbol()));
    if fails != Cond::FALSE && callers().any(is_constructor_or_destructor) {
        // The vtable may be that of a base class for now, or not be set yet.
        return cx.give_up_when(fails, Gap::DowncastDuringConstruction);
    }
    cx.check(fails, || Fault::Breaks(Rule::Downcast))
}

fn is_vtable_of(cx: &mut Context, pointee: Pointee, class: u64) -> Cond {
    let Some(symbol) = cx.symbol_of(pointee.object) else { return Cond::FALSE };
    let points = cx.program().data(symbol).map_or(Vec::new(), |it| it.address_points.clone());
    // Bitcode that was compiled with other flags does not list them.
    let mut cases = vec![Cond::from(points.is_empty() && cx.name(symbol).contains("vtable"))];
    for AddressPoint { offset, .. } in points.into_iter().filter(|point| point.class == class) {
        let offset = cx.word(offset);
        cases.push(cx.terms().compare(Comparison::Eq, pointee.offset, offset));
    }
    cx.any_of(&cases)
}

fn is_constructor_or_destructor(name: &str) -> bool {
    let mut depth = 0;
    let is_outside_brackets = |&letter: &char| {
        let was_outside = depth == 0;
        depth += i32::from("<([".contains(letter)) - i32::from(">)]".contains(letter));
        was_outside && depth == 0
    };
    let path: String = name.chars().filter(is_outside_brackets).collect();
    let mut segments = path.rsplit("::");
    let function = segments.next().map(|it| it.trim_start_matches('~'));
    name.ends_with(')') && function == segments.next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constructor_is_named_after_its_class() {
        assert!(is_constructor_or_destructor("space::Node<a::B<int> >::Node(a::B<int>*)"));
        assert!(is_constructor_or_destructor("(anonymous namespace)::Node::~Node()"));
        assert!(!is_constructor_or_destructor("Node::link(Node::Node*)"));
        assert!(!is_constructor_or_destructor("harness::harness"));
    }
}
