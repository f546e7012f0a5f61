/** Paints the timeline: its axes and caliper points, and over the lanes, names, messages and the path. */
import { colourOf, roundStep } from "../charts/canvas.js";
import { choseAll } from "../data/choice.js";
import { allBlocks, blockIsChosen, markName } from "../data/phases.js";
import { el } from "../widgets/dom.js";
import { laneImage } from "./lanes.js";
import { eachEvent, spanOfMarks } from "./trace.js";

export const LANES_LEFT = 72;
export const LANES_TOP = 40;

/** More lanes than this are painted at half the resolution, to stay quick. */
const FINE_LANES = 256;

/** More lines than this hide the lanes. */
const MESSAGES_DRAWN = 500;
const PATH_STEPS_DRAWN = 150;

/** Where things lie on a canvas of this size. @param {import("./trace.js").Trace} trace @param {Viewport} view @param {number} width @param {number} height */
export function sceneOf(trace, view, width, height) {
  const scale = (width - LANES_LEFT) / (view.to - view.from);
  const pitch = (height - LANES_TOP) / (view.bottom - view.top);
  return {
    trace,
    view,
    width,
    height,
    scale,
    pitch,
    thickness: pitch >= 8 ? pitch - Math.ceil(pitch / 8) : pitch,
    tracks: trace.lanes.slice(view.top, view.bottom).flat(),
    xOf: (/** @type {number} */ time) => LANES_LEFT + (time - view.from) * scale,
    yOf: (/** @type {number} */ track) =>
      LANES_TOP + ((trace.raw.tracks[track].lane ?? 0) - view.top) * pitch,
    timeAt: (/** @type {number} */ x) => view.from + (x - LANES_LEFT) / scale,
    laneAt: (/** @type {number} */ y) => view.top + Math.floor((y - LANES_TOP) / pitch),
  };
}

/** @typedef {ReturnType<typeof sceneOf>} Scene */

/** With as many digits as tell times `step` apart. @param {number} time @param {number} step */
export function showMoment(time, step) {
  return (time / 1e9).toFixed(Math.min(Math.max(9 - Math.floor(Math.log10(step)), 0), 9));
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function paintAxes(pen, { trace, view, scale, pitch, thickness, xOf }) {
  pen.fillStyle = colourOf("soft");
  const step = roundStep(Math.max(100 / scale, 1));
  for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
    pen.fillRect(Math.round(xOf(time)), 2, 1, 12);
    pen.fillText(`${showMoment(time, step)} s`, xOf(time) + 4, 9);
  }
  const every = roundStep(Math.max(16 / pitch, 1));
  pen.textAlign = "right";
  for (let lane = Math.ceil(view.top / every) * every; lane < view.bottom; lane += every) {
    const y = LANES_TOP + (lane - view.top) * pitch + thickness / 2;
    pen.fillText(trace.trackName(trace.lanes[lane][0]), LANES_LEFT - 8, y, LANES_LEFT - 10);
  }
  pen.textAlign = "left";
}

