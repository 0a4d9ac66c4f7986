// Deletes a conversation that a real host wrote, and says what that release does that we did not know.

import { deleteSession } from 'session-delete';
import { unlisted } from '../programs/rig/kept.mjs';

/**
 * What a file in `hosts/` exports as `host`.
 *
 * @typedef {object} Host
 * @property {string} name as the library calls it
 * @property {string} release
 * @property {{root: string, tempDir: string}} location
 * @property {() => Promise<Written>} write starts the host, has it write a few conversations, and stops it
 * @property {() => Promise<void>} resume starts it again and continues a survivor. It throws if that fails
 * @property {() => Promise<void>} stop
 * @property {(marker: string) => Place[]} placesHolding by a scan that does not use the library
 * @property {() => Place[]} unknownTables
 *
 * @typedef {object} Written
 * @property {string} session the one to delete
 * @property {string[]} markers words that only it and its sub-agents have
 * @property {string[]} survivors a word of each other conversation
 *
 * @typedef {{path: string, table?: string}} Place
 */

/** A place that is listed for one of these reasons has no rule, unless it is the host's log. */
const WITHOUT_RULE = ['found', 'unproven', 'unreadable'];

/** @param {Place} place */
const describe = ({ path, table }) => (table ? `${path}, table ${table}` : path);

/**
 * @param {Host} host
 * @returns {Promise<Record<string, string[]>>} what each check has to report
 */
export async function trial(host) {
  const { session, markers, survivors } = await host.write();
  const isOnDisk = (marker) => host.placesHolding(marker).length > 0;
  if (![...markers, ...survivors].every(isOnDisk)) throw new Error('the scan does not see what the host wrote');
  const unknownTables = host.unknownTables().map(describe);

  const reply = await deleteSession(host.name, session, host.location);
  const kept = reply.results.flatMap((result) => result.kept);
  const left = unlisted(markers.flatMap(host.placesHolding), kept);
  const warnings = reply.warnings.map(({ message }) => message);
  return {
    'The delete succeeds': reply.ok ? warnings : [`${reply.reason}: ${reply.message}`],
    'Each place that it lists has a rule': kept
      .filter(({ why, what }) => WITHOUT_RULE.includes(why) && what !== 'log')
      .map((place) => `${describe(place)} (${place.why})`),
    'No text is left where it lists nothing': [...new Set(left.map(describe))],
    'We know every table': unknownTables,
    'The other conversations keep their text': survivors.filter((marker) => !isOnDisk(marker)),
    'The host starts again, and continues another conversation': await host.resume().then(
      () => [],
      (error) => [error.message],
    ),
  };
}
