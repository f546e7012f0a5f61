/** What lies at a point of the timeline, and its description. */
import { clamp } from "../data/report.js";
import { counted, showBytes, showKind, showSite, showTime } from "../widgets/format.js";
import { messageEnds, showMoment } from "./paint.js";
import { eachEvent } from "./trace.js";

/** In pixels. */
const HIT_REACH = 3;

/** @param {import("./paint.js").Scene} scene @param {number[]} messages those that are drawn @param {number} x @param {number} y @returns {Hit | null} */
export function hitAt(scene, messages, x, y) {
  for (const index of messages) {
    const { x1, y1, x2, y2 } = messageEnds(scene, index);
    const along = clamp(
      ((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2),
      0,
      1,
    );
    if (Math.hypot(x1 + along * (x2 - x1) - x, y1 + along * (y2 - y1) - y) < HIT_REACH)
      return { kind: "messages", index };
  }
  const { calls, lanes } = scene.trace;
  const [time, slack] = [scene.timeAt(x), 1 / scene.scale];
  /** @type {number[]} */
  const near = [];
  for (const track of lanes[scene.laneAt(y)] ?? [])
    eachEvent(calls, track, time - slack, time + slack, (i) => near.push(i));
  const overlap = (/** @type {number} */ i) =>
    Math.min(calls.end[i], time + slack) - Math.max(calls.start[i], time - slack);
  return near.length
    ? { kind: "calls", index: near.reduce((a, b) => (overlap(b) > overlap(a) ? b : a)) }
    : null;
}

/** @param {import("./trace.js").Trace} trace @param {number} site */
function siteWords({ sites }, site) {
  return `${sites[site].call} in ${showSite(sites[site].place)}`;
}

/** @param {import("./trace.js").Trace} trace @param {Hit} hit */
export function describeHit(trace, { kind, index: i }) {
  const { trackName, waits } = trace;
  const events = trace[kind];
  const when = `${showTime(events.length[i] / 1e9)}, from ${showMoment(events.start[i], 1000)} s`;
  if (kind === "messages")
    return [
      `Message from ${trackName(events.track[i])} to ${trackName(events.other_track[i])}`,
      `${events.amount[i] ? showBytes(events.amount[i]) : "empty"}, tag ${events.tag[i]}; ${when}`,
      `sent by ${siteWords(trace, events.site[i])}`,
      `received by ${siteWords(trace, events.other_site[i])}`,
    ];
  const lines = [`${trackName(events.track[i])}: ${siteWords(trace, events.site[i])}`, when];
  if (events.amount[i]) lines.push(`${counted(events.amount[i], "poll")} that found nothing`);
  if (events.tag[i]) lines.push("it had not returned when the trace ended");
  eachEvent(waits, events.track[i], events.start[i] + 1, events.end[i] - 1, (w) =>
    lines.push(
      `waited ${showTime(waits.length[w] / 1e9)} (${showKind(trace.raw.wait_kinds[waits.amount[w]])}) for ` +
        `${trackName(waits.other_track[w])}, late to ${siteWords(trace, waits.other_site[w])}`,
    ),
  );
  return lines;
}

/** For a point without an event. @param {import("./paint.js").Scene} scene @param {number} x @param {number} y */
export function describeLane({ trace, scale, timeAt, laneAt }, x, y) {
  const { bins, start, end } = trace.raw;
  const [lane, time] = [laneAt(y), timeAt(x)];
  if (!trace.lanes[lane] || time < start || time >= end) return [];
  const heading = `${trace.trackName(trace.lanes[lane][0])} at ${showMoment(time, Math.max(1 / scale, 1))} s`;
  if (!bins || !trace.dropped.calls) return [heading, "outside MPI"];
  const bin = lane * bins.per_lane + Math.floor(((time - start) / (end - start)) * bins.per_lane);
  const share = (/** @type {number[]} */ levels) =>
    `${Math.round((100 * levels[bin]) / bins.levels)}%`;
  return [
    heading,
    `over ${showTime((end - start) / bins.per_lane / 1e9)}: ${share(bins.in_mpi)} in MPI, ${share(bins.waiting)} waiting`,
    ...(bins.in_mpi[bin] ? [`such as in ${siteWords(trace, bins.site[bin])}`] : []),
  ];
}
