// An OpenClaw home that keeps its conversations in SQLite.

import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { zstdCompressSync } from 'node:zlib';
import { assertBytesLack, assertColumnHolds, audit, createDatabase, createStateDatabase, deleteFrom, insertInto } from './database.mjs';
import { chatsNumbered, entry, messages, trajectory, transcriptHeader } from './openclaw.mjs';
import { THEN, without } from './text.mjs';
import { locationIn, write } from './tree.mjs';

/** What one conversation adds to the database, nearly. */
export const BYTES_PER_CHAT = 100_000;

/** The least that the schema accepts beside a compressed event. */
const NAVIGATION = JSON.stringify({
  version: 1,
  report: { kind: 'canonical' },
  navigation: {},
  reset: {},
  model: {},
  modelBytes: 0,
  modelWithoutCheckpointBytes: 0,
  withoutCustomDataBytes: 0,
});

function storedEvent(json) {
  if (json.length < 1024) return { event_json: json };
  return { event_zstd: zstdCompressSync(json), event_utf8_bytes: Buffer.byteLength(json), navigation_json: NAVIGATION };
}

function insertChat(insert, chat) {
  const { key: session_key, id: session_id } = chat;
  const fields = entry(chat);
  const node = { session_key, current_session_id: session_id, entry_json: JSON.stringify(fields) };
  insert('session_nodes', { ...node, updated_at: THEN, status: fields.status, label: fields.label });
  insert('session_windows', { session_id, session_key, created_at: THEN, updated_at: THEN });
  [transcriptHeader(chat), ...messages(chat, 10)].forEach((event, seq) => {
    insert('transcript_events', { session_id, seq, created_at: THEN, ...storedEvent(JSON.stringify(event)) });
    insert('transcript_event_identities', { session_id, event_id: event.id, seq, created_at: THEN });
    if (event.message) {
      const rowid = insert('session_transcript_fts_rows', { session_id, message_id: event.id });
      insert('session_transcript_fts', { rowid, session_id, message_id: event.id, text: event.message.content[0].text });
    }
  });
  trajectory(chat, 40_000).forEach((event, seq) => {
    insert('trajectory_runtime_events', { session_id, seq, event_json: JSON.stringify(event), created_at: THEN });
  });
}

export class SqliteHome {
  #gone;

  constructor(folder, count, options) {
    this.location = locationIn(folder, 'openclaw');
    const { root } = this.location;
    this.chats = this.#gone = chatsNumbered(count, options);
    this.database = path.join(root, 'agents/main/agent/openclaw-agent.sqlite');
    this.state = createStateDatabase(root, 18);
    this.gatewayLock = `${root}/tmp/openclaw-${process.getuid()}/gateway.state.lock.sqlite`;
    createDatabase(this.database, 'openclaw-agent-23');
    write(this.gatewayLock, '');
    this.restore();
    this.bytes = fs.statSync(this.database).size;
  }

  restore() {
    insertInto(this.database, (insert) => this.#gone.forEach((chat) => insertChat(insert, chat)));
    insertInto(this.state, (insert) => this.#gone.forEach((chat) => audit(insert, chat)));
    this.#gone = [];
  }

  unlist(chats) {
    deleteFrom(this.database, 'session_nodes', 'session_key', chats.map(({ key }) => key));
  }

  /** Holds the lock that shows a running gateway, until `close()`. */
  runGateway() {
    const lock = new DatabaseSync(this.gatewayLock);
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  }

  assertLacksOnly(gone, { isCompacted = true } = {}) {
    if (isCompacted) assertBytesLack(this.database, gone);
    const survivors = without(this.chats, gone);
    const [keys, ids] = [survivors.map((chat) => chat.key), survivors.map((chat) => chat.id)];
    assertColumnHolds(this.state, 'audit_events', 'session_key', keys);
    assertColumnHolds(this.database, 'session_nodes', 'session_key', keys);
    for (const table of ['transcript_events', 'trajectory_runtime_events', 'session_transcript_fts']) {
      assertColumnHolds(this.database, table, 'session_id', ids);
    }
    this.#gone = gone;
  }
}
