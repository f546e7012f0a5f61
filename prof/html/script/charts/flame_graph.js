/** The flame graph, with callers above their callees. */
import { maxOf, sumOf } from "../data/arrays.js";
import { metricRows } from "../data/metrics.js";
import { report } from "../data/report.js";
import { button, div, el, fill, legend, searchBox, searchTest } from "../widgets/dom.js";
import { baseName, counted, formatOf, showShare } from "../widgets/format.js";
import { hideTip, keyboard, tooltip } from "../widgets/input.js";

const FRAME_HEIGHT = 20;
const FRAMES_DRAWN = 1500;
const NARROWEST_FRAME = 0.0008;

/** The graph is tall enough for the frames of this width. It scrolls to the narrower ones. */
const WIDE_FRAME = 0.03;

const MPI_OBJECTS = /^(libmpi|libopen-|libopen_mpi|libpmi|libuc[mpst]|libfabric|mca_)/;
const SYSTEM_OBJECTS =
  /^(lib(c|m|dl|pthread|stdc\+\+|gcc_s|gfortran|gomp|ss|ssrt)[.-]|ld-|linux-|ssrt_)/;

/** A match is shown at least this wide, so that its name can be read. */
const READABLE_FRAME = 0.08;

/** These outlast a change of range or metric, but not one of view. `zoom` is the id of the zoomed
 * frame. The graph marks what is searched for, or else the picked function.
 * @type {{zoom: number, search: string, picked?: Func}} */
let flameSettings;

/** Any library that MPI calls gets MPI's colour, unless it is one of the system's.
 * @param {string} name @param {string} dso @param {Frame} [caller] */
function frameColour(name, dso, caller) {
  if (/^P?MPI_/.test(name) || MPI_OBJECTS.test(dso)) return "frame-mpi";
  if (!dso || SYSTEM_OBJECTS.test(dso)) return "frame-system";
  return caller?.colour === "frame-mpi" && /\.so\b/.test(dso) ? "frame-mpi" : "frame-own";
}

/** Links the rows into a tree below `root`, and returns its frames by id.
 * @param {FrameRow[]} rows @param {Frame} root */
function frameTree(rows, root) {
  const frames = new Map([[0, root]]);
  for (const { id, value, function: func, caller: callerId } of rows.sort((a, b) => a.id - b.id)) {
    const [name, dso, caller] = [func.name, baseName(func.dso), frames.get(callerId)];
    const colour = frameColour(name, dso, caller);
    const frame = { id, func, name, dso, colour, value, caller, callees: [] };
    caller?.callees.push(frame);
    frames.set(id, frame);
  }
  for (const frame of frames.values()) frame.callees.sort((a, b) => b.value - a.value);
  return frames;
}

/** Places the zoomed frame's callers, then the frame and the widest of those below it.
 * @param {Frame} zoomed */
function placeFrames(zoomed) {
  const above = [];
  for (let frame = zoomed.caller; frame; frame = frame.caller) above.push(frame);
  const below = [{ frame: zoomed, depth: above.length, left: 0, width: 1 }];
  for (const { frame, depth, left: start } of below) {
    let left = start;
    for (const callee of frame.callees) {
      const width = callee.value / zoomed.value;
      if (width >= NARROWEST_FRAME) below.push({ frame: callee, depth: depth + 1, left, width });
      left += width;
    }
  }
  return [
    ...above.reverse().map((frame, depth) => ({ frame, depth, left: 0, width: 1 })),
    ...below.sort((a, b) => b.width - a.width).slice(0, FRAMES_DRAWN),
  ];
}

/** Adds up the matching frames, without those that lie below another match.
 * @param {Frame} root @param {(frame: Frame) => boolean} matches */
function matchedValue(root, matches) {
  let value = 0;
  const pending = [root];
  for (const frame of pending) {
    if (matches(frame)) value += frame.value;
    else for (const callee of frame.callees) pending.push(callee);
  }
  return value;
}

/** Returns the outermost frame below which this one is wide enough to read. @param {Frame} frame */
function readableFrom(frame) {
  let outer = frame;
  while (outer.caller && frame.value >= READABLE_FRAME * outer.caller.value) outer = outer.caller;
  return outer;
}

/** Returns the graph's elements, and a function that picks a function and goes to its widest frame.
 * @param {Metric} metric @param {number} total
 * @param {(func?: Func) => void} onPick @param {Func} [linked] is picked from the start */