/** As much of the text as fits. @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y @param {number} room */
function fitText(pen, text, x, y, room) {
  const { width } = pen.measureText(text);
  const letters = Math.floor((text.length * room) / width) - 1;
  if (width <= room) pen.fillText(text, x, y);
  else if (letters >= 4) pen.fillText(`${text.slice(0, letters)}…`, x, y, room);
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function paintMarks(pen, { trace, width, xOf }) {
  const marks = trace.raw.earliest.flatMap((time, i) =>
    time === null ? [] : [{ x: xOf(time), name: markName(i) }],
  );
  pen.fillStyle = colourOf("ink");
  marks.forEach(({ x, name }, i) => {
    const left = Math.max(x, LANES_LEFT) + 4;
    pen.fillRect(Math.round(x), 21, 1, LANES_TOP - 23);
    fitText(pen, name, left, 29, Math.min(marks[i + 1]?.x ?? width, width) - left - 3);
  });
}

/** The spans between the chosen blocks, which a phase leaves out. */
export function unchosenSpans() {
  const gaps = [];
  let from = 0;
  for (const block of choseAll() ? [] : allBlocks().filter(blockIsChosen)) {
    const span = spanOfMarks(block.group, block.group + 1);
    if (span.from > from) gaps.push({ from, to: span.from });
    from = span.to;
  }
  return choseAll() ? [] : [...gaps, { from, to: Infinity }];
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function paintCalls(pen, { trace, view, width, tracks, thickness, xOf, yOf }) {
  if (thickness < 12) return;
  const { calls } = trace;
  const [page, ink] = [colourOf("page"), colourOf("on-colour")];
  for (const track of tracks)
    eachEvent(calls, track, view.from, view.to, (i) => {
      const [left, right] = [
        Math.max(xOf(calls.start[i]), LANES_LEFT - 1),
        Math.min(xOf(calls.end[i]), width),
      ];
      if (right - left < 16) return;
      pen.fillStyle = page;
      pen.fillRect(Math.floor(left), yOf(track), 1, thickness);
      pen.fillStyle = ink;
      if (right - left > 36)
        fitText(
          pen,
          trace.sites[calls.site[i]].call.replace(/^MPI_/, ""),
          left + 5,
          yOf(track) + thickness / 2 + 1,
          right - left - 9,
        );
    });
}

/** The messages in view, or null if they are too many to draw. @param {Scene} scene */
export function messagesInView({ trace, view }) {
  const { messages, raw } = trace;
  const inView = (/** @type {number} */ track) => {
    const lane = raw.tracks[track].lane ?? -1;
    return lane >= view.top && lane < view.bottom;
  };
  /** @type {number[]} */
  const found = [];
  for (let track = 0; track < raw.tracks.length && found.length <= MESSAGES_DRAWN; track++)
    eachEvent(
      messages,
      track,
      view.from,
      view.to,
      (i) => (inView(track) || inView(messages.other_track[i])) && found.push(i),
    );
  return found.length <= MESSAGES_DRAWN ? found : null;
}

/** @param {Scene} scene @param {number} index */
export function messageEnds({ trace: { messages }, thickness, xOf, yOf }, index) {
  const [x1, y1] = [xOf(messages.start[index]), yOf(messages.track[index]) + thickness / 2];
  return {
    x1,
    y1,
    x2: xOf(messages.end[index]),
    y2: yOf(messages.other_track[index]) + thickness / 2,
  };
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene @param {number[]} indices */
function paintMessages(pen, scene, indices) {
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
  pen.stroke(lines);
  if (scene.pitch >= 8) pen.fill(heads);
}

/** Joins the path's stretches where it moves to another rank. @param {CanvasRenderingContext2D} pen @param {Scene} scene */
function paintPathSteps(pen, { trace: { path }, view, tracks, xOf, yOf }) {
  /** @type {number[]} */
  const steps = [];
  for (const track of tracks) eachEvent(path, track, view.from, view.to, (i) => steps.push(i));
  if (steps.length > PATH_STEPS_DRAWN || path.count < path.seen) return;
  steps.sort((a, b) => path.start[a] - path.start[b]);
  pen.beginPath();
  steps.forEach((step, i) => {
    if (!i || xOf(path.start[step]) - xOf(path.end[steps[i - 1]]) > 1) return;
    pen.moveTo(xOf(path.start[step]), yOf(path.track[steps[i - 1]]) + 1);
    pen.lineTo(xOf(path.start[step]), yOf(path.track[step]) + 1);
  });
  pen.lineWidth = 1.5;
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {Scene} scene @param {Hit} hit */
function paintHit(pen, scene, { kind, index }) {
  const { trace, thickness, xOf, yOf } = scene;
  pen.strokeStyle = pen.fillStyle = colourOf("accent");
  pen.lineWidth = 2.5;
  if (kind === "messages") return paintMessages(pen, scene, [index]);
  const [left, right] = [
    Math.max(xOf(trace.calls.start[index]), 0),
    Math.min(xOf(trace.calls.end[index]), scene.width + 9),
  ];
  if (left <= right) pen.strokeRect(left, yOf(trace.calls.track[index]), right - left, thickness);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {{path: boolean, messages: number[], hit: Hit | null, gaps: {from: number, to: number}[]}} extras
 */
export function paintTimeline(pen, scene, extras) {
  const { trace, view, width, height, xOf } = scene;
  const columns = Math.ceil((width - LANES_LEFT) / (view.bottom - view.top > FINE_LANES ? 2 : 1));
  const image = laneImage(trace, view, columns, height - LANES_TOP, extras.path);
  const lanes = el("canvas", { width: image.width, height: image.height });
  const clip = (/** @type {number} */ top) => {
    pen.beginPath();
    pen.rect(LANES_LEFT, top, width, height);
    pen.clip();
  };
  lanes.getContext("2d")?.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(lanes, LANES_LEFT, LANES_TOP, width - LANES_LEFT, height - LANES_TOP);
  paintAxes(pen, scene);
  clip(0);
  paintMarks(pen, scene);
  clip(LANES_TOP - 2);
  paintCalls(pen, scene);
  pen.strokeStyle = pen.fillStyle = colourOf("ink");
  pen.globalAlpha = extras.messages.length > 100 ? 0.35 : 0.7;
  paintMessages(pen, scene, extras.messages);
  pen.globalAlpha = 1;
  if (extras.path) paintPathSteps(pen, scene);
  if (extras.hit) paintHit(pen, scene, extras.hit);
  pen.fillStyle = colourOf("page");
  pen.globalAlpha = 0.75;
  for (const gap of extras.gaps) {
    const left = Math.max(xOf(gap.from), 0);
    pen.fillRect(left, LANES_TOP, Math.max(Math.min(xOf(gap.to), width) - left, 0), height);
  }
}
