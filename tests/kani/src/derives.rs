use kani::Invariant;

#[derive(kani::Arbitrary, membound::Arbitrary, PartialEq)]
enum Shape<T> {
    Dot,
    Line(T),
    Block { width: T, height: u8 },
}

#[derive(kani::Arbitrary)]
enum Never {}

/// expect: failed assertion
#[kani::proof]
fn every_variant_is_made() {
    let shapes: [Shape<i8>; 3] = kani::any();
    assert!(shapes != [Shape::Dot, Shape::Line(-1), Shape::Block { width: 2, height: 3 }]); // fails here
}

#[derive(kani::Arbitrary, Invariant)]
#[safety_constraint(*low <= *high)]
struct Span {
    low: u8,
    #[safety_constraint(*high < 100)]
    high: u8,
}

#[derive(Invariant)]
struct Spans(Span, Span);

/// expect: proved
#[kani::proof]
fn constraints_are_assumed_and_tested() {
    let span: Span = kani::any();
    assert!(span.low < 100 && span.is_safe());
    assert!(!Span { low: 0, high: 100 }.is_safe());
    assert!(!Spans(span, Span { low: 2, high: 1 }).is_safe());
}

/// expect: failed assertion
#[kani::proof]
fn constraints_leave_all_other_values() {
    assert!(kani::any::<Span>().low < 99); // fails here
}

#[derive(kani::BoundedArbitrary)]
struct Queue<T> {
    #[bounded]
    items: Vec<T>,
    head: usize,
}

/// expect: proved
#[kani::proof]
fn bound_is_passed_on() {
    assert!(kani::bounded_any::<Queue<bool>, 2>().items.len() <= 2);
}

/// expect: failed assertion
#[kani::proof]
fn other_fields_are_unbounded() {
    let queue = kani::bounded_any::<Queue<bool>, 2>();
    assert!(queue.items.len() < 2 || queue.head < 1000); // fails here
}

#[derive(kani::Arbitrary, kani::Invariant)]
enum Level {
    #[safety_constraint(*percent <= 100)]
    Known { percent: u8 },
}

/// expect: proved
#[kani::proof]
fn a_variant_has_its_constraint() {
    let Level::Known { percent } = kani::any();
    assert!(percent <= 100);
}

/// expect: failed assertion
#[kani::proof]
fn a_value_breaks_the_constraint_of_its_variant() {
    assert!(kani::Invariant::is_safe(&Level::Known { percent: 101 })); // fails here
}
