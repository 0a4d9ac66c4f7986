/** @import { Cause, Reason, Result } from './types.js' */

/** Ends a request before anything is deleted. */
export class Refusal extends Error {
  /**
   * @param {Reason} reason
   * @param {string} message
   * @param {Cause} [detail]
   */
  constructor(reason, message, detail) {
    super(message);
    this.reason = reason;
    this.detail = detail;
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
 * @returns {Result}
 */
export function resultOfError(error) {
  const { reason, detail, message } = error instanceof Refusal ? error : new Refusal('failed', messageOf(error));
  return { ...emptyResult(), ok: false, reason, message, ...(detail && { cause: detail }) };
}
