/** Small helpers for arrays and numbers. */

/** @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function sumOf(rows, value) {
  return rows.reduce((sum, row) => sum + value(row), 0);
}

/** @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function maxOf(rows, value) {
  return rows.reduce((most, row) => Math.max(most, value(row)), 0);
}

/** Returns the first row that has the largest value. `rows` must not be empty.
 * @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function maxBy(rows, value) {
  return rows.reduce((best, row) => (value(row) > value(best) ? row : best));
}

/** @template Row, Key @param {Row[]} rows @param {(row: Row) => Key} keyOf */
export function groupBy(rows, keyOf) {
  /** @type {Map<Key, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
