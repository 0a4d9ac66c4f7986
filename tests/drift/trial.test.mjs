// Shows that each check of a trial can fail, with a stand-in that writes an OpenClaw home by hand.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { home, indexPath, root } from '../gateway/rig/home.mjs';
import { newMarker } from '../gateway/rig/model.mjs';
import { host } from './hosts/openclaw.mjs';
import { trial } from './trial.mjs';

const SESSION = 'agent:main:doomed';

/** The findings, in the order of the checks, of a home that `alter` has changed. */
async function findings(alter, overrides = {}) {
  const [sessionId, marker] = [randomUUID(), newMarker()];
  const text = `We talked about ${marker} all day long`;
  const written = { session: SESSION, markers: [marker], survivors: [] };
  rmSync(root, { recursive: true, force: true });
  mkdirSync(dirname(indexPath), { recursive: true });
  writeFileSync(indexPath, JSON.stringify({ [SESSION]: { sessionId, updatedAt: 1 } }));
  const message = { type: 'message', message: { role: 'user', content: text } };
  writeFileSync(join(dirname(indexPath), `${sessionId}.jsonl`), `${JSON.stringify(message)}\n`);
  alter(text, written);
  return Object.values(await trial({ ...host, write: async () => written, resume: async () => {}, ...overrides }));
}

const only = (position, finding) => Array.from({ length: 6 }, (_, at) => (at === position ? [finding] : []));

test('a home that we know has nothing to report', async () => {
  assert.deepEqual((await findings(() => {})).flat(), []);
});

test('a refusal is reported', async () => {
  const [[refusal]] = await findings(() => writeFileSync(indexPath, '{'));
  assert.match(refusal, /^unreadable-store: /);
});

test('a copy that the search finds is reported', async () => {
  const path = join(root, 'new-cache.txt');
  assert.deepEqual(await findings((text) => writeFileSync(path, text)), only(1, `${path} (found)`));
});

test('a copy that the search misses is reported', async () => {
  const path = join(home, 'beside-the-root.txt');
  assert.deepEqual(await findings((text) => writeFileSync(path, text)), only(2, path));
});

test('a new table is reported, and a known one is not', async () => {
  const path = join(root, 'new.sqlite');
  function create() {
    using database = new DatabaseSync(path);
    database.exec('CREATE TABLE novelties (id); CREATE TABLE task_runs (id)');
  }
  assert.deepEqual(await findings(create), only(3, `${path}, table novelties`));
});

test("a survivor's lost text is reported", async () => {
  const [lost] = (await findings((_, written) => written.survivors.push(...written.markers)))[4];
  assert.match(lost, /^marker/);
});

test('a host that does not start again is reported', async () => {
  const resume = () => Promise.reject(new Error('it exited'));
  assert.deepEqual(await findings(() => {}, { resume }), only(5, 'it exited'));
});
