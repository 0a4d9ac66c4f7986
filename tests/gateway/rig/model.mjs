// An OpenAI-compatible model on loopback. It echoes the newest marker that it is shown,
// so that replies and titles carry a conversation's marker too.

import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A marker, or a key from `newKey`. */
export const MARKER = /marker[0-9a-f]{24}|acme-test-[0-9a-f]{40}/g;

/** Of an issuer that no host knows: OpenClaw masks a well-known key by itself. It ends in one lower-case word. */
export function newKey() {
  return `acme-test-${randomBytes(20).toString('hex')}`;
}

/** One lower-case word, so that a search index stores it as it is. */
export function newMarker() {
  return `marker${randomBytes(12).toString('hex')}`;
}

export class MockModel {
  /** The messages of every turn so far, each turn's as one string. */
  prompts = [];
  #scripts = new Map();
  #releases = [];
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/v1`;
  }

  promptAbout(marker) {
    return this.prompts.findLast((prompt) => prompt.includes(marker));
  }

  /** The next turn about `marker` begins with this tool call. */
  callTool(marker, name, args) {
    const call = { index: 0, id: `call${randomBytes(6).toString('hex')}`, type: 'function' };
    this.#scripts.set(marker, () => ({
      tool_calls: [{ ...call, function: { name, arguments: JSON.stringify(args) } }],
    }));
  }

  /** The next turn about `marker` gets no answer until `release()`. Its `reached` is set once it waits. */
  hold(marker) {
    const released = Promise.withResolvers();
    const hold = { reached: false };
    this.#releases.push(released.resolve);
    this.#scripts.set(marker, async () => {
      hold.reached = true;
      await released.promise;
    });
    return hold;
  }

  release() {
    for (const release of this.#releases.splice(0)) release();
  }

  async #serve(request, response) {
    const body = await json(request);
    if (request.url.endsWith('/embeddings')) sendJson(response, embeddings(body.input));
    else sendCompletion(response, body, await this.#answer(body));
  }

  async #answer({ messages, tools }) {
    const marker = JSON.stringify(messages.filter(({ role }) => role === 'user'))
      .match(MARKER)
      ?.at(-1);
    const echo = { content: `Reply about ${marker ?? 'nothing'}.` };
    // A request without tools is the host's own, for a title or a summary.
    if (!tools?.length) return echo;
    this.prompts.push(JSON.stringify(messages));
    const script = this.#scripts.get(marker);
    this.#scripts.delete(marker);
    return (await script?.()) ?? echo;
  }
}

function embeddings(input) {
  const vector = (text) => [...createHash('sha256').update(text).digest().subarray(0, 8)].map((byte) => byte / 255);
  return { data: [input].flat().map((text, index) => ({ index, embedding: vector(text) })) };
}

function sendJson(response, body) {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function sendCompletion(response, { model, stream }, answer) {
  const head = { id: `chatcmpl-${randomUUID()}`, model };
  const message = { role: 'assistant', ...answer };
  const ending = { index: 0, finish_reason: answer.tool_calls ? 'tool_calls' : 'stop' };
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  if (!stream) {
    sendJson(response, { ...head, choices: [{ ...ending, message }], usage });
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const chunk of [{ choices: [{ index: 0, delta: message }] }, { choices: [{ ...ending, delta: {} }], usage }]) {
    response.write(`data: ${JSON.stringify({ ...head, ...chunk })}\n\n`);
  }
  response.end('data: [DONE]\n\n');
}
