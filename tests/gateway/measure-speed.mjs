// Times the host's own `sessions.delete` and ours, in turn, on like conversations beside one running gateway.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { deleteSession } from 'session-delete';
import { Gateway } from './rig/gateway.mjs';
import { release, root, tempDir } from './rig/home.mjs';

const ROUNDS = Number(process.argv[2] ?? 9);
/** Lets the gateway finish what the last step set off, so that it is not charged to the next. */
const SETTLE_MS = 2000;
const gateway = new Gateway();

const HOST = 'sessions.delete';
const ways = {
  [HOST]: async (key) => (await gateway.rpc(HOST, { key, deleteTranscript: true })).deleted,
  'without rpc': async (key) => (await deleteSession('openclaw', key, { root, tempDir })).ok,
  'with rpc': async (key) => (await deleteSession('openclaw', key, { root, tempDir, rpc: gateway.rpc })).ok,
};
const names = Object.keys(ways);
const keyOf = (name, round) => `agent:main:way-${names.indexOf(name)}-round-${round}`;
const rounds = [...Array(ROUNDS).keys()];

async function time(name, round) {
  await sleep(SETTLE_MS);
  const start = performance.now();
  assert.ok(await ways[name](keyOf(name, round)), `${name} did not delete`);
  return performance.now() - start;
}

function report(times) {
  const median = (name) => times[name].toSorted((a, b) => a - b)[Math.floor(ROUNDS / 2)];
  const row = (name) => ({
    'median ms': Math.round(median(name)),
    fastest: Math.round(Math.min(...times[name])),
    slowest: Math.round(Math.max(...times[name])),
    "times the host's speed": Number((median(HOST) / median(name)).toFixed(1)),
  });
  console.log(`OpenClaw ${release}, ${ROUNDS} deletes each`);
  console.table(Object.fromEntries(names.map((name) => [name, row(name)])));
}

try {
  await gateway.start();
  for (const round of rounds) {
    for (const name of names) await gateway.chat(keyOf(name, round), 'Hello');
  }
  const times = Object.fromEntries(names.map((name) => [name, []]));
  for (const round of rounds) {
    for (const name of names) times[name].push(await time(name, round));
  }
  report(times);
} finally {
  await gateway.stop();
}
