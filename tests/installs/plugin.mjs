// Adds a plugin tarball to the real DSH, and deletes a conversation with it. `.ci/installs` runs this.
import assert from 'node:assert/strict';

import { Dsh } from '../../bindings/dsh/test/host/rig/dsh.js';
import { Home } from '../../bindings/dsh/test/host/rig/home.js';
import { secretOf, startModel } from '../../bindings/dsh/test/host/rig/model.js';

const model = await startModel();
const home = new Home(model);
const dsh = new Dsh(home, model);
try {
  home.addPlugin(process.argv[2]);
  await dsh.start();
  const doomed = await dsh.chat('Doomed');
  await dsh.chat('Kept');
  assert.notDeepEqual(home.traces(secretOf('Doomed')), []);

  const result = await dsh.deleteSession(doomed);

  assert.equal(result.ok, true, result.message);
  assert.deepEqual(home.traces(secretOf('Doomed')), []);
  assert.notDeepEqual(home.traces(secretOf('Kept')), []);
} finally {
  await dsh.stop();
  model.stop();
  home.remove();
}
