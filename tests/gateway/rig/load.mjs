// Deletes entries from sessions.json while the gateway rewrites it without pause, and counts the damage.

import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { indexPath } from './home.mjs';
import { newMarker } from './model.mjs';

export const DELETES = 30;
const BYSTANDERS = 20;
const PAUSE_MS = 100;

const readIndex = () => JSON.parse(readFileSync(indexPath, 'utf8'));

/**
 * Relabels other conversations in turn. Each label is checked on disk a whole round after the gateway
 * confirmed it, just before the next one replaces it, so no later write can hide a lost one.
 */
class Writer {
  writes = 0;
  lost = 0;
  #labels = new Map();
  #stopping = false;

  async run(gateway) {
    while (!this.#stopping) {
      const key = `agent:main:bystander-${this.writes % BYSTANDERS}`;
      if (this.#labels.has(key)) this.#check(key);
      const label = randomUUID();
      await gateway.rpc('sessions.patch', { key, label });
      this.#labels.set(key, label);
      this.writes += 1;
    }
    for (const key of this.#labels.keys()) this.#check(key);
  }

  stop() {
    this.#stopping = true;
  }

  #check(key) {
    if (readIndex()[key]?.label !== this.#labels.get(key)) this.lost += 1;
  }
}

async function createConversations(gateway, marker) {
  const keys = Array.from({ length: DELETES }, () => `agent:main:${randomUUID()}`);
  for (const key of keys) {
    await gateway.rpc('sessions.create', { key });
    await gateway.rpc('chat.inject', { sessionKey: key, message: `About ${marker}` });
  }
  return keys;
}

/**
 * Calls `remove(key)` for new conversations, one after the other. `cameBack` are the keys that are in the
 * index at the end although their reply was `ok`; `refused` are the other replies; `marker` is in every transcript.
 */
export async function deleteUnderLoad(gateway, remove) {
  const marker = newMarker();
  const keys = await createConversations(gateway, marker);
  const writer = new Writer();
  const replies = new Map();

  async function removeAll() {
    for (const key of keys) {
      await sleep(PAUSE_MS);
      replies.set(key, await remove(key));
    }
    await sleep(10 * PAUSE_MS);
  }
  await Promise.all([writer.run(gateway), removeAll().finally(() => writer.stop())]);

  const index = readIndex();
  return {
    marker,
    writes: writer.writes,
    lostWrites: writer.lost,
    cameBack: keys.filter((key) => replies.get(key).ok && key in index),
    refused: [...replies.values()].filter(({ ok }) => !ok),
  };
}
