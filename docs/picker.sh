#!/usr/bin/env bash
# Draws picker.svg anew: it runs the picker on the demo's homes in a pseudo-terminal, and saves the screen.
set -euo pipefail
cd "$(dirname "$0")/.."
UPDATE_GENERATED=1 cargo test --test it cli::picture
