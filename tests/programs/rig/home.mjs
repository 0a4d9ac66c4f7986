// The throwaway home that `isolate` made, and the program under test.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { home } from '../../gateway/rig/home.mjs';

export { home };
export const tempDir = join(home, 'tmp');
export const project = join(home, 'app');
for (const folder of [tempDir, project]) mkdirSync(folder, { recursive: true });

export const program = process.env.PROGRAM_UNDER_TEST;
export const release = process.env.RELEASE_UNDER_TEST;
export const isBefore = (other) => release.localeCompare(other, 'en', { numeric: true }) < 0;

/** No variable names a root, so that a program lays out its home as it does for most users. */
export const environment = {
  HOME: home,
  TMPDIR: tempDir,
  PATH: process.env.PATH,
  SHELL: '/bin/bash',
  LANG: 'C.UTF-8',
  TERM: 'xterm-256color',
};
