// What each JavaScript suite asserts of its own isolation.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const { environmentOf } = require('./environment.cjs');

/**
 * Loads a module as a user who has every host, and checks that its children inherit no way to that user's home.
 * @param {string} file
 */
function assertIsolates(file) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'user-'));
  const home = path.join(folder, 'their-home');
  const theirs = { ...environmentOf(home, folder), OPENCLAW_TRAJECTORY_DIR: home };
  const script = `
    await import(${JSON.stringify(pathToFileURL(file))});
    const { execFileSync } = await import('node:child_process');
    execFileSync(process.execPath, ['--print', 'JSON.stringify(process.env)'], { stdio: 'inherit' });`;
  const env = { ...process.env, ...theirs };

  const seen = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', script], { env }).toString());

  assert.ok(seen.HOME.startsWith(fs.realpathSync.native(folder)) && !seen.HOME.startsWith(home), seen.HOME);
  assertLeadsInto(seen.HOME, undefined, seen);
  assert.equal(seen.OPENCLAW_TRAJECTORY_DIR, undefined);
  assert.deepEqual(fs.readdirSync(folder), [], 'the throwaway home was left behind');
}

/**
 * @param {string} home
 * @param {string} [tempDir]
 */
function assertLeadsInto(home, tempDir, env = process.env) {
  for (const [name, value] of Object.entries(environmentOf(home, tempDir))) assert.equal(env[name], value, name);
}

/**
 * `node --test` gives each file a process of its own, so each has to load the module that isolates it.
 * @param {string} folder
 * @param {RegExp} loading
 */
function assertEachTestLoads(folder, loading) {
  const tests = fs.readdirSync(folder).filter((name) => /\.test\.m?js$/.test(name));
  assert.notEqual(tests.length, 0);
  assert.deepEqual(tests.filter((name) => !loading.test(fs.readFileSync(path.join(folder, name), 'utf8'))), []);
}

module.exports = { assertEachTestLoads, assertIsolates, assertLeadsInto };
