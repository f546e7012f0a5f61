/** A bar chart of time by rank, for jobs with too many ranks to take in from a table. */
import { clamp, maxBy } from "../data/arrays.js";
import { insideMpi, outsideMpi } from "../data/times.js";
import { showTime } from "../widgets/format.js";
import { tooltip } from "../widgets/input.js";
import { longestBar, timeParts } from "../widgets/time_bar.js";
import { chartCanvas, colourOf, roundStep } from "./canvas.js";

const CHART_LEFT = 56;
const CHART_BOTTOM = 20;

/** @param {TimesRow[]} rows */
export function rankChart(rows) {
  const full = longestBar(rows) || 1;
  /** Where ranks share a bar, it shows the busiest, so that a straggler is never hidden. */
  let bars = rows;
  let barWidth = 1;
  const tip = tooltip(({ offsetX }) => {
    const row = bars[clamp(Math.floor((offsetX - CHART_LEFT) / barWidth), 0, bars.length - 1)];
    return [
      `${row.process.name} on ${row.process.host}`,
      `${showTime(outsideMpi(row))} outside MPI`,
      `${showTime(insideMpi(row))} in MPI`,
      ...(bars.length < rows.length ? ["the busiest of the ranks in this column"] : []),
    ];
  });
  const label = { role: "img", "aria-label": "Time by rank; the table below has the figures" };
  return chartCanvas({ class: "ranks", ...label, ...tip }, (ctx, width, height) => {
    const each = Math.ceil(rows.length / ((width - CHART_LEFT) / 2));
    bars = [];
    for (let i = 0; i < rows.length; i += each)
      bars.push(maxBy(rows.slice(i, i + each), outsideMpi));
    barWidth = (width - CHART_LEFT) / bars.length;
    const bottom = height - CHART_BOTTOM;
    const scale = (bottom - 8) / full;
    const colours = timeParts(rows[0]).map(([name]) => colourOf(name));
    bars.forEach((row, i) => {
      const [left, right] = [i, i + 1].map((edge) => Math.round(CHART_LEFT + edge * barWidth));
      let top = bottom;
      timeParts(row).forEach(([, seconds], part) => {
        top -= seconds * scale;
        ctx.fillStyle = colours[part];
        ctx.fillRect(left, top, right - left - Number(barWidth > 5), seconds * scale);
      });
    });
    ctx.fillStyle = colourOf("soft");
    for (let i = 0; i < rows.length; i += roundStep(Math.max((60 * each) / barWidth, 1)))
      ctx.fillText(`${rows[i].process.rank ?? ""}`, CHART_LEFT + (i / each) * barWidth, height - 8);
    ctx.textAlign = "right";
    for (let seconds = 0; seconds <= full; seconds += roundStep(full / 4))
      ctx.fillText(showTime(seconds), CHART_LEFT - 6, bottom - seconds * scale);
  });
}
