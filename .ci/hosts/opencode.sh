# How to get and run a release of opencode. Source it after .ci/tools.sh.
export SESSION_DELETE_CACHE=$cache

newest_release() {
  npm view opencode-ai@latest version
}

# with_release RELEASE COMMAND... runs it in a throwaway home, with no network.
with_release() {
  local platform
  platform=linux-$(node -p process.arch)
  from_debian tmux git
  from_npm "opencode-$1" "opencode-ai@$1"
  tests/programs/isolate "$cache/opencode-$1/node_modules/opencode-$platform/bin/opencode" "$@"
}
