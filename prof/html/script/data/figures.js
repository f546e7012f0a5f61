/**
 * The figures that follow from the sums of the chosen segments. The formulas are those of
 * analysis/run/process.c and analysis/diagnostics/efficiency.c. The tests hold them to prof -json.
 */
import { choseAll, isChosen } from "./choice.js";
import { experimentNamed, groupBy, maxOf, mergeRows, names, report, sumOf } from "./report.js";

/** @param {Times} times */
export function outsideMpi(times) {
  return Math.max(times.recorded - times.mpi, 0);
}

/** The time in MPI, without starting and ending it. @param {Times} times */
export function insideMpi(times) {
  return Math.max(times.mpi - times.startup, 0);
}

/** @param {Times[]} rows @returns {Times} */
export function totalTimes(rows) {
  return {
    seconds: sumOf(rows, (row) => row.seconds),
    recorded: sumOf(rows, (row) => row.recorded),
    mpi: sumOf(rows, (row) => row.mpi),
    startup: sumOf(rows, (row) => row.startup),
    intervals: sumOf(rows, (row) => row.intervals),
  };
}

/** The processes that called MPI. */
export function mpiMembers() {
  return new Set(experimentNamed("mpi")?.members.map((number) => names.process[number]));
}

/** The chosen times of those processes. */
export function mpiTimes() {
  const members = mpiMembers();
  return mergeRows(report.times, isChosen).filter((row) => members.has(row.process));
}

/** @param {TimesRow[]} rows */
export function efficiencyOf(rows) {
  const mean = sumOf(rows, outsideMpi) / rows.length;
  const longest = maxOf(rows, outsideMpi);
  const running = maxOf(rows, (row) => outsideMpi(row) + insideMpi(row));
  return { balance: mean / longest, communication: longest / running, parallel: mean / running };
}

/** Equal for the places that prof takes for one site. @param {string} call @param {Place} place */
export function siteKey(call, place) {
  return [call, place.function.name, place.file, place.line].join("\n");
}

/** For a metric that is a peak: each process's highest in the chosen segments. @param {Metric} metric */
export function peaksOf(metric) {
  const table = experimentNamed(metric.source)?.tables[metric.peaks ?? ""];
  const rows = table ? mergeRows(table, isChosen) : [];
  return [...groupBy(rows, (row) => row.process).values()].map(
    (own) => own.sort((a, b) => b.peak_bytes - a.peak_bytes || a.moment - b.moment)[0],
  );
}

/** Whether a peak's stacks are those of the chosen part, and not of the whole report. */
export function peakFollows() {
  return report.segments.peaks_by_moment || choseAll();
}

/** A peak's cells have the number of their moment in place of a segment. @param {Metric} metric @returns {Mask} */
export function maskOf(metric) {
  if (!metric.peaks) return isChosen;
  const moments = new Set(peaksOf(metric).map((peak) => peak.moment));
  return (moment) => moments.has(moment);
}

/** @param {Metric} metric */
export function metricTotal(metric) {
  return mergeRows(metric.total, maskOf(metric)).at(0) ?? { value: 0, count: 0 };
}

/** @param {string | null} name */
export function metricNamed(name) {
  return report.metrics.find((metric) => metric.name === name);
}
