/** What the timeline shows, and the ways to change that: zooming, panning and selecting. */
import { repaint } from "../charts/canvas.js";
import { clamp } from "../data/arrays.js";
import { choice, choseAll, isChosen } from "../data/choice.js";
import { allBlocks } from "../data/times.js";
import { hideTip } from "../widgets/input.js";
import { bisect, eventsIn, periodOfMarks, spanOf } from "./trace.js";

/** The timeline zooms in no further than these nanoseconds and lanes. */
const SHORTEST_VIEW = 200;
export const FEWEST_LANES = 24;

/** A step along the critical path zooms in on a part that has less than this share of the view. */
const SMALLEST_SEEN = 1 / 100;

/** The user can switch these off. */
export const timelineShows = { messages: true, path: true };

/** Moves and shortens a stretch so that it lies within its bounds, and returns its two ends.
 * @param {number} from @param {number} length @param {number} least @param {number} most */
function within(from, length, least, most) {
  const size = Math.min(length, most - least);
  const start = clamp(from, least, most - size);
  return [start, start + size];
}

/** Returns the periods outside the chosen blocks, which the timeline greys out.
 * @param {RawTimeline} raw */
function unchosenPeriods(raw) {
  if (choseAll()) return [];
  const gaps = [];
  let from = 0;
  for (const { group } of allBlocks().filter((block) => block.segments.some(isChosen))) {
    const period = periodOfMarks(raw, group, group + 1);
    if (period.from > from) gaps.push({ from, to: period.from });
    from = period.to;
  }
  return [...gaps, { from, to: Infinity }];
}

/** The state for one range and phase. It is kept while the user looks at another view. */
export class TimelineState {
  /** @type {Hit | null} */
  selected = null;
  /** These are the indices of the messages that are drawn. @type {number[]} */
  messages = [];
  animationFrame = 0;
  /** The chart sets this, to learn of every change. */
  changed = () => {};

  /** @param {Trace} trace @param {string} key tells the range and phase */
  constructor(trace, key) {
    this.trace = trace;
    this.key = key;
    /** A step goes to an event of this kind. @type {Kind} */
    this.kind = trace.calls.count ? "calls" : "regions";
    this.bounds = periodOfMarks(trace.raw, choice.from, choice.to);
    this.gaps = unchosenPeriods(trace.raw);
    // At first the timeline shows all lanes, from the first chosen block to the last.
    this.home = { ...this.bounds, top: 0, bottom: trace.lanes.length };
    const end = this.gaps.at(-1)?.from;
    if (end) this.home.to = end;
    if (end && !this.gaps[0].from) this.home.from = this.gaps[0].to;
    this.view = this.home;
  }

  /** Changes the viewport as far as its bounds allow. @param {Partial<Viewport>} changes */
  show(changes) {
    const next = { ...this.view, ...changes };
    const length = Math.max(next.to - next.from, SHORTEST_VIEW);
    const lanes = Math.max(Math.round(next.bottom - next.top), FEWEST_LANES);
    const [from, to] = within(next.from, length, this.bounds.from, this.bounds.to);
    const [top, bottom] = within(Math.round(next.top), lanes, 0, this.home.bottom);
    this.view = { from, to, top, bottom };
    hideTip();
    cancelAnimationFrame(this.animationFrame);
    this.animationFrame = requestAnimationFrame(repaint);
    this.changed();
  }

  /** Zooms around a time. By default that is the selected event if it is in view, or the middle.
   * @param {number} factor @param {number} [at] */
  zoom(factor, at) {
    const { view, selected } = this;
    const start = selected ? spanOf(this.trace, selected).from : NaN;
    at ??= start >= view.from && start <= view.to ? start : (view.from + view.to) / 2;
    const length = Math.max((view.to - view.from) * factor, SHORTEST_VIEW);
    const from = at - ((at - view.from) * length) / (view.to - view.from);
    this.show({ from, to: from + length });
  }

  /** Shows a period with as much again on either side. @param {Period} period */
  zoomTo({ from, to }) {
    const margin = Math.max(to - from, SHORTEST_VIEW / 2);
    this.show({ from: from - margin, to: to + margin });
  }

  /** @param {number} factor */
  zoomLanes(factor) {
    const { top, bottom } = this.view;
    const half = Math.max((bottom - top) * factor, FEWEST_LANES) / 2;
    this.show({ top: (top + bottom) / 2 - half, bottom: (top + bottom) / 2 + half });
  }

  /** @param {number} time @param {number} lanes */
  pan(time, lanes, { from, to, top, bottom } = this.view) {
    this.show({ from: from + time, to: to + time, top: top + lanes, bottom: bottom + lanes });
  }

  /** @param {Hit | null} hit */
  select(hit) {
    this.selected = hit;
    if (hit) this.kind = hit.kind;
    this.show({});
  }

  /** Selects an event, and pans to it if it is out of view. @param {Hit} hit */
  reveal(hit) {
    const { from, to, top, bottom } = this.view;
    const span = spanOf(this.trace, hit);
    const lane = this.trace.raw.tracks[this.trace[hit.kind].track[hit.index]].lane ?? 0;
    const unseen = span.to < from || span.from > to;
    this.pan(unseen ? span.from - (from + to) / 2 : 0, lane - clamp(lane, top, bottom - 1));
    this.select(hit);
  }

  /** Tells whether any of an event lies in the chosen part of the run. @param {Hit} hit */
  holds(hit) {
    const { from, to } = spanOf(this.trace, hit);
    return !this.gaps.some((gap) => gap.from <= from && to <= gap.to);
  }

  /** Lists the events of some tracks that a step can reach, in the order of time.
   * @param {Kind} kind @param {number[]} tracks */
  stops(kind, tracks) {
    const events = this.trace[kind];
    return eventsIn(events, tracks, this.bounds)
      .filter((index) => this.holds({ kind, index }))
      .sort((a, b) => events.start[a] - events.start[b]);
  }

  /** Selects the event that is `steps` further on its track, or the nearest one that is `down`
   * tracks further down. If the selected event is of another kind, this selects the nearest one.
   * The critical path counts as one track.
   * @param {number} steps @param {number} down */
  step(steps, down, kind = this.kind) {
    const { trace, selected, view } = this;
    const events = trace[kind];
    const now = selected ? trace[selected.kind].track[selected.index] : trace.lanes[view.top][0];
    const time = selected ? spanOf(trace, selected).from : view.from;
    const all = trace.lanes.flat().filter((own) => events.first[own] < events.first[own + 1]);
    const row = bisect(0, all.length, (i) => all[i] < now) + (selected ? down : 0);
    // A track may have no such event in the chosen part of the run.
    const [above, below] = [all.slice(0, Math.max(row, 0)).reverse(), all.slice(Math.max(row, 0))];
    const order = down < 0 ? [...below.slice(0, 1), ...above, ...below] : [...below, ...above];
    const track = order.find((own) => this.stops(kind, [own]).length);
    if (track === undefined) return;
    const stops = this.stops(kind, kind === "path" ? all : [track]);
    const at = selected?.kind === kind ? stops.indexOf(selected.index) : -1;
    const before = (/** @type {number} */ i) =>
      events.start[stops[i]] < time && events.end[stops[i]] <= time;
    const wanted = at < 0 ? bisect(0, stops.length, before) : at + steps;
    const hit = { kind, index: stops[clamp(wanted, 0, stops.length - 1)] };
    const share = events.length[hit.index] / (view.to - view.from);
    if (kind === "path" && (share < SMALLEST_SEEN || share > 1)) this.zoomTo(spanOf(trace, hit));
    this.reveal(hit);
  }
}
