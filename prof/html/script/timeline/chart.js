/** Puts the timeline together: its canvas, keys, controls and notes. */
import { chartCanvas, repaint } from "../charts/canvas.js";
import { choice, chosenOptions } from "../data/choice.js";
import { button, div, el, fill, legend, mono, note } from "../widgets/dom.js";
import { showCount, showMoment, showTime } from "../widgets/format.js";
import { keyboard } from "../widgets/input.js";
import { outsideName } from "./hits.js";
import { LANES_TOP, messagesInView, paintTimeline, sceneOf } from "./paint.js";
import { followPointer } from "./pointer.js";
import { FEWEST_LANES, TimelineState } from "./state.js";
import { indexTrace } from "./trace.js";

const LANE_PITCH = 56;
const LANES_HEIGHT = 520;

const timelineShows = { messages: true, path: true };

/** @type {State | undefined} */
let lastTimeline;

/** @param {State} state */
function summaryNote({ trace, view }) {
  const { raw, lanes, calls, regions, thread_waits, waits, messages, path } = trace;
  if (!raw.bins) return null;
  const threads = { "parts of regions": regions, "waits for threads": thread_waits };
  const cut = Object.entries({ calls, ...threads, waits, messages, "stretches of the path": path })
    .filter(([, { count, seen }]) => count < seen)
    .map(([name, own]) => `the ${showCount(own.count)} longest of ${showCount(own.seen)} ${name}`);
  const bin = showTime((raw.end - raw.start) / raw.bins.per_lane / 1e9);
  const step = Math.max((view.to - view.from) / 100, 1);
  const period = `${showMoment(view.from, step)}:${showMoment(view.to, step)}`;
  return note(
    "Summarised: ",
    cut.length > 0 &&
      `this file holds ${cut.join(", ")}. Shorter calls are drawn as their share of each ${bin}. `,
    lanes[0].length > 1 && `A lane is ${lanes[0].length} ranks. `,
    "For more detail of what is in view: ",
    mono(["prof", ...chosenOptions(), "-time", period, "-html FILE"].join(" ")),
  );
}

/** @param {State} state */
function timelineKeys(state) {
  /** @param {number} x @param {number} y @returns {(event: KeyboardEvent) => void} */
  const arrow = (x, y) => (event) => {
    const { from, to, top, bottom } = state.view;
    if (event.shiftKey) state.step(x, y);
    else state.pan((x * (to - from)) / 5, (y * (bottom - top)) / 4);
  };
  return keyboard("Timeline", {
    "+": () => state.zoom(1 / 2),
    "=": () => state.zoom(1 / 2),
    "-": () => state.zoom(2),
    "]": () => state.zoomLanes(1 / 2),
    "[": () => state.zoomLanes(2),
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    Escape: () => {
      state.select(null);
      state.show(state.home);
    },
  });
}

/** @param {keyof typeof timelineShows} key @param {string} text */
function showsCheckbox(key, text) {
  const change = () => {
    timelineShows[key] = !timelineShows[key];
    repaint();
  };
  const box = el("input", {
    id: `show-${key}`,
    type: "checkbox",
    checked: timelineShows[key],
    change,
  });
  return el("label", {}, box, text);
}

/** @param {RawTimeline} raw */
export function timelineChart(raw) {
  const trace = lastTimeline?.trace ?? indexTrace(raw);
  const key = `${choice.from}:${choice.to}:${choice.phase}`;
  const state = lastTimeline?.key === key ? lastTimeline : new TimelineState(trace, key);
  lastTimeline = state;
  const status = el("span", { id: "timeline-status", class: "soft" });
  const [summary, band] = [div(""), el("div", { class: "band", hidden: true })];
  const attributes = {
    id: "timeline",
    "aria-describedby": "timeline-keys",
    style: `height:${LANES_TOP + Math.min(raw.lanes * LANE_PITCH, LANES_HEIGHT)}px`,
    ...timelineKeys(state),
  };
  const canvas = chartCanvas(attributes, (ctx) => {
    const messages = timelineShows.messages ? messagesInView(state) : [];
    state.messages = messages ?? [];
    paintTimeline(ctx, sceneOf(state, canvas), timelineShows.path);
    Object.assign(canvas.dataset, state.view, { messages: state.messages.length });
    status.textContent = `${showTime((state.view.to - state.view.from) / 1e9)} in view`;
    if (!messages) status.append("; zoom in to see the messages");
    else if (raw.bins) status.append("; longest events only");
    fill(summary, summaryNote(state));
  });
  followPointer(state, canvas, band);

  const threaded = raw.regions.seen + raw.thread_waits.seen > 0;
  const mpi = raw.calls.seen > 0 || !threaded;
  const controls = div(
    "controls",
    button("zoom-in", "+", () => state.zoom(1 / 2), "Zoom in"),
    button("zoom-out", "−", () => state.zoom(2), "Zoom out"),
    button("zoom-all", "Fit", () => state.show(state.home)),
    showsCheckbox("messages", "Messages"),
    showsCheckbox("path", "Critical path"),
    status,
    legend({
      work: outsideName(trace),
      region: threaded && "in a region",
      "thread-wait": threaded && "waiting for threads",
      mpi: mpi && "in MPI",
      wait: mpi && (threaded ? "waiting in MPI" : "waiting"),
      startup: mpi && "starting, ending MPI",
      ink: "critical path",
    }),
  );
  const laneKeys = raw.lanes > FEWEST_LANES ? "[ and ] zoom the ranks, " : "";
  const keys = `Keys: + and − zoom, arrows pan, Shift-arrows step through the calls, ${laneKeys}Esc fits.`;
  const help = el("p", { id: "timeline-keys", class: "note" }, keys);
  return [controls, div("timeline", canvas, band), help, summary, state.details];
}
