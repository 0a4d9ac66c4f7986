//! Where DSH keeps its home when nobody names one.

use crate::hosts::kit::*;

pub(super) fn usual() -> Option<PathBuf> {
    expand("~/.dsh", std::env::home_dir())
}

pub(super) fn default() -> Option<PathBuf> {
    setting("DSH_HOME").map_or_else(usual, |root| expand(&root, std::env::home_dir()))
}
