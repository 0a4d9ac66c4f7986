// opencode and Gemini CLI: how time and memory grow with ten times the conversations.

import path from 'node:path';
import { GeminiCliHome } from '../homes/gemini-cli.mjs';
import { OpencodeHome } from '../homes/opencode.mjs';
import { ourDelete, ours, peakMemory, race } from '../measure.mjs';
import { atMost, bytesAtMost, count, mb, ms, table, times } from '../report.mjs';
import { MEMORY_TARGET, listing } from './coding-agents.mjs';

const GROWTH_TARGET = 12;

async function measure(home, rounds) {
  // A recent one, which is still in opencode's prompt history.
  const chatIn = (round) => home.chats.at(-1 - round);
  const ways = {
    one: (round) => ourDelete(home, [chatIn(round)]),
    dryRun: (round) => ours(home, { sessions: [chatIn(round).key], dryRun: true }, () => home.assertStoresAllBut([])),
    list: listing(home),
  };
  const time = await race(rounds, ways);
  const memory = Object.fromEntries(Object.entries(ways).map(([name, way]) => [name, peakMemory(way(0))]));
  return { head: `${count(home.chats.length)} conversations, ${mb(home.bytes)}`, time, memory };
}

/** `compacts` says that a delete rewrites a database, which the targets leave out. */
const suite = (title, Home, { compacts }) => async (folder, { slowRounds, fewLogs, logs }) => {
  const few = await measure(new Home(path.join(folder, 'few'), fewLogs), slowRounds);
  const many = await measure(new Home(path.join(folder, 'many'), logs), slowRounds);
  const rowsOf = (name, way, hasTarget) => {
    const growth = many.time[way] / few.time[way];
    const memory = [few, many].map((at) => (hasTarget ? bytesAtMost(MEMORY_TARGET, at.memory[way]) : mb(at.memory[way])));
    return [
      [name, '', ms(few.time[way]), ms(many.time[way])],
      ['÷ that at the smaller size', hasTarget ? `≤ ${GROWTH_TARGET}` : '', '', hasTarget ? atMost(GROWTH_TARGET, growth) : times(growth)],
      ['Peak memory', hasTarget ? `≤ ${mb(MEMORY_TARGET)}` : '', ...memory],
    ];
  };
  table(title, ['', 'Target', few.head, many.head], [
    ...rowsOf(compacts ? 'One delete, with compacting' : 'One delete', 'one', !compacts),
    ...rowsOf('Its dry run', 'dryRun', true),
    ...rowsOf('`list`', 'list', true),
  ]);
};

export const opencode = suite('opencode', OpencodeHome, { compacts: true });
export const geminiCli = suite('Gemini CLI', GeminiCliHome, { compacts: false });
