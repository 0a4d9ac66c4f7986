// The scan of the gateway tests, and the rest of /tmp: a program may write there whatever TMPDIR says.

import { spawnSync } from 'node:child_process';
import { basename, dirname } from 'node:path';
import { placesHolding as placesInHome } from '../../gateway/rig/scan.mjs';
import { home } from './home.mjs';

export function placesHolding(text) {
  const { stdout } = spawnSync('grep', ['-rlF', `--exclude-dir=${basename(home)}`, text, dirname(home)], { encoding: 'utf8' });
  return [...placesInHome(text), ...stdout.split('\n').filter(Boolean).map((path) => ({ path }))];
}

export const filesHolding = (text) => [...new Set(placesHolding(text).map(({ path }) => path))].sort();