export function flameGraph(metric, total, onPick, linked) {
  if (!document.getElementById("flame")) flameSettings = { zoom: 0, search: "" };
  /** @type {Frame} */
  const root = { id: 0, name: "all", dso: "", colour: "panel", value: total, callees: [] };
  const frames = frameTree(metricRows(metric, metric.frames), root);
  const format = formatOf(metric);
  /** @type {Map<Frame, HTMLElement>} */
  const boxes = new Map();
  let current = root;
  /** These are the marked frames, with the widest first. @type {Frame[]} */
  let marked = [];
  let markedValue = 0;
  const found = el("span", { id: "flame-found", class: "soft", "aria-live": "polite" });
  const readout = el("p", { id: "flame-readout", class: "readout", "aria-live": "polite" });

  /** @param {number} value */
  const withShare = (value) => `${format(value)}, ${showShare(value / total)}`;
  /** @param {Frame} frame */
  const describe = ({ name, dso, value, callees }) => {
    const own = value - sumOf(callees, (callee) => callee.value);
    const itself = !metric.frames.dropped && own > 1e-6 * value ? `; ${format(own)} in itself` : "";
    return [name, withShare(value) + itself, dso].filter(Boolean);
  };
  const mark = () => {
    const wanted = searchTest(flameSettings);
    /** @param {Frame} frame */
    const matches = ({ func }) => !!func && (wanted?.(func.name) ?? func === flameSettings.picked);
    marked = [...frames.values()].filter(matches).sort((a, b) => b.value - a.value);
    markedValue = matchedValue(root, matches);
    for (const step of steps) step.hidden = !marked.length;
  };
  const tellMatches = () => {
    const index = marked.indexOf(current) + 1;
    const count = `${index ? `${index} of ` : ""}${counted(marked.length, "match", "matches")}`;
    const none = searchTest(flameSettings) ? "No match" : "";
    found.textContent = marked.length ? `${count}: ${withShare(markedValue)} in all` : none;
  };
  /** @param {Frame} [frame] */
  const moveTo = (frame) => {
    const box = frame && boxes.get(frame);
    if (!box) return;
    boxes.get(current)?.classList.remove("current");
    box.classList.add("current");
    current = frame;
    readout.textContent = describe(frame).join(" · ");
    tellMatches();
    if (graph.matches(":focus-visible")) box.scrollIntoView({ block: "nearest" });
  };
  /** @param {Frame} zoomed */
  const draw = (zoomed) => {
    const places = placeFrames(zoomed);
    const top = places.findIndex(({ frame }) => frame === zoomed);
    const matches = new Set(marked);
    flameSettings.zoom = zoomed.id;
    boxes.clear();
    for (const { frame, depth, left, width } of places) {
      const position = `top:${depth * FRAME_HEIGHT}px;left:${100 * left}%;width:${100 * width}%`;
      const attributes = {
        class: `frame${depth < top ? " caller" : ""}${matches.has(frame) ? " match" : ""}`,
        style: `${position};--colour:var(--${frame.colour})`,
        "data-value": frame.value,
        click: () => zoomTo(frame),
        ...tooltip(() => describe(frame)),
      };
      boxes.set(frame, el("div", attributes, width > 0.015 && frame.name));
    }
    fill(graph, [...boxes.values()]);
    graph.style.height = `${FRAME_HEIGHT * maxOf(places, (place) => place.depth + 1)}px`;
    const levels = maxOf(places, ({ depth, width }) => (width >= WIDE_FRAME ? depth + 2.5 : 0));
    scroller.style.maxHeight = `max(min(${FRAME_HEIGHT * levels}px, 65vh), 250px)`;
    moveTo(zoomed);
  };
  /** @param {Func} [func] */
  const setPicked = (func) => {
    flameSettings.picked = func;
    mark();
    onPick(func);
  };
  /** @param {Frame} frame */
  const zoomTo = (frame) => {
    hideTip();
    setPicked(frame.func);
    draw(frame);
  };
  /** Zooms and scrolls so that a frame is in sight. @param {Frame} frame */
  const reveal = (frame) => {
    draw(readableFrom(frame));
    if (!boxes.has(frame)) draw(frame);
    moveTo(frame);
    // The graph may not be on the page yet.
    queueMicrotask(() => {
      scroller.scrollTop =
        (boxes.get(frame)?.offsetTop ?? 0) - scroller.clientHeight + 3 * FRAME_HEIGHT;
    });
  };
  /** @param {number} step */
  const stepMatch = (step) => {
    const at = marked.indexOf(current);
    const next = marked.at(at < 0 ? Math.min(step, 0) : (at + step) % marked.length);
    if (next && next.func !== flameSettings.picked) setPicked(next.func);
    if (next) reveal(next);
  };
  /** @param {Func} func */
  const pick = (func) => {
    search.value = flameSettings.search = "";
    setPicked(func);
    reveal(marked[0] ?? root);
    graph.focus({ preventScroll: true });
  };
  /** @param {number} step */
  const sibling = (step) => current.caller?.callees[current.caller.callees.indexOf(current) + step];

  const label = `Flame graph of ${report.run.program}.`;
  const keys = keyboard(`${label} Arrow keys move, Enter zooms in, Escape out.`, {
    ArrowUp: () => moveTo(current.caller),
    ArrowDown: () => moveTo(current.callees[0]),
    ArrowLeft: () => moveTo(sibling(-1)),
    ArrowRight: () => moveTo(sibling(1)),
    Enter: () => zoomTo(current),
    Escape: () => zoomTo(root),
  });
  const graph = el("div", { id: "flame", ...keys, pointerleave: hideTip });
  const scroller = el("div", { class: "flame-window", tabindex: -1 }, graph);
  const steps = [
    button("flame-previous", "Previous", () => stepMatch(-1)),
    button("flame-next", "Next", () => stepMatch(1)),
  ];
  const search = searchBox("flame-search", "Search functions", flameSettings, () => {
    mark();
    setPicked(searchTest(flameSettings) ? marked.at(0)?.func : undefined);
    reveal(marked[0] ?? root);
  });
  search.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter") stepMatch(shiftKey ? -1 : 1);
  });
  if (linked) pick(linked);
  else {
    setPicked(flameSettings.picked);
    draw(frames.get(flameSettings.zoom) ?? root);
  }

  const colours = new Set([...frames.values()].map((frame) => frame.colour));
  const zoomOut = button("flame-all", "Zoom out", () => zoomTo(root));
  const key = legend({
    "frame-own": colours.has("frame-own") && "the program and its libraries",
    "frame-mpi": colours.has("frame-mpi") && "MPI",
    "frame-system": colours.has("frame-system") && "system",
  });
  const controls = div("controls", search, zoomOut, ...steps, found);
  return { elements: [controls, scroller, div("controls below", readout, key)], pick };
}
