// Made-up content that is the same in every run.

import { createHash } from 'node:crypto';

export const THEN = Date.UTC(2026, 0, 1);

export const sha256 = (seed) => createHash('sha256').update(String(seed)).digest('hex');
export const uuid = (seed) => sha256(seed).replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
export const range = (length) => [...Array(length).keys()];
export const jsonl = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

/** The text that only this conversation holds. */
export const markerOf = (id) => `marker${sha256(id).slice(0, 16)}`;

/** `count` of the items, evenly spread, and others for each `round`. */
export function spread(items, count, round) {
  return range(count).map((at) => items[(Math.floor(((at + 0.5) * items.length) / count) + round) % items.length]);
}

let state = 1;
function random() {
  state = (state * 48271) % 0x7fffffff;
  return state / 0x7fffffff;
}

const LETTERS = 'eeeeettttaaaooooiiinnnssshhrrrddllcumwfgypbvk';
const letter = () => LETTERS[Math.floor(random() * LETTERS.length)];
const WORDS = range(20_000).map((rank) => range(2 + Math.floor(Math.log2(rank + 1) / 2)).map(letter).join(''));

/** Word frequencies follow Zipf's law, so that it compresses and indexes as prose does. */
function word() {
  const chosen = WORDS[Math.floor(WORDS.length ** random()) - 1];
  const mark = random();
  if (mark < 0.01) return `"${chosen}" `;
  return chosen + (mark < 0.07 ? '.\n' : ' ');
}
const CORPUS = range(1_000_000).map(word).join('');

export function prose(length, seed) {
  const start = parseInt(sha256(seed).slice(0, 8), 16) % (CORPUS.length - length);
  return CORPUS.slice(start, start + length);
}

export function without(chats, gone) {
  const set = new Set(gone);
  return chats.filter((chat) => !set.has(chat));
}
