// The part in a trial of a program that tests/programs can drive.

import { release } from '../programs/rig/home.mjs';
import { assertCannotResume, assertContinues } from '../programs/rig/judge.mjs';
import { placesHolding } from '../programs/rig/scan.mjs';
import { unknownTables } from './tables.mjs';

/** @returns {import('./trial.mjs').Host} */
export function hostOf(program) {
  let survivor, doomed;
  return {
    name: program.name,
    release,
    location: program.location,
    async write() {
      await program.start();
      survivor = await program.type();
      doomed = await program.type(program.flushLog);
      await program.stopDaemon?.();
      const markers = [doomed.marker, ...(await program.work(doomed))];
      return { session: doomed.id, markers, survivors: [survivor.marker, ...(await program.work(survivor))] };
    },
    async resume() {
      await assertContinues(program, survivor);
      await assertCannotResume(program, doomed);
    },
    stop: async () => program.stop(),
    placesHolding,
    unknownTables: () => unknownTables(program.name),
  };
}
