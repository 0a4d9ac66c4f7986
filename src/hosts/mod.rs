//! The agent apps whose storage we know. A host only reads, and describes what it finds.

mod dsh;
mod kit;
mod openclaw;

pub(crate) use kit::Host;

pub(crate) const ALL: &[&dyn Host] = &[&openclaw::OpenClaw, &dsh::Dsh];

pub(crate) fn names() -> Vec<String> {
    ALL.iter().map(|host| host.name().into()).collect()
}
