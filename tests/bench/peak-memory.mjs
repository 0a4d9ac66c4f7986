// Runs the request on stdin, and prints its reply and the growth of this process's peak memory.

import fs from 'node:fs';
import { call } from 'session-delete';
import { clawxDelete } from './references.mjs';

const statusBytes = (field) => 1024 * fs.readFileSync('/proc/self/status', 'utf8').match(`${field}:\\s*(\\d+)`)[1];

const request = JSON.parse(fs.readFileSync(0, 'utf8'));
// Taken before the addon is loaded, so that its code counts too.
const before = statusBytes('VmRSS');
const reply = await (request.clawx ? clawxDelete(...request.clawx) : call(request));
console.log(JSON.stringify({ bytes: statusBytes('VmHWM') - before, reply }));
