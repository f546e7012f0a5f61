/** A stacked bar that shows how time divides into work, MPI and waiting. */
import { maxOf, sumOf } from "../data/arrays.js";
import { report } from "../data/report.js";
import { hasMpi, insideMpi, outsideMpi } from "../data/times.js";
import { el, legend, swatch } from "./dom.js";

/** @param {Times & {waited?: number}} times @returns {[colour: string, seconds: number][]} */
export function timeParts(times) {
  const waiting = report.run.windowed ? 0 : Math.min(times.waited ?? 0, insideMpi(times));
  return [
    ["work", outsideMpi(times)],
    ["mpi", insideMpi(times) - waiting],
    ["wait", waiting],
    ["startup", times.startup],
    ["unrecorded", times.seconds - times.recorded],
  ];
}

/** Returns the length in seconds of the longest of these rows' bars. @param {Times[]} rows */
export function longestBar(rows) {
  return maxOf(rows, (row) => sumOf(timeParts(row), ([, seconds]) => seconds));
}

/** @param {Times} times @param {number} full the seconds that fill the whole width */
export function timeBar(times, full) {
  const pieces = timeParts(times).map(
    ([colour, seconds]) => seconds > 0 && swatch(colour, `flex-basis:${(100 * seconds) / full}%`),
  );
  return el("span", { class: "bar", "aria-hidden": "true" }, pieces);
}

/** @param {Times} total */
export function timeLegend(total) {
  const traced = hasMpi() && Boolean(report.timeline);
  return legend({
    work: hasMpi() && "outside MPI",
    mpi: hasMpi() && "in MPI",
    wait: traced && !report.run.windowed && "in MPI, waiting for another rank",
    startup: total.startup > 0 && "starting and ending MPI",
    unrecorded: total.recorded < 0.999 * total.seconds && "not recorded",
  });
}
