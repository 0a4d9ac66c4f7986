// Prints the trial of one host, and fails if it has anything to report. `.ci/drift` starts it.

import { trial } from './trial.mjs';

const { host } = await import(`./hosts/${process.argv[2]}.mjs`);
console.log(`${host.name} ${host.release}`);
try {
  for (const [check, findings] of Object.entries(await trial(host))) {
    console.log(`${findings.length > 0 ? 'NO ' : 'yes'}  ${check}`);
    for (const finding of findings) console.log(`       ${finding}`);
    if (findings.length > 0) process.exitCode = 1;
  }
} finally {
  await host.stop();
}
