/** Paints the timeline: the lanes, axes and caliper points, and over the lanes the names of the
 * calls, the samples, the messages and the critical path. */
import { colourOf, roundStep } from "../charts/canvas.js";
import { clamp } from "../data/arrays.js";
import { markName } from "../data/times.js";
import { names } from "../data/report.js";
import { el } from "../widgets/dom.js";
import { showMoment, showShortly } from "../widgets/format.js";
import { CUT, isStuck } from "./describe.js";
import { laneImage } from "./lanes.js";
import { DRAWN, eventsIn, isMpiCall } from "./trace.js";

export const LANES_LEFT = 72;
export const LANES_TOP = 40;

/** A lane's samples lie in a strip below it, which is at most this high. */
const STRIP_HEIGHT = 16;

/** Returns the height of the canvas. @param {Trace} trace */
export function heightOf({ lanes, samples }) {
  const [pitch, most] = samples.count ? [56 + STRIP_HEIGHT, 600] : [56, 520];
  return LANES_TOP + Math.min(lanes.length * pitch, most);
}

/** More lanes than this are painted at half the resolution, to stay quick. */
const FINE_LANES = 256;

/** More lines than these would hide the lanes, and so then none are drawn. */
const MESSAGES_DRAWN = 500;
const PATH_STEPS_DRAWN = 150;

/** Adds to the timeline's state the mapping from times and lanes to the pixels of a canvas.
 * @param {State} state @param {HTMLCanvasElement} canvas */
export function sceneOf(state, { clientWidth: width, clientHeight: height }) {
  const { trace, view } = state;
  const scale = (width - LANES_LEFT) / (view.to - view.from);
  const pitch = (height - LANES_TOP) / (view.bottom - view.top);
  const strip =
    trace.samples.count && pitch >= 14 ? Math.min(Math.floor(pitch / 4.5), STRIP_HEIGHT) : 0;
  const mapping = {
    strip,
    thickness: pitch >= 8 ? pitch - strip - Math.ceil((pitch - strip) / 8) : pitch,
    tracks: trace.lanes.slice(view.top, view.bottom).flat(),
    xOf: (/** @type {number} */ time) => LANES_LEFT + (time - view.from) * scale,
    yOf: (/** @type {number} */ track) =>
      LANES_TOP + ((trace.raw.tracks[track].lane ?? 0) - view.top) * pitch,
    timeAt: (/** @type {number} */ x) => view.from + (x - LANES_LEFT) / scale,
    laneAt: (/** @type {number} */ y) => view.top + Math.floor((y - LANES_TOP) / pitch),
  };
  return { ...state, width, height, scale, pitch, ...mapping };
}

/** @param {Context} ctx @param {Scene} scene */
function paintAxes(ctx, { trace, view, scale, pitch, thickness, xOf, yOf }) {
  ctx.fillStyle = colourOf("soft");
  const step = roundStep(Math.max(100 / scale, 1));
  for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
    ctx.fillRect(Math.round(xOf(time)), 2, 1, 12);
    ctx.fillText(`${showMoment(time, step)} s`, xOf(time) + 4, 9);
  }
  const every = roundStep(Math.max(16 / pitch, 1));
  ctx.textAlign = "right";
  for (let lane = Math.ceil(view.top / every) * every; lane < view.bottom; lane += every) {
    const [track] = trace.lanes[lane];
    ctx.fillText(
      trace.trackNames[track],
      LANES_LEFT - 8,
      yOf(track) + thickness / 2,
      LANES_LEFT - 10,
    );
  }
  ctx.textAlign = "left";
}

/** Paints as much of a text as fits into `room` pixels. @param {Context} ctx
 * @param {string} text @param {number} x @param {number} y @param {number} room */
function fitText(ctx, text, x, y, room) {
  const { width } = ctx.measureText(text);
  const letters = Math.floor((text.length * room) / width) - 1;
  if (width <= room) ctx.fillText(text, x, y);
  else if (letters >= 4) ctx.fillText(`${text.slice(0, letters)}…`, x, y, room);
}

