// Builds the addon with cargo and puts it where lib/addon.js looks for it.
//
//   node bindings/node/scripts/build.js [--debug] [--target TRIPLE]
//
// With SESSION_DELETE_PREBUILT=1 it builds nothing, so that `npm pack` ships the addons already in prebuilds/.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');

const { addonPath } = require('../lib/addon.js');

/** @type {Record<string, string>} */
const NODE_ARCH = { x86_64: 'x64', aarch64: 'arm64', i686: 'ia32' };
/** @type {Record<string, string>} */
const NODE_PLATFORM = { linux: 'linux', darwin: 'darwin', windows: 'win32' };
// Not every Windows machine has the Visual C++ runtime.
const STATIC_RUNTIME = `target.'cfg(target_env = "msvc")'.rustflags = ["-Ctarget-feature=+crt-static"]`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`session-delete: ${message}`);
  process.exit(1);
}

/**
 * Node's name for a Rust target: `aarch64-apple-darwin` is `darwin-arm64`.
 * @param {string} target
 */
function nodePlatform(target) {
  const [cpu = '', , system = ''] = target.split('-');
  if (!NODE_ARCH[cpu] || !NODE_PLATFORM[system]) fail(`Node's name for the target ${target} is not known.`);
  return `${NODE_PLATFORM[system]}-${NODE_ARCH[cpu]}`;
}

/**
 * @param {string[]} flags
 * @returns {string} the library that cargo built
 */
function cargoBuild(flags) {
  const args = ['build', '--locked', '-p', 'session-delete-node', '--message-format=json-render-diagnostics'];
  const cargo = spawnSync('cargo', [...args, ...flags], {
    cwd: path.join(__dirname, '..'),
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (cargo.error) fail(`building the addon needs Rust (https://rustup.rs): ${cargo.error.message}`);
  if (cargo.status !== 0) fail('cargo could not build the addon.');
  const messages = cargo.stdout.trim().split('\n').map((line) => JSON.parse(line));
  /** @type {string[]} */
  const files = messages.find((message) => message.filenames && message.target.name === 'session_delete_node').filenames;
  return files.find((file) => /\.(so|dylib|dll)$/.test(file)) ?? fail('cargo built no shared library.');
}

function build() {
  const { values } = parseArgs({ options: { debug: { type: 'boolean' }, target: { type: 'string' } } });
  const target = values.target ?? process.env.CARGO_BUILD_TARGET;
  const destination = addonPath(target ? nodePlatform(target) : undefined);
  const flags = target ? ['--target', target] : [];
  if (!values.debug) {
    flags.push('--release', '--config', STATIC_RUNTIME);
    // Otherwise the C code is built for the macOS release of this machine.
    process.env.MACOSX_DEPLOYMENT_TARGET ??= '11.0';
  }
  const library = cargoBuild(flags);

  // A new file, because writing into a loaded library crashes the processes that use it.
  fs.mkdirSync(path.dirname(destination), { recursive: true });
  fs.rmSync(destination, { force: true });
  fs.copyFileSync(library, destination);
  console.error(`built ${destination}`);
}

function checkPrebuilt() {
  const folder = path.dirname(addonPath());
  const addons = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.node')) : [];
  if (addons.length === 0) fail(`SESSION_DELETE_PREBUILT is set, but ${folder} holds no addon.`);
  console.error(`using ${addons.join(', ')}`);
}

if (process.env.SESSION_DELETE_PREBUILT === '1') checkPrebuilt();
else build();
