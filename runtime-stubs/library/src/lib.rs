//! Inputs, assumptions and attributes for membound harnesses.
