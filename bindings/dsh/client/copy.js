// "Save a copy first": one document, or an archive with a folder for each conversation.
import { downloadZip } from 'client-zip';

/** @import { Failed } from '../host/types.js' */
/** @import { Problem, Remote, Target } from './types.js' */

/** The browser may first ask where to save it. */
const DOWNLOAD_STARTS_MS = 600_000;

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/**
 * All or nothing: a user who is about to delete must not take part of a copy for the whole.
 * @param {Remote} remote
 * @param {Target[]} targets
 * @param {{signal: AbortSignal, onProgress(done: number): void}} control
 * @returns {Promise<{name: string, blob: Blob, missing: Failed[]} | {target: Target, problem: Problem}>}
 */
export async function makeCopy(remote, targets, { signal, onProgress }) {
  /** @type {{name: string, input: Blob}[]} */
  const entries = [];
  /** @type {Failed[]} */
  const missing = [];
  let stem = '';
  for (const [at, target] of targets.entries()) {
    if (signal.aborted) return { target, problem: { ok: false, link: 'skipped' } };
    const { name = '', text = '', files = [], ...reply } = await remote('exportSession', { sessionId: target.sessionId });
    if (!reply.ok) return { target, problem: reply };
    stem = name.replace(/\.md$/, '');
    // The number keeps equal titles apart.
    const folder = `${at + 1} ${stem}`;
    entries.push({ name: `${folder}/${name}`, input: new Blob([text], { type: 'text/markdown' }) });
    for (const file of files) entries.push({ name: `${folder}/${file.name}`, input: new Blob([bytesOf(file.base64)]) });
    missing.push(...(reply.missing ?? []));
    onProgress(at + 1);
  }
  const name = targets.length === 1 ? stem : 'dsh-sessions';
  if (entries[0] && entries.length === 1) return { name: `${name}.md`, blob: entries[0].input, missing };
  return { name: `${name}.zip`, blob: await downloadZip(entries).blob(), missing };
}

/**
 * @param {string} name
 * @param {Blob} blob
 */
export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_STARTS_MS);
}
