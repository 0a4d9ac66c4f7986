import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { call } from 'session-delete';
import { newKey } from '../gateway/rig/model.mjs';
import { assertRedacts } from '../gateway/rig/redaction.mjs';
import { Codex } from './rig/codex.mjs';
import { assertContinuesWithout, assertNowhere, assertRefused } from './rig/judge.mjs';
import { placesHolding } from './rig/scan.mjs';
import { testThreeConversations } from './three-conversations.mjs';

const codex = new Codex();

testThreeConversations(codex, { howToClose: /codex app-server daemon stop/, keyIn: [/history\.jsonl/, /rollout-/, /#threads/] });

test('a fork that reads its history from its source needs it, also once that is redacted, until both are deleted', async () => {
  const others = await codex.listed();
  const [source, key] = [await codex.open(), newKey()];
  await source.say(key);
  await source.close();
  const fork = await codex.fork(source);
  assert.equal(JSON.parse(readFileSync(fork.path, 'utf8').split('\n')[0]).payload.history_base.thread_id, source.id);
  assert.deepEqual(new Set(await codex.listed()), new Set([...others, source.id, fork.id]));

  assert.match(await assertRefused(codex, source, 'needed'), new RegExp(fork.id));
  await assertRedacts(codex, key, { scan: placesHolding, writtenTo: [new RegExp(`rollout-.*${source.id}`)] });
  await assertContinuesWithout(key, codex, { id: fork.id, marker: source.marker });

  const reply = await call({ host: 'codex', ...codex.location, sessions: [source.id, fork.id] });
  assert.ok(reply.ok, reply.message);
  assertNowhere(source);
  assertNowhere(fork);
  assert.deepEqual(await codex.listed(), others);
});
