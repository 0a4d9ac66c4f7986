// Checked by tsc, never run: the types as a TypeScript user meets them.
import { createServer } from 'node:http';

import { call, deleteSession, listSessions, type Kind, type KnownHost, type Why } from 'session-delete';
import { exportSession, showSession, usage, type DeleteReply, type Reason } from 'session-delete';
import { createDeleter } from 'session-delete/clawx';
import { forgetSessions } from 'session-delete/clawx/renderer';

const reply = await deleteSession('openclaw', 'agent:main:a', { root: '/home', rpc: async () => {} });
reply.results[0]?.kept[0]?.why satisfies Why | undefined;
(await deleteSession('dsh', 'a', { verify: 'all' })).results[0]?.erased satisfies boolean | undefined;
reply.searched?.files satisfies number | undefined;
(await call({ op: 'list', host: 'dsh' })).sessions[0]?.kind satisfies Kind | undefined;
(await call({ op: 'info' })).version satisfies string;
(await call({ op: 'info' })).knownHosts satisfies KnownHost[] | undefined;
(await listSessions('codex', { project: '/shop', kinds: ['remains'] })).sessions[0]?.project satisfies string | undefined;
await deleteSession('openclaw', 'agent:main:a', { backendRoots: { 'claude-code': '/home' } });
await call({ op: 'info', allHosts: true });
declare const anyName: string;
await listSessions(anyName);
await call({ op: 'list', host: anyName });
createServer(createDeleter({ root: '/home' }).http);
forgetSessions({ sessions: [{ key: 'a', pinned: true }] }, 'a').sessions[0]?.pinned satisfies boolean | undefined;

// @ts-expect-error: a misspelt option
await deleteSession('dsh', 'a', { dryrun: true });
// @ts-expect-error: not a place to search
await deleteSession('dsh', 'a', { verify: 'some' });
// @ts-expect-error: not a kind
await listSessions('dsh', { kinds: ['chats'] });
// @ts-expect-error: no sessions
await call({ host: 'dsh' });

if (!reply.ok) reply.message satisfies string;
for (const result of reply.results) if (!result.ok) [result.reason, result.message] satisfies [Reason, string];
// @ts-expect-error: a success has no message
if (reply.ok) reply.message satisfies string;
// What was written against the plain types still compiles.
reply satisfies DeleteReply;
export interface Extended extends DeleteReply {
  note: string;
}

const shown = await showSession('codex', 'a', { last: 5 });
if (!shown.ok) shown.message satisfies string;
shown.messages[0]?.role satisfies 'user' | 'assistant' | 'tool' | undefined;
(await exportSession('dsh', 'a', { format: 'json' })).attachments[0]?.name satisfies string | undefined;
(await usage('opencode')).parts[0]?.files satisfies number | undefined;
// @ts-expect-error: not a format
await exportSession('dsh', 'a', { format: 'html' });
