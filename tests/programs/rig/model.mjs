// A model on loopback. It echoes the newest marker that it is shown, so that replies and titles carry it too.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { MARKER } from '../../gateway/rig/model.mjs';

export const replyAbout = (marker) => `Reply about ${marker}.`;

/**
 * How a vendor's API puts things.
 *
 * @typedef {object} Dialect
 * @property {(body: object) => object[]} history the messages of a request
 * @property {(message: object) => boolean} isPrompt
 * @property {(body: object) => object | undefined} schema what the program's own request, as for a title, wants back
 * @property {(body: object, answer: {text: string} | {call: object}) => {type?: string}[]} events
 * @property {(body: object, answer: {text: string} | {call: object}) => object} [whole] the answer, if not streamed
 * @property {(body: object) => object[] | undefined} [tools] those on offer, if they are not `body.tools`
 */

export class MockModel {
  #dialect;
  #turns = [];
  #calls = new Map();
  #pauses = new Map();
  #server = createServer((request, response) => this.#serve(request, response));

  /** @param {Dialect} dialect */
  constructor(dialect) {
    this.#dialect = dialect;
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** All that the model was shown in the last turn about `marker`, if there was one. */
  shownWith(marker) {
    return this.#turns.findLast((turn) => turn.marker === marker)?.shown;
  }

  /** The next turn about `marker` makes these tool calls, one after the other. */
  callTools(marker, ...calls) {
    this.#calls.set(marker, calls);
  }

  /** Resolves once a turn about `marker` waits for the model, to a function that lets it go on. */
  pauseAt(marker) {
    return new Promise((resolve) => this.#pauses.set(marker, resolve));
  }

  async #serve(request, response) {
    const body = await json(request).catch(() => undefined);
    if (!body || !this.#dialect.history(body) || /count_?tokens/i.test(request.url)) {
      response.writeHead(404).end();
    } else if (body.stream || request.url.includes('alt=sse')) {
      const events = this.#dialect.events(body, await this.#answer(body));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''));
    } else {
      const whole = this.#dialect.whole(body, await this.#answer(body));
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify(whole));
    }
  }

  async #answer(body) {
    const history = this.#dialect.history(body);
    const marker = JSON.stringify(history.filter(this.#dialect.isPrompt)).match(MARKER)?.at(-1) ?? 'nothing';
    const schema = this.#dialect.schema(body);
    if (schema) return { text: JSON.stringify(Object.fromEntries(Object.keys(schema.properties).map((key) => [key, marker]))) };
    // A request without tools is the program's own too.
    if (!(this.#dialect.tools?.(body) ?? body.tools)?.length) return { text: `About ${marker}` };
    this.#turns.push({ marker, shown: JSON.stringify(history) });
    const pause = this.#pauses.get(marker);
    if (this.#pauses.delete(marker)) await new Promise(pause);
    const call = this.#calls.get(marker)?.shift();
    return call ? { call } : { text: replyAbout(marker) };
  }
}
