/** Finds what lies at a point of the timeline. */
import { clamp, maxBy } from "../data/arrays.js";
import { showMoment, showTime } from "../widgets/format.js";
import { describeHit, outsideName, showCall } from "./describe.js";
import { LANES_LEFT, LANES_TOP, messageEnds } from "./paint.js";
import { timelineShows } from "./state.js";
import { DRAWN, eventsIn } from "./trace.js";

/** A message, a sample or the critical path is hit from this many pixels away. */
const HIT_DISTANCE = 3;

/** In a thinner lane, the critical path would take the clicks that were meant for the calls. */
const PATH_HIT_THICKNESS = 24;

/** @param {Scene} scene @param {number} x @param {number} y @returns {Hit | null} */
export function hitAt(scene, x, y) {
  if (x < LANES_LEFT || y < LANES_TOP) return null;
  for (const index of scene.messages) {
    const { x1, y1, x2, y2 } = messageEnds(scene, index);
    const [dx, dy] = [x2 - x1, y2 - y1];
    const along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx ** 2 + dy ** 2), 0, 1);
    if (Math.hypot(x1 + along * dx - x, y1 + along * dy - y) < HIT_DISTANCE)
      return { kind: "messages", index };
  }
  const { trace, pitch, thickness, strip, timeAt } = scene;
  const tracks = trace.lanes[scene.laneAt(y)] ?? [];
  /** Returns the event that covers most of the pixels around x, or else is nearest.
   * @param {Kind[]} kinds @param {number} reach */
  const best = (kinds, reach) => {
    const [from, to, at] = [timeAt(x - reach), timeAt(x + reach), timeAt(x)];
    const near = kinds.flatMap((kind) =>
      eventsIn(trace[kind], tracks, { from, to }).map((index) => ({ kind, index })),
    );
    const fit = (/** @type {Hit} */ { kind, index }) => {
      const [start, end] = [trace[kind].start[index], trace[kind].end[index]];
      return Math.min(end, to) - Math.max(start, from) || -Math.abs(start - at);
    };
    return near.length ? maxBy(near, fit) : null;
  };
  const depth = (y - LANES_TOP) % pitch;
  if (strip && depth > thickness) return best(["samples"], HIT_DISTANCE);
  const onPath = timelineShows.path && thickness >= PATH_HIT_THICKNESS && depth <= HIT_DISTANCE;
  return (onPath && best(["path"], 1)) || best(DRAWN, 1);
}

/** Describes the event at a point, or else what the lane was doing then.
 * @param {Scene} scene @param {number} x @param {number} y */
export function describePoint(scene, x, y) {
  if (x < LANES_LEFT || y < LANES_TOP) return [];
  const { trace, scale, pitch, thickness, strip, timeAt, laneAt } = scene;
  const { bins, start, end, tracks } = trace.raw;
  const [hit, lane, time] = [hitAt(scene, x, y), laneAt(y), timeAt(x)];
  if (hit) return describeHit(trace, hit);
  const inStrip = strip > 0 && (y - LANES_TOP) % pitch > thickness;
  if (!trace.lanes[lane] || inStrip || time < start || time >= end) return [];
  const [track] = trace.lanes[lane];
  const heading = `${trace.trackNames[track]} at ${showMoment(time, 1 / scale)} s`;
  if (time < tracks[track].start) return [heading, "it had not started yet"];
  if (time > tracks[track].end) return [heading, "it had ended"];
  const [gap] = eventsIn(trace.gaps, [track], { from: time, to: time });
  if (gap !== undefined) return [heading, trace.raw.gap_kinds[trace.gaps.amount[gap]]];
  if (!bins || trace.hasAll) return [heading, outsideName(trace, track)];
  const length = (end - start) / bins.per_lane;
  const bin = lane * bins.per_lane + Math.floor((time - start) / length);
  const part = (/** @type {number[]} */ levels) => Math.round((100 * levels[bin]) / bins.levels);
  let shares = `over ${showTime(length / 1e9)}: ${part(bins.in_mpi)}% in MPI, ${part(bins.waiting)}% waiting`;
  if (trace.regions.seen)
    shares += `; ${part(bins.in_regions)}% in regions, ${part(bins.for_threads)}% waiting for threads`;
  if (trace.dropped.gaps) shares += `; ${part(bins.in_gaps)}% not selected or not recorded`;
  const example = bins.in_mpi[bin] ? [`such as in ${showCall(trace.sites[bins.site[bin]])}`] : [];
  return [heading, shares, ...example];
}
