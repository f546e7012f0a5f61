/** Charts of CPU time, MPI, I/O and resident memory over the chosen part of the run. */
import { maxOf, sumOf } from "../data/arrays.js";
import { chosenRows } from "../data/choice.js";
import { report } from "../data/report.js";
import { div, el, section } from "../widgets/dom.js";
import { showBytes, showCount, showMoment, showShare, showTime } from "../widgets/format.js";
import { tooltip } from "../widgets/input.js";
import { chartCanvas, colourOf, roundStep } from "./canvas.js";

const SERIES_LEFT = 64;
const SERIES_TOP = 6;
const SERIES_AXIS = 18;

/** A figure is `sum` over `basis`, and is unknown where the basis is 0.
 * @type {SeriesFigure[]} */
const SERIES_FIGURES = [
  { sum: "cpu", basis: "seconds", title: "CPU", colour: "work", format: showShare },
  { sum: "mpi", basis: "mpi_basis", title: "In MPI", colour: "mpi", format: showShare },
  { sum: "io", basis: "io_basis", title: "In I/O", colour: "io", format: showShare },
  { sum: "memory", basis: "seconds", title: "Memory", colour: "startup", format: showBytes },
  { sum: "calls", basis: "mpi_basis", title: "MPI calls/s", colour: "mpi", format: showCount },
];

/** @param {SeriesFigure} figure @param {SeriesRow} row */
function seriesValue(figure, row) {
  return row[figure.sum] / row[figure.basis];
}

/** A share's scale ends at a whole number of cores, which its noise may exceed a little.
 * @param {SeriesFigure} figure @param {SeriesRow[]} rows */
function seriesTop(figure, rows) {
  const top = maxOf(rows, (row) => seriesValue(figure, row) || 0);
  return figure.format === showShare ? Math.max(Math.ceil(top - 0.25), 1) : top || 1;
}

/** @param {SeriesFigure} figure @param {SeriesFigure[]} figures all that are shown
 * @param {SeriesRow[]} rows in the order of their bins */
function seriesChart(figure, figures, rows) {
  const width = report.series.bin_seconds;
  const [first, bins] = [rows[0].bin, rows[rows.length - 1].bin - rows[0].bin + 1];
  const top = seriesTop(figure, rows);
  const hasAxis = figure === figures[figures.length - 1];
  let binPixels = 1;
  const tip = tooltip(({ offsetX }) => {
    const bin = first + Math.floor((offsetX - SERIES_LEFT) / binPixels);
    const row = rows.find((one) => one.bin === bin);
    const [from, to] = [bin, bin + 1].map((edge) => showMoment(edge * width * 1e9, width * 1e9));
    const known = row ? figures.filter((one) => row[one.basis]) : [];
    const values = known.map((one) => `${one.title}: ${row && one.format(seriesValue(one, row))}`);
    return row ? [`${from} to ${to} s`, ...values] : [];
  });
  const mean = sumOf(rows, (row) => row[figure.sum]) / sumOf(rows, (row) => row[figure.basis]);
  const label = `${figure.title} over time: ${figure.format(mean)} on average`;
  const attributes = { role: "img", "aria-label": label, class: hasAxis ? "axis" : "", ...tip };
  const canvas = chartCanvas(attributes, (ctx, pixels, height) => {
    const bottom = height - (hasAxis ? SERIES_AXIS : 0) - SERIES_TOP;
    binPixels = (pixels - SERIES_LEFT) / bins;
    const xOf = (/** @type {number} */ bin) => Math.round(SERIES_LEFT + (bin - first) * binPixels);
    for (const row of rows) {
      const [left, right] = [xOf(row.bin), xOf(row.bin + 1)];
      const size = Math.min((seriesValue(figure, row) || 0) / top, 1) * (bottom - SERIES_TOP);
      ctx.fillStyle = colourOf("panel");
      ctx.fillRect(left, SERIES_TOP, right - left, bottom - SERIES_TOP);
      ctx.fillStyle = colourOf(figure.colour);
      ctx.fillRect(left, bottom - size, right - left, size);
    }
    ctx.fillStyle = colourOf("soft");
    const step = roundStep((80 / binPixels) * width);
    for (let i = Math.ceil((first * width) / step); hasAxis; i++) {
      const [x, text] = [xOf((i * step) / width), `${showMoment(i * step * 1e9, step * 1e9)} s`];
      if (x + 3 + ctx.measureText(text).width > pixels) break;
      ctx.fillRect(x, bottom, 1, 16);
      ctx.fillText(text, x + 3, bottom + 12);
    }
    ctx.textAlign = "right";
    ctx.fillText(figure.format(top), SERIES_LEFT - 6, SERIES_TOP);
    ctx.fillText("0", SERIES_LEFT - 6, bottom);
  });
  const caption = el("p", { id: `series-${figure.sum}`, "data-value": mean }, [
    el("b", {}, figure.title),
    `mean ${figure.format(mean)}`,
  ]);
  return div("series", caption, canvas);
}

export function seriesSection() {
  const rows = chosenRows(report.series.bins).sort((a, b) => a.bin - b.bin);
  const figures = SERIES_FIGURES.filter(({ sum, basis }) =>
    rows.some((row) => row[basis] && (sum !== "memory" || row.memory)),
  );
  if (!figures.length) return null;
  const means = report.series.processes > 1 ? "Means over the processes" : "Means";
  const charts = section(
    "Over time",
    `${means}, in bins of ${showTime(report.series.bin_seconds)}.`,
    figures.map((figure) => seriesChart(figure, figures, rows)),
  );
  charts.id = "over-time";
  return charts;
}
