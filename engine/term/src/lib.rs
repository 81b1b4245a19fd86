//! Internal to membound: symbolic terms and conditions.
