// Points the variables of variables.json at throwaway folders.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const { user, temp, hosts, clearedPrefixes } = require('./variables.json');

/**
 * Every variable, for a user with this home.
 * @param {string} home
 * @returns {Record<string, string>}
 */
function environmentOf(home, tempDir = path.join(home, 'tmp')) {
  const inHome = Object.entries({ ...user, ...hosts }).map(([name, place]) => [name, path.join(home, place)]);
  return Object.fromEntries([...inHome, ...temp.map((name) => [name, tempDir])]);
}

/**
 * Makes this the home of the process and of its children.
 * @param {string} home
 * @param {string} [tempDir]
 */
function enterHome(home, tempDir) {
  for (const name of Object.keys(process.env)) {
    if (clearedPrefixes.some((prefix) => name.toUpperCase().startsWith(prefix))) delete process.env[name];
  }
  Object.assign(process.env, environmentOf(home, tempDir));
}

/**
 * Enters a new, empty home, which goes when the process exits.
 * @returns {string}
 */
function enterThrowawayHome() {
  const home = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'session-delete-')));
  process.on('exit', () => {
    try {
      fs.rmSync(home, { recursive: true, force: true });
    } catch {
      // Windows keeps what is still open.
    }
  });
  fs.mkdirSync(path.join(home, 'tmp'));
  enterHome(home);
  return home;
}

module.exports = { enterHome, enterThrowawayHome, environmentOf };
