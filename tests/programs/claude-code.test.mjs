import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ClaudeCode } from './rig/claude-code.mjs';
import { testThreeConversations } from './three-conversations.mjs';

const claude = new ClaudeCode();

testThreeConversations(claude, {
  howToClose: /\b(close|exit|quit)\b/i,
  // Its settings, with their backups, and a built-in plugin note the id that was used last.
  keepsIds: /^\.claude(\.json$|\/backups\/|\/plugins\/store\/)/,
  keyIn: [/history\.jsonl/, /projects\//, /paste-cache\//],
});

test('the history names the redacted paste by its new hash', () => {
  const [, hash] = readFileSync(claude.history, 'utf8').match(/"contentHash":"(\w+)"/);
  const paste = readFileSync(join(claude.location.root, 'paste-cache', `${hash}.txt`), 'utf8');
  assert.match(paste, /^A pasted line about \*+\n/);
  assert.ok(createHash('sha256').update(paste).digest('hex').startsWith(hash));
});
