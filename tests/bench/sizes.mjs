// How many rounds, conversations and bytes a run has.

const MB = 1e6;
export const FULL = { rounds: 11, slowRounds: 3, usual: 270, batch: 100, dsh: 500, fewLogs: 500, logs: 5000, realChats: 22, long: 500 * MB, database: 800 * MB, haystack: 1000 * MB, many: 2000, compacted: [400 * MB, 2000 * MB], besideHost: 4000 };
export const QUICK = { rounds: 1, slowRounds: 1, usual: 8, batch: 3, dsh: 8, fewLogs: 8, logs: 20, realChats: 3, long: 2 * MB, database: 10 * MB, haystack: 15 * MB, many: 2, compacted: [1 * MB], besideHost: 40 };
