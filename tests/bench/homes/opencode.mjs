// An opencode home.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { TYPED, promptOf, replyOf, shortChats, shortOutputOf } from './coding-chats.mjs';
import { assertBytesLack, assertColumnHolds, createDatabase, deleteFrom, insertInto } from './database.mjs';
import { THEN, jsonl, range, sha256, without } from './text.mjs';
import { write } from './tree.mjs';

const HISTORY_LINES = 50;
const MODEL = { providerID: 'mock', modelID: 'mock' };
const USAGE = { cost: 0, tokens: { input: 100, output: 10, reasoning: 0, cache: { read: 0, write: 0 } } };

/** Like real ids, they rise with time. */
const idOf = (kind, time, seed) => `${kind}_${time.toString(16).padStart(12, '0')}${sha256(seed).slice(0, 14)}`;
const projectId = (cwd) => sha256(cwd).slice(0, 40);

/** Each message, with its parts. */
function turn(chat, at) {
  const { cwd } = chat;
  const created = chat.time + at * 1000;
  const parentID = idOf('msg', created, chat.key);
  const time = { created: created + 1, completed: created + 2 };
  const input = { command: 'make' };
  const state = { status: 'completed', input, output: shortOutputOf(chat, at), title: 'make', metadata: {}, time: { start: created, end: created } };
  return [
    [{ role: 'user', time: { created }, agent: 'build', model: MODEL }, [{ type: 'text', text: promptOf(chat, at) }]],
    [
      { role: 'assistant', parentID, time, mode: 'build', agent: 'build', path: { cwd, root: cwd }, finish: 'stop', ...MODEL, ...USAGE },
      [{ type: 'tool', tool: 'bash', callID: `call_${at}`, state }, { type: 'text', text: replyOf(chat, at) }],
    ],
  ];
}

function insertChat(insert, chat) {
  const { key: sessionID, cwd, title, time } = chat;
  const stamps = (at) => ({ time_created: at, time_updated: at });
  const about = { project_id: projectId(cwd), slug: 'quiet-otter', directory: cwd, title, version: '1.19.5' };
  insert('session', { id: sessionID, ...about, ...stamps(time) });
  const events = [];
  for (const [info, parts] of range(chat.turns).flatMap((at) => turn(chat, at))) {
    const { created } = info.time;
    const messageID = idOf('msg', created, sessionID);
    insert('message', { id: messageID, session_id: sessionID, data: JSON.stringify(info), ...stamps(created) });
    events.push(['message.updated.1', { info: { id: messageID, sessionID, ...info } }]);
    for (const [at, part] of parts.entries()) {
      const id = idOf('prt', created, sessionID + at);
      insert('part', { id, message_id: messageID, session_id: sessionID, data: JSON.stringify(part), ...stamps(created) });
      events.push(['message.part.updated.1', { part: { id, sessionID, messageID, ...part }, time: created }]);
    }
  }
  insert('event_sequence', { aggregate_id: sessionID, seq: events.length - 1 });
  for (const [seq, [type, data]] of events.entries()) {
    insert('event', { id: idOf('evt', time + seq, sessionID), aggregate_id: sessionID, seq, type, data: JSON.stringify({ sessionID, ...data }) });
  }
}

export class OpencodeHome {
  #pristine;
  #isChanged = true;

  /** It adds to a database that is there already, which must have no conversations. */
  constructor(folder, count, options) {
    this.location = { host: 'opencode', root: path.join(folder, '.local/share/opencode'), tempDir: path.join(folder, 'tmp') };
    fs.mkdirSync(this.location.tempDir, { recursive: true });
    this.database = path.join(this.location.root, 'opencode.db');
    this.history = path.join(folder, '.local/state/opencode/prompt-history.jsonl');
    this.chats = shortChats(count, (at, time) => idOf('ses', time, at), options);
    if (!fs.existsSync(this.database)) createDatabase(this.database, 'opencode-38');
    insertInto(this.database, (insert) => {
      for (const worktree of new Set(this.chats.map(({ cwd }) => cwd))) {
        insert('project', { id: projectId(worktree), worktree, vcs: 'git', sandboxes: '[]', time_created: THEN, time_updated: THEN });
      }
      for (const chat of this.chats) insertChat(insert, chat);
    });
    this.#pristine = path.join(folder, 'pristine.db');
    fs.copyFileSync(this.database, this.#pristine);
  }

  get bytes() {
    return fs.statSync(this.#pristine).size;
  }

  /** The latest prompts, less those of the conversations that are `gone`. */
  #historyWithout(gone) {
    const typed = this.chats.flatMap((chat) => TYPED.map((at) => ({ chat, at }))).slice(-HISTORY_LINES);
    const left = typed.filter(({ chat }) => !gone.includes(chat));
    return jsonl(left.map(({ chat, at }) => ({ input: promptOf(chat, at), parts: [], mode: 'normal' })));
  }

  restore() {
    if (!this.#isChanged) return;
    for (const suffix of ['-wal', '-shm']) fs.rmSync(this.database + suffix, { force: true });
    fs.copyFileSync(this.#pristine, this.database);
    write(this.history, this.#historyWithout([]));
    this.#isChanged = false;
  }

  /** A delete cuts the history first, since only the rows show whose a line is. */
  unlist(chats) {
    write(this.history, this.#historyWithout(chats));
    deleteFrom(this.database, 'session', 'id', chats.map(({ key }) => key));
  }

  /** Only what opencode's own delete does too. */
  assertStoresAllBut(gone) {
    this.#isChanged ||= gone.length > 0;
    const survivors = without(this.chats, gone).map(({ key }) => key);
    for (const owner of [['session', 'id'], ['message', 'session_id'], ['part', 'session_id'], ['event', 'aggregate_id']]) {
      assertColumnHolds(this.database, ...owner, survivors);
    }
  }

  assertLacksOnly(gone, { isCompacted = true } = {}) {
    if (isCompacted) assertBytesLack(this.database, gone);
    this.assertStoresAllBut(gone);
    assert.equal(fs.readFileSync(this.history, 'utf8'), this.#historyWithout(gone));
  }
}
