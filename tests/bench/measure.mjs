// Takes times and peak memory. A way of doing some work is `{ home, run, check }`: only `run` is timed.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { call } from 'session-delete';
import '../isolation/enter.cjs';

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** One request to the library, which has to succeed. */
export function ours(home, fields, check) {
  const request = { ...home.location, ...fields };
  return {
    home,
    request,
    run: () => call(request),
    check(reply) {
      assert.ok(reply.ok, reply.message);
      check(reply);
    },
  };
}

export function ourDelete(home, chats) {
  return ours(home, { sessions: chats.map((chat) => chat.key) }, () => home.assertLacksOnly(chats));
}

/** Every run finds the whole home, and pays neither for unwritten pages nor for garbage of the run before. */
function prepare({ home }) {
  home.restore();
  execFileSync('sync', ['--file-system', home.location.root]);
  globalThis.gc();
}

/**
 * Runs the ways in turn, `rounds` times after one round to warm up, and gives each one's median in milliseconds.
 * Each is a function from the round's number to the way.
 */
export async function race(rounds, ways) {
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, wayIn] of Object.entries(ways)) {
      const way = wayIn(round);
      prepare(way);
      const start = performance.now();
      const result = await way.run();
      if (round > 0) times[name].push(performance.now() - start);
      way.check(result);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, taken]) => [name, median(taken)]));
}

/** By how many bytes the way's request raises the peak memory of a fresh Node process. */
export function peakMemory(way) {
  prepare(way);
  const script = path.join(import.meta.dirname, 'peak-memory.mjs');
  const output = execFileSync(process.execPath, [script], { input: JSON.stringify(way.request), maxBuffer: Infinity });
  const { bytes, reply } = JSON.parse(output);
  way.check(reply);
  return bytes;
}