/** @param {Context} ctx @param {Scene} scene */
function paintMarks(ctx, { trace, width, xOf }) {
  const marks = trace.raw.earliest.flatMap((time, i) =>
    time === null ? [] : [{ x: xOf(time), name: markName(i) }],
  );
  ctx.fillStyle = colourOf("ink");
  marks.forEach(({ x, name }, i) => {
    const left = Math.max(x, LANES_LEFT) + 4;
    ctx.fillRect(Math.round(x), 21, 1, LANES_TOP - 23);
    fitText(ctx, name, left, 29, Math.min(marks[i + 1]?.x ?? width, width) - left - 3);
  });
}

/** A region is known by its function, and anything else by its name without the prefix.
 * @param {Trace["sites"][number]} site */
function labelOf({ call, place }) {
  return call.endsWith(" region") ? place.function.name : call.replace(/^MPI_|^\w+ /, "");
}

/** Marks the start of each event that is wide enough, and names it.
 * @param {Context} ctx @param {Scene} scene @param {Drawn} kind */
function paintCalls(ctx, { trace, view, width, tracks, thickness, xOf, yOf }, kind) {
  if (thickness < 12) return;
  const calls = trace[kind];
  const [page, ink] = [colourOf("page"), colourOf("on-colour")];
  for (const i of eventsIn(calls, tracks, view)) {
    const left = Math.max(xOf(calls.start[i]), LANES_LEFT - 1);
    const room = Math.min(xOf(calls.end[i]), width) - left;
    if (room < 16) continue;
    const remarks = [isStuck(trace, { kind, index: i }) && "stuck", calls.tag[i] & CUT && "cut"];
    const name = [labelOf(trace.sites[calls.site[i]]), ...remarks].filter(Boolean).join(", ");
    const top = yOf(calls.track[i]);
    ctx.fillStyle = page;
    ctx.fillRect(Math.floor(left), top, 1, thickness);
    ctx.fillStyle = ink;
    if (room > 36) fitText(ctx, name, left + 5, top + thickness / 2 + 1, room - 9);
  }
}

/** Draws a tick for each sample, in its function's colour, and names those that have room.
 * @param {Context} ctx @param {Scene} scene */
function paintSamples(ctx, { trace, view, width, tracks, thickness, strip, xOf, yOf }) {
  const { samples, sampleColours } = trace;
  const colours = new Map([...sampleColours].map(([func, name]) => [func, colourOf(name)]));
  const [mpi, soft] = [colourOf("mpi"), colourOf("soft")];
  for (const track of strip ? tracks : []) {
    const [found, top] = [eventsIn(samples, [track], view), Math.round(yOf(track) + thickness) + 1];
    const xs = found.map((i) => Math.round(xOf(samples.start[i])));
    found.forEach((i, at) => {
      if (xs[at] === xs[at + 1]) return;
      const func = names.place[samples.site[i]].function;
      const room = (xs[at + 1] ?? width) - xs[at] - 8;
      ctx.fillStyle = colours.get(func) ?? (isMpiCall(func) ? mpi : soft);
      ctx.fillRect(xs[at] - 1, top, 2, Math.min(strip, STRIP_HEIGHT - 4));
      if (strip < 12 || room < 30) return;
      ctx.fillStyle = soft;
      fitText(ctx, showShortly(func.name), xs[at] + 4, top + 7, room);
    });
  }
}

/** Returns the messages in view, or null if they are too many to draw.
 * @param {State} state */
export function messagesInView({ trace: { messages, lanes, raw }, view }) {
  const shown = new Set(lanes.slice(view.top, view.bottom).flat());
  const found = [];
  for (let track = 0; track < raw.tracks.length && found.length <= MESSAGES_DRAWN; track++)
    for (const i of eventsIn(messages, [track], view))
      if (shown.has(track) || shown.has(messages.other_track[i])) found.push(i);
  return found.length <= MESSAGES_DRAWN ? found : null;
}

/** @param {Scene} scene @param {number} i */
export function messageEnds({ trace: { messages }, thickness, xOf, yOf }, i) {
  const [x1, y1] = [xOf(messages.start[i]), yOf(messages.track[i]) + thickness / 2];
  const [x2, y2] = [xOf(messages.end[i]), yOf(messages.other_track[i]) + thickness / 2];
  return { x1, y1, x2, y2 };
}

