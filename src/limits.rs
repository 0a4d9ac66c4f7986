//! The stated limits. Past one, the refusal is quick and names it.

pub(crate) const MAX_REQUEST_BYTES: usize = 16 << 20;
