/** A metric's figures for the chosen part of the run. */
import { groupBy } from "./arrays.js";
import { chosenRows } from "./choice.js";
import { experimentNamed, report } from "./report.js";

/** @param {string | null} name */
export function metricNamed(name) {
  return report.metrics.find((metric) => metric.name === name);
}

/** For a metric that is a peak, returns each process's highest peak in the chosen segments.
 * @param {Metric} metric */
export function peaksOf(metric) {
  const table = experimentNamed(metric.source)?.tables[metric.peaks ?? ""];
  const byProcess = groupBy(table ? chosenRows(table) : [], (row) => row.process);
  return [...byProcess.values()].map(
    (own) => own.sort((a, b) => b.peak_bytes - a.peak_bytes || a.moment - b.moment)[0],
  );
}

/** Returns the chosen rows of one of a metric's tables. Peaks do not add up, so their cells are
 * numbered by the moment of the peak in place of the segment.
 * @template Row @param {Metric} metric @param {Table<Row>} table */
export function metricRows(metric, table) {
  if (!metric.peaks) return chosenRows(table);
  const moments = new Set(peaksOf(metric).map((peak) => peak.moment));
  return chosenRows(table, (moment) => moments.has(moment));
}

/** @param {Metric} metric */
export function metricTotal(metric) {
  return metricRows(metric, metric.total).at(0) ?? { value: 0, count: 0 };
}
