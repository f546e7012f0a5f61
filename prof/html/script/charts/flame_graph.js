/** The flame graph, with callers above their callees. */
import { heaviest, report, sumOf } from "../data/report.js";
import { button, el, fill, hideTip, legend, onKey, showTip } from "../widgets/dom.js";
import { baseName, formatOf, showShare } from "../widgets/format.js";

/** @typedef {{id: number, name: string, dso: string, colour: string, value: number, caller?: Frame, callees: Frame[]}} Frame */

const FRAME_HEIGHT = 20;
const FRAMES_DRAWN = 1500;
const NARROWEST_FRAME = 0.0008;

/** Narrower frames do not make the graph taller: it scrolls to them. */
const WIDE_FRAME = 0.03;

const MPI_OBJECTS = /^(libmpi|libopen-|libpmi|libuc[mpst]|libfabric|mca_)/;
const SYSTEM_OBJECTS =
  /^(lib(c|m|dl|pthread|stdc\+\+|gcc_s|gfortran|gomp|ss|ssrt)[.-]|ld-|linux-|ssrt_)/;

/** They outlast a change of range or metric. */
const flameSettings = { zoom: 0, search: "" };

/** By id; the root is 0. @param {FrameRow[]} rows @param {number} total */
function frameTree(rows, total) {
  /** @type {Map<number, Frame>} */
  const frames = new Map([
    [0, { id: 0, name: "all", dso: "", colour: "frame-root", value: total, callees: [] }],
  ]);
  for (const { id, caller, function: func, value } of [...rows].sort((a, b) => a.id - b.id)) {
    const frame = {
      id,
      name: func.name,
      dso: baseName(func.dso),
      colour: frameColour(func.name, baseName(func.dso), frames.get(caller)),
      value,
      caller: frames.get(caller),
      callees: [],
    };
    frame.caller?.callees.push(frame);
    frames.set(id, frame);
  }
  for (const frame of frames.values()) frame.callees.sort((a, b) => b.value - a.value);
  return frames;
}

/** Other libraries count as MPI's where MPI calls them. @param {string} name @param {string} dso @param {Frame | undefined} caller */
function frameColour(name, dso, caller) {
  if (/^P?MPI_/.test(name) || MPI_OBJECTS.test(dso)) return "frame-mpi";
  if (!dso || SYSTEM_OBJECTS.test(dso)) return "frame-system";
  return caller?.colour === "frame-mpi" && /\.so\b/.test(dso) ? "frame-mpi" : "frame-own";
}

/** The zoomed frame's callers, then the widest of what it calls. @param {Frame} zoomed */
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
    ...heaviest(below, (place) => place.width).slice(0, FRAMES_DRAWN),
  ];
}

/** What the matching frames hold, counting none twice. @param {Frame} root @param {(frame: Frame) => boolean} matches */
function matchedValue(root, matches) {
  let value = 0;
  const pending = [root];
  for (const frame of pending) {
    if (matches(frame)) value += frame.value;
    else for (const callee of frame.callees) pending.push(callee);
  }
  return value;
}

