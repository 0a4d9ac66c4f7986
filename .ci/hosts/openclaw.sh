# How to get and run a release of OpenClaw. Source it after .ci/tools.sh.
export SESSION_DELETE_CACHE=$cache

newest_release() {
  npm view openclaw@latest version
}

install_host() {
  local dir=$cache/openclaw-$1
  [[ -e $dir/installed ]] && return
  rm -rf "$dir"
  mkdir "$dir"
  # WhatsApp's library asks for this one from git. Its later releases take it from npm.
  if [[ $1 == 2026.[123].* ]]; then echo '{"overrides": {"libsignal": "6.0.0"}}' >"$dir/package.json"; fi
  npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error "openclaw@$1"
  if [[ $1 == 2026.4.* ]]; then link_plugin_modules "$dir/node_modules"; fi
  touch "$dir/installed"
}

# Without these, the plugins of 2026.4 try to install them from the network.
link_plugin_modules() {
  local plugin modules
  for plugin in memory-core openai google xai; do
    modules=$1/openclaw/dist/extensions/$plugin/node_modules
    mkdir -p "$modules"
    ln -sf "$1"/{typebox,chokidar,ws,@mariozechner,@google} "$modules"
  done
}

# with_release RELEASE COMMAND... runs it in a throwaway home, with no network.
with_release() {
  install_host "$1"
  OPENCLAW_RELEASE=$1 tests/gateway/isolate timeout 20m "${@:2}"
}
