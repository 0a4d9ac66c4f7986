// Runs the suites, each on throwaway homes, and prints their figures as Markdown.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { FULL, QUICK } from './sizes.mjs';
import { beside } from './suites/beside.mjs';
import { claudeCode, codex } from './suites/coding-agents.mjs';
import { compaction } from './suites/compaction.mjs';
import { dsh } from './suites/dsh.mjs';
import { files, harderFiles } from './suites/files.mjs';
import { find } from './suites/find.mjs';
import { growth } from './suites/growth.mjs';
import { redact } from './suites/redact.mjs';
import { search } from './suites/search.mjs';

const SUITES = { files, growth, compaction, beside, 'harder-files': harderFiles, dsh, codex, 'claude-code': claudeCode, find, search, redact };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean' },
    // For `growth`, `compaction` and `beside`: only the homes whose name has this, and a factor for their sizes.
    only: { type: 'string', default: '' },
    scale: { type: 'string', default: '1' },
    // Not the temp directory: it may be in memory, where a sync costs nothing.
    dir: { type: 'string', default: path.join(import.meta.dirname, '../../target') },
  },
});
if (!positionals.every((name) => Object.hasOwn(SUITES, name))) {
  console.error(`usage: tests/bench/run [--quick] [--dir FOLDER] [--only HOST] [--scale FACTOR] [${Object.keys(SUITES).join('] [')}]`);
  process.exit(2);
}

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${os.type()} ${os.release()}`;
console.log(`${machine}, Node ${process.versions.node}, load ${os.loadavg()[0].toFixed(1)}`);
if (values.quick) console.log('A debug build on tiny homes: these figures mean nothing.');

const target = process.env.CARGO_TARGET_DIR ?? path.join(import.meta.dirname, '../../target');
const options = {
  sessdel: path.resolve(target, values.quick ? 'debug' : 'release', 'sessdel'),
  scaled: (size) => Math.round(size * Number(values.scale)),
  chosen: (homes) => Object.entries(homes).filter(([name]) => name.toLowerCase().includes(values.only.toLowerCase())),
};

fs.mkdirSync(values.dir, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
  const folder = fs.mkdtempSync(path.resolve(values.dir, 'bench-'));
  try {
    await SUITES[name](folder, values.quick ? QUICK : FULL, options);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
