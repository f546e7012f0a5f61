/** The matrix of traffic between ranks. */
import { clamp, maxBy, maxOf } from "../data/arrays.js";
import { button, div, el, fill, menu, span } from "../widgets/dom.js";
import { counted, showBytes, showCount, showKind } from "../widgets/format.js";
import { hideTip, keyboard, tooltip } from "../widgets/input.js";
import { channelsOf, chartCanvas, colourOf, repaint, roundStep, textColourOn } from "./canvas.js";

const MATRIX_MARGIN = 40;
const MATRIX_CELLS_MAX = 100;

/** A matrix with more rows than this can be zoomed. */
const MATRIX_ZOOM_FROM = 32;

/** @type {[keyof PeerRow, string][]} */
const MATRIX_MEASURES = [
  ["bytes_sent", "bytes sent"],
  ["messages_sent", "messages sent"],
  ["bytes_received", "bytes received"],
];

/** The cells are coloured by this column. It outlasts a change of range. @type {keyof PeerRow} */
let matrixMeasure = "bytes_sent";

/** @param {number} value */
function showMeasure(value) {
  return matrixMeasure === "messages_sent" ? showCount(value) : showBytes(value);
}

/** @param {number} first @param {number} count */
export function showRanks(first, count) {
  return count > 1 ? `${first}–${first + count - 1}` : String(first);
}

/** In a large job prof merges every `group` ranks. The matrix's rows and columns count in those
 * groups, and a cell on the screen covers `each` of them in both directions.
 * @param {PeerRow[]} peers */
