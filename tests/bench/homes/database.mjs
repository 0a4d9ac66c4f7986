// The hosts' databases, with the real schemas that the tests use.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { THEN, range, spread } from './text.mjs';

const SCHEMAS = path.join(import.meta.dirname, '../../it/support/schemas');

/** Calls `fill` with a function that inserts a row, in one transaction. */
export function insertInto(file, fill) {
  const database = new DatabaseSync(file);
  const statements = new Map();
  database.exec('BEGIN');
  fill((table, row) => {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`;
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    return statements.get(sql).run(...Object.values(row)).lastInsertRowid;
  });
  database.exec('COMMIT');
  database.close();
}

export function deleteFrom(file, table, column, values) {
  using database = new DatabaseSync(file);
  database.prepare(`DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`).run(JSON.stringify(values));
}

export function createDatabase(file, schema) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // A schema with vectors writes to sqlite_master, which defensive mode forbids.
  const database = new DatabaseSync(file, { defensive: false });
  database.exec(fs.readFileSync(path.join(SCHEMAS, `${schema}.sql`), 'utf8'));
  database.close();
}

export function createStateDatabase(root, version) {
  const file = path.join(root, 'state/openclaw.sqlite');
  createDatabase(file, `openclaw-state-${version}`);
  return file;
}

export function audit(insert, { key, id }) {
  const run = { kind: 'agent_run', action: 'agent.run.finished', status: 'succeeded', run_id: 'run' };
  const actor = { actor_type: 'agent', actor_id: 'main', agent_id: 'main', session_key: key, session_id: id };
  for (const n of range(4)) {
    const event = { event_id: `${id}:${n}`, source_id: `${id}:${n}`, source_sequence: n, occurred_at: THEN };
    insert('audit_events', { ...event, ...run, ...actor });
  }
}

export function assertColumnHolds(file, table, column, expected) {
  const database = new DatabaseSync(file);
  const rows = database.prepare(`SELECT DISTINCT ${column} AS value FROM ${table}`).all();
  database.close();
  assert.deepEqual([...new Set(rows.map((row) => row.value)).symmetricDifference(new Set(expected))], [], table);
}

/** Not in a free page, a search index or the WAL either. Of many conversations, twenty are looked for. */
export function assertBytesLack(file, chats) {
  const [piece, overlap] = [Buffer.alloc(1 << 24), 64];
  const sought = chats.length > 20 ? spread(chats, 20, 0) : chats;
  for (const part of [file, `${file}-wal`].filter(fs.existsSync)) {
    const descriptor = fs.openSync(part);
    for (let position = 0; position < fs.fstatSync(descriptor).size; position += piece.length - overlap) {
      const bytes = piece.subarray(0, fs.readSync(descriptor, piece, { position }));
      // A search index stores a word without the start that it shares with the one before.
      for (const { marker } of sought) assert.ok(!bytes.includes(marker.slice(-12)), `${part} still holds ${marker}`);
    }
    fs.closeSync(descriptor);
  }
}
