/** A trace's events, ready for searching by time. Times are nanoseconds. */
import { names, report } from "../data/report.js";

/** @typedef {ReturnType<typeof indexEvents>} Events */
/** @typedef {ReturnType<typeof indexTrace>} Trace */

/** How many of the indices from `low` up to `high` hold, plus `low`. @param {number} low @param {number} high @param {(index: number) => boolean} holds */
export function firstAfter(low, high, holds) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {RawEvents} raw @param {number} tracks */
function indexEvents(raw, tracks) {
  const count = raw.track.length;
  let time = 0;
  const start = Float64Array.from(raw.start_steps, (step) => (time += step));
  const end = start.map((from, i) => from + raw.length[i]);
  const first = Array.from({ length: tracks + 1 }, (_, track) =>
    firstAfter(0, count, (i) => raw.track[i] < track),
  );
  /** The latest end so far on the track, since messages overlap. */
  const reach = end.slice();
  for (let i = 1; i < count; i++)
    if (raw.track[i] === raw.track[i - 1]) reach[i] = Math.max(reach[i], reach[i - 1]);
  return { ...raw, count, start, end, first, reach };
}

/** Visits a track's events that touch a span. @param {Events} events @param {number} track @param {number} from @param {number} to @param {(index: number) => void} visit */
export function eachEvent(events, track, from, to, visit) {
  const last = events.first[track + 1];
  let i = firstAfter(events.first[track], last, (at) => events.reach[at] < from);
  for (; i < last && events.start[i] <= to; i++) if (events.end[i] >= from) visit(i);
}

/** Adds `weight` to the cells between two positions, and its part to those at the ends. @param {Float32Array} cells @param {number} from @param {number} to @param {number} weight */
export function cover(cells, from, to, weight) {
  const end = Math.min(to, cells.length);
  for (let at = Math.max(from, 0); at < end;) {
    const cell = Math.floor(at);
    const until = Math.min(cell + 1, end);
    cells[cell] += (until - at) * weight;
    at = until;
  }
}

/**
 * For each bin of a summarised trace, the share of the time between the kept events that the
 * dropped ones took.
 * @param {RawTimeline} raw @param {number[][]} lanes @param {Events} events @param {"in_mpi" | "waiting" | "on_path"} key
 */
function droppedShares(raw, lanes, events, key) {
  const { bins } = raw;
  if (!bins || events.seen === events.count) return null;
  const scale = bins.per_lane / (raw.end - raw.start);
  return lanes.map((tracks, lane) => {
    const kept = new Float32Array(bins.per_lane);
    for (const track of tracks)
      for (let i = events.first[track]; i < events.first[track + 1]; i++)
        cover(
          kept,
          (events.start[i] - raw.start) * scale,
          (events.end[i] - raw.start) * scale,
          key === "on_path" ? 1 : 1 / tracks.length,
        );
    return kept.map((share, bin) => {
      const rest = bins[key][lane * bins.per_lane + bin] / bins.levels - share;
      return rest > 0.5 / bins.levels ? rest / (1 - share) : 0;
    });
  });
}

/** @param {RawTimeline} raw */
function indexTrace(raw) {
  /** Each lane's tracks. @type {number[][]} */
  const lanes = Array.from({ length: raw.lanes }, () => []);
  raw.tracks.forEach(({ lane }, track) => lane !== null && lanes[lane].push(track));
  const [calls, waits, messages, path] = [raw.calls, raw.waits, raw.messages, raw.path].map(
    (events) => indexEvents(events, raw.tracks.length),
  );
  const trackName = (/** @type {number} */ track) => {
    const { process, thread } = raw.tracks[track];
    const alone =
      raw.tracks[track - 1]?.process !== process && raw.tracks[track + 1]?.process !== process;
    return names.process[process].name + (alone ? "" : `.${thread}`);
  };
  return {
    raw,
    lanes,
    calls,
    waits,
    messages,
    path,
    trackName,
    sites: raw.sites.map(({ call, place, startup }) => ({
      call: names.text[call],
      place: names.place[place],
      startup,
    })),
    dropped: {
      calls: droppedShares(raw, lanes, calls, "in_mpi"),
      waits: droppedShares(raw, lanes, waits, "waiting"),
      path: droppedShares(raw, lanes, path, "on_path"),
    },
  };
}

/** @type {Trace | undefined} */
let indexedTrace;

export function theTrace() {
  return (indexedTrace ??= indexTrace(/** @type {RawTimeline} */ (report.timeline)));
}

/** From when the first rank passed one mark to when the last passed another. @param {number} first @param {number} last */
export function spanOfMarks(first, last) {
  const { raw } = theTrace();
  const from = Math.max(
    raw.earliest.slice(0, first + 1).reduce((a, b) => b ?? a, null) ?? 0,
    raw.start,
  );
  const to = Math.min(raw.latest.slice(last).find((time) => time !== null) ?? raw.end, raw.end);
  return from < to ? { from, to } : { from: raw.start, to: Math.max(raw.end, raw.start + 1) };
}
