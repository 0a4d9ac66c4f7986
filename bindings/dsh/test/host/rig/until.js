import { setTimeout as sleep } from 'node:timers/promises';

export const PATIENCE_MS = 180_000;

/** Polls until `probe` gives something truthy, and returns that. `what` may be a function. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const found = await probe();
    if (found) return found;
    await sleep(100);
  }
  throw new Error(`Timed out waiting for ${typeof what === 'function' ? what() : what}.`);
}
