// `find`, beside ripgrep.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { DshHome, LOG } from '../homes/dsh.mjs';
import { FileHome, filling } from '../homes/files.mjs';
import { spread } from '../homes/text.mjs';
import { filesUnder } from '../homes/tree.mjs';
import { ours, peakMemory, race } from '../measure.mjs';
import { ripgrep } from '../references.mjs';
import { count, mb, ms, table, times } from '../report.mjs';

/** `placesOf` gives the files that hold a conversation's marker. */
async function row(name, rounds, home, placesOf) {
  const searching = (way) => (round) => {
    const [chat] = spread(home.chats, 1, round);
    return way(chat.marker, (found) => assert.deepEqual(found.toSorted(), placesOf(chat).toSorted()));
  };
  const ways = {
    find: searching((text, check) => ours(home, { op: 'find', text }, (reply) => check(reply.matches.map(({ path }) => path)))),
    rg: searching((text, check) => ({ home, run: () => ripgrep(home.location.root, [text]), check })),
  };
  const time = await race(rounds, ways);
  const files = filesUnder(home.location.root);
  const bytes = files.reduce((sum, file) => sum + fs.statSync(file).size, 0);
  const size = `${mb(bytes)} in ${count(files.length)} files`;
  return [`${name}, ${size}`, ms(time.find), ms(time.rg), times(time.find / time.rg), mb(peakMemory(ways.find(0)))];
}

export async function find(folder, { rounds, slowRounds, usual, dsh, haystack }) {
  const chats = 10 * usual;
  const plain = new FileHome(`${folder}/plain`, chats, filling(chats, haystack));
  const compressed = new DshHome(`${folder}/compressed`, 10 * dsh);
  const filesEnding = (home, chat, ending) => Object.keys(home.filesOf(chat)).filter((file) => file.endsWith(ending));
  table(
    '`find`',
    ['Home', '`find`', '`rg -uuu -z -F`', '`find` ÷ `rg`', 'Peak memory'],
    [
      await row('OpenClaw', rounds, plain, (chat) => [plain.index, ...filesEnding(plain, chat, '.jsonl')]),
      await row('DSH, with zstd logs', slowRounds, compressed, (chat) => filesEnding(compressed, chat, LOG)),
    ],
  );
}
