/**
 * What follows from the sums of the chosen slices. The rules are those of analysis/run/process.c,
 * efficiency.h and mpi_profile.c, and tests/e2e/test_html.py holds the results to prof -json.
 */
import { choseAll, isChosen } from "./choice.js";
import { groupBy, heaviest, maxOf, mergeRows, names, report, sumOf } from "./data.js";

const IMBALANCE_FRACTION = 0.05;
const IMBALANCE_SECONDS = 0.005;

/** @param {Times} times */
export function outsideMpi(times) {
  return Math.max(times.recorded - times.mpi, 0);
}

/** In MPI, but for starting and ending it. @param {Times} times */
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

/** Those of the rows that are of MPI ranks. @param {TimesRow[]} rows */
export function mpiMembers(rows) {
  const members = new Set(report.run.members.map((number) => names.process[number]));
  return rows.filter((row) => members.has(row.process));
}

/** @param {TimesRow[]} rows at least one @param {(row: TimesRow) => number} value @returns {Spread} */
export function spreadOf(rows, value) {
  const least = rows.reduce((best, row) => (value(row) < value(best) ? row : best));
  const most = rows.reduce((best, row) => (value(row) > value(best) ? row : best));
  const mean = sumOf(rows, value) / rows.length;
  return { min: value(least), mean, max: value(most), least: least.process, most: most.process };
}

/** @param {TimesRow[]} rows */
export function efficiencyOf(rows) {
  const mean = sumOf(rows, outsideMpi) / rows.length;
  const longest = maxOf(rows, outsideMpi);
  const running = maxOf(rows, (row) => outsideMpi(row) + insideMpi(row));
  return { balance: mean / longest, communication: longest / running, parallel: mean / running };
}

/** @param {string} call @param {Place} place */
export function siteKey(call, place) {
  return [call, place.function.name, place.file, place.line].join("\n");
}

/**
 * The MPI call sites. In a part of a very large run, only the costliest have a spread.
 * @param {TimesRow[]} members
 * @returns {(SiteRow & {spread?: Spread})[]}
 */
export function mpiSites(members) {
  const perSite = groupBy(mergeRows(report.sheets.site_ranks, isChosen), (row) =>
    siteKey(row.call, row.place),
  );
  const whole = new Map(
    report.spreads.map((row) => [siteKey(names.text[row.call], names.place[row.place]), row]),
  );
  return mergeRows(report.sheets.sites, isChosen).map((site) => {
    const key = siteKey(site.call, site.place);
    const seconds = new Map(perSite.get(key)?.map((row) => [row.process, row.seconds]));
    if (seconds.size && members.length)
      return { ...site, spread: spreadOf(members, (row) => seconds.get(row.process) ?? 0) };
    const known = choseAll() && whole.get(key);
    if (!known) return site;
    const [least, most] = [names.process[known.least], names.process[known.most]];
    return { ...site, spread: { ...known, mean: site.seconds / members.length, least, most } };
  });
}

/** The uneven load that is worth a sentence, if any. @param {TimesRow[]} members */
export function imbalanceOf(members) {
  if (members.length < 2) return null;
  const outside = spreadOf(members, outsideMpi);
  const [busiest] = members.filter((row) => row.process === outside.most);
  const inCalls = spreadOf(members, insideMpi).mean - insideMpi(busiest);
  const atTheEnd = spreadOf(members, (row) => row.startup).mean - busiest.startup;
  const lost = Math.min(outside.max - outside.mean, inCalls + Math.max(atTheEnd, 0));
  const fraction = lost / (outside.max + insideMpi(busiest));
  if (lost < IMBALANCE_SECONDS || fraction < IMBALANCE_FRACTION) return null;
  const suspects = mpiSites(members).filter(
    ({ startup, call, spread }) =>
      (inCalls < lost / 2 ? startup && call.includes("inalize") : !startup) &&
      spread &&
      spread.most !== outside.most &&
      spread.max > spread.min,
  );
  const site = heaviest(suspects, ({ spread }) => (spread ? spread.max - spread.min : 0)).at(0);
  return { outside, fraction, site };
}

/** Each place of waiting, with its main cause unless that was too light to keep. */
export function waitSites() {
  const keyOf = (/** @type {WaitRow} */ row) => row.kind + siteKey(row.call, row.place);
  const causes = groupBy(mergeRows(report.sheets.causes, isChosen), keyOf);
  return mergeRows(report.sheets.waits, isChosen).map((row) => ({
    ...row,
    main: heaviest(causes.get(keyOf(row)) ?? [], (cause) => cause.seconds).at(0),
  }));
}

/** Each process's highest point in the chosen slices. */
export function heapPeaks() {
  const rows = mergeRows(report.sheets.heap_peaks, isChosen);
  return [...groupBy(rows, (row) => row.process).values()].map(
    (own) => own.sort((a, b) => b.bytes - a.bytes || a.moment - b.moment)[0],
  );
}

/** Whether the peak's stacks are those of the chosen part, and not of the whole report. */
export function peakFollows() {
  return Boolean(report.slicing.peaks_by_moment) || choseAll();
}

/** @param {Metric} metric @returns {Mask} */
export function maskOf(metric) {
  if (metric.name !== "peak") return isChosen;
  const moments = new Set(heapPeaks().map((peak) => peak.moment));
  return (moment) => moments.has(moment);
}

/** @param {Metric} metric */
export function metricTotal(metric) {
  return mergeRows(metric.total, maskOf(metric)).at(0) ?? { value: 0, count: 0 };
}

/** @param {string} name */
export function metricNamed(name) {
  return report.metrics.find((metric) => metric.name === name);
}