/** @param {Context} ctx @param {Scene} scene @param {number[]} indices */
function paintMessages(ctx, scene, indices) {
  const [lines, heads] = [new Path2D(), new Path2D()];
  for (const index of indices) {
    const { x1, y1, x2, y2 } = messageEnds(scene, index);
    const angle = Math.atan2(y2 - y1, x2 - x1);
    lines.moveTo(x1, y1);
    lines.lineTo(x2, y2);
    heads.moveTo(x2, y2);
    for (const side of [-0.4, 0.4])
      heads.lineTo(x2 - 7 * Math.cos(angle + side), y2 - 7 * Math.sin(angle + side));
  }
  ctx.stroke(lines);
  if (scene.pitch >= 8) ctx.fill(heads);
}

/** Draws a line wherever the critical path moves to another rank.
 * @param {Context} ctx @param {Scene} scene */
function paintPathSteps(ctx, { trace: { path }, view, tracks, xOf, yOf }) {
  const steps = eventsIn(path, tracks, view);
  if (steps.length > PATH_STEPS_DRAWN || path.count < path.seen) return;
  steps.sort((a, b) => path.start[a] - path.start[b]);
  ctx.beginPath();
  steps.forEach((step, i) => {
    if (!i || xOf(path.start[step]) - xOf(path.end[steps[i - 1]]) > 1) return;
    ctx.moveTo(xOf(path.start[step]), yOf(path.track[steps[i - 1]]) + 1);
    ctx.lineTo(xOf(path.start[step]), yOf(path.track[step]) + 1);
  });
  ctx.lineWidth = 1.5;
  ctx.stroke();
}

/** @param {Context} ctx @param {Scene} scene @param {Hit} hit */
function paintSelected(ctx, scene, { kind, index }) {
  const { trace, width, thickness, strip, xOf, yOf } = scene;
  ctx.strokeStyle = ctx.fillStyle = colourOf("accent");
  ctx.lineWidth = 2.5;
  if (kind === "messages") return paintMessages(ctx, scene, [index]);
  const left = Math.max(xOf(trace[kind].start[index]), 0);
  const right = Math.min(xOf(trace[kind].end[index]), width + 9);
  const top = yOf(trace[kind].track[index]);
  if (kind === "samples") ctx.strokeRect(left - 3, top + thickness, 6, strip);
  else if (left <= right) ctx.strokeRect(left, top, right - left, thickness);
}

/** @param {Context} ctx @param {Scene} scene @param {boolean} withPath */
export function paintTimeline(ctx, scene, withPath) {
  const { view, messages, selected, gaps, width, height, xOf } = scene;
  const columns = Math.ceil((width - LANES_LEFT) / (view.bottom - view.top > FINE_LANES ? 2 : 1));
  const image = laneImage(scene, columns, height - LANES_TOP, withPath);
  const lanes = el("canvas", { width: image.width, height: image.height });
  lanes.getContext("2d")?.putImageData(image, 0, 0);
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(lanes, LANES_LEFT, LANES_TOP, width - LANES_LEFT, height - LANES_TOP);
  paintAxes(ctx, scene);
  const clipBelow = (/** @type {number} */ top) => {
    ctx.beginPath();
    ctx.rect(LANES_LEFT, top, width, height);
    ctx.clip();
  };
  clipBelow(0);
  paintMarks(ctx, scene);
  clipBelow(LANES_TOP - 2);
  for (const kind of DRAWN) paintCalls(ctx, scene, kind);
  paintSamples(ctx, scene);
  ctx.strokeStyle = ctx.fillStyle = colourOf("ink");
  ctx.globalAlpha = messages.length > 100 ? 0.35 : 0.7;
  paintMessages(ctx, scene, messages);
  ctx.globalAlpha = 1;
  if (withPath) paintPathSteps(ctx, scene);
  if (selected) paintSelected(ctx, scene, selected);
  ctx.fillStyle = colourOf("page");
  ctx.globalAlpha = 0.75;
  for (const gap of gaps) {
    const [left, right] = [gap.from, gap.to].map((time) => clamp(xOf(time), 0, width));
    ctx.fillRect(left, LANES_TOP, right - left, height);
  }
}
