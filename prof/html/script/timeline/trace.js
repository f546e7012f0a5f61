/** Indexes a trace's events for searching by time. All times are in nanoseconds.
 *
 * A track is one thread's events. A lane is one row of the timeline, which in a very large job
 * holds several tracks. If prof dropped the shortest events, it adds bins: equal parts of each
 * lane, with the share of their time that went to MPI, to waiting and to the critical path. */
import { groupBy } from "../data/arrays.js";
import { names } from "../data/report.js";

/** These kinds of event fill a track without overlapping. @type {Drawn[]} */
export const DRAWN = ["calls", "regions", "thread_waits"];

/** The user can select these kinds of event. @type {Kind[]} */
export const KINDS = ["calls", "regions", "thread_waits", "waits", "messages", "samples", "path"];

/** timeline.css has this many colours for the functions of samples. */
const SAMPLE_COLOURS = 5;

/** Finds by bisection the first index from `low` up to `high` that fails the test, or else `high`.
 * @param {number} low @param {number} high @param {(index: number) => boolean} test */
export function bisect(low, high, test) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @typedef {ReturnType<typeof indexEvents>} Events */

/** @param {RawEvents} raw @param {number} tracks */
function indexEvents(raw, tracks) {
  const count = raw.track.length;
  let time = 0;
  const start = Float64Array.from(raw.start_steps, (step) => (time += step));
  const end = start.map((from, i) => from + raw.length[i]);
  const first = Array.from({ length: tracks + 1 }, (_, track) =>
    bisect(0, count, (i) => raw.track[i] < track),
  );
  // Messages overlap, so their ends are not sorted. The latest end so far on a track is.
  const maxEnd = end.slice();
  for (let i = 1; i < count; i++)
    if (raw.track[i] === raw.track[i - 1]) maxEnd[i] = Math.max(maxEnd[i], maxEnd[i - 1]);
  return { ...raw, count, start, end, first, maxEnd };
}

/** Returns the indices of the events on some tracks that overlap a period.
 * @param {Events} events @param {number[]} tracks @param {Period} period */
export function eventsIn({ first, start, end, maxEnd }, tracks, { from, to }) {
  const found = [];
  for (const track of tracks) {
    let i = bisect(first[track], first[track + 1], (at) => maxEnd[at] < from);
    for (; i < first[track + 1] && start[i] <= to; i++) if (end[i] >= from) found.push(i);
  }
  return found;
}

/** Returns a track's event at some time, if it has one.
 * @param {Trace} trace @param {Kind} kind @param {number} track @param {number} time
 * @returns {Hit | undefined} */
export function eventAt(trace, kind, track, time) {
  const index = eventsIn(trace[kind], [track], { from: time, to: time }).at(-1);
  return index === undefined ? undefined : { kind, index };
}

/** @param {Trace} trace @param {Hit} hit @returns {Period} */
export function spanOf(trace, { kind, index }) {
  return { from: trace[kind].start[index], to: trace[kind].end[index] };
}

/** prof names a sample that fell inside MPI after the call. @param {Func} func */
export function isMpiCall({ name }) {
  return /^P?MPI_/.test(name);
}

/** Gives a colour to each of the functions outside MPI that have most samples.
 * @param {RawEvents} samples */
function sampleColoursOf({ site }) {
  const functions = groupBy(site, (place) => names.place[place].function);
  const heaviest = [...functions]
    .filter(([func, own]) => !isMpiCall(func) && own.length >= site.length / 200)
    .sort((a, b) => b[1].length - a[1].length);
  return new Map(heaviest.slice(0, SAMPLE_COLOURS).map(([func], i) => [func, `sample-${i}`]));
}

/** Adds `weight` to each cell between two positions. A partly covered cell gets that part of it.
 * @param {Float32Array} cells @param {number} from @param {number} to @param {number} weight */
export function addCoverage(cells, from, to, weight) {
  const end = Math.min(to, cells.length);
  for (let at = Math.max(from, 0); at < end;) {
    const cell = Math.floor(at);
    const until = Math.min(cell + 1, end);
    cells[cell] += (until - at) * weight;
    at = until;
  }
}

/** For each lane and bin, works out how much of the time between the kept events went to the
 * dropped ones.
 * @param {RawTimeline} raw @param {number[][]} lanes
 * @param {Events} events
 * @param {"in_mpi" | "waiting" | "on_path" | "in_gaps" | "in_regions" | "for_threads"} key */
function droppedShares({ bins, start, end }, lanes, events, key) {
  if (!bins || events.seen === events.count) return null;
  const scale = bins.per_lane / (end - start);
  return lanes.map((tracks, lane) => {
    const kept = new Float32Array(bins.per_lane);
    const weight = key === "on_path" ? 1 : 1 / tracks.length;
    for (const track of tracks)
      for (let i = events.first[track]; i < events.first[track + 1]; i++)
        addCoverage(
          kept,
          (events.start[i] - start) * scale,
          (events.end[i] - start) * scale,
          weight,
        );
    return kept.map((share, bin) => {
      const rest = bins[key][lane * bins.per_lane + bin] / bins.levels - share;
      return rest > 0.5 / bins.levels ? rest / (1 - share) : 0;
    });
  });
}

/** @param {RawTimeline} raw */
export function indexTrace(raw) {
  /** These are the tracks of each lane. @type {number[][]} */
  const lanes = Array.from({ length: raw.lanes }, () => []);
  raw.tracks.forEach(({ lane }, track) => lane !== null && lanes[lane].push(track));
  const index = (/** @type {RawEvents} */ events) => indexEvents(events, raw.tracks.length);
  const [calls, regions, thread_waits] = DRAWN.map((kind) => index(raw[kind]));
  const [waits, messages, path, gaps] = [raw.waits, raw.messages, raw.path, raw.gaps].map(index);
  const trackNames = raw.tracks.map(({ process, thread }, i, all) => {
    const threaded = all[i - 1]?.process === process || all[i + 1]?.process === process;
    const { name, rank } = names.process[process];
    if (rank === null && all[0].process === all[all.length - 1].process) return `thread ${thread}`;
    return name + (threaded ? `.${thread}` : "");
  });
  const sites = raw.sites.map(({ call, place, startup }) => {
    return { call: names.text[call], place: names.place[place], startup };
  });
  const dropped = {
    calls: droppedShares(raw, lanes, calls, "in_mpi"),
    regions: droppedShares(raw, lanes, regions, "in_regions"),
    thread_waits: droppedShares(raw, lanes, thread_waits, "for_threads"),
    waits: droppedShares(raw, lanes, waits, "waiting"),
    path: droppedShares(raw, lanes, path, "on_path"),
    gaps: droppedShares(raw, lanes, gaps, "in_gaps"),
  };
  const samples = index(raw.samples);
  const events = { calls, regions, thread_waits, waits, messages, path, gaps, samples };
  return {
    raw,
    lanes,
    ...events,
    trackNames,
    sites,
    dropped,
    /** This tells that a lane's time without an event really has none. */
    hasAll: !dropped.gaps && !DRAWN.some((kind) => dropped[kind]),
    sampleColours: sampleColoursOf(samples),
  };
}

/** Returns the period from when the first rank passed one mark until the last passed another.
 * @param {RawTimeline} raw @param {number} first @param {number} last */
export function periodOfMarks({ earliest, latest, start, end }, first, last) {
  const from = Math.max(earliest.slice(0, first + 1).reduce((a, b) => b ?? a, null) ?? 0, start);
  const to = Math.min(latest.slice(last).find((time) => time !== null) ?? end, end);
  return from < to ? { from, to } : { from: start, to: Math.max(end, start + 1) };
}
