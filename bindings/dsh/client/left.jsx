import { whatStays } from './wording.js';

/** @import { Result } from '../host/types.js' */
/** @import { Translate, UseSessions } from './types.js' */

/**
 * What still holds some of the conversation, and what to do about each.
 * @param {{result: Result, isDone: boolean, t: Translate, useSessions: UseSessions}} props
 */
export function LeftList({ result, isDone, t, useSessions }) {
  const sessions = useSessions((list) => list.byId);
  return (
    <ul className="sessdel-left">
      {whatStays(result, t, (id) => sessions[id]?.title, isDone).map(({ text, advice, details }, index) => (
        <li key={index}>
          <p className="sessdel-what">{text}</p>
          {details.length > 0 && (
            <div className="sessdel-detail" tabIndex={0}>
              {details.map((detail, at) => (
                <code key={at}>{detail}</code>
              ))}
            </div>
          )}
          {advice && <p className="sessdel-detail">{advice}</p>}
        </li>
      ))}
    </ul>
  );
}