export function trafficMatrix(peers) {
  const { group } = peers[0];
  const known = peers.filter((row) => row.partner >= 0);
  const side = maxOf(known, (row) => Math.max(row.rank, row.partner) / group + 1);
  let shown = { top: 0, left: 0, extent: side };
  /** This is the chosen row and column of the whole matrix. @type {{x: number, y: number}?} */
  let chosen = null;
  let [cells, each, size] = [0, 1, 1];
  let values = new Float64Array();
  const scale = div("scale");
  const readout = el("p", { id: "matrix-readout", class: "readout", "aria-live": "polite" });

  /** @param {{x: number, y: number}} cell */
  const describe = ({ x, y }) => {
    const [rank, peer] = [shown.top + y * each, shown.left + x * each].map((first) =>
      showRanks(first * group, clamp(side - first, 1, each) * group),
    );
    const value = showMeasure(values[y * cells + x]);
    return [`rank ${rank}, peer ${peer}`, `${showKind(matrixMeasure)}: ${value}`];
  };
  /** @param {number} x @param {number} y */
  const nearestCell = (x, y) => ({ x: clamp(x, 0, cells - 1), y: clamp(y, 0, cells - 1) });
  /** @param {PointerEvent} event */
  const cellAt = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map((at) => Math.floor((at - MATRIX_MARGIN) / size));
    return nearestCell(x, y);
  };
  /** Returns the cell on the screen that has a column and a row.
   * @param {number} x @param {number} y */
  const cellOf = (x, y) => {
    return { x: Math.floor((x - shown.left) / each), y: Math.floor((y - shown.top) / each) };
  };
  /** Chooses a cell's heaviest pair, so that zooming in leads to what gave the cell its colour.
   * @param {{x: number, y: number}} cell */
  const chooseCell = ({ x, y }) => {
    const inside = known.filter((row) => {
      const cell = cellOf(row.partner / group, row.rank / group);
      return cell.x === x && cell.y === y;
    });
    const pair = inside.length > 0 && maxBy(inside, (row) => row[matrixMeasure]);
    chosen = pair
      ? { x: pair.partner / group, y: pair.rank / group }
      : { x: shown.left + x * each, y: shown.top + y * each };
    repaint();
  };
  /** Shows `extent` rows and columns around the chosen one. @param {number} extent */
  const zoom = (extent) => {
    const [top, left] = [chosen?.y ?? 0, chosen?.x ?? 0].map((middle) =>
      clamp(Math.round(middle - extent / 2), 0, side - extent),
    );
    shown = { top, left, extent };
    hideTip();
    repaint();
  };
  const zoomIn = () =>
    shown.extent > MATRIX_ZOOM_FROM && zoom(Math.max(Math.ceil(shown.extent / 6), 24));
  /** @param {number} x @param {number} y */
  const move = (x, y) => {
    const from = chosen ? cellOf(chosen.x, chosen.y) : { x: 0, y: 0 };
    chooseCell(nearestCell(from.x + x, from.y + y));
  };
  /** @param {PointerEvent} event */
  const click = (event) => {
    chooseCell(cellAt(event));
    zoomIn();
  };
  const label = `Traffic between ${counted(side * group, "rank")}.`;
  const keys = keyboard(`${label} Arrow keys move, Enter zooms in, Escape out.`, {
    ArrowLeft: () => move(-1, 0),
    ArrowRight: () => move(1, 0),
    ArrowUp: () => move(0, -1),
    ArrowDown: () => move(0, 1),
    Enter: zoomIn,
    Escape: () => zoom(side),
  });
  const tip = tooltip((event) => describe(cellAt(event)));
  const events = { ...keys, ...tip, click, focus: () => chosen ?? move(0, 0) };

  const canvas = chartCanvas({ id: "matrix", ...events }, (ctx, width) => {
    each = Math.ceil(shown.extent / MATRIX_CELLS_MAX);
    cells = Math.ceil(shown.extent / each);
    size = (width - MATRIX_MARGIN) / cells;
    values = new Float64Array(cells * cells);
    for (const row of known) {
      const { x, y } = cellOf(row.partner / group, row.rank / group);
      if (x >= 0 && y >= 0 && x < cells && y < cells) values[y * cells + x] += row[matrixMeasure];
    }
    const most = Math.max(...values);
    /** @param {number} cell */
    const edge = (cell) => Math.round(MATRIX_MARGIN + cell * size);
    const [low, high] = ["scale-low", "scale-high"].map(channelsOf);
    const [empty, ink] = ["panel", "ink"].map(colourOf);
    const gap = size > 8 ? 1 : 0;
    ctx.textAlign = "center";
    values.forEach((value, i) => {
      const [x, y, depth] = [i % cells, Math.floor(i / cells), value / most];
      const shade = low.map((from, channel) => from + (high[channel] - from) * depth);
      ctx.fillStyle = value ? `rgb(${shade})` : empty;
      ctx.fillRect(edge(x), edge(y), edge(x + 1) - edge(x) - gap, edge(y + 1) - edge(y) - gap);
      ctx.fillStyle = textColourOn(shade);
      if (value && size > 52) ctx.fillText(showMeasure(value), edge(x + 0.5), edge(y + 0.5));
    });
    ctx.fillStyle = colourOf("soft");
    ctx.fillText("peer", edge(cells / 2), 12);
    for (let i = 0; i < cells; i += roundStep(Math.max((side > 100 ? 36 : 20) / size, 1))) {
      ctx.textAlign = "center";
      ctx.fillText(String((shown.left + i * each) * group), edge(i + 0.5), MATRIX_MARGIN - 9);
      ctx.textAlign = "right";
      ctx.fillText(String((shown.top + i * each) * group), MATRIX_MARGIN - 6, edge(i + 0.5));
    }
    ctx.fillText("rank", MATRIX_MARGIN - 12, MATRIX_MARGIN - 12);
    ctx.strokeStyle = ink;
    ctx.lineWidth = 2;
    const cursor = chosen && cellOf(chosen.x, chosen.y);
    if (cursor) ctx.strokeRect(edge(cursor.x), edge(cursor.y), size - gap, size - gap);
    readout.textContent = cursor && describe(cursor).join("; ");
    const ranks = each * group;
    const cellSize = ranks > 1 && span("", `a cell is ${ranks} × ${ranks} ranks`);
    fill(scale, "0", el("i"), showMeasure(most), cellSize);
  });

  const controls = div(
    "controls",
    menu("matrix-measure", "Colour by", MATRIX_MEASURES, matrixMeasure, (measure) => {
      matrixMeasure = measure;
      repaint();
    }),
    side > MATRIX_ZOOM_FROM && button("matrix-all", "All ranks", () => zoom(side)),
    side > MATRIX_ZOOM_FROM && span("soft", "Click to zoom in."),
  );
  return div(side <= 6 ? "matrix small" : "matrix", controls, canvas, scale, readout);
}
