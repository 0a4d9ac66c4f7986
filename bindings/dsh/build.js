// Builds the plugin: dist/session-delete-dsh/ and a tarball of it.
//
//   node build.js [--debug] [--addons FOLDER]
//
// --addons packs every session_delete.<platform>-<arch>.node in FOLDER, and compiles nothing.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import esbuild from 'esbuild';

import addon from '../node/lib/addon.js';

const SOURCE = path.dirname(fileURLToPath(import.meta.url));
const REPOSITORY = path.join(SOURCE, '..', '..');
const NODE_BINDING = path.join(SOURCE, '..', 'node');
const DIST = path.join(SOURCE, 'dist');
const ADDON_NAME = /^session_delete\.[a-z0-9]+-[a-z0-9]+\.node$/;

/** @param {string} file */
function readJson(file) {
  return JSON.parse(fs.readFileSync(file, 'utf8'));
}

/**
 * @param {boolean} debug
 * @returns {string[]}
 */
function compileAddon(debug) {
  const script = path.join(NODE_BINDING, 'scripts', 'build.js');
  execFileSync(process.execPath, [script, ...(debug ? ['--debug'] : [])], { stdio: 'inherit' });
  return [addon.addonPath()];
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function prebuiltAddons(folder) {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith('.node'));
  const misnamed = names.find((name) => !ADDON_NAME.test(name));
  if (misnamed) throw new Error(`${misnamed} would never be loaded: name it session_delete.<platform>-<arch>.node.`);
  if (names.length === 0) throw new Error(`${folder} holds no session_delete.<platform>-<arch>.node.`);
  return names.map((name) => path.join(folder, name));
}

/**
 * Copies the host half and the Node binding as they lie in the repository, so that their imports hold.
 * DSH reads a Remote's argument names from its source text, which a bundler could rename.
 * @param {string} stage
 * @param {string[]} addons
 */
function stageHost(stage, addons) {
  fs.cpSync(path.join(SOURCE, 'host'), path.join(stage, 'dsh', 'host'), { recursive: true });
  fs.cpSync(path.join(NODE_BINDING, 'lib'), path.join(stage, 'node', 'lib'), { recursive: true });
  fs.writeFileSync(path.join(stage, 'node', 'package.json'), '{"type": "commonjs"}\n');
  for (const file of addons) {
    fs.cpSync(file, path.join(stage, 'node', 'prebuilds', path.basename(file)), { dereference: true });
  }
}

/**
 * DSH loads the browser half as one classic script, which registers a factory under the package's name.
 * @param {string} stage
 * @param {string} name
 */
function stageClient(stage, name) {
  esbuild.buildSync({
    entryPoints: [path.join(SOURCE, 'client', 'index.js')],
    outfile: path.join(stage, 'client.js'),
    absWorkingDir: SOURCE,
    bundle: true,
    format: 'cjs',
    charset: 'utf8',
    jsx: 'automatic',
    loader: { '.css': 'text' },
    external: ['react', 'react/jsx-runtime', '@deepseek-ai/*'],
    banner: { js: `window.__ModuleLoader__.load({ id: "${name}", factory(require) { const module = {};` },
    footer: { js: 'return module.exports; } });' },
  });
}

function build() {
  const { values } = parseArgs({ options: { debug: { type: 'boolean' }, addons: { type: 'string' } } });
  // `npm run` changes directory, and says in INIT_CWD where the user was.
  const addons =
    values.addons === undefined
      ? compileAddon(values.debug ?? false)
      : prebuiltAddons(path.resolve(process.env.INIT_CWD ?? '.', values.addons));
  const { name, ...manifest } = readJson(path.join(SOURCE, 'bundle', 'package.json'));
  const { version } = readJson(path.join(REPOSITORY, 'package.json'));
  const stage = path.join(DIST, name);

  fs.rmSync(DIST, { recursive: true, force: true });
  fs.cpSync(path.join(SOURCE, 'bundle'), stage, { recursive: true });
  fs.writeFileSync(path.join(stage, 'package.json'), `${JSON.stringify({ name, version, ...manifest }, null, 2)}\n`);
  fs.copyFileSync(path.join(REPOSITORY, 'LICENSE'), path.join(stage, 'LICENSE'));
  fs.copyFileSync(path.join(SOURCE, 'node_modules', 'client-zip', 'LICENSE.txt'), path.join(stage, 'LICENSE.client-zip'));
  stageHost(stage, addons);
  stageClient(stage, name);

  // Through a shell, because npm is a batch file on Windows.
  execSync('npm pack --loglevel=error --pack-destination ..', { cwd: stage, stdio: ['ignore', 'ignore', 'inherit'] });
  console.log(path.join(DIST, `${name}-${version}.tgz`));
}

try {
  build();
} catch (error) {
  console.error(`session-delete: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
