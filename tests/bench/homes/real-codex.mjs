// A home that the real Codex wrote, to which generated conversations can be added.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { historyOf, insertRows, namesOf, rollout, rolloutPath } from './codex.mjs';
import { assertColumnHolds } from './database.mjs';
import { filesUnder, write } from './tree.mjs';

export class RealCodexHome {
  #generated = [];
  #pristine;

  /** `chats` are what Codex wrote, each with its `key`, its `marker` and the `path` of its rollout. */
  constructor(location, chats) {
    this.location = { host: 'codex', ...location };
    this.chats = chats;
    this.#remember();
  }

  get size() {
    return this.chats.length + this.#generated.length;
  }

  add(chats) {
    const { root } = this.location;
    this.restore();
    for (const chat of chats) write(rolloutPath(root, chat), rollout(chat));
    insertRows(root, chats);
    fs.appendFileSync(path.join(root, 'history.jsonl'), historyOf(chats));
    fs.appendFileSync(path.join(root, 'session_index.jsonl'), namesOf(chats));
    this.#generated.push(...chats.map((chat) => ({ key: chat.key, path: rolloutPath(root, chat) })));
    this.#remember();
  }

  restore() {
    for (const file of this.#sharedFiles()) fs.rmSync(file);
    for (const [file, bytes] of this.#pristine) write(file, bytes);
  }

  /** Only what Codex's own delete does too: the rollout and the thread's row. */
  assertLacksOnly(gone) {
    const survivors = [...this.chats.filter((chat) => !gone.includes(chat)), ...this.#generated];
    const rollouts = new Set(filesUnder(path.join(this.location.root, 'sessions')));
    assert.deepEqual([...rollouts.symmetricDifference(new Set(survivors.map((chat) => chat.path)))], []);
    assertColumnHolds(path.join(this.location.root, 'state_5.sqlite'), 'threads', 'id', survivors.map(({ key }) => key));
  }

  get databases() {
    return this.#sharedFiles().filter((file) => file.endsWith('.sqlite'));
  }

  #sharedFiles() {
    return fs.globSync(path.join(this.location.root, '*.{jsonl,sqlite,sqlite-wal,sqlite-shm}'));
  }

  #remember() {
    const files = [...this.#sharedFiles(), ...this.chats.map((chat) => chat.path)];
    this.#pristine = new Map(files.map((file) => [file, fs.readFileSync(file)]));
  }
}