/** @param {Metric} metric @param {FrameRow[]} rows @param {number} total */
export function flameGraph(metric, rows, total) {
  const frames = frameTree(rows, total);
  const root = /** @type {Frame} */ (frames.get(0));
  const format = formatOf(metric);
  /** @type {Map<Frame, HTMLElement>} */
  const boxes = new Map();
  let current = root;
  const found = el("span", { id: "flame-found", class: "soft", "aria-live": "polite" });
  const readout = el("p", { id: "flame-readout", class: "readout", "aria-live": "polite" });

  /** @param {Frame} frame */
  const describe = (frame) => {
    const own = frame.value - sumOf(frame.callees, (callee) => callee.value);
    const itself =
      !metric.frames.dropped && own > 1e-6 * frame.value ? `; ${format(own)} in itself` : "";
    return [
      frame.name,
      `${format(frame.value)}, ${showShare(frame.value / total)}${itself}`,
      frame.dso,
    ].filter(Boolean);
  };
  const highlight = () => {
    const wanted = (flameSettings.search = search.value).toLowerCase();
    const matches = (/** @type {Frame} */ frame) =>
      Boolean(wanted && frame.id) && frame.name.toLowerCase().includes(wanted);
    for (const [frame, box] of boxes) box.classList.toggle("match", matches(frame));
    const value = matchedValue(root, matches);
    found.textContent = !wanted
      ? ""
      : value
        ? `${format(value)}, ${showShare(value / total)}, matches`
        : "No match";
  };
  /** @param {Frame | undefined} frame */
  const moveTo = (frame) => {
    if (!frame || !boxes.has(frame)) return;
    boxes.get(current)?.classList.remove("current");
    boxes.get((current = frame))?.classList.add("current");
    readout.textContent = describe(frame).join(" · ");
    if (graph.matches(":focus-visible")) boxes.get(frame)?.scrollIntoView({ block: "nearest" });
  };
  /** @param {Frame} zoomed */
  const draw = (zoomed) => {
    const places = placeFrames(zoomed);
    const top = places.findIndex(({ frame }) => frame === zoomed);
    flameSettings.zoom = zoomed.id;
    boxes.clear();
    for (const { frame, depth, left, width } of places) {
      const box = el(
        "div",
        {
          class: `frame ${frame.colour}${depth < top ? " caller" : ""}`,
          style: `top:${depth * FRAME_HEIGHT}px;left:${100 * left}%;width:${100 * width}%`,
          "data-value": frame.value,
          click: () => draw(frame),
          pointermove: (event) => showTip(event, describe(frame)),
        },
        width > 0.015 && frame.name,
      );
      boxes.set(frame, box);
    }
    fill(graph, [...boxes.values()]);
    graph.style.height = `${FRAME_HEIGHT * (1 + Math.max(...places.map((place) => place.depth)))}px`;
    const wide = places.filter((place) => place.width >= WIDE_FRAME);
    const levels = Math.max(...wide.map((place) => place.depth + 2.5), 12.5);
    opening.style.maxHeight = `min(${FRAME_HEIGHT * levels}px, max(65vh, 250px))`;
    highlight();
    moveTo(zoomed);
  };
  const beside = (/** @type {number} */ step) => {
    const row = current.caller?.callees ?? [];
    moveTo(row[row.indexOf(current) + step]);
  };

  const search = el("input", {
    id: "flame-search",
    type: "search",
    placeholder: "Search functions",
    "aria-label": "Search the flame graph",
    value: flameSettings.search,
    input: highlight,
  });
  const graph = el("div", {
    id: "flame",
    tabindex: 0,
    role: "application",
    "aria-label": `Flame graph of ${report.run.program}. Arrow keys move, Enter zooms in, Escape out.`,
    pointerleave: hideTip,
    keydown: (event) =>
      onKey(event, {
        ArrowUp: () => moveTo(current.caller),
        ArrowDown: () => moveTo(current.callees.find((callee) => boxes.has(callee))),
        ArrowLeft: () => beside(-1),
        ArrowRight: () => beside(1),
        Enter: () => draw(current),
        Escape: () => draw(root),
      }),
  });
  const opening = el("div", { class: "flame-window", tabindex: -1 }, graph);
  draw(frames.get(flameSettings.zoom) ?? root);

  const colours = new Set([...frames.values()].map((frame) => frame.colour));
  const element = el(
    "div",
    {},
    el(
      "div",
      { class: "controls" },
      search,
      button("flame-all", "Zoom out", () => draw(root)),
      found,
      legend([
        colours.has("frame-own") && ["frame-own", "the program and its libraries"],
        colours.has("frame-mpi") && ["frame-mpi", "MPI"],
        colours.has("frame-system") && ["frame-system", "system"],
      ]),
    ),
    opening,
    readout,
  );
  const searchFor = (/** @type {string} */ name) => {
    search.value = name;
    draw(root);
    search.focus();
  };
  return { element, searchFor };
}
