// Conversations that reach more of the disk than a plain chat does. Each is `{key, marker}`.

import { newMarker } from './model.mjs';
import { until } from './until.mjs';

export const conversation = (name) => ({ key: `agent:main:${name}`, marker: newMarker() });

export async function chatWithAttachment(gateway, { key, marker }) {
  const content = Buffer.from(`A note about ${marker}`).toString('base64');
  const attachments = [{ type: 'file', mimeType: 'text/plain', fileName: 'note.txt', content }];
  await gateway.chat(key, `Read this, ${marker}`, { attachments });
}

/** Resolves to the sub-agent. */
export async function chatWithSubagent(gateway, parent) {
  const marker = newMarker();
  gateway.model.callTool(parent.marker, 'sessions_spawn', { task: `Look into ${marker}`, cleanup: 'keep' });
  await gateway.chat(parent.key, `Delegate ${parent.marker}`);
  const isAnnouncement = (prompt) => prompt.includes(parent.marker) && prompt.includes(`Reply about ${marker}`);
  await until("the sub-agent's result to reach its parent", () => gateway.model.prompts.some(isAnnouncement));
  await gateway.idle();
  const [{ key }] = (await gateway.rpc('sessions.list', { spawnedBy: parent.key })).sessions;
  return { key, marker };
}

/** The first search fills the memory index. It searches the notes, so that no result quotes a conversation. */
export async function chatWithMemorySearch(gateway, { key, marker }) {
  gateway.model.callTool(marker, 'memory_search', { query: 'anything', corpus: 'memory' });
  await gateway.chat(key, `Remember ${marker}`);
}
