// What we are measured against. All calls are synchronous, which is Node's fastest way to make them.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';

export const END_BYTES = 64 * 1024;

/** ClawX's algorithm: parse the index, list the folder, unlink, parse again, write it indented. It does not sync. */
export function clawxDelete(index, key) {
  const readIndex = () => JSON.parse(fs.readFileSync(index, 'utf8'));
  const folder = path.dirname(index);
  const id = path.basename(readIndex()[key].sessionFile, '.jsonl');
  for (const name of fs.readdirSync(folder)) {
    if (name.startsWith(`${id}.`)) fs.unlinkSync(path.join(folder, name));
  }
  const entries = readIndex();
  delete entries[key];
  fs.writeFileSync(index, JSON.stringify(entries, null, 2));
}

function sync(file) {
  const descriptor = fs.openSync(file);
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** The floor: what it costs to replace a file safely, without looking at it. */
export function syncedCopy(file) {
  const copy = `${file}.copy`;
  fs.copyFileSync(file, copy);
  sync(copy);
  fs.renameSync(copy, file);
  sync(path.dirname(file));
}

/** Reads the first 4 KiB of each DSH log, whose name it is told, and gives their number. */
export function readFirstBlocks(sessions, logName) {
  const block = Buffer.alloc(4096);
  let count = 0;
  for (const project of fs.readdirSync(sessions)) {
    for (const id of fs.readdirSync(`${sessions}/${project}`)) {
      const descriptor = fs.openSync(`${sessions}/${project}/${id}/${logName}`);
      if (fs.readSync(descriptor, block) > 0) count++;
      fs.closeSync(descriptor);
    }
  }
  return count;
}

/** Reads the first and the last 64 KiB of each log, whose path it is told, and gives the number of bytes. */
export function readEnds(logs) {
  const block = Buffer.alloc(END_BYTES);
  let bytes = 0;
  for (const log of logs) {
    const descriptor = fs.openSync(log);
    bytes += fs.readSync(descriptor, block, { position: 0 });
    bytes += fs.readSync(descriptor, block, { position: Math.max(END_BYTES, fs.fstatSync(descriptor).size - END_BYTES) });
    fs.closeSync(descriptor);
  }
  return bytes;
}

/** What it takes to clear the free pages of these databases: SQLite's own `VACUUM`, until it is in the file. */
export function compact(files) {
  for (const file of files) {
    using database = new DatabaseSync(file);
    database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  }
}

/** The files that hold one of `texts`. */
export function ripgrep(root, texts) {
  const flags = ['--no-config', '-uuu', '-z', '-F', '--files-with-matches'];
  return execFileSync('rg', [...flags, ...texts.flatMap((text) => ['-e', text]), root], { encoding: 'utf8' }).trim().split('\n');
}
