/** The timeline's viewport, controls and keys. */
import { painter } from "../charts/canvas.js";
import { choice, chosenOptions } from "../data/choice.js";
import { clamp } from "../data/report.js";
import { button, el, fill, legend, mono, note, onKey } from "../widgets/dom.js";
import { excerpt } from "../widgets/excerpt.js";
import { showCount, showTime } from "../widgets/format.js";
import { describeHit } from "./hits.js";
import {
  LANES_TOP,
  messagesInView,
  paintTimeline,
  sceneOf,
  showMoment,
  unchosenSpans,
} from "./paint.js";
import { FEWEST_LANES, followPointer } from "./pointer.js";
import { firstAfter, spanOfMarks, theTrace } from "./trace.js";

const SHORTEST_VIEW = 200;
const LANE_PITCH = 56;
const LANES_HEIGHT = 520;

const timelineShows = { messages: true, path: true };

/** Kept while another view is shown. @type {{range: string, view: Viewport} | undefined} */
let lastViewport;

/** Moves a span into its bounds. @param {number} from @param {number} length @param {number} least @param {number} most */
function within(from, length, least, most) {
  const size = Math.min(length, most - least);
  const start = clamp(from, least, most - size);
  return [start, start + size];
}

/** @param {import("./trace.js").Trace} trace @param {Viewport} view */
function summaryNote({ raw, lanes, calls, waits, messages, path }, view) {
  if (!raw.bins) return null;
  const cut = Object.entries({ calls, waits, messages, "stretches of the path": path })
    .filter(([, events]) => events.count < events.seen)
    .map(
      ([name, events]) =>
        `the ${showCount(events.count)} longest of ${showCount(events.seen)} ${name}`,
    );
  const step = Math.max((view.to - view.from) / 100, 1);
  const span = `-time ${showMoment(view.from, step)}:${showMoment(view.to, step)}`;
  return note(
    "Summarised: ",
    cut.length > 0 &&
      `this file holds ${cut.join(", ")}. Shorter calls are drawn as their share of each ${showTime((raw.end - raw.start) / raw.bins.per_lane / 1e9)}. `,
    lanes[0].length > 1 && `A lane is ${lanes[0].length} ranks. `,
    "For more detail of what is in view: ",
    mono(["prof", chosenOptions(), span, "-html FILE"].filter(Boolean).join(" ")),
  );
}

