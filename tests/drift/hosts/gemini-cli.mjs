import { GeminiCli } from '../../programs/rig/gemini-cli.mjs';
import { hostInOneSitting } from '../sitting.mjs';

export const host = hostInOneSitting(new GeminiCli());
