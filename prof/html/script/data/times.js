/** How the processes' time divides, in all and by phase and block. The formulas are those of
 * analysis/run/process.c and analysis/diagnostics/efficiency.c; a test holds them to prof -json. */
import { groupBy, maxOf, sumOf } from "./arrays.js";
import {
  FIRST_LABEL,
  OTHER_LABELS,
  blockCount,
  blockOf,
  chosenRows,
  isChosen,
  kindCount,
  phaseName,
} from "./choice.js";
import { experimentNamed, mergeGroups, names, report } from "./report.js";

/**
 * Returns the time in all MPI calls, which threads cannot raise above the recorded time.
 * @param {Times} times
 */
export function allMpi(times) {
  return Math.min(times.mpi - times.overlap, times.recorded);
}

/** @param {Times} times */
export function outsideMpi(times) {
  return Math.max(times.recorded - allMpi(times), 0);
}

/** Returns the time in MPI, without the time to start and end it. @param {Times} times */
export function insideMpi(times) {
  return Math.max(allMpi(times) - times.startup, 0);
}

/** @param {Times[]} rows @returns {Times} */
export function totalTimes(rows) {
  return {
    seconds: sumOf(rows, (row) => row.seconds),
    recorded: sumOf(rows, (row) => row.recorded),
    mpi: sumOf(rows, (row) => row.mpi),
    startup: sumOf(rows, (row) => row.startup),
    overlap: sumOf(rows, (row) => row.overlap),
  };
}

export function hasMpi() {
  return Boolean(experimentNamed("mpi")?.members.length);
}

/** Returns the chosen times of the processes that called MPI. */
export function mpiTimes() {
  const members = new Set(experimentNamed("mpi")?.members.map((number) => names.process[number]));
  return chosenRows(report.times).filter((row) => members.has(row.process));
}

/** @param {Times} times */
function runTime(times) {
  return outsideMpi(times) + insideMpi(times);
}

/**
 * If the ranks were recorded for unequal times, returns the mean and the longest of their useful
 * times, and the run time that they share.
 * @param {(Times & { cut?: number })[]} rows
 */
function sharedTimes(rows) {
  const lossy = rows.filter((row) => row.seconds - row.recorded > 0.05 * runTime(row));
  const skipped = new Set(lossy.filter((row) => runTime(row) < 0.01 * row.seconds));
  const compared = rows.filter((row) => !skipped.has(row) && runTime(row) > 0);
  const shared = lossy.reduce((least, row) => Math.min(least, runTime(row)), Infinity);
  if (!compared.length || (!skipped.size && shared >= 0.95 * maxOf(rows, runTime))) return null;
  if (compared.length < 2) return [NaN, NaN, NaN];
  const useful = (/** @type {Times} */ row) => outsideMpi(row) / runTime(row);
  const [mean, most] = [sumOf(compared, useful) / compared.length, maxOf(compared, useful)];
  const [work, longest] = [sumOf(rows, outsideMpi) / rows.length, maxOf(rows, outsideMpi)];
  const mayWait = !skipped.size && !lossy.some((row) => row.cut) && 0.95 * longest <= shared;
  return mayWait && work / longest > mean / most
    ? [work, longest, Math.max(shared, longest)]
    : [mean, most, 1];
}

/** @param {Times[]} rows */
export function efficiencyOf(rows) {
  const [mean, longest, running] = sharedTimes(rows) ?? [
    sumOf(rows, outsideMpi) / rows.length,
    maxOf(rows, outsideMpi),
    maxOf(rows, runTime),
  ];
  return { balance: mean / longest, communication: longest / running, parallel: mean / running };
}

/** @param {number} index */
export function markName(index) {
  const { label, kind } = report.segments.marks[index];
  return label ? names.text[label] : `(${kind})`;
}

/** Adds up the times of each group of segments, leaving out launchers and helpers.
 * @param {(segment: number) => number} groupOf */
function groupTimes(groupOf) {
  /** @param {number} segment */
  const own = (segment) => (blockOf(segment) < blockCount() ? groupOf(segment) : -1);
  const waits = report.timeline && mergeGroups(report.timeline.wait_ranks, own);
  return [...mergeGroups(report.times, own)].map(([group, rows]) => {
    const waited = sumOf(waits?.get(group) ?? [], (row) => row.waited);
    return { group, rows, ...totalTimes(rows), waited };
  });
}

/** Returns the phases in the chosen range, each with the choice that picks it. The unlabelled
 * intervals of each block count as a phase of their own. */
export function chosenPhases() {
  /** @param {number} segment */
  const phaseOf = (segment) => segment % kindCount() || kindCount() + blockOf(segment);
  return groupTimes((segment) => (isChosen(segment) ? phaseOf(segment) : -1)).map((phase) => {
    const [block, label] = [phase.group - kindCount(), phase.group - FIRST_LABEL];
    if (phase.group === OTHER_LABELS) return { ...phase, name: "(other labels)", pick: null };
    if (block < 0) return { ...phase, name: phaseName(label), pick: { phase: label } };
    const [from, to] = report.segments.marks.slice(block, block + 2);
    const name =
      to.number - from.number > 1
        ? `(unlabelled, points ${from.number} to ${to.number})`
        : `(from point ${from.number}, ${from.kind})`;
    return { ...phase, name, pick: { from: block, to: block + 1, phase: -1 } };
  });
}

/** @type {(ReturnType<typeof groupTimes>[0] & {segments: number[]})[] | undefined} */
let cachedBlocks;

/** Returns every block of the run, with its times and its segments. */
export function allBlocks() {
  if (cachedBlocks) return cachedBlocks;
  const segments = groupBy([...new Set(report.times.segments)], blockOf);
  return (cachedBlocks = groupTimes(blockOf).map((block) => {
    return { ...block, segments: segments.get(block.group) ?? [] };
  }));
}

/** Returns the phases, as indices of labels, that have any of these segments.
 * @param {number[]} segments */
export function phasesOf(segments) {
  const phases = new Set(segments.map((segment) => (segment % kindCount()) - FIRST_LABEL));
  return [...phases].filter((phase) => phase >= 0);
}
