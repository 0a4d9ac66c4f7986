import { Checkbox } from '@deepseek-ai/dsh-client-ui-primitives';

import { Details } from '../controls.jsx';
import { isPartlySearched, ownAttachments, whatStays } from '../stays.js';
import { counted, detailsOf, formatSize, outcomeOf, totalSize } from '../wording.js';
import { Item, Refused, Section, Stays } from './lists.jsx';

/** @import { Preview } from '../types.js' */
/** @import { useDeletion } from './deletion.js' */
/** @import { Words } from './lists.jsx' */

/**
 * What will be deleted, then what cannot be, then what stays.
 * @param {{deletion: ReturnType<typeof useDeletion>, words: Words}} props
 */
export function PreviewBody({ deletion, words }) {
  const { previews, unsharedAttachments, searchAll } = deletion;
  const { t, titleOf } = words;
  const going = previews.filter(({ result }) => result.ok);
  const refused = previews.filter(({ result }) => !result.ok);
  /** @param {Preview} preview */
  const chosen = (preview) => (unsharedAttachments ? preview.withAttachments : preview.result);
  const results = going.map(chosen);
  const attachments = ownAttachments(going).length;
  const left = going.length > 0 ? whatStays(results, going, { t, titleOf, isDone: false }) : [];

  /** @param {Preview} preview */
  function extras(preview) {
    const { descendants, schedules } = preview.result;
    const counts = {
      subagents: descendants.length,
      schedules,
      attachments: unsharedAttachments ? ownAttachments([preview]).length : 0,
    };
    return Object.entries(counts).flatMap(([key, n]) => (n > 0 ? [counted(t, `goes.${key}`, n)] : []));
  }

  return (
    <>
      <Section
        heading={t('goes')}
        aside={going.length > 1 ? t('goes.total', { size: totalSize(results) }) : undefined}
        scrolls
      >
        {going.map((preview) => {
          const { sessionId } = preview.target;
          return (
            <Item
              key={sessionId}
              text={titleOf(sessionId)}
              aside={formatSize(chosen(preview).bytes)}
              notes={extras(preview)}
            />
          );
        })}
      </Section>
      {attachments > 0 && (
        <Checkbox
          checked={unsharedAttachments}
          onChange={deletion.chooseAttachments}
          label={counted(t, 'attachments', attachments)}
        />
      )}
      <Refused
        heading={t('refused', { n: refused.length })}
        outcomes={refused}
        words={words}
        stop={deletion.stage === 'shown' ? deletion.stop : undefined}
      />
      <Stays left={left} t={t} />
      {(searchAll || isPartlySearched(results)) && (
        <Checkbox checked={searchAll} onChange={deletion.chooseSearch} label={t('searchAll')} />
      )}
      {going.length > 0 && results.every((result) => outcomeOf(result, false) === 'erased') && (
        <p className="sessdel-note">{t('noCopy')}</p>
      )}
      <Details
        label={t('details')}
        lines={[...refused.flatMap(({ result }) => detailsOf(result)), ...left.flatMap(({ details }) => details)]}
      />
    </>
  );
}
