import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { call } from 'session-delete';
import { Codex } from './rig/codex.mjs';
import { assertContinues, assertNowhere, assertRefused } from './rig/judge.mjs';
import { testThreeConversations } from './three-conversations.mjs';

const codex = new Codex();

testThreeConversations(codex, { howToClose: /codex app-server daemon stop/ });

test('a fork that reads its history from its source needs it, until both are deleted', async () => {
  const others = await codex.listed();
  const source = await codex.open();
  await source.close();
  const fork = await codex.fork(source);
  assert.equal(JSON.parse(readFileSync(fork.path, 'utf8').split('\n')[0]).payload.history_base.thread_id, source.id);
  assert.deepEqual(new Set(await codex.listed()), new Set([...others, source.id, fork.id]));

  assert.match(await assertRefused(codex, source, 'needed'), new RegExp(fork.id));
  await assertContinues(codex, { id: fork.id, marker: source.marker });

  const reply = await call({ host: 'codex', ...codex.location, sessions: [source.id, fork.id] });
  assert.ok(reply.ok, reply.message);
  assertNowhere(source);
  assertNowhere(fork);
  assert.deepEqual(await codex.listed(), others);
});
