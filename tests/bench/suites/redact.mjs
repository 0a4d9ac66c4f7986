// `find --secrets` beside agentsweep, and `redact` beside the least that it has to do.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeCodeHome } from '../homes/claude-code.mjs';
import { jsonl, sha256, spread } from '../homes/text.mjs';
import { filesUnder, write } from '../homes/tree.mjs';
import { ours, peakMemory, race } from '../measure.mjs';
import { syncedCopy } from '../references.mjs';
import { atLeast, atMost, bytesAtMost, count, mb, ms, table } from '../report.mjs';

const AGENTSWEEP = '0.1.9';
const BYTES_PER_CHAT = 400_000;

/** A shape that both tools know. */
const keyOf = (seed) => `ghp_${sha256(seed).slice(0, 36)}`;

/** One key was pasted into one conversation, and another into every tenth. */
class HomeWithKeys extends ClaudeCodeHome {
  #isWritten = false;

  constructor(folder, bytes) {
    super(folder, Math.ceil(bytes / BYTES_PER_CHAT));
    this.pastes = [1, Math.max(2, Math.round(this.chats.length / 10))].map((number) => {
      const chats = spread(this.chats, number, 0);
      return { key: keyOf(number), chats, logs: chats.map((chat) => this.logOf(chat)) };
    });
    this.pastedIn = [...new Set(this.pastes.flatMap(({ chats }) => chats))];
  }

  textOf(chat) {
    const said = ({ key }) => ({ type: 'user', message: { role: 'user', content: `Use ${key} for that` }, sessionId: chat.key });
    return this.filesOf(chat)[this.logOf(chat)]() + jsonl(this.pastes.filter(({ chats }) => chats.includes(chat)).map(said));
  }

  restore() {
    if (!this.#isWritten) super.restore();
    this.#isWritten = true;
    for (const chat of this.pastedIn) {
      write(this.logOf(chat), this.textOf(chat));
      fs.utimesSync(this.logOf(chat), chat.time / 1000, chat.time / 1000);
    }
  }

  get size() {
    const files = filesUnder(this.location.root);
    return `${mb(files.reduce((sum, file) => sum + fs.statSync(file).size, 0))} in ${count(files.length)} files`;
  }
}

const assertSame = (paths, expected) => assert.deepEqual([...new Set(paths)].sort(), expected.toSorted());
const pathsOf = (places) => places.map((place) => place.path);

/** In a throwaway home, with no network. Both tools exit with a code of their own when they find a key. */
function outputOf(folder, command) {
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, AGENTSWEEP_NO_UPDATE: '1' };
  const options = { env, cwd: folder, encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr, error } = spawnSync('unshare', ['--map-root-user', '--net', ...command], options);
  assert.ok(stdout, `${command[0]}: ${error ?? stderr}`);
  return stdout;
}

async function scanning(folder, rounds, bytes, sessdel) {
  const home = new HomeWithKeys(folder, bytes);
  const { host, root, tempDir } = home.location;
  assert.ok(outputOf(tempDir, ['agentsweep', '--version']).includes(AGENTSWEEP), `it needs agentsweep ${AGENTSWEEP}`);
  const logs = home.pastedIn.map((chat) => home.logOf(chat));
  const way = (command, filesIn) => () => ({
    home,
    run: () => outputOf(tempDir, [...command, '--json']),
    check: (output) => assertSame(filesIn(JSON.parse(output)), logs),
  });
  const time = await race(rounds, {
    find: way([sessdel, 'find', '--secrets', '--host', host, '--root', root, '--temp-dir', tempDir], ({ matches }) => pathsOf(matches)),
    theirs: way(['agentsweep', 'scan', '--root', path.join(root, 'projects')], (findings) => findings.map(({ file }) => file)),
  });
  const compared = ({ find, theirs }) => [ms(find), ms(theirs), atLeast(5, theirs / find)];
  const head = ['`sessdel find --secrets`', `agentsweep ${AGENTSWEEP}`, 'Faster by (target ≥ 5)'];
  table('Looking for keys', ['Claude Code', ...head, ...head.map((cell) => `CPU: ${cell}`)], [[home.size, ...compared(time), ...compared(time.cpu)]]);
}

async function redactingRow(home, rounds, { key, chats, logs }) {
  const redact = () =>
    ours(home, { op: 'redact', text: key }, ({ edited, kept }) => {
      assertSame(pathsOf([...edited, ...kept]), logs);
      for (const chat of chats) {
        const expected = home.textOf(chat).replace(key, '*'.repeat(key.length));
        assert.ok(fs.readFileSync(home.logOf(chat), 'utf8') === expected, `${home.logOf(chat)} is not as it should be`);
      }
    });
  const time = await race(rounds, {
    redact,
    find: () => ours(home, { op: 'find', text: key }, ({ matches }) => assertSame(pathsOf(matches), logs)),
    rewrite: () => ({ home, run: () => logs.forEach(syncedCopy), check() {} }),
  });
  const ratio = atMost(1, time.redact / (time.find + 2 * time.rewrite), 2);
  return [count(logs.length), ms(time.redact), ms(time.find), ms(time.rewrite), ratio, bytesAtMost(128e6, peakMemory(redact()))];
}

export async function redact(folder, { rounds, slowRounds, haystack }, { sessdel, scaled }) {
  await scanning(path.join(folder, 'scanned'), slowRounds, scaled(haystack / 20), sessdel);

  const [home, rows] = [new HomeWithKeys(path.join(folder, 'redacted'), scaled(haystack)), []];
  for (const paste of home.pastes) rows.push(await redactingRow(home, rounds, paste));
  table(
    `Redacting one text from Claude Code's ${home.size}`,
    ['Files that have it', '`redact`', '`find`', 'Their synced rewrite', '`redact` ÷ (`find` + 2 rewrites) (target ≤ 1)', 'Peak memory (target ≤ 128 MB)'],
    rows,
  );
}
