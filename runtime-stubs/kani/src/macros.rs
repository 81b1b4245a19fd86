//! Covers, implication and quantifiers.

/// As `membound::cover!`, and allowed in a `const fn`.
#[macro_export]
macro_rules! cover {
    () => {
        $crate::cover(true, "reached")
    };
    ($condition:expr $(,)?) => {
        $crate::cover($condition, ::core::stringify!($condition))
    };
    ($condition:expr, $text:expr $(,)?) => {
        $crate::cover($condition, $text)
    };
}

/// `implies!(premise => conclusion)`.
#[macro_export]
macro_rules! implies {
    ($premise:expr => $conclusion:expr) => {
        !$premise || $conclusion
    };
}

/// `forall!(|i in (start, end)| condition)`, where `end` is left out.
#[macro_export]
macro_rules! forall {
    ($($quantified:tt)*) => {
        !$crate::__finds!(false, $($quantified)*)
    };
}

/// `exists!(|i in (start, end)| condition)`, where `end` is left out.
#[macro_export]
macro_rules! exists {
    ($($quantified:tt)*) => {
        $crate::__finds!(true, $($quantified)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __finds {
    ($wanted:expr, |$name:ident in ($start:expr, $end:expr)| $condition:expr) => {
        $crate::__private::finds::<usize>($wanted, $start, $end, |$name| $condition)
    };
    ($wanted:expr, |$name:ident : $type:tt in ($start:expr, $end:expr)| $condition:expr) => {
        $crate::__private::finds::<$type>($wanted, $start, $end, |$name| $condition)
    };
    ($wanted:expr, $($unbounded:tt)*) => {{
        $crate::__private::unsupported("a quantifier without a range");
        false
    }};
}

/// Whether `condition` is `wanted` for some value from `start` up to `end`.
pub fn finds<T>(wanted: bool, start: T, end: T, mut condition: impl FnMut(T) -> bool) -> bool
where
    core::ops::Range<T>: Iterator<Item = T>,
{
    (start..end).any(|value| condition(value) == wanted)
}
