// Times `sessdel delete` beside the real delete of opencode or Gemini CLI. `.ci/bench HOST` starts it, in a throwaway home.
//
//   node beside-own-delete.mjs HOST SESSDEL [--quick]

// First, as it checks the home that it was started in.
import { environment, home as folder, program, project, release } from '../programs/rig/home.mjs';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { GeminiCli } from '../programs/rig/gemini-cli.mjs';
import { Opencode } from '../programs/rig/opencode.mjs';
import { GeminiCliHome } from './homes/gemini-cli.mjs';
import { OpencodeHome } from './homes/opencode.mjs';
import { race } from './measure.mjs';
import { atLeast, count, mb, ms, table } from './report.mjs';
import { FULL, QUICK } from './sizes.mjs';

const HOSTS = {
  opencode: { title: 'opencode', Program: Opencode, Home: OpencodeHome, command: ['opencode', 'session', 'delete'] },
  'gemini-cli': { title: 'Gemini CLI', Program: GeminiCli, Home: GeminiCliHome, command: ['gemini', '--delete-session'] },
};

const [name, sessdel, flag] = process.argv.slice(2);
const { title, Program, Home, command } = HOSTS[name];
const { slowRounds, fewLogs, logs } = flag === '--quick' ? QUICK : FULL;

const host = new Program();
await host.start();
// opencode accepts only a database with its record of migrations, so it makes the empty one.
if (name === 'opencode') await host.listed();
await host.close();
const { root, tempDir } = host.location;
const emptyRoot = `${folder}/empty-root`;
fs.cpSync(root, emptyRoot, { recursive: true });

async function measure(size) {
  fs.rmSync(root, { recursive: true });
  fs.cpSync(emptyRoot, root, { recursive: true });
  const home = new Home(folder, size, { firstProject: project });
  // The host's command works only in its own project.
  const chats = home.chats.filter(({ cwd }) => cwd === project);
  const way = (file, args, env, check) => (round) => ({
    home,
    run: () => execFileSync(file, [...args, chats[round].key], { cwd: project, env, stdio: 'pipe' }),
    check: () => check([chats[round]]),
  });
  const ourArgs = ['delete', '--host', name, '--root', root, '--temp-dir', tempDir, '--yes'];
  const time = await race(slowRounds, {
    ours: way(fs.realpathSync(sessdel), ourArgs, environment, (gone) => home.assertLacksOnly(gone)),
    theirs: way(program, command.slice(1), host.env, (gone) => home.assertStoresAllBut(gone)),
  });
  return { head: `${count(size)} conversations, ${mb(home.bytes)}`, ...time };
}

const results = [];
// Each start of the host takes seconds.
for (const size of flag ? [fewLogs] : [fewLogs, logs]) results.push(await measure(size));
await host.stop();

const row = (label, target, cell) => [label, target, ...results.map(cell)];
if (flag) console.log('A debug build on tiny homes: these figures mean nothing.');
table(`Beside ${title} ${release}`, row('', 'Target', ({ head }) => head), [
  row('`sessdel delete`', '', ({ ours }) => ms(ours)),
  row(`\`${command.join(' ')}\``, '', ({ theirs }) => ms(theirs)),
  row('That ÷ ours', '≥ 10', ({ ours, theirs }) => atLeast(10, theirs / ours)),
]);
