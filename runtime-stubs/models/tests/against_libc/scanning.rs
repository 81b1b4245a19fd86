//! `sscanf`.

use membound_models::libc::scan;

use crate::primitives::VARIADIC;
use crate::{rounds, text_of};

#[test]
fn conversions() {
    let split = |all: &'static str| all.split('|').map(str::as_bytes).collect::<Vec<_>>();
    let inputs = split(" |\t|-|+|0|7|19|0x1|c|k|,|%|]|.5");
    let formats = split(
        " |,|%%|%d|%2d|%*d|%ld|%u|%li|%lx|%o|%2hhd|%3hu|%s|%2s|%*s|%c|%n|%[0-9]|%3[^,]|%[]k-]",
    );
    rounds(50_000, |rng| unsafe {
        let (text, format) = (text_of(rng, &inputs, 4), text_of(rng, &formats, 4));
        let (mut ours, mut theirs) =
            ([[0x2323_2323_2323_2323u64; 4]; 4], [[0x2323_2323_2323_2323u64; 4]; 4]);
        let [a, b, c, d] = theirs.each_mut().map(|it| it.as_mut_ptr());
        let count = libc::sscanf(text.as_ptr().cast(), format.as_ptr().cast(), a, b, c, d);
        let targets = ours.each_mut().map(|it| it.as_mut_ptr() as u64);
        VARIADIC.set(targets.as_ptr());
        let our_count = scan::sscanf(text.as_ptr(), format.as_ptr());
        assert_eq!(
            (our_count, ours),
            (count, theirs),
            "{} by {}",
            text.escape_ascii(),
            format.escape_ascii()
        );
    });
}

#[test]
fn floats() {
    for text in [c" -1.5e3,2", c"7 .25", c"inf,x", c"x", c""] {
        let format = c"%lf,%3f";
        let (mut ours, mut theirs) = ([0u64; 2], [0u64; 2]);
        let targets = ours.each_mut().map(|it| std::ptr::from_mut(it) as u64);
        let [first, second] = theirs.each_mut().map(std::ptr::from_mut);
        VARIADIC.set(targets.as_ptr());
        let counts = unsafe {
            [
                scan::sscanf(text.as_ptr().cast(), format.as_ptr().cast()),
                libc::sscanf(text.as_ptr(), format.as_ptr(), first, second),
            ]
        };
        assert_eq!((counts[0], ours), (counts[1], theirs), "{text:?}");
    }
}
