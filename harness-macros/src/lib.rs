//! Attributes for membound harnesses.
