// What a delete's search costs: the default beside no search, and `all` beside ripgrep.

import assert from 'node:assert/strict';
import { FileHome, HomeWithQuote, filling } from '../homes/files.mjs';
import { BYTES_PER_CHAT, SqliteHome } from '../homes/sqlite.mjs';
import { spread } from '../homes/text.mjs';
import { ours, peakMemory, race } from '../measure.mjs';
import { ripgrep } from '../references.mjs';
import { atMost, count, mb, ms, table, times } from '../report.mjs';

function deleting(home, chats, verify, check = () => {}) {
  return ours(home, { sessions: chats.map((chat) => chat.key), verify }, (reply) => {
    home.assertLacksOnly(chats);
    check(reply);
  });
}

async function defaultRow(name, rounds, home, number) {
  let searched;
  const note = (reply) => {
    assert.ok(reply.results.every(({ erased }) => erased));
    ({ searched } = reply);
  };
  const time = await race(rounds, {
    off: (round) => deleting(home, spread(home.chats, number, round), 'off'),
    on: (round) => deleting(home, spread(home.chats, number, round), 'unclaimed', note),
  });
  const ratio = time.on / time.off;
  return [name, ms(time.off), ms(time.on), number === 1 ? atMost(1.2, ratio, 2) : times(ratio, 2), mb(searched.bytes)];
}

async function everything(folder, { rounds, usual, haystack }) {
  const home = new HomeWithQuote(folder, 10 * usual, filling(10 * usual, haystack));
  const { quoted, quoting } = home;
  let searched;
  const note = (reply) => {
    assert.deepEqual(reply.results[0].kept.map(({ path }) => path), [home.transcriptOf(quoting)]);
    ({ searched } = reply);
  };
  const all = () => deleting(home, [quoted], 'all', note);
  const time = await race(rounds, {
    off: () => deleting(home, [quoted], 'off'),
    all,
    rg: () => ({
      home,
      run: () => ripgrep(home.location.root, [quoted.key, quoted.id, ...home.samples]),
      check: (files) => assert.ok(files.includes(home.transcriptOf(quoting))),
    }),
  });
  const memory = peakMemory(all());
  table(
    `\`verify: "all"\` over ${mb(searched.bytes)} in ${count(searched.files)} files`,
    ['Delete, `off`', 'Delete, `all`', '`rg -uuu -z -F`', 'The whole delete ÷ `rg` (target ≤ 2)', 'Peak memory (target < 100 MB)'],
    [[ms(time.off), ms(time.all), ms(time.rg), atMost(2, time.all / time.rg), mb(memory)]],
  );
}

export async function search(folder, sizes) {
  const { rounds, slowRounds, usual, batch, database } = sizes;
  const files = new FileHome(`${folder}/files`, 10 * usual);
  const sqlite = new SqliteHome(`${folder}/sqlite`, Math.round(database / 4 / BYTES_PER_CHAT));
  const entries = `${count(files.chats.length)} entries`;
  table(
    'The default search',
    ['', '`off`', '`unclaimed`', 'Ratio (target ≤ 1.2 for one)', 'Searched'],
    [
      await defaultRow(`One delete, ${entries}`, rounds, files, 1),
      await defaultRow(`${batch} deletes, ${entries}`, rounds, files, batch),
      await defaultRow(`One delete, SQLite, ${mb(sqlite.bytes)}`, 2 * slowRounds + 1, sqlite, 1),
    ],
  );
  await everything(`${folder}/all`, sizes);
}
