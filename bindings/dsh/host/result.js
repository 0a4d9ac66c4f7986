/** @import { Cause, Reason, Result, Status } from './types.js' */

/** Ends a request before anything is deleted. */
export class Refusal extends Error {
  /**
   * @param {Reason} reason
   * @param {string} message
   * @param {Cause} [detail]
   * @param {string[]} [work]
   */
  constructor(reason, message, detail, work) {
    super(message);
    this.reason = reason;
    this.detail = detail;
    this.work = work;
  }
}

/** @returns {Result} */
export function emptyResult() {
  return { ok: true, erased: false, descendants: [], bytes: 0, schedules: 0, kept: [], failed: [], warnings: [] };
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {unknown} error
 * @returns {Status & {ok: false}}
 */
export function statusOfError(error) {
  const { reason, detail, message, work } = error instanceof Refusal ? error : new Refusal('failed', messageOf(error));
  return { ok: false, reason, message, ...(detail && { cause: detail }), ...(work && { work }) };
}

/**
 * @param {unknown} error
 * @returns {Result}
 */
export function resultOfError(error) {
  return { ...emptyResult(), ...statusOfError(error) };
}
