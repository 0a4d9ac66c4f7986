// The part in a trial of a program that tests/programs can drive.

import { release } from '../programs/rig/home.mjs';
import { assertCannotResume, assertContinues } from '../programs/rig/judge.mjs';
import { placesHolding } from '../programs/rig/scan.mjs';
import { unknownTables } from './tables.mjs';

async function writeInTurn(program) {
  await program.start();
  const survivor = await program.type();
  const doomed = await program.type(program.flushLog);
  await program.stopDaemon?.();
  return { survivor, doomed, doomedMarkers: await program.work(doomed), survivorMarkers: await program.work(survivor) };
}

/** @returns {import('./trial.mjs').Host} */
export function hostOf(program, writeTwo = writeInTurn) {
  let survivor, doomed;
  return {
    name: program.name,
    release,
    location: program.location,
    async write() {
      const written = await writeTwo(program);
      ({ survivor, doomed } = written);
      const markers = [doomed.marker, ...written.doomedMarkers];
      return { session: doomed.id, markers, survivors: [survivor.marker, ...written.survivorMarkers] };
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
