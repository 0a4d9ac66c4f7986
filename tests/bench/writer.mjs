// Stands in for a running host: `node writer.mjs FILE...` writes to each database, or takes each `.lock` file, every
// few milliseconds. When its input ends, it prints how often it did, and how long it had to wait at most.

import fs from 'node:fs';
import { DatabaseSync } from 'node:sqlite';

/** As long as opencode waits. A write that is refused ends this process with an error. */
const PATIENCE_MS = 5000;

function databaseWriter(file) {
  const database = new DatabaseSync(file, { timeout: PATIENCE_MS });
  // The wait is to show our lock, and not this process's own syncs and checkpoints.
  database.exec('PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0; CREATE TABLE host_writes (at)');
  return {
    write: () => database.exec('BEGIN IMMEDIATE; INSERT INTO host_writes VALUES (1); COMMIT'),
    finish(writes) {
      const { stored } = database.prepare('SELECT count(*) AS stored FROM host_writes').get();
      if (stored !== writes) throw new Error(`${file} has ${stored} of ${writes} writes`);
      database.exec('DROP TABLE host_writes');
      database.close();
    },
  };
}

function lockTaker(file) {
  function write() {
    for (const start = performance.now(); ; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)) {
      try {
        fs.writeFileSync(file, JSON.stringify({ pid: process.pid, createdAt: new Date() }), { flag: 'wx' });
        return fs.rmSync(file);
      } catch (error) {
        if (error.code !== 'EEXIST' || performance.now() - start > PATIENCE_MS) throw error;
      }
    }
  }
  return { write, finish() {} };
}

const writers = process.argv.slice(2).map((file) => (file.endsWith('.lock') ? lockTaker(file) : databaseWriter(file)));
let [writes, longestWait] = [0, 0];
const timer = setInterval(() => {
  for (const { write } of writers) {
    const start = performance.now();
    write();
    longestWait = Math.max(longestWait, performance.now() - start);
  }
  writes++;
}, 10);
console.log('ready');
process.stdin.resume().on('end', () => {
  clearInterval(timer);
  for (const { finish } of writers) finish(writes);
  console.log(JSON.stringify({ writes, longestWait }));
});
