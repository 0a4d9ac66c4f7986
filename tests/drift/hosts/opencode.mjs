import { Opencode } from '../../programs/rig/opencode.mjs';
import { hostInOneSitting } from '../sitting.mjs';

export const host = hostInOneSitting(new Opencode());
