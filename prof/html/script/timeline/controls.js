/** The timeline's keys, buttons and legends. */
import { repaint } from "../charts/canvas.js";
import { button, div, el, legend, menu, span } from "../widgets/dom.js";
import { showShortly } from "../widgets/format.js";
import { keyboard } from "../widgets/input.js";
import { outsideName } from "./describe.js";
import { FEWEST_LANES, timelineShows } from "./state.js";
import { KINDS } from "./trace.js";

/** Each kind of event has the key of its first letter. @type {Record<Kind, string>} */
const KIND_TITLES = {
  calls: "calls",
  regions: "regions",
  thread_waits: "thread waits",
  waits: "waits",
  messages: "messages",
  samples: "samples",
  path: "path",
};

/** @param {Trace} trace */
function kindsIn(trace) {
  return KINDS.filter((kind) => trace[kind].count);
}

/** The keys work anywhere in the timeline's section, and `keydown` belongs there.
 * @param {State} state */
export function timelineKeys(state) {
  /** @param {number} x @param {number} y @returns {(event: KeyboardEvent) => void} */
  const arrow = (x, y) => (event) => {
    const { from, to, top, bottom } = state.view;
    if (event.shiftKey) state.step(x, y);
    else state.pan((x * (to - from)) / 5, (y * (bottom - top)) / 4);
  };
  const letters = kindsIn(state.trace).flatMap((kind) => [
    [kind[0], () => state.step(1, 0, kind)],
    [kind[0].toUpperCase(), () => state.step(-1, 0, kind)],
  ]);
  const { keydown: act, ...attributes } = keyboard("Timeline", {
    ...Object.fromEntries(letters),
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
  /** The menu needs its letters and arrows, and the details scroll. @param {KeyboardEvent} event */
  const keydown = (event) => {
    const { key, shiftKey, target } = /** @type {KeyboardEvent & {target: Element}} */ (event);
    const scrolls = key.startsWith("Arrow") && !shiftKey && target.closest("#timeline-details");
    if (!scrolls && (key === "Escape" || !target.closest("select"))) act(event);
  };
  return { attributes, keydown };
}

/** @param {Trace} trace */
export function keyHelp(trace) {
  const lanes = trace.lanes.length > FEWEST_LANES ? "[ and ] zoom the ranks, " : "";
  const letters = kindsIn(trace).map((kind) => `${kind[0]} the ${KIND_TITLES[kind]}`);
  const text = `Keys: + and − zoom, ${lanes}arrows pan, Esc fits. Shift-arrows step, and so do the letters: ${letters.join(", ")}.`;
  return el("p", { id: "timeline-keys", class: "note" }, text);
}

/** @param {keyof typeof timelineShows} key @param {string} text */
function showsCheckbox(key, text) {
  const change = () => {
    timelineShows[key] = !timelineShows[key];
    repaint();
  };
  const checked = timelineShows[key];
  return el(
    "label",
    {},
    el("input", { id: `show-${key}`, type: "checkbox", checked, change }),
    text,
  );
}

/** @param {State} state */
export function timelineControls(state) {
  const { trace } = state;
  /** @type {[Kind, string][]} */
  const kinds = kindsIn(trace).map((kind) => [kind, KIND_TITLES[kind]]);
  return div(
    "controls",
    span(
      "group",
      button("zoom-in", "+", () => state.zoom(1 / 2), "Zoom in"),
      button("zoom-out", "−", () => state.zoom(2), "Zoom out"),
      button("zoom-all", "Fit", () => state.show(state.home)),
    ),
    trace.lanes.length > FEWEST_LANES &&
      span(
        "group",
        "Ranks",
        button("lanes-in", "+", () => state.zoomLanes(1 / 2), "Show fewer ranks"),
        button("lanes-out", "−", () => state.zoomLanes(2), "Show more ranks"),
      ),
    span(
      "group",
      menu("step-kind", "Step through", kinds, state.kind, (kind) => state.step(0, 0, kind)),
      button("step-back", "‹", () => state.step(-1, 0), "Step back"),
      button("step-on", "›", () => state.step(1, 0), "Step on"),
    ),
    trace.messages.count > 0 && showsCheckbox("messages", "Messages"),
    showsCheckbox("path", "Critical path"),
  );
}

/** @param {Trace} trace */
export function timelineLegends(trace) {
  const threaded = trace.regions.seen + trace.thread_waits.seen > 0;
  const mpi = trace.calls.seen > 0 || !threaded;
  const lanes = legend({
    work: outsideName(trace),
    region: threaded && "in a region",
    "thread-wait": threaded && "waiting for threads",
    mpi: mpi && "in MPI",
    wait: mpi && (threaded ? "waiting in MPI" : "waiting"),
    startup: mpi && "starting, ending MPI",
    ink: "critical path",
    page: trace.gaps.seen > 0 && "not selected or not recorded",
  });
  if (!trace.samples.count) return [lanes];
  const named = [...trace.sampleColours].map(([{ name }, colour]) => [colour, showShortly(name)]);
  const samples = legend({ ...Object.fromEntries(named), mpi: mpi && "MPI", soft: "others" });
  samples.id = "sample-legend";
  samples.prepend("Samples, below each lane:");
  return [lanes, samples];
}
