import { Codex } from '../../programs/rig/codex.mjs';
import { hostOf } from '../program.mjs';

export const host = hostOf(new Codex());
