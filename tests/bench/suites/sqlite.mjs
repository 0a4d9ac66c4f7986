// OpenClaw with its conversations in SQLite, with the gateway stopped and running.

import { DatabaseSync } from 'node:sqlite';
import { BYTES_PER_CHAT, SqliteHome } from '../homes/sqlite.mjs';
import { spread } from '../homes/text.mjs';
import { ourDelete, ours, peakMemory, race } from '../measure.mjs';
import { atMost, count, mb, ms, table } from '../report.mjs';

const SQLITE_BUSY = 5;

/** Asks for the write lock every millisecond while `work` runs, and tells `onWait` for how long it was refused. */
async function whileProbing(file, onWait, work) {
  const database = new DatabaseSync(file);
  let grantedAt = performance.now();
  function probe() {
    try {
      database.exec('BEGIN IMMEDIATE; ROLLBACK');
      grantedAt = performance.now();
    } catch (error) {
      if ((error.errcode & 0xff) !== SQLITE_BUSY) throw error;
      onWait(performance.now() - grantedAt);
    }
  }
  const timer = setInterval(probe, 1);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    database.close();
  }
}

/** Deletes beside a stand-in for the gateway, and notes in `seen` what that gateway would have met. */
const running = (home, seen) => (round) => {
  const chats = spread(home.chats, 1, round);
  const gateway = home.runGateway();
  const way = ours(home, { sessions: [chats[0].key] }, (reply) => {
    gateway.close();
    const isCompacted = !reply.results[0].kept.some(({ why, path }) => why === 'not-compacted' && path === home.database);
    seen.isCompacted &&= isCompacted;
    home.assertLacksOnly(chats, { isCompacted });
  });
  const onWait = (time) => (seen.longestHold = Math.max(seen.longestHold, time));
  return { ...way, run: () => whileProbing(home.database, onWait, way.run) };
};

const stopped = (home) => (round) => ourDelete(home, spread(home.chats, 1, round));

async function measure(rounds, homes) {
  const seen = homes.map(() => ({ longestHold: 0, isCompacted: true }));
  const ways = homes.flatMap((home, at) => [
    [`stopped ${at}`, stopped(home)],
    [`running ${at}`, running(home, seen[at])],
  ]);
  const time = await race(rounds, Object.fromEntries(ways));
  return homes.map((home, at) => ({
    home,
    stopped: time[`stopped ${at}`],
    running: time[`running ${at}`],
    stoppedMemory: peakMemory(stopped(home)(0)),
    runningMemory: peakMemory(running(home, seen[at])(0)),
    ...seen[at],
  }));
}

export async function sqlite(folder, { slowRounds, usual, database }) {
  const sizes = [usual, 10 * usual, Math.round(database / BYTES_PER_CHAT)];
  const results = await measure(slowRounds, sizes.map((size) => new SqliteHome(`${folder}/${size}`, size)));
  const row = (name, cell) => [name, ...results.map(cell)];
  const growth = (way) => (result, at) => (at === 1 ? atMost(12, result[way] / results[0][way]) : '');
  table('OpenClaw, SQLite', row('', ({ home }) => `${count(home.chats.length)} conversations, ${mb(home.bytes)}`), [
    row('Gateway stopped: one delete', (result) => ms(result.stopped)),
    row('÷ one at the usual size (target ≤ 12)', growth('stopped')),
    row('Peak memory', (result) => mb(result.stoppedMemory)),
    row('Gateway running: one delete', (result) => ms(result.running)),
    row('Compacted at once', (result) => (result.isCompacted ? 'yes' : 'no')),
    row('Longest hold of the write lock', (result) => ms(result.longestHold)),
    row('Peak memory', (result) => mb(result.runningMemory)),
  ]);
}
