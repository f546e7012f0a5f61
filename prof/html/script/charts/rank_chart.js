/** A column for each rank, for jobs with too many for a table to show their shape. */
import { insideMpi, outsideMpi } from "../data/figures.js";
import { clamp, maxOf, sumOf } from "../data/report.js";
import { el, hideTip, showTip } from "../widgets/dom.js";
import { showTime } from "../widgets/format.js";
import { timeParts } from "../widgets/time_bar.js";
import { colourOf, painter, roundStep } from "./canvas.js";

const CHART_LEFT = 56;
const CHART_BOTTOM = 20;

/** @param {(TimesRow & {waited: number})[]} rows */
export function rankChart(rows) {
  const full = maxOf(rows, (row) => sumOf(timeParts(row), (part) => part[1])) || 1;
  /** Where ranks share a column, it shows the busiest, so that a straggler is never hidden. @type {typeof rows} */
  let columns = [];
  const canvas = el("canvas", {
    class: "ranks",
    role: "img",
    "aria-label": "Time by rank; the table below has the figures",
    pointerleave: hideTip,
    pointermove: (event) => {
      const at =
        ((event.offsetX - CHART_LEFT) / (canvas.clientWidth - CHART_LEFT)) * columns.length;
      const row = columns[clamp(Math.floor(at), 0, columns.length - 1)];
      const about = [
        `${showTime(outsideMpi(row))} outside MPI`,
        `${showTime(insideMpi(row))} in MPI`,
      ];
      if (columns.length < rows.length) about.push("the busiest of the ranks in this column");
      showTip(event, [`${row.process.name} on ${row.process.host}`, ...about]);
    },
  });
  painter(canvas, (pen, width, height) => {
    const each = Math.ceil(rows.length / ((width - CHART_LEFT) / 2));
    columns = Array.from({ length: Math.ceil(rows.length / each) }, (_, i) =>
      rows
        .slice(i * each, (i + 1) * each)
        .reduce((a, b) => (outsideMpi(b) > outsideMpi(a) ? b : a)),
    );
    const step = (width - CHART_LEFT) / columns.length;
    const scale = (height - CHART_BOTTOM - 8) / full;
    const colours = new Map(timeParts(rows[0]).map(([name]) => [name, colourOf(name)]));
    columns.forEach((row, i) => {
      const [left, right] = [i, i + 1].map((edge) => Math.round(CHART_LEFT + edge * step));
      let y = height - CHART_BOTTOM;
      for (const [colour, seconds] of timeParts(row, row.waited)) {
        pen.fillStyle = colours.get(colour) ?? "";
        pen.fillRect(
          left,
          (y -= seconds * scale),
          right - left - Number(step > 5),
          seconds * scale,
        );
      }
    });
    pen.fillStyle = colourOf("soft");
    for (let i = 0; i < rows.length; i += roundStep(Math.max((60 * each) / step, 1)))
      pen.fillText(String(rows[i].process.rank ?? ""), CHART_LEFT + (i / each) * step, height - 8);
    pen.textAlign = "right";
    for (let seconds = 0; seconds <= full; seconds += roundStep(full / 4))
      pen.fillText(showTime(seconds), CHART_LEFT - 6, height - CHART_BOTTOM - seconds * scale);
  });
  return canvas;
}
