// One delete from a large database, beside SQLite's own VACUUM of that file.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { OpencodeHome } from '../homes/opencode.mjs';
import { BYTES_PER_CHAT, SqliteHome } from '../homes/sqlite.mjs';
import { spread } from '../homes/text.mjs';
import { ours, peakMemory, race } from '../measure.mjs';
import { compact } from '../references.mjs';
import { atMost, bytesAtMost, mb, ms, row, table } from '../report.mjs';

const HOMES = {
  OpenClaw: (folder, bytes) => new SqliteHome(folder, Math.round(bytes / BYTES_PER_CHAT)),
  opencode: (folder, bytes) => new OpencodeHome(folder, Math.round(bytes / 63_000)),
};

function deleting(home, round) {
  const chats = spread(home.chats, 1, round);
  return ours(home, { sessions: [chats[0].key] }, ({ results }) => {
    assert.deepEqual(results[0].kept, []);
    home.assertLacksOnly(chats);
  });
}

export async function compaction(folder, { compacted }, { scaled, chosen }) {
  const head = ['One delete', '`VACUUM`', 'Ratio (target ≤ 2)'];
  table('Compaction', ['Database', ...head, ...head.map((cell) => `CPU: ${cell}`), 'Peak memory (target ≤ 128 MB)']);
  for (const [name, homeOf] of chosen(HOMES)) {
    for (const bytes of compacted) {
      const home = homeOf(path.join(folder, 'home'), scaled(bytes));
      const memory = peakMemory(deleting(home, 0));
      const vacuum = () => ({ home, run: () => compact([home.database]), check: () => home.assertLacksOnly([]) });
      const time = await race(1, { one: (round) => deleting(home, round), vacuum });
      const compared = ({ one, vacuum }) => [ms(one), ms(vacuum), atMost(2, one / vacuum)];
      row([`${name}, ${mb(home.bytes)}`, ...compared(time), ...compared(time.cpu), bytesAtMost(128e6, memory)]);
      fs.rmSync(path.join(folder, 'home'), { recursive: true });
    }
  }
}
