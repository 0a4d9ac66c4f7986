// OpenClaw with its conversations in files, beside ClawX's algorithm and the floor.

import assert from 'node:assert/strict';
import { FileHome, HomeWithGateway, HomeWithStateDatabase, HomeWithUploads } from '../homes/files.mjs';
import { spread } from '../homes/text.mjs';
import { ourDelete, ours, peakMemory, race } from '../measure.mjs';
import { clawxDelete, syncedCopy } from '../references.mjs';
import { atMost, count, mb, ms, table, times, withinMemory } from '../report.mjs';

const deleting = (home, number) => (round) => ourDelete(home, spread(home.chats, number, round));
const floor = (home) => () => ({ home, run: () => syncedCopy(home.index), check: () => home.assertLacksOnly([]) });

const clawx = (home) => (round) => {
  const [chat] = spread(home.chats, 1, round);
  const request = { clawx: [home.index, chat.key] };
  return { home, request, run: () => clawxDelete(...request.clawx), check: () => home.assertLacksOnly([chat]) };
};

const besideGateway = (home) => (round) => {
  const chats = spread(home.chats, 1, round);
  return ours(home, { sessions: [chats[0].key] }, (reply) => {
    assert.ok(reply.warnings.some(({ code }) => code === 'host-running'));
    home.assertLacksOnly(chats);
  });
};

export async function files(folder, { rounds, usual, batch }) {
  const homes = [usual, 10 * usual].map((entries) => new FileHome(`${folder}/${entries}`, entries));
  const ways = (home, at) => [
    [`one ${at}`, deleting(home, 1)],
    [`clawx ${at}`, clawx(home)],
    [`floor ${at}`, floor(home)],
    [`batch ${at}`, deleting(home, batch)],
  ];
  const time = await race(rounds, Object.fromEntries(homes.flatMap(ways)));
  const row = (name, target, cell) => [name, target, ...homes.map((home, at) => cell((way) => time[`${way} ${at}`], home, at))];
  const memory = (way) => (_, home) => withinMemory(home.indexBytes, peakMemory(way(home)(0)));
  table(
    'OpenClaw, files',
    ['', 'Target', ...homes.map((home) => `${count(home.chats.length)} entries, ${mb(home.indexBytes)}`)],
    [
      row('One delete', '', (of) => ms(of('one'))),
      row("ClawX's algorithm", '', (of) => ms(of('clawx'))),
      row('The floor', '', (of) => ms(of('floor'))),
      row(`${batch} deletes in one request`, '', (of) => ms(of('batch'))),
      row("ClawX's algorithm ÷ one delete", '', (of) => times(of('clawx') / of('one'))),
      row('One delete ÷ the floor', '≤ 2.5', (of) => atMost(2.5, of('one') / of('floor'))),
      row(`${batch} deletes ÷ one`, '≤ 2 at the larger', (of, _, at) => atMost(at > 0 ? 2 : Infinity, of('batch') / of('one'))),
      row(`CPU time: one delete, ClawX, the floor, ${batch}`, '', (_, __, at) => ['one', 'clawx', 'floor', 'batch'].map((way) => ms(time.cpu[`${way} ${at}`])).join(', ')),
      row('One delete ÷ one at the usual size', '≤ 12', (of, _, at) => (at > 0 ? atMost(12, of('one') / time['one 0']) : '')),
      row('Peak memory, one delete', '≤ index + 32 MB', memory((home) => deleting(home, 1))),
      row(`Peak memory, ${batch} deletes`, '≤ index + 32 MB', memory((home) => deleting(home, batch))),
      row("Peak memory, ClawX's algorithm", '', (_, home) => mb(peakMemory(clawx(home)(0)))),
    ],
  );
}

/** Homes that are more work for us. To ClawX's algorithm they are the same as a plain one. */
export async function harderFiles(folder, { rounds, usual, long }) {
  const ways = {
    'No two entries with the same skills or tools': deleting(new FileHome(`${folder}/unlike`, usual, { sameSetup: 1 }), 1),
    'An upload in each conversation': deleting(new HomeWithUploads(`${folder}/uploads`, usual), 1),
    'Every message in the state database too': deleting(new HomeWithStateDatabase(`${folder}/state`, usual), 1),
    'A running gateway that the caller cannot reach': besideGateway(new HomeWithGateway(`${folder}/gateway`, usual)),
  };
  const time = await race(rounds, { ...ways, clawx: clawx(new FileHome(`${folder}/plain`, usual)) });
  const rows = Object.entries(ways).map(([name, way]) => [name, ms(time[name]), times(time.clawx / time[name]), mb(peakMemory(way(0)))]);

  const longHome = new HomeWithUploads(`${folder}/long`, 2, 'text '.repeat(long / 5));
  rows.push([`Only two conversations, each with an upload and a line of ${mb(long)}`, '', '', withinMemory(0, peakMemory(deleting(longHome, 1)(0)))]);
  table(`OpenClaw, files, ${usual} entries, harder homes`, ['The home has', 'One delete', "ClawX's algorithm ÷ that", 'Peak memory'], rows);
}
