import { setTimeout as sleep } from 'node:timers/promises';

/** Far above anything seen on a busy machine: only a hang reaches it. */
export const TIMEOUT_MS = 240_000;

/** Resolves to the first truthy answer of `probe`. */
export async function until(what, probe, everyMs = 100) {
  const deadline = Date.now() + TIMEOUT_MS;
  while (Date.now() < deadline) {
    const answer = await probe();
    if (answer) return answer;
    await sleep(everyMs);
  }
  throw new Error(`timed out waiting for ${what}`);
}
