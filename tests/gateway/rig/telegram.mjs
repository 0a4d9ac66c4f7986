// As much of Telegram's Bot API as a gateway needs, on loopback, with one user who talks to the bot.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './until.mjs';

const BOT = { id: 7000001, is_bot: true, first_name: 'Mock', username: 'mock_bot' };
const USER = { id: 5000001, is_bot: false, first_name: 'Ada' };
const POLL_MS = 250;

export const DIRECT = { id: USER.id, type: 'private', first_name: USER.first_name };
export const GROUP = { id: -1005000002, type: 'supergroup', title: 'Club' };
export const OTHER_GROUP = { id: -1005000003, type: 'supergroup', title: 'Choir' };
const CHATS = [DIRECT, GROUP, OTHER_GROUP];

export class MockTelegram {
  /** How many messages the bot has sent. */
  answers = 0;
  #updates = [];
  #files = new Map();
  #messages = 0;
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** For `channels.telegram`. */
  get settings() {
    return {
      enabled: true,
      botToken: `${BOT.id}:throwaway`,
      apiRoot: `http://127.0.0.1:${this.#server.address().port}`,
      dmPolicy: 'allowlist',
      allowFrom: [String(USER.id)],
      groups: { '*': { requireMention: false } },
      // Or it would not fetch a file from loopback.
      network: { dangerouslyAllowPrivateNetwork: true },
    };
  }

  /** The user writes about `marker`, and waits for the bot's answer. */
  say(chat, marker) {
    return this.#deliver(chat, { text: `Let us talk about ${marker}` });
  }

  /** The same with a file, which has `contents`. */
  sendFile(chat, marker, contents) {
    const id = randomBytes(8).toString('hex');
    this.#files.set(id, contents);
    const document = { ...this.#file(id), file_name: 'note.txt', mime_type: 'text/plain' };
    return this.#deliver(chat, { caption: `A file for ${marker}`, document });
  }

  async #deliver(chat, content) {
    const seen = this.answers;
    this.#updates.push({ update_id: this.#updates.length + 1, message: this.#message(chat, USER, content) });
    await until("the bot's answer", () => this.answers > seen);
  }

  #message(chat, from, content) {
    this.#messages += 1;
    return { message_id: this.#messages, date: Math.floor(Date.now() / 1000), chat, from, ...content };
  }

  #file(id) {
    return { file_id: id, file_unique_id: id, file_size: Buffer.byteLength(this.#files.get(id)) };
  }

  async #serve(request, response) {
    const [name, body] = [request.url.split('?')[0].split('/').at(-1), await readText(request)];
    if (request.url.startsWith('/file/')) {
      response.writeHead(200, { 'content-type': 'text/plain' }).end(this.#files.get(name.split('.')[0]));
      return;
    }
    const result = await this.#answer(name, body.startsWith('{') ? JSON.parse(body) : {});
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ok: true, result }));
  }

  async #answer(method, params) {
    const chat = CHATS.find(({ id }) => id === Number(params.chat_id));
    const edited = params.message_id && { message_id: params.message_id };
    switch (method) {
      case 'getMe':
        return { ...BOT, can_join_groups: true, can_read_all_group_messages: true };
      case 'getWebhookInfo':
        return { url: '', pending_update_count: 0 };
      case 'getChat':
        return chat;
      case 'getFile':
        return { ...this.#file(params.file_id), file_path: `documents/${params.file_id}.txt` };
      case 'getUpdates':
        await sleep(POLL_MS);
        return this.#updates.filter(({ update_id }) => update_id >= (params.offset ?? 0));
      case 'sendMessage':
      case 'editMessageText':
        if (method === 'sendMessage') this.answers += 1;
        return { ...this.#message(chat, BOT, { text: params.text }), ...edited };
      default:
        return true;
    }
  }
}
