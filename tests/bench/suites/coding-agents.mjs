// Codex and Claude Code, beside reading both ends of each log.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ClaudeCodeHome } from '../homes/claude-code.mjs';
import { CodexHome } from '../homes/codex.mjs';
import { spread } from '../homes/text.mjs';
import { ourDelete, ours, peakMemory, race } from '../measure.mjs';
import { END_BYTES, compact, readEnds } from '../references.mjs';
import { atMost, bytesAtMost, count, mb, ms, table, times } from '../report.mjs';

const MEMORY_TARGET = 100e6;

const logsOf = (home) => home.chats.map((chat) => home.logOf(chat));
const sizeOf = (files, limit = Infinity) => files.reduce((sum, file) => sum + Math.min(limit, fs.statSync(file).size), 0);

const deleting = (home, chats) => (round) => ourDelete(home, spread(chats, 1, round));

const listing = (home) => () =>
  ours(home, { op: 'list' }, (reply) => {
    const chats = reply.sessions.filter(({ kind }) => kind !== 'subagent');
    const found = new Map(chats.map(({ session, title, project }) => [session, [title, project]]));
    assert.deepEqual(found, new Map(home.chats.map(({ key, title, cwd }) => [key, [title, cwd]])));
  });

const bothEnds = (home) => () => {
  const logs = logsOf(home);
  return { home, run: () => readEnds(logs), check: (bytes) => assert.equal(bytes, sizeOf(logs, 2 * END_BYTES)) };
};

function headOf(home) {
  home.restore();
  return ['', 'Target', `${count(home.chats.length)} conversations, ${mb(sizeOf(logsOf(home)))}`];
}

const ratioRow = (name, time, ends) => [`${name} ÷ both ends`, '≤ 2', atMost(2, time / ends)];
const memoryRow = (name, way) => [`Peak memory, ${name}`, `≤ ${mb(MEMORY_TARGET)}`, bytesAtMost(MEMORY_TARGET, peakMemory(way(0)))];

export async function codex(folder, { rounds, logs }) {
  const home = new CodexHome(folder, logs);
  const dryRun = (round) => ours(home, { sessions: [spread(home.chats, 1, round)[0].key], dryRun: true }, () => home.assertLacksOnly([]));
  const compacting = () => ({ home, run: () => compact(home.databases), check: () => home.assertLacksOnly([]) });
  const ways = { one: deleting(home, home.chats), ends: bothEnds(home), list: listing(home), dryRun, compacting };
  const time = await race(rounds, ways);
  table('Codex', headOf(home), [
    ['One delete', '', ms(time.one)],
    ['Its dry run', '', ms(time.dryRun)],
    [`Compacting its databases, ${mb(sizeOf(home.databases))}`, '', ms(time.compacting)],
    ['`list`', '', ms(time.list)],
    ['Reading both ends of each log', '', ms(time.ends)],
    ['One delete ÷ both ends', '', times(time.one / time.ends)],
    // A difference of two times is noisy, and a delete does all that its dry run does.
    ratioRow('One delete, less compacting,', Math.max(time.one - time.compacting, time.dryRun), time.ends),
    ratioRow('`list`', time.list, time.ends),
    memoryRow('one delete', ways.one),
    memoryRow('`list`', ways.list),
  ]);
}

export async function claudeCode(folder, { rounds, logs }) {
  const home = new ClaudeCodeHome(folder, logs);
  const { plain, rich } = Object.groupBy(home.chats, ({ isRich }) => (isRich ? 'rich' : 'plain'));
  const ways = { one: deleting(home, plain), ends: bothEnds(home), list: listing(home), rich: deleting(home, rich) };
  const time = await race(rounds, ways);
  table('Claude Code', headOf(home), [
    ['One delete', '', ms(time.one)],
    ['One with a plan, a paste and a sub-agent', '', ms(time.rich)],
    ['`list`', '', ms(time.list)],
    ['Reading both ends of each log', '', ms(time.ends)],
    ratioRow('One delete', time.one, time.ends),
    ratioRow('One with a plan', time.rich, time.ends),
    ratioRow('`list`', time.list, time.ends),
    memoryRow('one delete', ways.one),
    memoryRow('one with a plan', ways.rich),
    memoryRow('`list`', ways.list),
  ]);
}
