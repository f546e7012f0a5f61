/** The view of any experiment that has none of its own. It shows the totals of the experiment's
 * metrics, its findings, and a table for each `struct list` of its descriptor. */
import { groupBy, sumOf } from "../data/arrays.js";
import { addressOf, chosenRows } from "../data/choice.js";
import { metricNamed, metricRows, metricTotal, peaksOf } from "../data/metrics.js";
import { report, siteKey } from "../data/report.js";
import { div, section, tile } from "../widgets/dom.js";
import { capital, formatOf, showKind } from "../widgets/format.js";
import { siteColumn, tableSection } from "../widgets/table.js";
import { peakNote } from "./code.js";
import { findingList } from "./findings.js";

/** @param {Experiment} experiment */
function totalSection({ name }) {
  const metrics = report.metrics.filter((metric) => metric.source === name);
  const tiles = metrics.map((metric) => {
    const peak = sumOf(peaksOf(metric), (row) => row.peak_bytes);
    const value = metric.peaks ? peak : metricTotal(metric).value;
    const href = addressOf({ view: "code", metric: metric.name });
    return tile(`total-${metric.name}`, value, formatOf(metric), capital(metric.title), href);
  });
  const summed = report.run.processes.length > 1 ? "Summed over the processes. " : "";
  const about = tiles.length ? `${summed}Each leads to its flame graph.` : "";
  return section("Totals", about, div("tiles", tiles), findingList(name));
}

/** Fills a column with a metric's value at each row's site, and adds rows for the sites that only
 * the metric has.
 * @param {AnyRow[]} rows @param {Table} table @param {string} column @param {Metric} metric */
function addMetric(rows, table, column, metric) {
  const lines = groupBy(metricRows(metric, metric.lines), (row) => siteKey(row.place));
  const listed = new Set(rows.map((row) => siteKey(row.site)));
  const zeros = Object.fromEntries(table.values.map(({ name }) => [name, 0]));
  for (const [key, [{ place }]] of lines)
    if (!listed.has(key)) rows.push({ ...zeros, site: place });
  for (const row of rows)
    row[column] = sumOf(lines.get(siteKey(row.site)) ?? [], (line) => line.value);
}

/** Returns false for a field whose values do not add up over a range, as the page lacks those.
 * @param {Field} field @param {Table} table @param {number} total
 * @returns {Column<AnyRow> | false} */
function fieldColumn({ heading, column, per, share, hint }, table, total) {
  const title = capital(heading);
  const key = table.keys.find(({ name }) => name === column)?.type;
  if (key === "place") return siteColumn(title, (row) => row[column]);
  if (key === "number") return { title, value: column };
  if (key === "text" && column === "kind") return { title, value: (row) => showKind(row.kind) };
  if (key === "text") return { title, value: column, code: true, wide: true };
  if (key) return { title, value: (row) => row[column].name, code: true };
  const values = table.values.find(({ name }) => name === column);
  if (!values) return false;
  return {
    title,
    hint: hint ?? undefined,
    value: (row) => row[column] / (per ? row[per] : 1),
    format: formatOf(values),
    shareOf: share ? total : undefined,
  };
}

/** @param {Experiment} experiment @param {List} list */
function listSection({ name, tables }, list) {
  const { title, weight, needs, fields } = list;
  const table = tables[list.table];
  const rows = chosenRows(table).filter((row) => !needs || row[needs]);
  const notes = [];
  for (const field of fields) {
    const metric = metricNamed(field.metric);
    if (!metric) continue;
    addMetric(rows, table, field.column, metric);
    notes.push(peakNote(metric));
  }
  // A metric's total also covers the rows that prof left out to keep the page small.
  const metric = report.metrics.find((own) => own.source === name && own.value === weight);
  const total = metric ? metricTotal(metric).value : sumOf(rows, (row) => row[weight ?? ""]);
  const columns = fields.map((field) => fieldColumn(field, table, total));
  const sort = capital(fields.find(({ column }) => column === weight)?.heading ?? "");
  const id = `${name}-${list.name}`;
  return tableSection({ title, id, rows, columns, sort, notes, dropped: table.dropped });
}

/** @param {Experiment} experiment */
export function experimentView(experiment) {
  const lists = experiment.lists.map((list) => listSection(experiment, list));
  return [totalSection(experiment), ...lists];
}
