// A Gemini CLI home.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { TYPED, promptOf, replyOf, shortChats, shortOutputOf } from './coding-chats.mjs';
import { jsonl, range, sha256, uuid, without } from './text.mjs';
import { write } from './tree.mjs';

const stampOf = (chat, at) => new Date(chat.time + at * 60_000).toISOString();

function turn(chat, at) {
  const timestamp = stampOf(chat, at);
  const message = (n, fields) => [{ id: uuid(`${chat.key} ${at} ${n}`), timestamp, ...fields }, { $set: { lastUpdated: timestamp } }];
  const answer = { type: 'gemini', thoughts: [], tokens: { input: 100, output: 10, total: 110 }, model: 'mock' };
  const call = { id: `call_${at}`, name: 'run_shell_command' };
  const result = [{ functionResponse: { ...call, response: { output: shortOutputOf(chat, at) } } }];
  return [
    ...message(0, { type: 'user', content: [{ text: promptOf(chat, at) }] }),
    ...message(1, { ...answer, content: '', toolCalls: [{ ...call, args: { command: 'make' }, status: 'success', timestamp, result }] }),
    ...message(2, { type: 'user', content: result }),
    ...message(3, { ...answer, content: replyOf(chat, at) }),
  ];
}

function log(chat) {
  const startTime = stampOf(chat, 0);
  return jsonl([
    { sessionId: chat.key, projectHash: sha256(chat.cwd), startTime, lastUpdated: startTime, kind: 'main' },
    ...range(chat.turns).flatMap((at) => turn(chat, at)),
    { $set: { summary: chat.title } },
  ]);
}

function historyOf(chats) {
  const entry = (chat, at) => ({ sessionId: chat.key, messageId: at, type: 'user', message: promptOf(chat, at), timestamp: stampOf(chat, at) });
  return JSON.stringify(chats.flatMap((chat) => TYPED.map((at) => entry(chat, at))), null, 2);
}

export class GeminiCliHome {
  #projects;
  #gone;

  constructor(folder, count, options) {
    this.location = { host: 'gemini-cli', root: path.join(folder, '.gemini'), tempDir: path.join(folder, 'tmp') };
    fs.mkdirSync(this.location.tempDir, { recursive: true });
    this.chats = this.#gone = shortChats(count, (at) => uuid(at), options);
    this.#projects = Map.groupBy(this.chats, ({ cwd }) => cwd);
    const projects = Object.fromEntries(this.#projects.keys().map((cwd) => [cwd, path.basename(cwd)]));
    write(path.join(this.location.root, 'projects.json'), JSON.stringify({ projects }));
    for (const cwd of this.#projects.keys()) write(this.#in(cwd, '.project_root'), cwd);
    this.restore();
    this.bytes = this.chats.reduce((sum, chat) => sum + fs.statSync(this.#logOf(chat)).size, 0);
  }

  #in(cwd, name) {
    return path.join(this.location.root, 'tmp', path.basename(cwd), name);
  }

  #logOf(chat) {
    return this.#in(chat.cwd, `chats/session-${stampOf(chat, 0).slice(0, 16).replace(':', '-')}-${chat.key.slice(0, 8)}.jsonl`);
  }

  restore() {
    for (const chat of this.#gone) write(this.#logOf(chat), log(chat));
    for (const cwd of new Set(this.#gone.map((chat) => chat.cwd))) write(this.#in(cwd, 'logs.json'), historyOf(this.#projects.get(cwd)));
    this.#gone = [];
  }

  unlist(chats) {
    for (const chat of chats) fs.rmSync(this.#logOf(chat));
  }

  /** Only what Gemini CLI's own delete does too. */
  assertStoresAllBut(gone) {
    this.#gone = gone;
    assert.deepEqual(this.chats.filter((chat) => !fs.existsSync(this.#logOf(chat))), gone);
  }

  assertLacksOnly(gone) {
    this.assertStoresAllBut(gone);
    for (const [cwd, chats] of this.#projects) {
      const history = this.#in(cwd, 'logs.json');
      assert.ok(fs.readFileSync(history, 'utf8') === historyOf(without(chats, gone)), `${history} is not as it should be`);
    }
  }
}
