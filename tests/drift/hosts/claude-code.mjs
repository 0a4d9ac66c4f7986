import { ClaudeCode } from '../../programs/rig/claude-code.mjs';
import { hostOf } from '../program.mjs';

export const host = hostOf(new ClaudeCode());