export function timelineChart() {
  const trace = theTrace();
  const range = `${choice.from}:${choice.to}:${choice.phase}`;
  const gaps = unchosenSpans();
  const span = spanOfMarks(choice.from, choice.to);
  const chosen =
    gaps.length && gaps[gaps.length - 1].from
      ? { from: gaps[0].from ? span.from : gaps[0].to, to: gaps[gaps.length - 1].from }
      : span;
  const home = { ...chosen, top: 0, bottom: trace.lanes.length };
  let view = lastViewport?.range === range ? lastViewport.view : home;
  /** @type {Hit | null} */
  let hit = null;
  /** @type {number[]} */
  let messages = [];
  let pending = false;
  const status = el("span", { id: "timeline-status", class: "soft" });
  const details = el("div", { id: "timeline-details", "aria-live": "polite" });
  const summary = el("div");
  const scene = () => sceneOf(trace, view, canvas.clientWidth, canvas.clientHeight);

  /** @param {Partial<Viewport>} changes */
  const show = (changes) => {
    const next = { ...view, ...changes };
    const [from, to] = within(
      next.from,
      Math.max(next.to - next.from, SHORTEST_VIEW),
      span.from,
      span.to,
    );
    const [top, bottom] = within(
      Math.round(next.top),
      Math.max(Math.round(next.bottom - next.top), FEWEST_LANES),
      0,
      home.bottom,
    );
    view = { from, to, top, bottom };
    lastViewport = { range, view };
    if (pending) return;
    pending = true;
    requestAnimationFrame(() => {
      pending = false;
      repaint();
    });
  };
  const zoom = (/** @type {number} */ factor, at = (view.from + view.to) / 2) => {
    const length = Math.max((view.to - view.from) * factor, SHORTEST_VIEW);
    const from = at - ((at - view.from) * length) / (view.to - view.from);
    show({ from, to: from + length });
  };
  const zoomLanes = (/** @type {number} */ factor) => {
    const [middle, half] = [
      (view.top + view.bottom) / 2,
      Math.max((view.bottom - view.top) * factor, FEWEST_LANES) / 2,
    ];
    show({ top: middle - half, bottom: middle + half });
  };
  const pan = (/** @type {number} */ time, /** @type {number} */ lanes, base = view) =>
    show({
      from: base.from + time,
      to: base.to + time,
      top: base.top + lanes,
      bottom: base.bottom + lanes,
    });

  /** @param {Hit | null} picked */
  const pick = (picked) => {
    hit = picked;
    const place = hit && trace.sites[trace[hit.kind].site[hit.index]].place;
    fill(
      details,
      hit && describeHit(trace, hit).map((line) => el("p", {}, line)),
      place && place.line > 0 && excerpt(place),
    );
    show({});
  };
  /** Picks a call: the next or previous of the track, or the nearest of another. @param {number} step @param {number} tracks */
  const walk = (step, tracks) => {
    const { calls } = trace;
    const at = hit?.kind === "calls" ? hit.index : -1;
    const shown = trace.lanes.flat();
    const now = at < 0 ? trace.lanes[view.top][0] : calls.track[at];
    const track = at < 0 ? now : (shown[shown.indexOf(now) + tracks] ?? now);
    const [first, last] = [calls.first[track], calls.first[track + 1]];
    if (first === last) return;
    const time = at < 0 ? view.from : calls.start[at];
    const index = clamp(
      track === calls.track[at] ? at + step : firstAfter(first, last, (i) => calls.end[i] < time),
      first,
      last - 1,
    );
    const lane = trace.raw.tracks[track].lane ?? 0;
    const unseen = calls.end[index] < view.from || calls.start[index] > view.to;
    pan(
      unseen ? calls.start[index] - (view.from + view.to) / 2 : 0,
      lane - clamp(lane, view.top, view.bottom - 1),
    );
    pick({ kind: "calls", index });
  };
  const focusTime = () => {
    const time = hit ? trace[hit.kind].start[hit.index] : NaN;
    return time >= view.from && time <= view.to ? time : undefined;
  };

  const canvas = el("canvas", {
    id: "timeline",
    tabindex: 0,
    role: "application",
    "aria-label": "Timeline",
    "aria-describedby": "timeline-keys",
    style: `height:${LANES_TOP + Math.min(trace.lanes.length * LANE_PITCH, LANES_HEIGHT)}px`,
    keydown: (event) =>
      onKey(event, {
        "+": () => zoom(1 / 2, focusTime()),
        "=": () => zoom(1 / 2, focusTime()),
        "-": () => zoom(2, focusTime()),
        "]": () => zoomLanes(1 / 2),
        "[": () => zoomLanes(2),
        ArrowLeft: () => (event.shiftKey ? walk(-1, 0) : pan((view.from - view.to) / 5, 0)),
        ArrowRight: () => (event.shiftKey ? walk(1, 0) : pan((view.to - view.from) / 5, 0)),
        ArrowUp: () => (event.shiftKey ? walk(0, -1) : pan(0, (view.top - view.bottom) / 4)),
        ArrowDown: () => (event.shiftKey ? walk(0, 1) : pan(0, (view.bottom - view.top) / 4)),
        Escape: () => {
          pick(null);
          show(home);
        },
      }),
  });

  const band = followPointer(canvas, {
    scene,
    messages: () => messages,
    show,
    zoom,
    pan,
    pick,
    fit: () => show(home),
  });
  const repaint = painter(canvas, (pen) => {
    const drawn = timelineShows.messages ? messagesInView(scene()) : [];
    messages = drawn ?? [];
    paintTimeline(pen, scene(), { path: timelineShows.path, messages, hit, gaps });
    Object.assign(canvas.dataset, { ...view, messages: messages.length });
    const remark = !drawn
      ? "; zoom in to see the messages"
      : trace.raw.bins
        ? "; longest events only"
        : "";
    status.textContent = `${showTime((view.to - view.from) / 1e9)} in view${remark}`;
    fill(summary, summaryNote(trace, view));
  });

  /** @param {"messages" | "path"} key @param {string} text */
  const toggle = (key, text) => {
    const change = () => {
      timelineShows[key] = !timelineShows[key];
      show({});
    };
    return el(
      "label",
      {},
      el("input", { id: `show-${key}`, type: "checkbox", checked: timelineShows[key], change }),
      text,
    );
  };
  return [
    el(
      "div",
      { class: "controls" },
      button("zoom-in", "+", () => zoom(1 / 2, focusTime()), "Zoom in"),
      button("zoom-out", "−", () => zoom(2, focusTime()), "Zoom out"),
      button("zoom-all", "Fit", () => show(home)),
      toggle("messages", "Messages"),
      toggle("path", "Critical path"),
      status,
      legend([
        ["work", "outside MPI"],
        ["mpi", "in MPI"],
        ["wait", "waiting"],
        ["startup", "starting, ending MPI"],
        ["path", "critical path"],
      ]),
    ),
    el("div", { class: "timeline" }, canvas, band),
    el(
      "p",
      { id: "timeline-keys", class: "note" },
      "Keys: + and − zoom, arrows pan, Shift-arrows step through the calls, ",
      home.bottom > FEWEST_LANES && "[ and ] zoom the ranks, ",
      "Esc fits.",
    ),
    summary,
    details,
  ];
}
