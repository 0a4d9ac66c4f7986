# How to get and run a release of Codex. Source it after .ci/tools.sh.
export SESSION_DELETE_CACHE=$cache

newest_release() {
  npm view @openai/codex@latest version
}

# codex_program RELEASE installs it, and prints its program. npm's `codex` is only a script that starts that one.
codex_program() {
  from_npm "codex-$1" "@openai/codex@$1" >&2 &&
    find "$cache/codex-$1" -type f -name codex -path "*/$(uname -m)-unknown-linux-*" | grep .
}

# with_release RELEASE COMMAND... runs it in a throwaway home, with no network.
with_release() {
  local program
  from_debian tmux git
  program=$(codex_program "$1")
  tests/programs/isolate "$program" "$@"
}
