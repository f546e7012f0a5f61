/** Puts the timeline together: its canvas, controls, notes and details. */
import { chartCanvas } from "../charts/canvas.js";
import { choice, chosenOptions } from "../data/choice.js";
import { byId, div, el, fill, mono, note } from "../widgets/dom.js";
import { showCount, showMoment, showTime } from "../widgets/format.js";
import { keyHelp, timelineControls, timelineKeys, timelineLegends } from "./controls.js";
import { detailsOf } from "./details.js";
import { readLink, writeLink } from "./link.js";
import { heightOf, messagesInView, paintTimeline, sceneOf } from "./paint.js";
import { followPointer } from "./pointer.js";
import { FEWEST_LANES, TimelineState, timelineShows } from "./state.js";
import { indexTrace, spanOf } from "./trace.js";

/** @type {State | undefined} */
let lastTimeline;

/** Returns the timeline's state for the chosen part of the run. @param {RawTimeline} raw */
export function timelineState(raw) {
  const key = `${choice.from}:${choice.to}:${choice.phase}`;
  if (lastTimeline?.key !== key)
    lastTimeline = new TimelineState(lastTimeline?.trace ?? indexTrace(raw), key);
  return lastTimeline;
}

/** Takes the user from a list to an event, or to a period.
 * @param {State} state @param {Hit | undefined} hit @param {Period} [period] */
export function goToTimeline(state, hit, period) {
  byId("timeline-chart").scrollIntoView();
  byId("timeline").focus({ preventScroll: true });
  period ??= hit && spanOf(state.trace, hit);
  if (period) state.zoomTo(period);
  if (!hit) return state.select(null);
  // Among many lanes, this shows only those from the event's own to that of its cause.
  const { track, other_track } = state.trace[hit.kind];
  const tracks = [track[hit.index], (hit.kind === "waits" ? other_track : track)[hit.index]];
  const lanes = tracks.flatMap((own) => state.trace.raw.tracks[own].lane ?? []);
  if (state.home.bottom > 2 * FEWEST_LANES)
    state.show({ top: Math.min(...lanes) - 2, bottom: Math.max(...lanes) + 3 });
  state.reveal(hit);
}

/** @param {State} state */
function summaryNote({ trace, view }) {
  const { raw, lanes, calls, regions, thread_waits, waits, messages, path, samples } = trace;
  const threads = { "parts of regions": regions, "waits for threads": thread_waits };
  const cut = Object.entries({ calls, ...threads, waits, messages, "parts of the path": path })
    .filter(([, { count, seen }]) => count < seen)
    .map(([name, own]) => `the ${showCount(own.count)} longest of ${showCount(own.seen)} ${name}`);
  if (samples.count < samples.seen)
    cut.push(`1 in ${raw.sampler?.step} of the ${showCount(samples.seen)} samples`);
  if (!raw.bins && !cut.length) return null;
  const bin = raw.bins && showTime((raw.end - raw.start) / raw.bins.per_lane / 1e9);
  const step = Math.max((view.to - view.from) / 100, 1);
  const period = `${showMoment(view.from, step)}:${showMoment(view.to, step)}`;
  const options = chosenOptions().filter((option) => !String(option).startsWith("-time"));
  return note(
    "Summarised: ",
    cut.length > 0 && `this file holds ${cut.join(", ")}. `,
    bin && `Shorter events are drawn as their share of each ${bin}. `,
    lanes[0].length > 1 && `A lane is ${lanes[0].length} ranks. `,
    "For more detail of what is in view: ",
    mono(["prof", ...options, "-time", period, "-html FILE"].join(" ")),
  );
}

/** The details stay at the bottom of the window. This scrolls if they hide the selected lane.
 * @param {State} state @param {HTMLCanvasElement} canvas @param {HTMLElement} details */
function uncoverLane(state, canvas, details) {
  if (!state.selected || !canvas.isConnected) return;
  const { yOf, pitch } = sceneOf(state, canvas);
  const track = state.trace[state.selected.kind].track[state.selected.index];
  const bottom = canvas.getBoundingClientRect().top + yOf(track) + pitch;
  const floor = Math.min(details.getBoundingClientRect().top, innerHeight - details.offsetHeight);
  if (bottom > floor) scrollBy(0, bottom - floor + 8);
}

/** @param {State} state */
export function timelineChart(state) {
  const { trace } = state;
  const status = el("p", { id: "timeline-status", class: "note" });
  const [summary, band] = [div(""), el("div", { class: "band", hidden: true })];
  const details = el("div", { id: "timeline-details", "aria-live": "polite" });
  const controls = timelineControls(state);
  const { attributes, keydown } = timelineKeys(state);
  const style = `height:${heightOf(trace)}px`;
  const own = { id: "timeline", "aria-describedby": "timeline-keys", style, ...attributes };
  const canvas = chartCanvas(own, (ctx) => {
    const messages = timelineShows.messages ? messagesInView(state) : [];
    state.messages = messages ?? [];
    const scene = sceneOf(state, canvas);
    paintTimeline(ctx, scene, timelineShows.path);
    Object.assign(canvas.dataset, state.view, { messages: state.messages.length });
    canvas.classList.toggle("some-lanes", state.view.bottom - state.view.top < state.home.bottom);
    fill(
      status,
      `${showTime((state.view.to - state.view.from) / 1e9)} in view`,
      messages ? trace.raw.bins && "; longest events only" : "; zoom in to see the messages",
      trace.samples.count > 0 && !scene.strip && "; show fewer ranks to see the samples",
    );
    fill(summary, summaryNote(state));
  });
  followPointer(state, canvas, band);

  /** @type {Hit | null} */
  let described = null;
  state.changed = () => {
    writeLink(state, canvas);
    if (described === state.selected) return;
    described = state.selected;
    const focused = details.querySelector(":focus");
    fill(details, described && detailsOf(state, described));
    if (focused) (byId(focused.id) ?? canvas).focus({ preventScroll: true });
    for (const select of controls.querySelectorAll("select")) select.value = state.kind;
    uncoverLane(state, canvas, details);
  };
  // The zoom outlasts a visit to another view, whose address does not have it.
  readLink(state, !byId("timeline"));
  return el(
    "div",
    { id: "timeline-chart", tabindex: -1, keydown },
    controls,
    div("timeline", canvas, band),
    timelineLegends(trace),
    [status, summary, keyHelp(trace), details],
  );
}
