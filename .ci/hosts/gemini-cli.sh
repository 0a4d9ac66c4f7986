# How to get and run a release of Gemini CLI. Source it after .ci/tools.sh.
export SESSION_DELETE_CACHE=$cache

newest_release() {
  npm view @google/gemini-cli@latest version
}

# with_release RELEASE COMMAND... runs it in a throwaway home, with no network.
with_release() {
  from_debian tmux git
  from_npm "gemini-cli-$1" "@google/gemini-cli@$1"
  tests/programs/isolate "$cache/gemini-cli-$1/node_modules/.bin/gemini" "$@"
}
