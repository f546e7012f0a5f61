/** The Code view: one metric as a flame graph, by function and by source line. */
import { flameGraph } from "../charts/flame_graph.js";
import { sumOf } from "../data/arrays.js";
import { choice, choose, choseAll } from "../data/choice.js";
import { metricNamed, metricRows, metricTotal } from "../data/metrics.js";
import { report } from "../data/report.js";
import { div, el, menu, mono, note, section } from "../widgets/dom.js";
import { baseName, capital, counted, formatOf, showCount, showShare } from "../widgets/format.js";
import { siteColumn, tableSection } from "../widgets/table.js";

/** Returns a note if the metric is a peak whose stacks cannot follow the chosen range.
 * @param {Metric} metric */
export function peakNote(metric) {
  if (!metric.peaks || report.segments.peaks_by_moment || choseAll()) return null;
  return note(
    "Summarised: in a run this large, what was live at the peak is known for the whole report only. For this range, give prof its `-calipers`.",
  );
}

/** @param {Metric} metric @param {number} shareOf @param {(name: string) => void} searchFor */
function functionSection(metric, shareOf, searchFor) {
  const figure = { format: formatOf(metric), shareOf };
  const [own, all] = ["in the function itself", "in it and all that it called"];
  return tableSection({
    title: "Functions",
    about: "Pick one to find it in the flame graph.",
    id: "functions",
    rows: metricRows(metric, metric.functions),
    columns: [
      {
        title: "Function",
        wide: true,
        value: (row) => row.function.name,
        cell: ({ function: { name } }) =>
          el("button", { class: "plain", click: () => searchFor(name) }, mono(name)),
      },
      { title: "Exclusive", value: "exclusive", hint: own, ...figure },
      !metric.stackless && { title: "Inclusive", value: "inclusive", hint: all, ...figure },
      { title: capital(metric.events), value: "count", hint: own },
      { title: "Object", value: (row) => baseName(row.function.dso) },
    ],
    sort: "Exclusive",
    dropped: metric.functions.dropped,
  });
}

/** @param {Metric} metric @param {number} total */
function lineSection(metric, total) {
  const rows = metricRows(metric, metric.lines).filter((row) => row.place.line);
  return tableSection({
    title: "Hot lines",
    id: "lines",
    rows,
    columns: [
      siteColumn("Line", (row) => row.place),
      { title: "Exclusive", value: "value", format: formatOf(metric), shareOf: total },
      { title: capital(metric.events), value: "count" },
    ],
    sort: "Exclusive",
    dropped: metric.lines.dropped,
    empty: "No source line is known; compile with `-g`.",
    opened: true,
    annotate: (file, line) => {
      const here = rows.filter(({ place }) => place.line === line && place.file === file);
      const value = sumOf(here, (row) => row.value);
      return value ? showShare(value / total) : "";
    },
  });
}

export function codeView() {
  const metric = metricNamed(choice.metric) ?? report.metrics[0];
  const { value: total, count } = metricTotal(metric);
  /** @type {[string, string][]} */
  const metrics = report.metrics.map((other) => [other.name, other.title]);
  let summary = `${capital(metric.title)}: ${formatOf(metric)(total)}`;
  if (formatOf(metric) !== showCount || metric.name === "samples")
    summary += `, in ${counted(count, metric.events.slice(0, -1))}`;
  // This is metric_share_error() for a share of one half, where it is largest.
  const error = (98 / Math.sqrt(count + 4)).toFixed(1);
  if (metric.sampled && count) summary += `. A share may be off by up to ${error} points.`;
  if (metric.description)
    summary += `${count ? "" : "."} The counter is ${metric.unit}, which counts ${metric.description}.`;
  const controls = div(
    "controls",
    metrics.length > 1 &&
      menu("metric", "Metric", metrics, metric.name, (name) => choose({ metric: name })),
    el("span", { id: "metric-total", "data-value": total }, summary),
  );
  if (!total) return [controls, note("Nothing in this part of the run.")];
  const { elements, searchFor } = flameGraph(metric, total);
  const stackless = `${metric.experiment} keeps no call stacks, so only inlined calls have callers; usertime keeps them.`;
  const summarised = `Summarised: the ${counted(metric.frames.dropped, "lightest frame")} are left out; their callers include them.`;
  const flame = section(
    "Flame graph",
    "Each function lies below its caller, as wide as its share. Click one to zoom in.",
    elements,
    metric.stackless && note(stackless),
    metric.frames.dropped > 0 && note(summarised),
  );
  const functions = functionSection(metric, total, searchFor);
  return [controls, peakNote(metric), flame, functions, lineSection(metric, total)];
}
