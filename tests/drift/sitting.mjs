// The part in a trial of a program that writes its conversations in one sitting.

import { typeTwoConversations, workAndQuit } from '../programs/rig/sitting.mjs';
import { hostOf } from './program.mjs';

/** @returns {import('./trial.mjs').Host} */
export function hostInOneSitting(program) {
  return hostOf(program, async () => {
    const [survivor, doomed] = await typeTwoConversations(program);
    return { survivor, doomed, doomedMarkers: await workAndQuit(program), survivorMarkers: [] };
  });
}
