/** Finds and describes what lies at a point of the timeline. */
import { clamp, maxBy } from "../data/arrays.js";
import { counted, showBytes, showKind, showMoment, showSite, showTime } from "../widgets/format.js";
import { LANES_LEFT, LANES_TOP, messageEnds } from "./paint.js";
import { DRAWN, eventsIn } from "./trace.js";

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
  const { trace } = scene;
  const [from, to] = [scene.timeAt(x - 1), scene.timeAt(x + 1)];
  const tracks = trace.lanes[scene.laneAt(y)] ?? [];
  const near = DRAWN.flatMap((kind) =>
    eventsIn(trace[kind], tracks, { from, to }).map((index) => ({ kind, index })),
  );
  if (!near.length) return null;
  return maxBy(near, ({ kind, index }) => {
    const { start, end } = trace[kind];
    return Math.min(end[index], to) - Math.max(start[index], from);
  });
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

/** Names the time in which a thread has no event. @param {Trace} trace */
export function outsideName({ regions }) {
  return regions.seen ? "serial code" : "outside MPI";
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
  const { worker } = trace.raw.tracks[trace.lanes[lane][0]];
  if (!bins || !DRAWN.some((kind) => trace.dropped[kind]))
    return [heading, worker ? "idle" : outsideName(trace)];
  const length = (end - start) / bins.per_lane;
  const bin = lane * bins.per_lane + Math.floor((time - start) / length);
  const part = (/** @type {number[]} */ levels) => Math.round((100 * levels[bin]) / bins.levels);
  let shares = `over ${showTime(length / 1e9)}: ${part(bins.in_mpi)}% in MPI, ${part(bins.waiting)}% waiting`;
  if (trace.regions.seen)
    shares += `; ${part(bins.in_regions)}% in regions, ${part(bins.for_threads)}% waiting for threads`;
  const example = bins.in_mpi[bin] ? [`such as in ${showCall(trace, bins.site[bin])}`] : [];
  return [heading, shares, ...example];
}
