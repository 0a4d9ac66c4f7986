//! Callers that were written for release 0.1.0 (c40b268), and pass against it. Every later release has to keep
//! them working, so never edit one to suit a change. The bindings' suites have those in Node and Python.

#[cfg(unix)]
mod c;
#[cfg(feature = "cli")]
mod cli;
mod rust;
mod wire;
