/** Paints the timeline's lanes pixel by pixel, so that the work follows the screen's size and not the trace's. */
import { channelsOf } from "../charts/canvas.js";
import { cover, eachEvent } from "./trace.js";

/** From this height, a pixel column's shares are stacked. Below it their colours are mixed. */
const STACKED_HEIGHT = 8;

/**
 * Each pixel column's share of one lane's time, by activity.
 * @param {import("./trace.js").Trace} trace @param {number} lane @param {Viewport} view @param {number} width
 */
function laneShares(trace, lane, view, width) {
  const { raw } = trace;
  const all = new Float32Array(6 * width);
  const [alive, calls, waits, startup, path, dropped] = [0, 1, 2, 3, 4, 5].map((i) =>
    all.subarray(i * width, (i + 1) * width),
  );
  const scale = width / (view.to - view.from);
  const xOf = (/** @type {number} */ time) => (time - view.from) * scale;
  const weight = 1 / trace.lanes[lane].length;
  const shares = { alive, calls, waits, startup, path };
  for (const track of trace.lanes[lane]) {
    cover(alive, xOf(raw.tracks[track].start), xOf(raw.tracks[track].end), weight);
    for (const kind of /** @type {const} */ (["calls", "waits", "path"])) {
      const events = trace[kind];
      eachEvent(events, track, view.from, view.to, (i) => {
        const [from, to] = [xOf(events.start[i]), xOf(events.end[i])];
        cover(shares[kind], from, to, kind === "path" ? 1 : weight);
        if (kind === "calls" && trace.sites[events.site[i]].startup)
          cover(startup, from, to, weight);
      });
    }
  }
  for (const kind of /** @type {const} */ (["calls", "waits", "path"])) {
    const bins = trace.dropped[kind]?.[lane];
    if (!bins) continue;
    const each = (raw.end - raw.start) / bins.length;
    dropped.fill(0);
    for (
      let bin = Math.max(Math.floor((view.from - raw.start) / each), 0);
      bin < bins.length;
      bin++
    ) {
      const from = xOf(raw.start + bin * each);
      if (from >= width) break;
      if (bins[bin]) cover(dropped, from, from + each * scale, bins[bin]);
    }
    const share = shares[kind];
    for (let x = 0; x < width; x++) share[x] += Math.max(1 - share[x], 0) * dropped[x];
  }
  return shares;
}

/** The mean of several lanes, with the critical path wherever any has it. @param {import("./trace.js").Trace} trace @param {number} first @param {number} count @param {Viewport} view @param {number} width */
function bandShares(trace, first, count, view, width) {
  const band = laneShares(trace, first, view, width);
  for (let i = 1; i < count; i++) {
    const next = laneShares(trace, first + i, view, width);
    for (const kind of /** @type {const} */ (["alive", "calls", "waits", "startup"])) {
      const [mean, own] = [band[kind], next[kind]];
      for (let x = 0; x < width; x++) mean[x] += (own[x] - mean[x]) / (i + 1);
    }
    for (let x = 0; x < width; x++) band.path[x] += next.path[x];
  }
  return band;
}

/**
 * @param {import("./trace.js").Trace} trace
 * @param {Viewport} view
 * @param {number} width
 * @param {number} height
 * @param {boolean} withPath
 */
export function laneImage(trace, view, width, height, withPath) {
  const image = new ImageData(width, height);
  const pixels = image.data;
  const colours = ["wait", "mpi", "startup", "work", "page", "ink"].map(channelsOf);
  const ink = colours[5];
  const lanes = view.bottom - view.top;
  const bands = Math.min(lanes, height);
  const edges = new Float32Array(6);
  for (let band = 0; band < bands; band++) {
    const [first, last] = [band, band + 1].map((at) => Math.floor((at * lanes) / bands));
    const [top, bottom] = [band, band + 1].map((at) => Math.round((at * height) / bands));
    const { alive, calls, waits, startup, path } = bandShares(
      trace,
      view.top + first,
      last - first,
      view,
      width,
    );
    const stacked = height / bands >= STACKED_HEIGHT;
    const rows = bottom - top - (stacked ? Math.ceil(height / bands / 8) : 0);
    const stripe = stacked ? Math.min(3, rows >> 2) : rows;
    for (let x = 0; x < width; x++) {
      edges[1] = Math.min(waits[x], calls[x]);
      edges[2] = Math.max(calls[x] - startup[x], edges[1]);
      edges[3] = calls[x];
      edges[4] = Math.max(alive[x], calls[x]);
      edges[5] = Math.max(edges[4], 1);
      for (let row = 0; row < rows; row++) {
        const low = stacked ? (rows - 1 - row) / rows : 0;
        const high = stacked ? low + 1 / rows : 1;
        const inked = withPath && row < stripe ? Math.min(path[x], 1) : 0;
        let red = ink[0] * inked;
        let green = ink[1] * inked;
        let blue = ink[2] * inked;
        for (let part = 0; part < 5; part++) {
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
