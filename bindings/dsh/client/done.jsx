import { LeftList } from './left.jsx';
import { Modal } from './modal.jsx';
import { outcomeOf } from './wording.js';

/** @import { Result } from '../host/types.js' */
/** @import { Translate, UseSessions } from './types.js' */

/**
 * Says whether the deleted conversation is erased and checked, or what is left of it.
 * @param {{result: Result, title: string, t: Translate, useSessions: UseSessions, close(): void}} props
 */
export function DoneDialog({ result, title, t, useSessions, close }) {
  const outcome = outcomeOf(result, true);
  const footer = (
    // The second click of a double click was aimed at Delete.
    <button type="button" className="sessdel-button" onClick={({ detail }) => detail > 1 || close()} data-initial-focus>
      {t('close')}
    </button>
  );
  return (
    <Modal
      title={t(`done.${outcome}`)}
      description={t(`done.${outcome}.description`, { title })}
      closeLabel={t('close')}
      onDismiss={close}
      footer={footer}
    >
      {result.kept.length + result.warnings.length > 0 && <LeftList result={result} isDone t={t} useSessions={useSessions} />}
    </Modal>
  );
}
