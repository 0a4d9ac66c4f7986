// OpenClaw's part in a trial, on the rig of the gateway tests.

import assert from 'node:assert/strict';
import {
  chatWithAttachment,
  chatWithMemorySearch,
  chatWithSubagent,
  conversation,
} from '../../gateway/rig/conversations.mjs';
import { Gateway } from '../../gateway/rig/gateway.mjs';
import { release, root, tempDir } from '../../gateway/rig/home.mjs';
import { newMarker } from '../../gateway/rig/model.mjs';
import { placesHolding } from '../../gateway/rig/scan.mjs';
import { unknownTables } from '../tables.mjs';

const gateway = new Gateway();
const [main, survivor, doomed] = ['main', 'survivor', 'doomed'].map(conversation);

async function write() {
  await gateway.start();
  await gateway.chat(main.key, `Hello ${main.marker}`);
  await gateway.chat(doomed.key, `Before a reset, ${doomed.marker}`);
  await gateway.rpc('sessions.reset', { key: doomed.key });
  await chatWithAttachment(gateway, doomed);
  const subagent = await chatWithSubagent(gateway, doomed);
  await chatWithMemorySearch(gateway, survivor);
  await gateway.pause();
  return { session: doomed.key, markers: [doomed.marker, subagent.marker], survivors: [main.marker, survivor.marker] };
}

async function resume() {
  await gateway.restart();
  const marker = newMarker();
  await gateway.chat(survivor.key, `And now ${marker}`);
  assert.ok(gateway.model.promptAbout(marker).includes(survivor.marker), 'the model was not shown the earlier turn');
  assert.ok(!(await gateway.keys()).includes(doomed.key), 'it still lists the deleted conversation');
}

/** @type {import('../trial.mjs').Host} */
export const host = {
  name: 'openclaw',
  release,
  location: { root, tempDir },
  write,
  resume,
  stop: () => gateway.stop(),
  placesHolding,
  unknownTables: () => unknownTables('openclaw'),
};
