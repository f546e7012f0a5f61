/** Finds and describes what lies at a point of the timeline. */
import { clamp, maxBy } from "../data/arrays.js";
import { counted, showBytes, showKind, showMoment, showSite, showTime } from "../widgets/format.js";
import { LANES_LEFT, LANES_TOP, messageEnds } from "./paint.js";
import { eventsIn } from "./trace.js";

/** A message is hit from this many pixels away. */
const HIT_DISTANCE = 3;

/** @param {Scene} scene @param {number} x @param {number} y @returns {Hit | null} */
export function hitAt(scene, x, y) {
  for (const index of scene.messages) {
    const { x1, y1, x2, y2 } = messageEnds(scene, index);
    const [dx, dy] = [x2 - x1, y2 - y1];
    const along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx ** 2 + dy ** 2), 0, 1);
    if (Math.hypot(x1 + along * dx - x, y1 + along * dy - y) < HIT_DISTANCE)
      return { kind: "messages", index };
  }
  const { calls, lanes } = scene.trace;
  const [from, to] = [scene.timeAt(x - 1), scene.timeAt(x + 1)];
  const near = eventsIn(calls, lanes[scene.laneAt(y)] ?? [], { from, to });
  if (!near.length) return null;
  const index = maxBy(near, (i) => Math.min(calls.end[i], to) - Math.max(calls.start[i], from));
  return { kind: "calls", index };
}

/** @param {Trace} trace @param {number} site */
function showCall({ sites }, site) {
  return `${sites[site].call} in ${showSite(sites[site].place)}`;
}

/** @param {Trace} trace @param {Hit} hit */
export function describeHit(trace, { kind, index: i }) {
  const { trackNames, waits, raw } = trace;
  const { start, end, length, track, site, other_track, other_site, amount, tag } = trace[kind];
  const when = `${showTime(length[i] / 1e9)}, from ${showMoment(start[i], 1000)} s`;
  if (kind === "messages")
    return [
      `Message from ${trackNames[track[i]]} to ${trackNames[other_track[i]]}`,
      `${amount[i] ? showBytes(amount[i]) : "empty"}, tag ${tag[i]}; ${when}`,
      `sent by ${showCall(trace, site[i])}`,
      `received by ${showCall(trace, other_site[i])}`,
    ];
  const lines = [`${trackNames[track[i]]}: ${showCall(trace, site[i])}`, when];
  if (amount[i]) lines.push(`${counted(amount[i], "poll")} that found nothing`);
  if (tag[i]) lines.push("it had not returned when the trace ended");
  for (const w of eventsIn(waits, [track[i]], { from: start[i] + 1, to: end[i] - 1 })) {
    const [time, why] = [showTime(waits.length[w] / 1e9), raw.wait_kinds[waits.amount[w]]];
    const [late, call] = [trackNames[waits.other_track[w]], showCall(trace, waits.other_site[w])];
    lines.push(`waited ${time} (${showKind(why)}) for ${late}, late to ${call}`);
  }
  return lines;
}

/** Describes the event at a point, or else what the lane was doing then.
 * @param {Scene} scene @param {number} x @param {number} y */
export function describePoint(scene, x, y) {
  if (x < LANES_LEFT || y < LANES_TOP) return [];
  const { trace, scale, timeAt, laneAt } = scene;
  const { bins, start, end } = trace.raw;
  const [hit, lane, time] = [hitAt(scene, x, y), laneAt(y), timeAt(x)];
  if (hit) return describeHit(trace, hit);
  if (!trace.lanes[lane] || time < start || time >= end) return [];
  const heading = `${trace.trackNames[trace.lanes[lane][0]]} at ${showMoment(time, 1 / scale)} s`;
  const [gap] = eventsIn(trace.gaps, trace.lanes[lane].slice(0, 1), { from: time, to: time });
  if (gap !== undefined) return [heading, trace.raw.gap_kinds[trace.gaps.amount[gap]]];
  if (!bins || !trace.dropped.calls) return [heading, "outside MPI"];
  const length = (end - start) / bins.per_lane;
  const bin = lane * bins.per_lane + Math.floor((time - start) / length);
  const [inMpi, waiting] = [bins.in_mpi, bins.waiting].map((levels) =>
    Math.round((100 * levels[bin]) / bins.levels),
  );
  const shares = `over ${showTime(length / 1e9)}: ${inMpi}% in MPI, ${waiting}% waiting`;
  const example = bins.in_mpi[bin] ? [`such as in ${showCall(trace, bins.site[bin])}`] : [];
  return [heading, shares, ...example];
}
