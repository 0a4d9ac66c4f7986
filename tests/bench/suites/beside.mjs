// A batch beside a host that keeps writing: how long that has to wait, and whether all its writes are there.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { CodexHome } from '../homes/codex.mjs';
import { DshHomeWithSearch } from '../homes/dsh.mjs';
import { HomeWithGateway } from '../homes/files.mjs';
import { OpencodeHome } from '../homes/opencode.mjs';
import { SqliteHome } from '../homes/sqlite.mjs';
import { ours, race } from '../measure.mjs';
import { count, ms, msAtMost, row, table } from '../report.mjs';

/** Each with what its host writes to. Claude Code and Gemini CLI have no lock that a batch holds for longer. */
const HOMES = {
  'OpenClaw, files': [HomeWithGateway, (home) => [`${home.index}.lock`], { isLight: true }],
  'OpenClaw, SQLite': [SqliteHome, (home) => [home.database, home.state]],
  DSH: [DshHomeWithSearch, (home) => [home.database], { isLight: true }],
  Codex: [CodexHome, (home) => home.databases, { isLight: true }],
  opencode: [OpencodeHome, (home) => [home.database]],
};

async function whileWriting(files, work) {
  const script = path.join(import.meta.dirname, '../writer.mjs');
  const writer = spawn(process.execPath, ['--disable-warning=ExperimentalWarning', script, ...files], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = readline.createInterface(writer.stdout)[Symbol.asyncIterator]();
  await lines.next();
  const reply = await work().finally(() => writer.stdin.end());
  const { value } = await lines.next();
  assert.ok(value, "one of the host's writes failed");
  return { reply, ...JSON.parse(value) };
}

async function measured(name, home, files) {
  const gone = home.chats.filter((_, at) => at % 2 === 1);
  const gateway = home.runGateway?.();
  let isCompacted, seen;
  const way = ours(home, { sessions: gone.map(({ key }) => key) }, ({ results }) => {
    isCompacted = !results[0].kept.some(({ why }) => why === 'not-compacted');
    home.assertLacksOnly(gone, { isCompacted });
  });
  const check = (result) => way.check((seen = result).reply);
  const time = await race(1, { batch: () => ({ home, run: () => whileWriting(files, way.run), check }) });
  gateway?.close();
  const deleted = `${count(gone.length)} of ${count(home.chats.length)}`;
  return [name, deleted, ms(time.batch), isCompacted ? 'yes' : 'no', count(seen.writes), msAtMost(1000, seen.longestWait)];
}

export async function beside(folder, { besideHost }, { scaled, chosen }) {
  table('Beside a running host', ['Host', 'Deleted', 'The batch', 'Compacted', "The host's writes", 'Its longest wait (target ≤ 1 s)']);
  for (const [name, [Home, filesOf, options]] of chosen(HOMES)) {
    // The smaller is one whose database we compact beside the host.
    for (const size of [besideHost / 10, besideHost].map(scaled)) {
      const home = new Home(path.join(folder, 'home'), size, options);
      row(await measured(name, home, filesOf(home)));
      fs.rmSync(path.join(folder, 'home'), { recursive: true });
    }
  }
}
