import { IconTrashOutlineRegular, MenuItemButton } from '@deepseek-ai/dsh-client-ui-primitives';

import { SERVICE } from './remote.js';
import { SHORTCUT } from './shortcut.js';

/** @import { RowProps } from './types.js' */

/** @param {RowProps} props */
export function DeleteRow({ sessionId, displayTitle, t, useMenuOpenState, useSessionAccess, useShortcuts, ask }) {
  const [, setMenuOpen] = useMenuOpenState();
  const shortcut = useShortcuts((all) => all.find(({ id }) => id === SHORTCUT));
  if (!useSessionAccess(sessionId, `${SERVICE}/deleteSessions`)) return null;

  function select() {
    setMenuOpen(false);
    ask({ targets: [{ sessionId, title: displayTitle }], row: sessionId });
  }

  return (
    <MenuItemButton danger separatorBefore icon={<IconTrashOutlineRegular />} shortcut={shortcut} onSelect={select}>
      {t('row')}
    </MenuItemButton>
  );
}
