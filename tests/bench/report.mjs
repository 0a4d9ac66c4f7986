// Prints figures. A missed target is marked, and fails nothing.

const rounded = (number) => number.toLocaleString('en', number < 10 ? { maximumFractionDigits: 1 } : { maximumFractionDigits: 0 });
const marked = (figure, isMet) => (isMet ? figure : `**${figure} (missed)**`);

export const count = rounded;
export const ms = (time) => `${rounded(time)} ms`;
export const mb = (bytes) => `${rounded(bytes / 1e6)} MB`;
export const times = (ratio, digits = 1) => `${ratio.toFixed(digits)}×`;
export const atLeast = (target, ratio) => marked(times(ratio), ratio >= target);
export const atMost = (target, ratio, digits) => marked(times(ratio, digits), ratio <= target);
export const msAtMost = (target, time) => marked(ms(time), time <= target);
export const bytesAtMost = (target, bytes) => marked(mb(bytes), bytes <= target);
export const withinMemory = (indexBytes, bytes) => bytesAtMost(indexBytes + 32e6, bytes);

export const row = (cells) => console.log(`| ${cells.join(' | ')} |`);

/** Slow work leaves out `rows`, and prints each as it is measured. */
export function table(title, head, rows = []) {
  console.log(`\n## ${title}\n`);
  [head, head.map(() => '---'), ...rows].forEach(row);
}
