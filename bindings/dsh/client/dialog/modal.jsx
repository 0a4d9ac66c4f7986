import { IconCloseOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives';
import { useId, useLayoutEffect, useRef } from 'react';

/** @import { KeyboardEvent, MouseEvent, ReactNode } from 'react' */
/** @import { Translate } from '../types.js' */

const FOCUSABLE = 'button:not(:disabled), input:not(:disabled), summary, [tabindex="0"]';

/**
 * A native modal lets Tab leave for the browser's toolbar; DSH's dialogs go round.
 * @param {KeyboardEvent<HTMLDialogElement>} event
 */
function wrapFocus(event) {
  const controls = [.../** @type {NodeListOf<HTMLElement>} */ (event.currentTarget.querySelectorAll(FOCUSABLE))];
  if (event.shiftKey) controls.reverse();
  if (document.activeElement !== controls.at(-1)) return;
  event.preventDefault();
  controls[0]?.focus();
}

/**
 * A dialog in the shape of DSH's own, whose `Modal` cannot refuse to close. At each `step`, and whenever the focused
 * control has gone, the focus moves to the control marked `data-safe`: a second Enter must never land on Delete.
 * @param {{title: string, step: unknown, t: Translate, onDismiss(): void, isBusy: boolean, status: ReactNode,
 *   footer: ReactNode, children: ReactNode}} props
 */
export function Modal({ title, step, t, onDismiss, isBusy, status, footer, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();
  const focusSafeControl = () => /** @type {HTMLElement | null} */ (ref.current?.querySelector('[data-safe]'))?.focus();

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing gives the focus back.
    return () => dialog?.close();
  }, []);
  useLayoutEffect(focusSafeControl, [step]);
  useLayoutEffect(() => {
    if (!ref.current?.contains(document.activeElement)) focusSafeControl();
  });

  /** @param {KeyboardEvent<HTMLDialogElement>} event */
  function onKeyDown(event) {
    if (event.key === 'Tab') wrapFocus(event);
    // A key that is held down was aimed at an earlier step.
    if (event.key === 'Enter' && event.repeat) event.preventDefault();
    if (event.key !== 'Escape') return;
    // Neither the browser, which would close it in mid-deletion, nor DSH, which would stop a turn, may act on it.
    event.preventDefault();
    event.stopPropagation();
    onDismiss();
  }

  /** @param {MouseEvent} event */
  function onMouseDown(event) {
    // The panel fills the dialog, so only the backdrop makes the dialog itself the target.
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    // The second click of a double click was aimed at a panel of another size.
    if (event.detail < 2) onDismiss();
  }

  return (
    // DSH suspends its shortcuts while it finds this role and aria-modal.
    <dialog
      ref={ref}
      role="dialog"
      aria-modal="true"
      aria-labelledby={`${id}-title`}
      className="sessdel sessdel-dialog"
      onKeyDown={onKeyDown}
      onMouseDown={onMouseDown}
      onCancel={(event) => {
        event.preventDefault();
        onDismiss();
      }}
    >
      <div className="sessdel-panel">
        <div className="sessdel-head">
          <h2 id={`${id}-title`} aria-live="polite">
            {title}
          </h2>
          <button type="button" className="sessdel-close" aria-label={t('close')} onClick={onDismiss}>
            <IconCloseOutlineRegular size={14} />
          </button>
        </div>
        <div className="sessdel-body" role="group" aria-labelledby={`${id}-title`} tabIndex={0}>
          {children}
        </div>
        <div role="status" className="sessdel-status" data-busy={isBusy}>
          {status}
        </div>
        <div className="sessdel-foot">{footer}</div>
      </div>
    </dialog>
  );
}
