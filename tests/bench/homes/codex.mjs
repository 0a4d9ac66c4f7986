// A Codex home.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { TYPED, codingChats, outputOf, promptOf, replyOf, systemOf } from './coding-chats.mjs';
import { assertBytesLack, assertColumnHolds, createDatabase, deleteFrom, insertInto } from './database.mjs';
import { jsonl, range, sha256, without } from './text.mjs';
import { TreeHome, locationIn } from './tree.mjs';

const VERSION = '0.177.3';
const seconds = (time) => Math.floor(time / 1000);

function uuid7(seed, time) {
  const [clock, random] = [time.toString(16).padStart(12, '0'), sha256(seed)];
  return `${clock.slice(0, 8)}-${clock.slice(8)}-7${random.slice(0, 3)}-8${random.slice(3, 6)}-${random.slice(6, 18)}`;
}

export function rolloutPath(root, { key, time }) {
  const stamp = new Date(time).toISOString().slice(0, 19).replaceAll(':', '-');
  return `${root}/sessions/${stamp.slice(0, 10).replaceAll('-', '/')}/rollout-${stamp}-${key}.jsonl`;
}

function turn(chat, at) {
  const [call_id, turn_id, output] = [`call_${at}`, uuid7(chat.key + at, chat.time), outputOf(chat, at)];
  const said = (role, type, text) => ['response_item', { type: 'message', role, content: [{ type, text }] }];
  const completed = (item) => ['event_msg', { type: 'item_completed', thread_id: chat.key, turn_id, item: { id: call_id, ...item } }];
  return [
    said('user', 'input_text', promptOf(chat, at)),
    completed({ type: 'UserMessage', content: [{ type: 'text', text: promptOf(chat, at), text_elements: [] }] }),
    ['response_item', { type: 'function_call', name: 'exec_command', arguments: '{"cmd": "make"}', call_id }],
    completed({ type: 'CommandExecution', command: ['make'], status: 'completed', aggregated_output: output }),
    ['response_item', { type: 'function_call_output', call_id, output }],
    said('assistant', 'output_text', replyOf(chat, at)),
    ['event_msg', { type: 'task_complete', turn_id }],
  ];
}

export function rollout(chat) {
  const timestamp = new Date(chat.time).toISOString();
  const origin = { originator: 'codex-tui', cli_version: VERSION, source: 'cli', model_provider: 'mock' };
  const base_instructions = { text: systemOf(chat) };
  const meta = { session_id: chat.key, id: chat.key, timestamp, cwd: chat.cwd, ...origin, base_instructions, history_mode: 'paginated' };
  const records = [['session_meta', meta], ...range(chat.turns).flatMap((at) => turn(chat, at))];
  return jsonl(records.map(([type, payload], ordinal) => ({ timestamp, ordinal, type, payload })));
}

/** `rowsOf` gives a conversation's rows, each with its table. They have its typed turns, and no tool output. */
const DATABASES = {
  'state_5.sqlite': {
    schema: 'codex-state-64',
    owner: ['threads', 'id'],
    rowsOf(chat, root) {
      const prompt = promptOf(chat, 0);
      const times = { created_at: seconds(chat.time), updated_at: seconds(chat.time), created_at_ms: chat.time, updated_at_ms: chat.time };
      const settings = { source: 'cli', model_provider: 'mock', sandbox_policy: '{"type":"disabled"}', approval_mode: 'never' };
      const texts = { name: chat.title, title: prompt, preview: prompt, first_user_message: prompt };
      const place = { rollout_path: rolloutPath(root, chat), cwd: chat.cwd, history_mode: 'paginated', cli_version: VERSION };
      return [['threads', { id: chat.key, ...times, ...settings, ...texts, ...place }]];
    },
  },
  'thread_history_1.sqlite': {
    schema: 'codex-history-10',
    owner: ['thread_items', 'thread_id'],
    rowsOf: (chat) =>
      TYPED.flatMap((at) => {
        const turn = { thread_id: chat.key, turn_id: uuid7(chat.key + at, chat.time), rollout_ordinal: at };
        const item_json = JSON.stringify({ type: 'userMessage', content: [{ type: 'text', text: promptOf(chat, at) }] });
        return [
          ['thread_turns', { ...turn, status: 'completed' }],
          ['thread_items', { ...turn, item_id: 'prompt', created_at_ms: chat.time, item_type: 'userMessage', item_json }],
        ];
      }),
  },
  'turn_metadata_1.sqlite': {
    schema: 'codex-turns-4096',
    owner: ['turns', 'rollout'],
    rowsOf: (chat) => TYPED.map((at) => ['turns', { rollout: chat.key, turn_id: uuid7(chat.key + at, chat.time), position: at }]),
  },
  'logs_2.sqlite': {
    schema: 'codex-logs-2',
    owner: ['logs', 'thread_id'],
    rowsOf: (chat) =>
      TYPED.map((at) => {
        const entry = { ts: seconds(chat.time), ts_nanos: at, level: 'INFO', target: 'codex_core' };
        return ['logs', { ...entry, thread_id: chat.key, feedback_log_body: promptOf(chat, at) }];
      }),
  },
};
const EMPTY = { 'goals_1.sqlite': 'codex-goals-2', 'queue_1.sqlite': 'codex-queue-2', 'memories_1.sqlite': 'codex-memories-2' };

