/** The view of any experiment that has no view of its own: its totals, and its lists. */
import { addressOf, isChosen } from "../data/choice.js";
import { maskOf, metricNamed, metricTotal, peaksOf, siteKey } from "../data/figures.js";
import { groupBy, mergeRows, report, sumOf } from "../data/report.js";
import { el, note, section } from "../widgets/dom.js";
import { capital, formatOf, showKind } from "../widgets/format.js";
import { dataTable, figureColumn, nameColumn, siteColumn } from "../widgets/table.js";
import { peakNote } from "./code.js";
import { chosenFindings } from "./findings.js";

/** Each total is a link to its flame graph. @param {Experiment} experiment */
function totalSection(experiment) {
  const tiles = report.metrics
    .filter((metric) => metric.source === experiment.name)
    .map((metric) => {
      const value = metric.peaks
        ? sumOf(peaksOf(metric), (peak) => peak.peak_bytes)
        : metricTotal(metric).value;
      const href = addressOf({ view: "code", metric: metric.name });
      return el(
        "a",
        { id: `total-${metric.name}`, "data-value": value, href },
        el("b", {}, formatOf(metric)(value)),
        capital(metric.title),
      );
    });
  const findings = chosenFindings()?.filter(({ source }) => source === experiment.name) ?? [];
  return section(
    "Totals",
    `${report.run.processes.length > 1 ? "Summed over the processes. " : ""}Each leads to its flame graph.`,
    el("div", { class: "tiles" }, tiles),
    findings.map(({ text }) => note(text)),
  );
}

/**
 * Sets a field that shows a metric, and adds the sites that only the metric has.
 * @param {AnyRow[]} rows @param {RawTable} table @param {string} column @param {Metric} metric
 */
function addMetric(rows, table, column, metric) {
  const lines = groupBy(mergeRows(metric.lines, maskOf(metric)), (row) => siteKey("", row.place));
  const listed = new Set(rows.map((row) => siteKey("", row.site)));
  const zeros = Object.fromEntries(table.values.map(({ name }) => [name, 0]));
  for (const [key, [{ place }]] of lines)
    if (!listed.has(key)) rows.push({ ...zeros, site: place });
  for (const row of rows)
    row[column] = sumOf(lines.get(siteKey("", row.site)) ?? [], (line) => line.value);
}

/**
 * Gives nothing for a field whose column cannot be added up over a range.
 * @param {Field} field @param {RawTable} table @param {number} total
 * @returns {Column<AnyRow>[]}
 */
function columnsOf({ heading, column, per, share, hint }, table, total) {
  const title = capital(heading);
  const key = table.keys.find(({ name }) => name === column);
  const value = table.values.find(({ name }) => name === column);
  if (key?.type === "place") return [siteColumn(title, (row) => row[column])];
  if (key?.type === "number") return [{ title, value: (row) => row[column] }];
  if (key && key.type !== "text") return [nameColumn(title, (row) => row[column].name)];
  if (key && column === "kind") return [{ title, value: (row) => showKind(row.kind) }];
  if (key) return [{ ...nameColumn(title, (row) => row[column]), wide: true }];
  if (!value) return [];
  const more = { hint: hint ?? undefined, shareOf: share ? total : undefined };
  return [figureColumn(title, (row) => row[column] / (per ? row[per] : 1), formatOf(value), more)];
}

/** @param {Experiment} experiment @param {List} list */
function listSection(experiment, list) {
  const table = experiment.tables[list.table];
  const { weight, needs, fields } = list;
  const rows = mergeRows(table, isChosen).filter((row) => !needs || row[needs]);
  const peaks = fields.flatMap(({ column, metric: name }) => {
    const metric = metricNamed(name);
    if (metric) addMetric(rows, table, column, metric);
    return metric?.peaks ? [peakNote()] : [];
  });
  // The metric's total also has the rows that were left out to keep the page small.
  const metric = report.metrics.find(
    (own) => own.source === experiment.name && own.value === weight,
  );
  const total = metric ? metricTotal(metric).value : sumOf(rows, (row) => row[weight ?? ""]);
  const sorted = fields.find(({ column }) => column === weight);
  return section(
    list.title,
    "",
    dataTable({
      id: `${experiment.name}-${list.name}`,
      label: list.title,
      rows,
      columns: fields.flatMap((field) => columnsOf(field, table, total)),
      sort: sorted && capital(sorted.heading),
      dropped: table.dropped,
    }),
    peaks,
  );
}

/** @param {Experiment} experiment */
export function experimentView(experiment) {
  return [
    totalSection(experiment),
    ...experiment.lists.map((list) => listSection(experiment, list)),
  ];
}
