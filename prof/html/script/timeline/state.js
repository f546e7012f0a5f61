/** What the timeline shows, and the ways to change that: zooming, panning and selecting. */
import { repaint } from "../charts/canvas.js";
import { clamp } from "../data/arrays.js";
import { choice, choseAll, isChosen } from "../data/choice.js";
import { allBlocks } from "../data/times.js";
import { el, fill } from "../widgets/dom.js";
import { excerpt } from "../widgets/excerpt.js";
import { describeHit } from "./hits.js";
import { bisect, periodOfMarks } from "./trace.js";

/** The timeline zooms in no further than these nanoseconds and lanes. */
const SHORTEST_VIEW = 200;
export const FEWEST_LANES = 24;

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
  details = el("div", { id: "timeline-details", "aria-live": "polite" });
  animationFrame = 0;

  /** @param {Trace} trace @param {string} key tells the range and phase */
  constructor(trace, key) {
    this.trace = trace;
    this.key = key;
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
    cancelAnimationFrame(this.animationFrame);
    this.animationFrame = requestAnimationFrame(repaint);
  }

  /** Zooms around a time. By default that is the selected event if it is in view, or the middle.
   * @param {number} factor @param {number} [at] */
  zoom(factor, at) {
    const { view, selected } = this;
    const start = selected ? this.trace[selected.kind].start[selected.index] : NaN;
    at ??= start >= view.from && start <= view.to ? start : (view.from + view.to) / 2;
    const length = Math.max((view.to - view.from) * factor, SHORTEST_VIEW);
    const from = at - ((at - view.from) * length) / (view.to - view.from);
    this.show({ from, to: from + length });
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
    const { trace } = this;
    const place = hit && trace.sites[trace[hit.kind].site[hit.index]].place;
    const lines = hit && describeHit(trace, hit).map((line) => el("p", {}, line));
    fill(this.details, lines, place && place.line > 0 && excerpt(place));
    this.selected = hit;
    this.show({});
  }

  /** Selects the event that is `steps` further on its track, or the nearest one that is `tracks`
   * further down, and brings it into view. It is of the same kind as the selected one.
   * @param {number} steps @param {number} tracks */
  step(steps, tracks) {
    const { trace, selected } = this;
    const { lanes, raw } = trace;
    const { from, to, top, bottom } = this.view;
    const usual = trace.calls.count ? "calls" : "regions";
    const kind = !selected || selected.kind === "messages" ? usual : selected.kind;
    const calls = trace[kind];
    const at = selected?.kind === kind ? selected.index : -1;
    const all = lanes.flat().filter((own) => calls.first[own] < calls.first[own + 1]);
    const now = calls.track[at];
    const track = at < 0 ? lanes[top][0] : (all[all.indexOf(now) + tracks] ?? now);
    const [first, last] = [calls.first[track], calls.first[track + 1]];
    if (first === last) return;
    const time = at < 0 ? from : calls.start[at];
    const wanted = track === now ? at + steps : bisect(first, last, (i) => calls.end[i] < time);
    const index = clamp(wanted, first, last - 1);
    const lane = raw.tracks[track].lane ?? 0;
    const unseen = calls.end[index] < from || calls.start[index] > to;
    this.pan(
      unseen ? calls.start[index] - (from + to) / 2 : 0,
      lane - clamp(lane, top, bottom - 1),
    );
    this.select({ kind, index });
  }
}
