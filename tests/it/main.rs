//! The integration tests, as one binary. Each works in a throwaway home and judges the disk.

mod support;
