// Times `sessdel delete` beside the real `codex delete`. `.ci/bench codex` starts it, in a throwaway home.
//
//   node beside-codex.mjs SESSDEL [--quick]

// First, as it checks the home that it was started in.
import { environment, program, release } from '../programs/rig/home.mjs';
import { execFileSync } from 'node:child_process';
import { Codex } from '../programs/rig/codex.mjs';
import { codexChats } from './homes/codex.mjs';
import { assertBytesLack } from './homes/database.mjs';
import { RealCodexHome } from './homes/real-codex.mjs';
import { spread } from './homes/text.mjs';
import { race } from './measure.mjs';
import { atMost, count, ms, table } from './report.mjs';
import { FULL, QUICK } from './sizes.mjs';

const [sessdel, flag] = process.argv.slice(2);
const { rounds, logs, realChats } = flag === '--quick' ? QUICK : FULL;

async function writeHome() {
  const codex = new Codex();
  await codex.start();
  const chats = await codex.chatMany(realChats);
  codex.stop();
  return new RealCodexHome(codex.location, chats.map(({ id, ...rest }) => ({ key: id, ...rest })));
}

async function measure(home) {
  const { root, tempDir } = home.location;
  const way = (command, args, checkMore) => (round) => {
    const chats = spread(home.chats, 1, round);
    return {
      home,
      run: () => execFileSync(command, ['delete', chats[0].key, ...args], { env: environment, stdio: 'pipe' }),
      check() {
        checkMore?.(chats);
        home.assertLacksOnly(chats);
      },
    };
  };
  const isErased = (chats) => home.databases.forEach((file) => assertBytesLack(file, chats));
  const ours = way(sessdel, ['--host', 'codex', '--root', root, '--temp-dir', tempDir, '--yes'], isErased);
  return { size: home.size, ...(await race(rounds, { ours, theirs: way(program, ['--force']) })) };
}

const home = await writeHome();
const results = [await measure(home)];
home.add(codexChats(logs - realChats));
results.push(await measure(home));

const row = (name, target, cell) => [name, target, ...results.map(cell)];
if (flag) console.log('A debug build on tiny homes: these figures mean nothing.');
table(`Beside Codex ${release}`, row('', 'Target', ({ size }) => `${count(size)} conversations`), [
  row('`sessdel delete`', '', ({ ours }) => ms(ours)),
  row('`codex delete`', '', ({ theirs }) => ms(theirs)),
  row('Ours ÷ that', '≤ 1', ({ ours, theirs }) => atMost(1, ours / theirs, 2)),
]);
