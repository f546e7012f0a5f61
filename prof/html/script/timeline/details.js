/** The details of the selected event: its description, the events that it leads to, and the source
 * of both its sides. */
import { groupBy, maxBy } from "../data/arrays.js";
import { addressOf } from "../data/choice.js";
import { names } from "../data/report.js";
import { button, div, el, note, span } from "../widgets/dom.js";
import { excerpt } from "../widgets/excerpt.js";
import { showCount } from "../widgets/format.js";
import { describeHit, isStuck, waitOf } from "./describe.js";
import { eventAt, eventsIn, isMpiCall, spanOf } from "./trace.js";

/** A call has buttons for this many of its messages. */
const MESSAGE_BUTTONS = 6;

/** Returns the place of most of a track's samples in a period, apart from those without a line.
 * @param {Trace} trace @param {number} track @param {Period} period */
function mostSampled({ samples }, track, period) {
  const places = eventsIn(samples, [track], period).map((i) => names.place[samples.site[i]]);
  const own = places.filter((place) => place.line && !isMpiCall(place.function));
  const lines = [...groupBy(own, (place) => `${place.file}:${place.line}`).values()];
  return lines.length ? maxBy(lines, (group) => group.length)[0] : undefined;
}

/** Lists the places whose source explains an event, each with its caption.
 * @param {Trace} trace @param {Hit} hit @returns {[string, Place | undefined][]} */
function sidesOf(trace, hit) {
  const wait = waitOf(trace, hit);
  const event = /** @type {Hit} */ (wait === undefined ? hit : { kind: "waits", index: wait });
  const { track, site, other_track, other_site } = trace[event.kind];
  const [i, period] = [event.index, spanOf(trace, event)];
  if (event.kind === "samples") return [["", names.place[site[i]]]];
  if (event.kind === "path") return [["Most sampled", mostSampled(trace, track[i], period)]];
  const [who, other] = [track[i], other_track[i]].map((own) => trace.trackNames[own]);
  const [here, there] = [site[i], other_site[i]].map((own) => trace.sites[own].place);
  if (event.kind === "messages")
    return [
      [`Sent by ${who}`, here],
      [`Received by ${other}`, there],
    ];
  if (event.kind !== "waits") return [["", here]];
  const sampled = mostSampled(trace, other_track[i], period);
  /** @type {[string, Place | undefined]} */
  const cause = [`Where ${other} was sampled most meanwhile`, sampled];
  if (here === there) return [[`Where ${who} waited, and ${other} came late`, here], cause];
  return [[`Where ${who} waited`, here], [`The call that ${other} was late to`, there], cause];
}

/** Lists the events that an event leads to, each with the text of its button.
 * @param {Trace} trace @param {Hit} hit @returns {[string, Hit | undefined][]} */
function relatedTo(trace, hit) {
  const { messages, waits, trackNames, lanes } = trace;
  const [{ from, to }, track] = [spanOf(trace, hit), trace[hit.kind].track[hit.index]];
  if (hit.kind === "messages")
    return [
      ["The send", eventAt(trace, "calls", track, from + 1)],
      ["The receive", eventAt(trace, "calls", messages.other_track[hit.index], to - 1)],
    ];
  /** @type {[string, Hit | undefined][]} */
  const related = [];
  const wait = waitOf(trace, hit);
  if (wait !== undefined) {
    const late = eventAt(trace, "calls", waits.other_track[wait], waits.end[wait] + 1);
    if (late && trace.calls.site[late.index] === waits.other_site[wait])
      related.push([`The late call of ${trackNames[waits.other_track[wait]]}`, late]);
  }
  if (hit.kind === "calls")
    for (const index of eventsIn(messages, lanes.flat(), { from, to })) {
      const [sender, receiver] = [messages.track[index], messages.other_track[index]];
      const message = /** @type {Hit} */ ({ kind: "messages", index });
      if (sender === track && messages.start[index] === from)
        related.push([`Message to ${trackNames[receiver]}`, message]);
      else if (receiver === track && messages.end[index] === to)
        related.push([`Message from ${trackNames[sender]}`, message]);
    }
  return related.slice(0, MESSAGE_BUTTONS + 1);
}

/** @param {State} state @param {Hit} hit */
function pathButtons(state, hit) {
  const stops = state.stops("path", state.trace.lanes.flat());
  const [at, all] = [stops.indexOf(hit.index) + 1, showCount(stops.length)];
  const kept = state.trace.dropped.path ? `the ${all} longest` : all;
  return [
    button("path-earlier", "‹ Earlier", () => state.step(-1, 0, "path")),
    button("path-later", "Later ›", () => state.step(1, 0, "path")),
    at > 0 && span("soft", `part ${showCount(at)} of ${kept}`),
  ];
}

/** @param {State} state @param {Hit} hit */
export function detailsOf(state, hit) {
  const { trace } = state;
  const lines = describeHit(trace, hit).map((line) => el("p", {}, line));
  const related = relatedTo(trace, hit).map(
    ([text, other], i) => other && button(`related-${i}`, text, () => state.reveal(other)),
  );
  const actions = div(
    "controls",
    hit.kind === "path" && pathButtons(state, hit),
    hit.kind !== "samples" &&
      button("zoom-event", "Zoom to it", () => state.zoomTo(spanOf(trace, hit))),
    related,
    isStuck(trace, hit) && el("a", { href: addressOf({ view: "hang" }) }, "Why it waits"),
  );
  const sides = sidesOf(trace, hit);
  const sources = sides.map(
    ([caption, place]) => !!place?.line && div("", caption && div("soft", caption), excerpt(place)),
  );
  const lacksLine = sides.some(([, place]) => place && !place.line);
  const advice = lacksLine && note("Code that is compiled with `-g` shows its source here.");
  const close = button("details-close", "×", () => state.select(null), "Close the details");
  return [close, ...lines, actions, div("columns", sources), advice];
}
