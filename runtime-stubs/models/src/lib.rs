//! Internal to membound: models of the allocator, libc and std's system layer.
