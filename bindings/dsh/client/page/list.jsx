// The list of conversations. Only the rows in view are in the page, and it is one stop for the keyboard.
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'react';

import { formatSize } from '../wording.js';
import { between, withRows } from './rows.js';

/** @import { KeyboardEvent } from 'react' */
/** @import { Listed } from '../../host/types.js' */
/** @import { Translate } from '../types.js' */

const ROW_HEIGHT = 44;
const SPARE_ROWS = 8;

/**
 * @param {{rows: Listed[], selected: ReadonlySet<string>, reasons: Map<string, string>, t: Translate,
 *   onSelect(selected: Set<string>): void, onDelete(): void}} props
 */
export function SessionList({ rows, selected, reasons, t, onSelect, onDelete }) {
  const id = useId();
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(0);
  const [activeId, setActiveId] = useState('');
  /** Where a range begins, and what was selected before it, so that the range can shrink again. */
  const anchor = useRef(/** @type {{id: string, before: ReadonlySet<string>, after: ReadonlySet<string>} | null} */ (null));
  const locale = t('locale');
  const dates = useMemo(() => new Intl.DateTimeFormat(locale, { dateStyle: 'medium' }), [locale]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setHeight(box.current?.clientHeight ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  /** @param {string | undefined} wanted */
  const indexOf = (wanted) => rows.findIndex(({ sessionId }) => sessionId === wanted);
  const active = Math.max(0, indexOf(activeId));
  const perPage = Math.ceil(height / ROW_HEIGHT);

  /** @param {number} at */
  function moveTo(at) {
    setActiveId(rows[at]?.sessionId ?? '');
    const top = at * ROW_HEIGHT;
    if (box.current) box.current.scrollTop = Math.min(top, Math.max(box.current.scrollTop, top + ROW_HEIGHT - height));
  }

  /** @param {number} at */
  function toggle(at) {
    const sessionId = rows[at]?.sessionId ?? '';
    const after = withRows(selected, between(rows, at, at), !selected.has(sessionId));
    anchor.current = { id: sessionId, before: selected, after };
    onSelect(after);
  }

  /** @param {number} at */
  function extendTo(at) {
    const last = anchor.current;
    const goesOn = last !== null && last.after === selected && indexOf(last.id) >= 0;
    const [from, before] = goesOn ? [indexOf(last.id), last.before] : [active, selected];
    const after = withRows(before, between(rows, from, at), true);
    anchor.current = { id: rows[from]?.sessionId ?? '', before, after };
    onSelect(after);
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const { key, shiftKey } = event;
    /** @type {Record<string, number>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -perPage, PageDown: perPage, Home: -Infinity, End: Infinity };
    const step = steps[key];
    if (step !== undefined) {
      const at = Math.max(0, Math.min(rows.length - 1, active + step));
      if (shiftKey) extendTo(at);
      else anchor.current = null;
      moveTo(at);
    } else if (key === ' ') {
      toggle(active);
      moveTo(active);
    } else if (key.toLowerCase() === 'a' && (event.ctrlKey || event.metaKey) && !event.altKey) {
      onSelect(withRows(selected, rows, true));
    } else if (key === 'Delete' || key === 'Backspace') {
      onDelete();
    } else {
      return;
    }
    event.preventDefault();
  }

  const first = Math.max(0, Math.min(Math.floor(scrollTop / ROW_HEIGHT), rows.length - perPage) - SPARE_ROWS);
  const inView = Array.from({ length: perPage + 2 * SPARE_ROWS }, (_, offset) => first + offset);
  // A screen reader needs the active row, wherever the list was scrolled.
  const drawn = [...new Set([...inView, active])].sort((one, other) => one - other);

  /** @param {number} at */
  function draw(at) {
    const row = rows[at];
    if (!row) return null;
    const reason = reasons.get(row.sessionId);
    return (
      <div
        key={row.sessionId}
        id={`${id}-${at}`}
        role="option"
        aria-selected={selected.has(row.sessionId)}
        aria-posinset={at + 1}
        aria-setsize={rows.length}
        data-active={at === active}
        className="sessdel-columns"
        style={{ top: at * ROW_HEIGHT, height: ROW_HEIGHT }}
        onClick={({ shiftKey }) => {
          (shiftKey ? extendTo : toggle)(at);
          setActiveId(row.sessionId);
        }}
      >
        <span className="sessdel-tick" />
        <span className="sessdel-name">
          <span>
            <bdi title={row.title}>{row.title}</bdi>
            {row.pinned && <small>{t('page.pinned')}</small>}
            {row.archived && <small>{t('page.archived')}</small>}
          </span>
          {reason && (
            <span className="sessdel-reason" title={reason}>
              {reason}
            </span>
          )}
        </span>
        <span className="sessdel-aside">{dates.format(row.updatedAt)}</span>
        <span className="sessdel-aside">{formatSize(row.bytes)}</span>
      </div>
    );
  }

  return (
    <>
      <div
        ref={box}
        role="listbox"
        aria-label={t('page.sessions')}
        aria-multiselectable
        aria-activedescendant={`${id}-${active}`}
        aria-describedby={`${id}-keys`}
        tabIndex={0}
        className="sessdel-list"
        onKeyDown={onKeyDown}
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
      >
        <div role="none" style={{ height: rows.length * ROW_HEIGHT }}>
          {drawn.map(draw)}
        </div>
      </div>
      <p id={`${id}-keys`} className="sessdel-note">
        {t('page.keys')}
      </p>
    </>
  );
}
