// Writes what is derived from the Rust side: types/wire.d.ts from the schema, and npm's version from Cargo.toml.
//
//   node bindings/node/scripts/generate.js [--check]
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');

const REPOSITORY = path.join(__dirname, '..', '..', '..');
const COMMAND = 'npm run generate';
const MANIFESTS = ['package.json', 'package-lock.json'];

/** @param {string} file */
function read(file) {
  return fs.readFileSync(path.join(REPOSITORY, file), 'utf8');
}

/** @returns {Promise<string>} */
async function wireTypes() {
  const { compile } = await import('json-schema-to-typescript');
  const schema = JSON.parse(read('include/session_delete.schema.json'));
  for (const [name, { properties }] of Object.entries(schema.definitions)) {
    // A plain `string` in the union would hide the known names from an editor.
    if (name.endsWith('Request')) properties.host.tsType = 'KnownHost | (string & {})';
  }
  return compile(schema, 'Wire', {
    bannerComment: `// Generated from include/session_delete.schema.json. To refresh: ${COMMAND}`,
    additionalProperties: false,
    style: { singleQuote: true, printWidth: 120 },
  });
}

/** @returns {string} */
function crateVersion() {
  const args = ['metadata', '--no-deps', '--format-version=1'];
  /** @type {{packages: {name: string, version: string}[]}} */
  const { packages } = JSON.parse(execFileSync('cargo', args, { cwd: REPOSITORY, encoding: 'utf8' }));
  const crate = packages.find(({ name }) => name === 'session-delete');
  if (!crate) throw new Error('Cargo.toml has no package named session-delete.');
  return crate.version;
}

/**
 * @param {string} file a package.json or its lock
 * @param {string} version
 */
function withVersion(file, version) {
  const manifest = JSON.parse(read(file));
  manifest.version = version;
  if (manifest.packages) manifest.packages[''].version = version;
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

async function main() {
  const { values } = parseArgs({ options: { check: { type: 'boolean' } } });
  const version = crateVersion();
  const wanted = new Map([['bindings/node/types/wire.d.ts', await wireTypes()]]);
  for (const file of MANIFESTS) wanted.set(file, withVersion(file, version));

  for (const [file, text] of wanted) {
    if (!values.check) {
      fs.writeFileSync(path.join(REPOSITORY, file), text);
    } else if (read(file) !== text) {
      console.error(`${file} is stale: run \`${COMMAND}\``);
      process.exitCode = 1;
    }
  }
}

main();
