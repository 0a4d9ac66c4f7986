import { REMOTE } from './remote.js';

/** @import { RowProps } from './types.js' */

const TRASH_CAN =
  'M1.5 4h13M5.5 4V2.5a1 1 0 0 1 1-1h3a1 1 0 0 1 1 1V4' +
  'M3 4l.6 9.1a1.5 1.5 0 0 0 1.5 1.4h5.8a1.5 1.5 0 0 0 1.5-1.4L13 4M6.5 7v4.5M9.5 7v4.5';

/** @param {RowProps} props */
export function DeleteRow({ sessionId, displayTitle, t, useMenuOpenState, useSessionAccess, ask }) {
  const [, setMenuOpen] = useMenuOpenState();
  if (!useSessionAccess(sessionId, REMOTE)) return null;

  function select() {
    setMenuOpen(false);
    ask({ sessionId, title: displayTitle });
  }

  return (
    <div>
      <div role="separator" className="sessdel-hairline" />
      <button type="button" role="menuitem" className="sessdel-row" onClick={select}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d={TRASH_CAN} />
        </svg>
        {t('row')}
      </button>
    </div>
  );
}
