/** The code view: one metric as a flame graph, by function and by source line. */
import { flameGraph } from "../charts/flame_graph.js";
import { choice, choose } from "../data/choice.js";
import { maskOf, metricNamed, metricTotal, peakFollows } from "../data/figures.js";
import { mergeRows, report } from "../data/report.js";
import { el, menu, mono, note, section } from "../widgets/dom.js";
import { baseName, capital, counted, formatOf, showCount, showShare } from "../widgets/format.js";
import { dataTable, figureColumn, siteColumn } from "../widgets/table.js";

export function peakNote() {
  if (peakFollows()) return null;
  return note(
    "Summarised: in a run this large, what was live at the peak is known for the whole report only. For this range, give prof its ",
    mono("-calipers"),
    ".",
  );
}

/** @param {Metric} metric @param {number} total @param {(name: string) => void} searchFor */
function functionSection(metric, total, searchFor) {
  const format = formatOf(metric);
  /** @type {Column<FunctionRow>[]} */
  const columns = [
    {
      title: "Function",
      wide: true,
      value: (row) => row.function.name,
      cell: ({ function: { name } }) =>
        el("button", { class: "plain", click: () => searchFor(name) }, mono(name)),
    },
    figureColumn("Exclusive", (row) => row.exclusive, format, {
      shareOf: total,
      hint: "in the function itself",
    }),
    figureColumn("Inclusive", (row) => row.inclusive, format, {
      shareOf: total,
      hint: "in it and all that it called",
    }),
    figureColumn(capital(metric.events), (row) => row.count, showCount, {
      hint: "in the function itself",
    }),
    { title: "Object", value: (row) => baseName(row.function.dso) },
  ];
  return section(
    "Functions",
    "Pick one to find it in the flame graph.",
    dataTable({
      id: "functions",
      label: "functions",
      rows: mergeRows(metric.functions, maskOf(metric)),
      columns: columns.filter((column) => !metric.stackless || column.title !== "Inclusive"),
      sort: "Exclusive",
      dropped: metric.functions.dropped,
    }),
  );
}

/** @param {Metric} metric @param {number} total */
function lineSection(metric, total) {
  const rows = mergeRows(metric.lines, maskOf(metric)).filter((row) => row.place.line);
  const heat = (/** @type {string} */ file, /** @type {number} */ line) => {
    const value = rows.reduce(
      (sum, row) => (row.place.line === line && row.place.file === file ? sum + row.value : sum),
      0,
    );
    return value ? showShare(value / total) : "";
  };
  const table = dataTable({
    id: "lines",
    label: "source lines",
    rows,
    columns: [
      siteColumn("Line", (row) => row.place),
      figureColumn("Exclusive", (row) => row.value, formatOf(metric), { shareOf: total }),
      figureColumn(capital(metric.events), (row) => row.count, showCount),
    ],
    sort: "Exclusive",
    dropped: metric.lines.dropped,
    heat,
    opened: true,
  });
  return section(
    "Hot lines",
    "",
    rows.length ? table : note("No source line is known; compile with ", mono("-g"), "."),
  );
}

export function codeView() {
  const metric = metricNamed(choice.metric) ?? report.metrics[0];
  const total = metricTotal(metric);
  /** @type {[string, string][]} */
  const metrics = report.metrics.map((other) => [other.name, other.title]);
  const controls = el(
    "div",
    { class: "controls" },
    metrics.length > 1 &&
      menu("metric", "Metric", metrics, metric.name, (name) => choose({ metric: name })),
    el(
      "span",
      { id: "metric-total", "data-value": total.value },
      `${capital(metric.title)}: ${formatOf(metric)(total.value)}`,
      formatOf(metric) !== showCount || metric.name === "samples"
        ? `, in ${counted(total.count, metric.events.slice(0, -1))}`
        : "",
    ),
  );
  if (!total.value) return [controls, note("Nothing in this part of the run.")];
  const flame = flameGraph(metric, mergeRows(metric.frames, maskOf(metric)), total.value);
  return [
    controls,
    metric.peaks && peakNote(),
    section(
      "Flame graph",
      "Each function lies below its caller, as wide as its share. Click one to zoom in.",
      flame.element,
      metric.stackless &&
        note(
          `${metric.experiment} keeps no call stacks, so only inlined calls have callers; usertime keeps them.`,
        ),
      metric.frames.dropped > 0 &&
        note(
          `Summarised: the ${counted(metric.frames.dropped, "lightest frame")} are left out; their callers include them.`,
        ),
    ),
    functionSection(metric, total.value, flame.searchFor),
    lineSection(metric, total.value),
  ];
}
