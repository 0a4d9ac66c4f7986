// Takes times and peak memory. A way of doing some work is `{ home, setUp?, run, check }`: only `run` is timed.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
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
function prepare({ home, setUp }) {
  home.restore();
  setUp?.();
  execFileSync('sync', ['--file-system', home.location.root]);
  globalThis.gc();
}

/** In milliseconds, user and system, of this process and of its children that have ended. */
function processorTime() {
  const [childUser, childSystem] = fs.readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ').slice(13, 15);
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000 + 10 * (Number(childUser) + Number(childSystem));
}

/**
 * Runs the ways in turn, `rounds` times, and gives each one's median in milliseconds, and the same under `cpu` for
 * processor time. Each is a function from the round's number to the way.
 */
export async function race(rounds, ways, { warmsUp = rounds > 1 } = {}) {
  const runs = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let round = warmsUp ? 0 : 1; round <= rounds; round++) {
    for (const [name, wayIn] of Object.entries(ways)) {
      const way = wayIn(round);
      prepare(way);
      const [cpu, start] = [processorTime(), performance.now()];
      const result = await way.run();
      if (round > 0) runs[name].push({ clock: performance.now() - start, cpu: processorTime() - cpu });
      way.check(result);
    }
  }
  const medians = (kind) => Object.fromEntries(Object.entries(runs).map(([name, all]) => [name, median(all.map((run) => run[kind]))]));
  return { ...medians('clock'), cpu: medians('cpu') };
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
