import { useId, useLayoutEffect, useRef } from 'react';

/** @import { KeyboardEvent, MouseEvent, ReactNode } from 'react' */

const FOCUSABLE = 'button:not(:disabled), input:not(:disabled), [tabindex="0"]';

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
 * A dialog in the shape of DSH's own. It opens with the focus on the control marked `data-initial-focus`.
 * @param {{title: string, description: string, closeLabel: string, onDismiss(): void, footer: ReactNode,
 *   children: ReactNode}} props
 */
export function Modal({ title, description, closeLabel, onDismiss, footer, children }) {
  const ref = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    /** @type {HTMLElement | null | undefined} */ (dialog?.querySelector('[data-initial-focus]'))?.focus();
    // Closing gives the focus back.
    return () => dialog?.close();
  }, []);

  /** @param {KeyboardEvent<HTMLDialogElement>} event */
  function onKeyDown(event) {
    if (event.key === 'Tab') wrapFocus(event);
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
      aria-describedby={`${id}-description`}
      className="sessdel-dialog"
      onKeyDown={onKeyDown}
      onMouseDown={onMouseDown}
      onCancel={(event) => {
        event.preventDefault();
        onDismiss();
      }}
    >
      <div className="sessdel-panel">
        <header>
          <h2 id={`${id}-title`}>{title}</h2>
          <button type="button" className="sessdel-close" aria-label={closeLabel} onClick={onDismiss}>
            <svg viewBox="0 0 16 16" aria-hidden="true">
              <path d="M2.5 2.5l11 11M13.5 2.5l-11 11" />
            </svg>
          </button>
        </header>
        <div className="sessdel-body">
          <p id={`${id}-description`}>{description}</p>
          {children}
        </div>
        <footer>{footer}</footer>
      </div>
    </dialog>
  );
}
