/** Unpacks the data that prof embeds in the page, and adds up a table's cells over segments. */

/** loadReport() fills both of these. */
export const report = /** @type {Report} */ ({});
export const names = /** @type {Names} */ ({});

/** Escapes control characters, and those that reorder text, in every string inside a value.
 * @param {any} value */
function escapeControls(value) {
  if (typeof value === "string")
    return value.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
      const digits = character.charCodeAt(0).toString(16).padStart(2, "0");
      return (digits.length > 2 ? "\\u" : "\\x") + digits;
    });
  const numbers = Array.isArray(value) && typeof value[0] === "number";
  if (value && typeof value === "object" && !numbers)
    for (const key of Object.keys(value)) value[key] = escapeControls(value[key]);
  return value;
}

/** @param {string} base64 */
export async function loadReport(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  Object.assign(report, escapeControls(await new Response(stream).json()));

  const text = (names.text = ["", ...report.texts]);
  // Labels that differ only in invalid bytes, or far from their start, must not share an address.
  const labels = new Set();
  for (const label of report.segments.labels) {
    while (labels.has(text[label])) text[label] += "′";
    labels.add(text[label]);
  }
  names.function = [[0, 0, 0, 0, 0], ...report.functions].map(([name, dso, , , callers]) => {
    return { name: text[name], dso: text[dso], callers: text[callers] };
  });
  names.place = [[0, 0, 0], ...report.places].map(([func, file, line]) => {
    return { function: names.function[func], file: text[file], line };
  });
  names.process = [{ name: "", rank: null, host: "", ended: "", status: 0 }, ...report.processes];
}

/** @param {string} name */
export function experimentNamed(name) {
  return report.experiments.find((experiment) => experiment.name === name);
}

/** Returns a string that is equal for all the places that prof counts as one call site.
 * @param {Place} place @param {string} [call] */
export function siteKey(place, call) {
  return [call, place.function.name, place.file, place.line].join("\n");
}

/** @param {Table} table @param {number} index */
function keysOf(table, index) {
  /** @type {AnyRow} */
  const row = { index };
  for (const { name, type, items } of table.keys)
    row[name] = type === "number" ? items[index] : names[type][items[index]];
  return row;
}

/** Merges a table's cells into one list of rows for each group of segments. `groupOf` returns a
 * segment's group, or -1 to leave the segment out.
 * @template Row @param {Table<Row>} table @param {(segment: number) => number} groupOf
 * @returns {Map<number, Row[]>} */
export function mergeGroups(table, groupOf) {
  const groups = new Map();
  let rows;
  for (let cell = 0, index = 0; cell < table.segments.length; cell++) {
    index += table.row_steps[cell];
    if (table.segments[cell] !== table.segments[cell - 1]) {
      const group = groupOf(table.segments[cell]);
      if (group >= 0 && !groups.has(group)) groups.set(group, new Array(table.rows));
      rows = groups.get(group);
    }
    if (!rows) continue;
    const isNew = !rows[index];
    const row = (rows[index] ??= keysOf(table, index));
    let replaces = false;
    for (const { name, merge, scale, items } of table.values) {
      const value = items[cell] / scale;
      if (merge === "min") replaces = value < row[name];
      if (merge === "max") replaces = value > row[name];
      if (merge === "sum" && !isNew) row[name] += value;
      else if (isNew || replaces) row[name] = value;
    }
  }
  return new Map([...groups].map(([group, all]) => [group, all.filter(Boolean)]));
}
