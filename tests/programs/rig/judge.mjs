// What must be true of a program's conversations, before and after a delete or a redaction.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { relative } from 'node:path';
import { deleteSession } from 'session-delete';
import { newMarker } from '../../gateway/rig/model.mjs';
import { assertShownCovered, covered } from '../../gateway/rig/redaction.mjs';
import { home } from './home.mjs';
import { replyAbout } from './model.mjs';
import { filesHolding } from './scan.mjs';

/** Resolves to the refusal's message. */
export async function assertRefused(host, chat, reason) {
  const before = filesHolding(chat.marker);
  assert.notDeepEqual(before, []);
  const reply = await deleteSession(host.name, chat.id, host.location);
  assert.equal(reply.reason, reason, JSON.stringify(reply));
  // A database's text moves between it and its WAL while the program runs.
  const withoutWal = (paths) => new Set(paths.map((path) => path.replace(/-wal$/, '')));
  assert.deepEqual([...withoutWal(before).difference(withoutWal(filesHolding(chat.marker)))], []);
  return reply.message;
}

/** `keepsIds` matches the files, relative to the home, that are known to keep an id and no text. */
export function assertNowhere({ id, marker }, keepsIds = /^$/) {
  assert.deepEqual(filesHolding(marker), []);
  const named = readdirSync(home, { recursive: true }).filter((path) => path.includes(id));
  const holding = filesHolding(id).map((path) => relative(home, path));
  assert.deepEqual([...named, ...holding.filter((path) => !keepsIds.test(path))], []);
}

/** `say` gives it a prompt. By default a new process resumes it for that. */
export async function assertContinues(host, chat, say = (prompt) => host.resume(chat, prompt)) {
  const marker = newMarker();
  await say(`And now ${marker}`);
  assert.ok(host.model.shownWith(marker)?.includes(replyAbout(chat.marker)), 'the model was not shown the earlier turn');
}

/** As `assertContinues`, once `key` is redacted. It was a message of its own, and the model had echoed it. */
export async function assertContinuesWithout(key, host, chat) {
  const marker = newMarker();
  await host.resume(chat, `And now ${marker}`);
  assertShownCovered(host.model.shownWith(marker), key, replyAbout(covered(key)), replyAbout(chat.marker));
  assert.deepEqual(filesHolding(key), []);
}

export async function assertCannotResume(host, chat) {
  const marker = newMarker();
  const outcome = await host.resume(chat, `And now ${marker}`).then(() => 'it succeeded', String);
  // Older releases of Codex start a new conversation instead.
  const shown = host.model.shownWith(marker);
  assert.ok(!shown?.includes(chat.marker), 'the model was shown the deleted conversation');
  if (!shown) assert.match(outcome, host.unknownId);
  return outcome;
}
