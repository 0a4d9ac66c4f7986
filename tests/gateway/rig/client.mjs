// The gateway's WebSocket protocol, spoken as a desktop app speaks it: a signed device with the admin scope.

import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { TIMEOUT_MS } from './until.mjs';

const device = generateKeyPairSync('ed25519');

export class Client {
  #socket;
  #pending = new Map();

  /** Rejects while the gateway is not listening, or is still starting. */
  static async connect(port, token) {
    const client = new Client();
    try {
      const { nonce } = await client.#open(port);
      await client.call('connect', hello(nonce, token));
      await client.call('chat.history', { sessionKey: 'main', limit: 1 });
      return client;
    } catch (error) {
      client.close();
      throw error;
    }
  }

  call(method, params = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return Promise.reject(new Error(`${method}: not connected`));
    const id = randomUUID();
    this.#socket.send(JSON.stringify({ type: 'req', id, method, params }));
    return this.#expect(id, method);
  }

  close() {
    this.#socket.close();
  }

  #open(port) {
    this.#socket = new WebSocket(`ws://127.0.0.1:${port}`);
    this.#socket.onmessage = ({ data }) => {
      const frame = JSON.parse(data);
      this.#pending.get(frame.id ?? frame.event)?.(frame);
    };
    this.#socket.onclose = this.#socket.onerror = () => {
      for (const settle of this.#pending.values()) settle({ error: { message: 'the connection closed' } });
    };
    return this.#expect('connect.challenge', 'connecting');
  }

  /** Waits for the response with this id, or the event of this name. */
  async #expect(name, what) {
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, TIMEOUT_MS, { error: { message: 'timed out' } });
    this.#pending.set(name, resolve);
    const { error, payload } = await promise;
    this.#pending.delete(name);
    clearTimeout(timer);
    if (error) throw new Error(`${what}: ${error.message}`, { cause: error });
    return payload;
  }
}

function hello(nonce, token) {
  const publicKey = device.publicKey.export({ format: 'jwk' }).x;
  const id = createHash('sha256').update(Buffer.from(publicKey, 'base64url')).digest('hex');
  const client = { id: 'gateway-client', version: '1', platform: process.platform, mode: 'ui' };
  const role = 'operator';
  const scope = 'operator.admin';
  const signedAt = Date.now();
  const claim = ['v2', id, client.id, client.mode, role, scope, signedAt, token, nonce].join('|');
  const signature = sign(null, Buffer.from(claim), device.privateKey).toString('base64url');
  return {
    minProtocol: 3,
    maxProtocol: 4,
    client,
    role,
    scopes: [scope],
    auth: { token },
    device: { id, publicKey, signature, signedAt, nonce },
  };
}
