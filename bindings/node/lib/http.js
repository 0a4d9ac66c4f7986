// Reads and writes the JSON bodies of ClawX's delete route.
'use strict';

/** @import { IncomingMessage, ServerResponse } from 'node:http' */

const MAX_BODY_BYTES = 64 * 1024;

/**
 * @param {IncomingMessage} request
 * @returns {Promise<string>}
 */
async function readText(request) {
  /** @type {Buffer[]} */
  const chunks = [];
  let size = 0;
  // Destroying the request would close the connection before the refusal is sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new Error(`the body is larger than the limit of ${MAX_BODY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
}

/**
 * @param {IncomingMessage} request
 * @returns {Promise<string>} the key, or a rejection that says what is wrong with the request
 */
async function readSessionKey(request) {
  if (request.method !== 'POST') throw new Error('the method must be POST');
  // A page of another origin can post a form or plain text unasked, but needs the server's consent for JSON.
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Error('the Content-Type must be application/json');
  }
  if (request.readableEnded) throw new Error('the server has already read the body; pass its key to remove()');

  const body = JSON.parse(await readText(request));
  // Ignoring another field could turn a hoped-for `dryRun` into a delete.
  if (typeof body?.sessionKey !== 'string' || Object.keys(body).length !== 1) {
    throw new Error('the body must be {"sessionKey": "<key>"}, with no other field');
  }
  return body.sessionKey;
}

/**
 * @param {ServerResponse} response
 * @param {number} status
 * @param {object} body
 */
function sendJson(response, status, body) {
  // The app may have answered meanwhile, on a timeout of its own.
  if (response.headersSent) return;
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/json; charset=utf-8');
  response.setHeader('X-Content-Type-Options', 'nosniff');
  response.end(JSON.stringify(body));
}

module.exports = { readSessionKey, sendJson };
