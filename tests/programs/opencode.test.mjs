import { Opencode } from './rig/opencode.mjs';
import { testSourceAndFork } from './source-and-fork.mjs';

testSourceAndFork(new Opencode(), { writtenTo: [/opencode\.db/, /prompt-history\.jsonl/, /tool-output\//] });
