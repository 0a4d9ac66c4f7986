// A copy of a conversation for the browser to save: the library's export, with the content of the files that it names.
import fs from 'node:fs/promises';

import { flushLoaded } from './agents.js';
import { refuseWithoutAddon, statusOf } from './disk.js';
import { locate } from './location.js';
import { messageOf } from './result.js';

/** @import { Context, Library, Replies } from './types.js' */

/** For one conversation's files. They travel as text, in one reply. */
const MOST_BYTES = 100e6;

/**
 * @param {Context} ctx
 * @param {Library} library
 * @param {string} sessionId
 * @returns {Promise<Replies['exportSession']>}
 */
export async function exportSession(ctx, library, sessionId) {
  await flushLoaded(ctx);
  const reply = await library({ ...locate(ctx), op: 'export', session: sessionId, format: 'markdown' }).catch(
    refuseWithoutAddon,
  );
  const files = [];
  const missing = [...reply.unreadable];
  let room = MOST_BYTES;
  for (const { name, path } of reply.attachments) {
    try {
      const { size } = await fs.stat(path);
      if (size > room) throw new Error(`past the limit of ${MOST_BYTES} bytes for a conversation's files`);
      files.push({ name, base64: await fs.readFile(path, 'base64') });
      room -= size;
    } catch (error) {
      missing.push({ path, error: messageOf(error) });
    }
  }
  return { ...statusOf(reply), name: reply.name, text: reply.text, files, missing };
}
