// DeepSeek Harness, beside reading each log's first block.

import assert from 'node:assert/strict';
import { DshHome, LOG } from '../homes/dsh.mjs';
import { spread } from '../homes/text.mjs';
import { ourDelete, ours, peakMemory, race } from '../measure.mjs';
import { readFirstBlocks } from '../references.mjs';
import { atMost, count, ms, table, withinMemory } from '../report.mjs';

const deleting = (home, number) => (round) => ourDelete(home, spread(home.chats, number, round));

const listing = (home) => () =>
  ours(home, { op: 'list' }, (reply) => {
    const titles = new Map(reply.sessions.map(({ session, title }) => [session, title]));
    assert.deepEqual(titles, new Map(home.chats.map(({ key, title }) => [key, title])));
  });

const firstBlocks = (home) => () => ({
  home,
  run: () => readFirstBlocks(home.sessions, LOG),
  check: (read) => assert.equal(read, home.chats.length),
});

export async function dsh(folder, { rounds, batch, dsh: usual }) {
  const homes = [usual, 10 * usual].map((size) => new DshHome(`${folder}/${size}`, size));
  const ways = (home, at) => [
    [`one ${at}`, deleting(home, 1)],
    [`blocks ${at}`, firstBlocks(home)],
    [`list ${at}`, listing(home)],
    [`batch ${at}`, deleting(home, batch)],
  ];
  const time = await race(rounds, Object.fromEntries(homes.flatMap(ways)));
  const row = (name, target, cell) => [name, target, ...homes.map((home, at) => cell((way) => time[`${way} ${at}`], home, at))];
  const atFullSize = (target, ratio) => (of, _, at) => (at > 0 ? atMost(target, ratio(of)) : '');
  const memory = (way) => (_, home) => withinMemory(home.indexBytes, peakMemory(way(home)(0)));
  table(
    'DeepSeek Harness',
    ['', 'Target', ...homes.map((home) => `${count(home.chats.length)} conversations`)],
    [
      row('One delete', '', (of) => ms(of('one'))),
      row('`list`', '', (of) => ms(of('list'))),
      row("Reading each log's first block", '', (of) => ms(of('blocks'))),
      row(`${batch} deletes in one request`, '', (of) => ms(of('batch'))),
      row('One delete ÷ first blocks', '≤ 2', atFullSize(2, (of) => of('one') / of('blocks'))),
      row('`list` ÷ first blocks', '≤ 2', atFullSize(2, (of) => of('list') / of('blocks'))),
      row(`${batch} deletes ÷ one`, '≤ 2', (of) => atMost(2, of('batch') / of('one'))),
      row('One delete ÷ one at the usual size', '≤ 12', atFullSize(12, (of) => of('one') / time['one 0'])),
      row('`list` ÷ `list` at the usual size', '≤ 12', atFullSize(12, (of) => of('list') / time['list 0'])),
      row('Peak memory, one delete', '≤ index + 32 MB', memory((home) => deleting(home, 1))),
      row('Peak memory, `list`', '≤ index + 32 MB', memory(listing)),
    ],
  );
}
