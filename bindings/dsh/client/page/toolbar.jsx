// The controls above the list.
import { IconSearchOutlineRegular, Input } from '@deepseek-ai/dsh-client-ui-primitives';

/** @import { Translate } from '../types.js' */
/** @import { Filter, Order } from './rows.js' */

const SHOWS = ['all', 'current', 'archived'];
const COLUMNS = /** @type {const} */ (['title', 'updatedAt', 'bytes']);

/** @param {{filter: Filter, onChange(filter: Filter): void, t: Translate}} props */
export function Filters({ filter, onChange, t }) {
  /** @param {keyof Filter} name */
  const bound = (name) => ({
    value: filter[name],
    onChange: (/** @type {{target: {value: string}}} */ { target }) => onChange({ ...filter, [name]: target.value }),
  });
  const search = t('page.search');
  return (
    <div className="sessdel-filters">
      <Input
        type="search"
        icon={<IconSearchOutlineRegular size={14} />}
        aria-label={search}
        placeholder={search}
        {...bound('search')}
      />
      <select aria-label={t('page.show')} {...bound('show')}>
        {SHOWS.map((show) => (
          <option key={show} value={show}>
            {t(`page.show.${show}`)}
          </option>
        ))}
      </select>
      <label>
        {t('page.before')}
        <input type="date" max="9999-12-31" {...bound('before')} />
      </label>
    </div>
  );
}

/** @param {{order: Order, onChange(order: Order): void, t: Translate}} props */
export function Columns({ order, onChange, t }) {
  return (
    <div className="sessdel-columns sessdel-sorts">
      <span />
      {COLUMNS.map((by) => {
        const column = t(`page.sort.${by}`);
        const isSorted = order.by === by;
        const direction = order.descending ? 'descending' : 'ascending';
        return (
          <button
            key={by}
            type="button"
            aria-label={t(isSorted ? `page.sort.${direction}` : 'page.sort', { column })}
            data-sorted={isSorted ? direction : undefined}
            onClick={() => onChange({ by, descending: isSorted ? !order.descending : by !== 'title' })}
          >
            {column}
          </button>
        );
      })}
    </div>
  );
}
