//! Internal to membound: satisfiability queries.
