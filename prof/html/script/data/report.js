/** The report's data: unpacking it, and merging a table's cells over the chosen segments. */

/** Both are filled by loadReport(). */
export const report = /** @type {RawReport} */ ({});
export const names = /** @type {Names} */ ({});

/** Control characters and those that reorder text are shown as escapes. @param {string} text */
function visible(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

/** @param {any} value */
function makeVisible(value) {
  if (typeof value === "string") return visible(value);
  const numbers = Array.isArray(value) && typeof value[0] === "number";
  if (value && typeof value === "object" && !numbers)
    for (const key of Object.keys(value)) value[key] = makeVisible(value[key]);
  return value;
}

/** @param {string} base64 */
export async function loadReport(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  Object.assign(report, makeVisible(await new Response(stream).json()));

  const text = (names.text = ["", ...report.texts]);
  names.function = [[0, 0, 0, 0], ...report.functions].map(([name, dso, file, line]) => ({
    name: text[name],
    dso: text[dso],
    file: text[file],
    line,
  }));
  names.place = [[0, 0, 0], ...report.places].map(([func, file, line]) => ({
    function: names.function[func],
    file: text[file],
    line,
  }));
  names.process = [{ name: "", rank: null, host: "", ended: "", status: 0 }, ...report.processes];
}

/** @param {string} name */
export function experimentNamed(name) {
  return report.experiments.find((experiment) => experiment.name === name);
}

/** @param {RawTable} table @param {number} index */
function keysOf(table, index) {
  /** @type {Record<string, any>} */
  const row = { index };
  for (const { name, type, items } of table.keys)
    row[name] = type === "number" ? items[index] : names[type][items[index]];
  return row;
}

/**
 * Each group's rows, in the table's order. `groupOf` gives -1 for a segment that is left out.
 * @template Row
 * @param {Table<Row>} table
 * @param {(segment: number) => number} groupOf
 * @returns {Map<number, Row[]>}
 */
export function mergeGroups(table, groupOf) {
  /** @type {Map<number, Record<string, any>[]>} */
  const groups = new Map();
  /** @type {Record<string, any>[] | undefined} */
  let rows;
  for (let cell = 0, index = 0; cell < table.segments.length; cell++) {
    index += table.row_steps[cell];
    if (table.segments[cell] !== table.segments[cell - 1]) {
      const group = groupOf(table.segments[cell]);
      if (group >= 0 && !groups.has(group)) groups.set(group, new Array(table.rows));
      rows = groups.get(group);
    }
    if (!rows) continue;
    const fresh = !rows[index];
    const row = (rows[index] ??= keysOf(table, index));
    for (const { name, merge, scale, items } of table.values) {
      const value = items[cell] / scale;
      if (fresh) row[name] = value;
      else row[name] = merge === "sum" ? row[name] + value : Math[merge](row[name], value);
    }
  }
  return new Map(
    [...groups].map(([group, all]) => [group, /** @type {Row[]} */ (all.filter(Boolean))]),
  );
}

/** @template Row @param {Table<Row>} table @param {Mask} mask @returns {Row[]} */
export function mergeRows(table, mask) {
  return mergeGroups(table, (segment) => (mask(segment) ? 0 : -1)).get(0) ?? [];
}

/** @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function sumOf(rows, value) {
  return rows.reduce((sum, row) => sum + value(row), 0);
}

/** @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function maxOf(rows, value) {
  return rows.reduce((most, row) => Math.max(most, value(row)), 0);
}

/** A copy, heaviest first. @template Row @param {Row[]} rows @param {(row: Row) => number} value */
export function heaviest(rows, value) {
  return [...rows].sort((a, b) => value(b) - value(a));
}

/**
 * @template Row, Key
 * @param {Row[]} rows
 * @param {(row: Row) => Key} keyOf
 */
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
