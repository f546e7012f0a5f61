/** Paints the timeline's lanes pixel by pixel, so that the cost of drawing follows the size of the
 * screen and not that of the trace. */
import { channelsOf } from "../charts/canvas.js";
import { addCoverage, DRAWN, eventsIn } from "./trace.js";

/** A lane of at least this height stacks a column's shares. A lower one mixes their colours. */
const STACKED_HEIGHT = 8;

/** For each pixel column of a lane, works out the share of the time that each activity took.
 * @param {Trace} trace @param {number} lane @param {Period} view @param {number} width */
function laneShares(trace, lane, view, width) {
  const { raw } = trace;
  const all = new Float32Array(9 * width);
  const [alive, calls, regions, thread_waits, waits, startup, path, gaps, dropped] = Array.from(
    { length: 9 },
    (_, i) => all.subarray(i * width, (i + 1) * width),
  );
  const shares = { alive, calls, regions, thread_waits, waits, startup, path, gaps };
  const scale = width / (view.to - view.from);
  const xOf = (/** @type {number} */ time) => (time - view.from) * scale;
  const tracks = trace.lanes[lane];
  const weight = 1 / tracks.length;
  for (const { worker, start, end, stuck_since } of tracks.map((track) => raw.tracks[track])) {
    if (!worker) addCoverage(alive, xOf(start), xOf(end), weight);
    if (stuck_since !== undefined) addCoverage(waits, xOf(stuck_since), xOf(end), weight);
  }
  for (const kind of /** @type {const} */ ([...DRAWN, "waits", "path", "gaps"])) {
    const [events, share, bins] = [trace[kind], shares[kind], trace.dropped[kind]?.[lane]];
    for (const i of eventsIn(events, tracks, view)) {
      const [from, to] = [xOf(events.start[i]), xOf(events.end[i])];
      addCoverage(share, from, to, kind === "path" ? 1 : weight);
      if (kind === "calls" && trace.sites[events.site[i]].startup)
        addCoverage(startup, from, to, weight);
    }
    if (!bins) continue;
    // The dropped events fill their share of the time that the kept ones leave free.
    const each = (raw.end - raw.start) / bins.length;
    const first = Math.max(Math.floor((view.from - raw.start) / each), 0);
    dropped.fill(0);
    for (let bin = first; bin < bins.length; bin++) {
      const from = xOf(raw.start + bin * each);
      if (from >= width) break;
      if (bins[bin]) addCoverage(dropped, from, from + each * scale, bins[bin]);
    }
    for (let x = 0; x < width; x++) share[x] += Math.max(1 - share[x], 0) * dropped[x];
  }
  for (let x = 0; x < width; x++) alive[x] -= gaps[x];
  return shares;
}

/** A band is the lanes that share a row of pixels. It shows their mean, and the critical path
 * wherever any of them has it.
 * @param {Trace} trace @param {number} first @param {number} count
 * @param {Period} view @param {number} width */
function bandShares(trace, first, count, view, width) {
  const band = laneShares(trace, first, view, width);
  for (let i = 1; i < count; i++) {
    const next = laneShares(trace, first + i, view, width);
    for (const kind of /** @type {const} */ (["alive", ...DRAWN, "waits", "startup"])) {
      const [mean, own] = [band[kind], next[kind]];
      for (let x = 0; x < width; x++) mean[x] += (own[x] - mean[x]) / (i + 1);
    }
    for (let x = 0; x < width; x++) band.path[x] += next.path[x];
  }
  return band;
}

/** @param {Scene} scene
 * @param {number} width @param {number} height @param {boolean} withPath */
export function laneImage({ trace, view, pitch, thickness }, width, height, withPath) {
  const image = new ImageData(width, height);
  const pixels = image.data;
  const colours = ["wait", "mpi", "startup", "thread-wait", "region", "work", "page"].map(
    channelsOf,
  );
  const ink = channelsOf("ink");
  const lanes = view.bottom - view.top;
  const bands = Math.min(lanes, height);
  // In a pixel column, colour i reaches from edges[i] up to edges[i + 1], as parts of the height.
  const edges = new Float32Array(colours.length + 1);
  for (let band = 0; band < bands; band++) {
    const [first, last] = [band, band + 1].map((at) => Math.floor((at * lanes) / bands));
    const [top, bottom] = [band, band + 1].map((at) => Math.round((at * height) / bands));
    const shares = bandShares(trace, view.top + first, last - first, view, width);
    const { alive, calls, regions, thread_waits, waits, startup, path } = shares;
    const stacked = height / bands >= STACKED_HEIGHT;
    const rows = bottom - top - Math.round(pitch - thickness);
    const stripe = stacked ? Math.min(3, rows >> 2) : rows;
    for (let x = 0; x < width; x++) {
      edges[1] = Math.min(waits[x], calls[x]);
      edges[2] = Math.max(calls[x] - startup[x], edges[1]);
      edges[3] = calls[x];
      edges[4] = edges[3] + thread_waits[x];
      edges[5] = edges[4] + regions[x];
      edges[6] = Math.max(alive[x], edges[5]);
      edges[7] = Math.max(edges[6], 1);
      for (let row = 0; row < rows; row++) {
        const low = stacked ? (rows - 1 - row) / rows : 0;
        const high = stacked ? low + 1 / rows : 1;
        const inked = withPath && row < stripe ? Math.min(path[x], 1) : 0;
        let red = ink[0] * inked;
        let green = ink[1] * inked;
        let blue = ink[2] * inked;
        for (let part = 0; part < colours.length; part++) {
          const overlap = Math.min(edges[part + 1], high) - Math.max(edges[part], low);
          if (overlap <= 0) continue;
          const weight = (overlap / (high - low)) * (1 - inked);
          red += colours[part][0] * weight;
          green += colours[part][1] * weight;
          blue += colours[part][2] * weight;
        }
        const at = 4 * ((top + row) * width + x);
        pixels[at] = red;
        pixels[at + 1] = green;
        pixels[at + 2] = blue;
        pixels[at + 3] = 255;
      }
    }
  }
  return image;
}
