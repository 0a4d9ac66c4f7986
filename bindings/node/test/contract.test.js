// Runs the cases of tests/contract, as its README describes.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { call } = require('session-delete');
const { REPOSITORY, newFolder, readTree, write } = require('./support/home.js');

const SUITE = path.join(REPOSITORY, 'tests', 'contract');
const cases = fs.readdirSync(SUITE, { recursive: true }).filter((name) => /[\\/].*\.json$/.test(name));

function bytesOf(content) {
  if (typeof content === 'string') return Buffer.from(content);
  return 'hex' in content ? Buffer.from(content.hex, 'hex') : Buffer.from(JSON.stringify(content.json));
}

function matches(pattern, value) {
  if (Array.isArray(pattern)) return Array.isArray(value) && pairOff(pattern, value);
  if (pattern !== null && typeof pattern === 'object') {
    if (value === null || typeof value !== 'object' || Array.isArray(value)) return false;
    return Object.entries(pattern).every(([name, wanted]) => matches(wanted, value[name]));
  }
  return pattern === (typeof value === 'string' ? value.replaceAll('\\', '/') : value);
}

/** Whether each pattern can have an item of its own, with none left over. */
function pairOff(patterns, items) {
  if (patterns.length === 0) return items.length === 0;
  return items.some((item, at) => matches(patterns[0], item) && pairOff(patterns.slice(1), items.toSpliced(at, 1)));
}

function checkTree(folder, before, after) {
  const wanted = Object.fromEntries(Object.entries(before).map(([name, content]) => [name, bytesOf(content)]));
  const found = readTree(folder);
  for (const [name, content] of Object.entries(after)) {
    if (content === null) {
      assert.equal(fs.existsSync(path.join(folder, name)), false, `${name} survived`);
      delete wanted[name];
    } else if (content.json !== undefined) {
      wanted[name] = content.json;
      found[name] &&= JSON.parse(found[name]);
    } else {
      wanted[name] = bytesOf(content);
    }
  }
  assert.deepEqual(found, wanted);
}

test('the suite has cases', () => assert.notEqual(cases.length, 0));

for (const example of require(path.join(SUITE, 'patterns.json'))) {
  test(`patterns: ${example.about}`, () => assert.equal(matches(example.pattern, example.value), example.matches));
}

for (const name of cases) {
  test(name, async () => {
    const folder = newFolder();
    for (const part of ['root', 'tmp']) fs.mkdirSync(path.join(folder, part));
    const text = fs.readFileSync(path.join(SUITE, name), 'utf8').replaceAll('$HOME', folder.replaceAll('\\', '/'));
    const { before, request, reply, after } = JSON.parse(text);
    for (const [file, content] of Object.entries(before)) write(path.join(folder, file), bytesOf(content));

    const actual = await call(request);

    assert.ok(matches(reply, actual), `${JSON.stringify(actual)} does not match ${JSON.stringify(reply)}`);
    checkTree(folder, before, after);
  });
}
