import { Opencode } from './rig/opencode.mjs';
import { testSourceAndFork } from './source-and-fork.mjs';

const writtenTo = [/opencode\.db/, /prompt-history\.jsonl/, /tool-output\//];

testSourceAndFork(new Opencode(), { writtenTo, keyIn: [...writtenTo, /#session$/m] });
