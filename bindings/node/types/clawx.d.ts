import type { IncomingMessage, ServerResponse } from 'node:http';

import type { DeleteOptions, DeleteReply, Reason } from './index.js';

export type DeleterOptions = Pick<
  DeleteOptions,
  'root' | 'tempDir' | 'extraRoots' | 'verify' | 'backendRoots' | 'rpc' | 'rpcTimeoutMs'
>;

export type DeleteBody = { success: true } | { success: false; error: string; reason: Reason };

export interface Outcome {
  /** The HTTP status. */
  status: number;
  body: DeleteBody;
  /** The library's whole reply, with `erased`, descendants and `kept`. */
  reply: DeleteReply;
}

/** No function of a deleter rejects or needs `this`. */
export interface Deleter {
  /** Deletes a conversation. Anything but a key is refused. */
  remove: (sessionKey: unknown) => Promise<Outcome>;
  /** For `ipcMain.handle('session:delete', …)`. */
  ipc: (event: unknown, sessionKey: unknown) => Promise<DeleteBody>;
  /** Answers a POST of `{"sessionKey": …}`. It checks no login: mount it behind the app's. */
  http: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
}

/**
 * Serves ClawX's ways to delete an OpenClaw conversation. With `rpc`, one in mid-run is stopped and deleted.
 * @throws {TypeError} for an option that it does not take
 */
export function createDeleter(options?: DeleterOptions): Deleter;
