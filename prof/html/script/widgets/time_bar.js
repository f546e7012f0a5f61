/** How time divides into work, MPI and waiting, as a stacked bar. */
import { insideMpi, mpiMembers, outsideMpi } from "../data/figures.js";
import { report } from "../data/report.js";
import { el, legend } from "./dom.js";

/** @param {Times} times @param {number} waited @returns {[colour: string, seconds: number][]} */
export function timeParts(times, waited = 0) {
  const waiting = report.run.windowed ? 0 : Math.min(waited, insideMpi(times));
  return [
    ["work", outsideMpi(times)],
    ["mpi", insideMpi(times) - waiting],
    ["wait", waiting],
    ["startup", times.startup],
    ["unrecorded", times.seconds - times.recorded],
  ];
}

/** @param {[string, number][]} parts @param {number} full the seconds that fill its width */
export function timeBar(parts, full) {
  const pieces = parts.map(
    ([colour, seconds]) =>
      seconds > 0 && el("i", { class: colour, style: `flex-basis:${(100 * seconds) / full}%` }),
  );
  return el("span", { class: "bar", "aria-hidden": "true" }, pieces);
}

/** @param {Times} total */
export function timeLegend(total) {
  const mpi = mpiMembers().size > 0;
  const waits = Boolean(report.timeline) && !report.run.windowed;
  return legend([
    mpi && ["work", "outside MPI"],
    mpi && ["mpi", "in MPI"],
    waits && ["wait", "in MPI, waiting for another rank"],
    total.startup > 0 && ["startup", "starting and ending MPI"],
    total.recorded < 0.999 * total.seconds && ["unrecorded", "not recorded"],
  ]);
}
