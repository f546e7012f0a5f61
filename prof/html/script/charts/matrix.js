/** The rank-to-rank traffic matrix. */
import { clamp, maxOf } from "../data/report.js";
import { button, el, fill, hideTip, menu, onKey, showTip } from "../widgets/dom.js";
import { counted, showBytes, showCount } from "../widgets/format.js";
import { channelsOf, colourOf, painter, roundStep } from "./canvas.js";

const MATRIX_EDGE = 40;
const MATRIX_CELLS = 100;

/** @type {Record<string, [title: string, value: (row: PeerRow) => number, format: (value: number) => string]>} */
const MATRIX_MEASURES = {
  sent: ["bytes sent", (row) => row.bytes_sent, showBytes],
  sends: ["messages sent", (row) => row.messages_sent, showCount],
  received: ["bytes received", (row) => row.bytes_received, showBytes],
};

let matrixMeasure = "sent";

/** Names `count` ranks from the first. @param {number} first @param {number} count */
export function showRanks(first, count) {
  return count > 1 ? `${first}–${first + count - 1}` : String(first);
}

/** The matrix counts in groups of ranks, from 0. @param {PeerRow[]} peers */
export function trafficMatrix(peers) {
  const { group } = peers[0];
  const known = peers
    .filter((row) => row.partner >= 0)
    .map((row) => ({ ...row, rank: row.rank / group, partner: row.partner / group }));
  const side = maxOf(known, (row) => Math.max(row.rank, row.partner) + 1);
  let shown = { top: 0, left: 0, span: side };
  let cursor = { x: 0, y: 0 };
  let [cells, each] = [0, 1];
  let values = new Float64Array();
  const scale = el("div", { class: "scale" });
  const readout = el("p", { id: "matrix-readout", class: "readout", "aria-live": "polite" });

  /** @param {{x: number, y: number}} at */
  const describe = ({ x, y }) => {
    const [title, , format] = MATRIX_MEASURES[matrixMeasure];
    const ranks = (/** @type {number} */ first) =>
      showRanks(first * group, clamp(side - first, 1, each) * group);
    const pair = `rank ${ranks(shown.top + y * each)}, peer ${ranks(shown.left + x * each)}`;
    return [pair, `${title}: ${format(values[y * cells + x])}`];
  };
  /** @param {PointerEvent} event @returns {{x: number, y: number}} */
  const cellAt = (event) => {
    const size = (canvas.clientWidth - MATRIX_EDGE) / cells;
    const [x, y] = [event.offsetX, event.offsetY].map((at) =>
      clamp(Math.floor((at - MATRIX_EDGE) / size), 0, cells - 1),
    );
    return { x, y };
  };
  const zoom = (/** @type {number} */ span) => {
    const centred = (/** @type {number} */ at) => clamp(Math.round(at - span / 2), 0, side - span);
    shown = {
      top: centred(shown.top + cursor.y * each),
      left: centred(shown.left + cursor.x * each),
      span,
    };
    cursor = { x: 0, y: 0 };
    repaint();
  };
  const zoomIn = () => shown.span > 32 && zoom(Math.max(Math.ceil(shown.span / 6), 24));
  const move = (/** @type {number} */ x, /** @type {number} */ y) => {
    cursor = { x: clamp(cursor.x + x, 0, cells - 1), y: clamp(cursor.y + y, 0, cells - 1) };
    readout.textContent = describe(cursor).join("; ");
    repaint();
  };

  const canvas = el("canvas", {
    id: "matrix",
    tabindex: 0,
    role: "application",
    "aria-label": `Traffic between ${counted(side * group, "rank")}. Arrow keys move, Enter zooms in, Escape out.`,
    pointermove: (event) => showTip(event, describe(cellAt(event))),
    pointerleave: hideTip,
    click: (event) => {
      cursor = cellAt(event);
      zoomIn();
      move(0, 0);
    },
    focus: () => move(0, 0),
    blur: () => repaint(),
    keydown: (event) =>
      onKey(event, {
        ArrowLeft: () => move(-1, 0),
        ArrowRight: () => move(1, 0),
        ArrowUp: () => move(0, -1),
        ArrowDown: () => move(0, 1),
        Enter: zoomIn,
        Escape: () => zoom(side),
      }),
  });

  const sumCells = () => {
    each = Math.ceil(shown.span / MATRIX_CELLS);
    cells = Math.ceil(shown.span / each);
    values = new Float64Array(cells * cells);
    for (const row of known) {
      const [x, y] = [row.partner - shown.left, row.rank - shown.top].map((at) =>
        Math.floor(at / each),
      );
      if (x >= 0 && y >= 0 && x < cells && y < cells)
        values[y * cells + x] += MATRIX_MEASURES[matrixMeasure][1](row);
    }
    return values.reduce((a, b) => Math.max(a, b), 0);
  };

  const repaint = painter(canvas, (pen, width) => {
    const most = sumCells();
    const format = MATRIX_MEASURES[matrixMeasure][2];
    const size = (width - MATRIX_EDGE) / cells;
    const edge = (/** @type {number} */ at) => Math.round(MATRIX_EDGE + at * size);
    const [low, high] = [channelsOf("scale-low"), channelsOf("scale-high")];
    const [empty, page, ink] = ["panel", "page", "ink"].map(colourOf);
    const gap = size > 8 ? 1 : 0;
    pen.textAlign = "center";
    values.forEach((value, i) => {
      const [x, y] = [i % cells, Math.floor(i / cells)];
      const depth = value / most;
      pen.fillStyle = value
        ? `rgb(${low.map((from, c) => from + (high[c] - from) * depth)})`
        : empty;
      pen.fillRect(edge(x), edge(y), edge(x + 1) - edge(x) - gap, edge(y + 1) - edge(y) - gap);
      pen.fillStyle = depth > 0.6 ? page : ink;
      if (value && size > 52) pen.fillText(format(value), edge(x + 0.5), edge(y + 0.5));
    });
    pen.fillStyle = colourOf("soft");
    pen.fillText("peer", edge(cells / 2), 12);
    for (let i = 0; i < cells; i += roundStep(Math.max((side > 100 ? 36 : 20) / size, 1))) {
      pen.textAlign = "center";
      pen.fillText(String((shown.left + i * each) * group), edge(i + 0.5), MATRIX_EDGE - 9);
      pen.textAlign = "right";
      pen.fillText(String((shown.top + i * each) * group), MATRIX_EDGE - 6, edge(i + 0.5));
    }
    pen.fillText("rank", MATRIX_EDGE - 12, MATRIX_EDGE - 12);
    pen.strokeStyle = ink;
    pen.lineWidth = 2;
    if (document.activeElement === canvas)
      pen.strokeRect(edge(cursor.x), edge(cursor.y), size - gap, size - gap);
    const grouped =
      each * group > 1 && el("span", {}, `a cell is ${each * group} × ${each * group} ranks`);
    fill(scale, "0", el("i"), format(most), grouped);
  });

  /** @type {[string, string][]} */
  const measures = Object.entries(MATRIX_MEASURES).map(([key, [title]]) => [key, title]);
  const measure = menu("matrix-measure", "Colour by", measures, matrixMeasure, (value) => {
    matrixMeasure = value;
    repaint();
  });
  const zooms = side > 32 && [
    button("matrix-all", "All ranks", () => zoom(side)),
    el("span", { class: "soft" }, "Click to zoom in."),
  ];
  return el(
    "div",
    { class: side <= 6 ? "matrix small" : "matrix" },
    el("div", { class: "controls" }, measure, zooms),
    canvas,
    scale,
    readout,
  );
}
