//! Sharing the harnesses among the jobs of a CI matrix.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::digest::sha256;

/// A harness's package, target and name.
pub type Identity<'a> = (&'a str, &'a str, &'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    /// From one.
    pub index: u32,
    pub count: u32,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Partition, &'static str> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Partition { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/3"),
        }
    }
}

impl Partition {
    /// By a hash of the name, so that a new harness moves no other away from its cached verdict.
    pub fn holds(self, harness: Identity) -> bool {
        let hash = u64::from_str_radix(&digest([harness])[..16], 16).unwrap_or(0);
        hash % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

/// What a report says of the whole that it is a part of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub partition: Partition,
    /// A digest of the names of the harnesses in all parts.
    pub suite: String,
}

pub fn digest<'a>(harnesses: impl IntoIterator<Item = Identity<'a>>) -> String {
    let mut harnesses: Vec<_> = harnesses.into_iter().collect();
    harnesses.sort_unstable();
    sha256(harnesses.into_iter().flat_map(|(a, b, c)| [a, "\0", b, "\0", c, "\0"]))
}
