// For .ci/decoys: adds to two homes of `sessdel demo --build`, and prints the variables of a user who has both.
//
//   node decoys.cjs HOME MOVED
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const { environmentOf } = require('./environment.cjs');
const { hosts } = require('./variables.json');

const ID = '0198c1de-7a40-7c11-9b52-3f6d2e8a41c7';
const TEXT = 'Where did I put the spare key?';
const SESSIONS = '.openclaw/agents/main/sessions';
/** The names that the tests delete most often. */
const NAMES = ['a', 'b', 'c', 'main', 'trip'];

/** @param {object[]} lines */
const jsonl = (...lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

/** @param {string} home */
function fill(home) {
  const said = { role: 'user', content: TEXT };
  const index = JSON.parse(fs.readFileSync(path.join(home, SESSIONS, 'sessions.json'), 'utf8'));
  const files = {
    [`.codex/sessions/2026/01/05/rollout-2026-01-05T09-00-00-${ID}.jsonl`]: jsonl(
      { type: 'session_meta', payload: { id: ID, cwd: '/notes' } },
      { type: 'event_msg', payload: { type: 'user_message', message: TEXT } },
    ),
    '.codex/history.jsonl': jsonl({ session_id: ID, ts: 1767603600, text: TEXT }),
    [`.claude/projects/-notes/${ID}.jsonl`]: jsonl({ type: 'user', sessionId: ID, cwd: '/notes', message: said }),
    '.claude/history.jsonl': jsonl({ display: TEXT, project: '/notes', sessionId: ID }),
    [`.gemini/tmp/notes/chats/session-2026-01-05T09-00-${ID.slice(0, 8)}.jsonl`]: jsonl(
      { sessionId: ID, startTime: '2026-01-05T09:00:00.000Z' },
      { id: '1', type: 'user', content: [{ text: TEXT }] },
    ),
    '.local/share/opencode/storage/session/global/ses_a.json': jsonl({ id: 'ses_a', title: TEXT }),
    '.local/share/opencode/storage/part/msg_a/prt_a.json': jsonl({ sessionID: 'ses_a', type: 'text', text: TEXT }),
    '.local/state/opencode/prompt-history.jsonl': jsonl({ input: TEXT }),
  };
  for (const name of NAMES) {
    index[`agent:main:${name}`] = { sessionId: `id-${name}`, updatedAt: 1000 };
    files[`${SESSIONS}/id-${name}.jsonl`] = jsonl({ type: 'session', id: `id-${name}` }, { type: 'message', message: said });
    files[`tmp/dsh-spill-Ab12Cd/session-${createHash('sha256').update(name).digest('hex').slice(0, 12)}/result.txt`] = TEXT;
  }
  files[`${SESSIONS}/sessions.json`] = JSON.stringify(index, null, 2);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), content);
  }
}

const [home, moved] = process.argv.slice(2);
[home, moved].forEach(fill);
for (const [name, value] of Object.entries(environmentOf(home))) {
  console.log(`${name}=${name in hosts ? environmentOf(moved)[name] : value}`);
}