export const codexChats = (count, options) => codingChats(count, uuid7, options);

export function insertRows(root, chats) {
  for (const [name, { rowsOf }] of Object.entries(DATABASES)) {
    insertInto(path.join(root, name), (insert) => chats.forEach((chat) => rowsOf(chat, root).forEach((row) => insert(...row))));
  }
}

export const historyOf = (chats) =>
  jsonl(chats.flatMap((chat) => TYPED.map((at) => ({ session_id: chat.key, ts: seconds(chat.time), text: promptOf(chat, at) }))));

export const namesOf = (chats) =>
  jsonl(chats.map(({ key, title, time }) => ({ id: key, thread_name: title, updated_at: new Date(time).toISOString() })));

export class CodexHome extends TreeHome {
  #pristine = new Map();

  constructor(folder, count, options) {
    super();
    this.location = locationIn(folder, 'codex');
    const { root } = this.location;
    this.folders = [path.join(root, 'sessions')];
    this.index = path.join(root, 'history.jsonl');
    this.names = path.join(root, 'session_index.jsonl');
    this.databases = Object.keys(DATABASES).map((name) => path.join(root, name));
    this.chats = codexChats(count, options);
    for (const [name, { schema }] of Object.entries(DATABASES)) createDatabase(path.join(root, name), schema);
    for (const [name, schema] of Object.entries(EMPTY)) createDatabase(path.join(root, name), schema);
    insertRows(root, this.chats);
    fs.writeFileSync(this.names, namesOf(this.chats));
    for (const file of [...this.databases, this.names]) this.#pristine.set(file, fs.readFileSync(file));
  }

  logOf(chat) {
    return rolloutPath(this.location.root, chat);
  }

  filesOf(chat) {
    return { [this.logOf(chat)]: () => rollout(chat) };
  }

  indexOf(chats) {
    return Buffer.from(historyOf(chats));
  }

  unlist(chats) {
    for (const chat of chats) fs.rmSync(this.logOf(chat));
    deleteFrom(this.databases[0], 'threads', 'id', chats.map(({ key }) => key));
  }

  restore() {
    super.restore();
    for (const [file, bytes] of this.#pristine) {
      fs.writeFileSync(file, bytes);
      for (const suffix of ['-wal', '-shm']) fs.rmSync(file + suffix, { force: true });
    }
  }

  assertLacksOnly(gone, { isCompacted = true } = {}) {
    super.assertLacksOnly(gone);
    const survivors = without(this.chats, gone);
    assert.ok(fs.readFileSync(this.names, 'utf8') === namesOf(survivors), `${this.names} is not as it should be`);
    for (const [name, { owner }] of Object.entries(DATABASES)) {
      const file = path.join(this.location.root, name);
      if (isCompacted) assertBytesLack(file, gone);
      assertColumnHolds(file, ...owner, survivors.map(({ key }) => key));
    }
  }
}
