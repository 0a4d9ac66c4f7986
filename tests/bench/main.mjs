// Runs the suites, each on throwaway homes, and prints their figures as Markdown.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { FULL, QUICK } from './sizes.mjs';
import { claudeCode, codex } from './suites/coding-agents.mjs';
import { dsh } from './suites/dsh.mjs';
import { files } from './suites/files.mjs';
import { find } from './suites/find.mjs';
import { geminiCli, opencode } from './suites/growth.mjs';
import { search } from './suites/search.mjs';
import { sqlite } from './suites/sqlite.mjs';

const SUITES = { files, sqlite, dsh, codex, 'claude-code': claudeCode, opencode, 'gemini-cli': geminiCli, find, search };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean' },
    // Not the temp directory: it may be in memory, where a sync costs nothing.
    dir: { type: 'string', default: path.join(import.meta.dirname, '../../target') },
  },
});
if (!positionals.every((name) => Object.hasOwn(SUITES, name))) {
  console.error(`usage: tests/bench/run [--quick] [--dir FOLDER] [${Object.keys(SUITES).join('] [')}]`);
  process.exit(2);
}

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()} ${os.release()}`;
console.log(`${machine}, Node ${process.versions.node}, load ${os.loadavg()[0].toFixed(1)}`);
if (values.quick) console.log('A debug build on tiny homes: these figures mean nothing.');

fs.mkdirSync(values.dir, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
  const folder = fs.mkdtempSync(path.resolve(values.dir, 'bench-'));
  try {
    await SUITES[name](folder, values.quick ? QUICK : FULL);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
