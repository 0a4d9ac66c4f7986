// What a user of opencode or Gemini CLI does in one terminal. These take seconds to start, so it is started once.

import { newMarker } from '../../gateway/rig/model.mjs';

async function typeFirstPrompt(host) {
  const marker = newMarker();
  host.model.callTools(marker, host.printing(marker));
  await host.type(`Please remember ${marker} for me`, marker);
  return { id: await host.idOf(marker), marker };
}

/** Leaves the terminal open, in the second. A `key` is the first one's first message, and a tool prints it. */
export async function typeTwoConversations(host, key) {
  await host.start();
  await host.openTerminal();
  if (key) {
    host.model.callTools(key, host.printing(key));
    await host.type(key, key);
  }
  const first = await typeFirstPrompt(host);
  await host.startAnother(first);
  return [first, await typeFirstPrompt(host)];
}

/**
 * Gives the open conversation a long output, a sub-agent and a shell command, and quits. `duringTurn` is called while
 * the program waits for the model. It resolves to the markers that this adds, those that were typed first.
 */
export async function workAndQuit(host, duringTurn = async () => {}) {
  const [prompt, command, task] = [newMarker(), newMarker(), newMarker()];
  const subagent = host.delegating(task);
  host.model.callTools(prompt, host.printing(prompt), ...(subagent ? [subagent] : []));
  const paused = host.model.pauseAt(prompt).then((goOn) => duringTurn().finally(goOn));
  await Promise.all([host.type(`Now work on ${prompt}`, prompt), paused]);
  if (subagent && !host.model.shownWith(task)) throw new Error('no sub-agent ran');
  await host.typeCommand(`echo ${command}`);
  await host.saveCopy?.();
  await host.close();
  return [prompt, command, ...(subagent ? [task] : [])];
}
