# How to get and run a release of Claude Code. Source it after .ci/tools.sh.
export SESSION_DELETE_CACHE=$cache

newest_release() {
  npm view @anthropic-ai/claude-code@latest version
}

# with_release RELEASE COMMAND... runs it in a throwaway home, with no network.
with_release() {
  local packages=$cache/claude-code-$1/node_modules/@anthropic-ai program
  from_debian tmux
  from_npm "claude-code-$1" "@anthropic-ai/claude-code@$1"
  # Older releases are a script.
  program=$(compgen -G "$packages/claude-code-linux-*/claude" | grep -v -- -musl/ || echo "$packages/claude-code/cli.js")
  tests/programs/isolate "$program" "$@"
}
