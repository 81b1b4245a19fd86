//! Before 2021, `panic!` with one argument takes another way through std.

#[macro_export]
macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            panic!("not met")
        }
    };
}

pub fn require(condition: bool) {
    require!(condition);
}

#[inline]
pub fn limit() -> u8 {
    10
}

#[cfg_attr(membound, membound::requires(value > 0))]
#[cfg_attr(membound, membound::ensures(|result| *result <= limit()))]
pub fn clamp(value: u8) -> u8 {
    (value - 1).min(limit())
}
