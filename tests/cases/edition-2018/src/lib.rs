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
