// Every host: how the time of a job on all its conversations grows with ten times as many.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeCodeHome } from '../homes/claude-code.mjs';
import { CodexHome } from '../homes/codex.mjs';
import { DshHome } from '../homes/dsh.mjs';
import { FileHome } from '../homes/files.mjs';
import { GeminiCliHome } from '../homes/gemini-cli.mjs';
import { OpencodeHome } from '../homes/opencode.mjs';
import { SqliteHome } from '../homes/sqlite.mjs';
import { write } from '../homes/tree.mjs';
import { ourDelete, ours, race } from '../measure.mjs';
import { atMost, count, ms, row, table, times } from '../report.mjs';

const TARGET = 12;
const HOMES = {
  'OpenClaw, files': FileHome,
  'OpenClaw, SQLite': SqliteHome,
  DSH: DshHome,
  Codex: CodexHome,
  'Claude Code': ClaudeCodeHome,
  opencode: OpencodeHome,
  'Gemini CLI': GeminiCliHome,
};

const listing = (home) =>
  ours(home, { op: 'list' }, ({ sessions }) => {
    const listed = sessions.filter(({ kind }) => kind !== 'subagent').map(({ session }) => session);
    assert.deepEqual(listed.toSorted(), home.chats.map(({ key }) => key).toSorted());
  });

const everySecond = (home) => ourDelete(home, home.chats.filter((_, at) => at % 2 === 1));

/** Finishes a delete of the older half, of which the host no longer lists any. */
function sweeping(home) {
  const gone = home.chats.slice(0, home.chats.length / 2);
  const record = path.join(home.location.root, '.session-delete/intent.json');
  function setUp() {
    home.unlist(gone);
    const jobs = gone.map(({ key, id = key }) => ({ session: key, members: [{ key, ids: [id] }] }));
    write(record, JSON.stringify({ version: 1, jobs }));
  }
  const way = ours(home, { op: 'sweep' }, () => {
    assert.ok(!fs.existsSync(record));
    home.assertLacksOnly(gone);
  });
  return { ...way, setUp };
}

function pruning(home, sessdel) {
  const { host, root, tempDir } = home.location;
  const args = ['prune', '--host', host, '--root', root, '--temp-dir', tempDir, '--older-than', '0s', '--kind', 'chat', '--yes', '--json'];
  return {
    home,
    run: () => execFileSync(sessdel, args, { stdio: 'pipe', maxBuffer: Infinity }),
    check: () => home.assertLacksOnly(home.chats),
  };
}

export async function growth(folder, { many, slowRounds }, { sessdel, scaled, chosen }) {
  const sizes = [scaled(many), 10 * scaled(many)];
  const jobs = { '`list`': listing, 'A batch of half': everySecond, '`sweep` of half': sweeping, '`prune` of all': (home) => pruning(home, sessdel) };
  const [few, more] = sizes.map(count);
  table('Growth', ['Host', 'Job', `CPU, ${few}`, `CPU, ${more}`, `Ratio (target ≤ ${TARGET})`, `Clock, ${more}`, 'Ratio']);
  for (const [name, Home] of chosen(HOMES)) {
    const results = [];
    for (const size of sizes) {
      const home = new Home(path.join(folder, 'home'), size, { isLight: true });
      const ways = Object.fromEntries(Object.entries(jobs).map(([job, way]) => [job, () => way(home)]));
      results.push(await race(slowRounds, ways, { warmsUp: false }));
      fs.rmSync(path.join(folder, 'home'), { recursive: true });
    }
    const [small, large] = results;
    for (const job of Object.keys(jobs)) {
      const cpu = [ms(small.cpu[job]), ms(large.cpu[job]), atMost(TARGET, large.cpu[job] / small.cpu[job])];
      row([name, job, ...cpu, ms(large[job]), times(large[job] / small[job])]);
    }
  }
}
