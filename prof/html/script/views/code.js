/** The Code view: one metric as a flame graph, by function and by source line. */
import { flameGraph } from "../charts/flame_graph.js";
import { groupBy, maxBy, sumOf } from "../data/arrays.js";
import { choice, choose, choseAll } from "../data/choice.js";
import { linkTarget } from "../data/link.js";
import { metricNamed, metricRows, metricTotal } from "../data/metrics.js";
import { names, report } from "../data/report.js";
import { div, el, fill, menu, note, section } from "../widgets/dom.js";
import { baseName, capital, counted, formatOf, showCount, showShare } from "../widgets/format.js";
import { dataTable, emptyNote, siteColumn, tableSection } from "../widgets/table.js";
import { callSection, functionColumn } from "./calls.js";

/** Returns a note if the metric is a peak whose stacks cannot follow the chosen range.
 * @param {Metric} metric */
export function peakNote(metric) {
  if (!metric.peaks || report.segments.peaks_by_moment || choseAll()) return null;
  return note(
    "Summarised: in a run this large, what was live at the peak is known for the whole report only. For this range, give prof its `-calipers`.",
  );
}

/** @param {Metric} metric @param {number} total @returns {CodeFigures} */
function codeFigures(metric, total) {
  const functions = metricRows(metric, metric.functions).sort((a, b) => b.inclusive - a.inclusive);
  const lines = metricRows(metric, metric.lines);
  /** @type {Annotate} */
  const annotate = (file, line) => {
    const here = lines.filter(({ place }) => place.line === line && place.file === file);
    const value = sumOf(here, (row) => row.value);
    return value ? showShare(value / total) : "";
  };
  return { metric, total, functions, lines, annotate };
}

/** @param {CodeFigures} figures @param {(func: Func) => void} pick */
function functionSection({ metric, total, functions }, pick) {
  const figure = { format: formatOf(metric), shareOf: total };
  const [own, all] = ["in the function itself", "in it and all that it called"];
  return tableSection({
    title: "Functions",
    about: "Pick one to find it in the flame graph, with its callers and callees.",
    id: "functions",
    rows: functions,
    columns: [
      functionColumn("Function", (row) => row.function, pick),
      { title: "Exclusive", value: "exclusive", hint: own, ...figure },
      !metric.stackless && { title: "Inclusive", value: "inclusive", hint: all, ...figure },
      {
        title: capital(metric.events),
        value: "count",
        hint: metric.call_graph ? "to the function" : own,
      },
      { title: "Object", value: (row) => baseName(row.function.dso) },
    ],
    sort: "Exclusive",
    dropped: metric.functions.dropped,
  });
}

/** Says how much has no source line, and in which object most of that is. A name in brackets, such
 * as [ssrt], stands for code that the user cannot compile.
 * @param {CodeFigures} figures */
function missingLinesNote({ metric, total, lines }) {
  const rows = lines.filter(({ place }) => !place.line && !/^\[.*\]$/.test(place.function.name));
  if (!rows.length) return null;
  /** @param {LineRow[]} some */
  const share = (some) => sumOf(some, (row) => row.value) / total;
  const objects = groupBy(rows, (row) => baseName(row.place.function.dso));
  const [object, most] = maxBy([...objects], ([, own]) => share(own));
  const where =
    objects.size > 1 ? `, ${showShare(share(most))} in ${object}` : `, all in ${object}`;
  const text = `No source line is known for ${showShare(share(rows))} of the ${metric.title}`;
  const advice = [". Compile with ", el("code", {}, "-g"), ", or install the debug symbols."];
  return el("p", { id: "no-lines", class: "note" }, text, object && where, advice);
}

/** @param {CodeFigures} figures */
function lineSection(figures) {
  const { metric, total, lines, annotate } = figures;
  const table = dataTable("Hot lines", {
    id: "lines",
    rows: lines,
    columns: [
      siteColumn("Line", (row) => row.place),
      { title: "Exclusive", value: "value", format: formatOf(metric), shareOf: total },
      { title: capital(metric.events), value: "count" },
    ],
    sort: "Exclusive",
    dropped: metric.lines.dropped,
    opened: true,
    annotate,
  });
  return section("Hot lines", "", missingLinesNote(figures), table);
}

export function codeView() {
  const metric = metricNamed(choice.metric) ?? report.metrics[0];
  const { value: total, count } = metricTotal(metric);
  /** @type {[string, string][]} */
  const metrics = report.metrics.map((other) => [other.name, other.title]);
  let summary = `${capital(metric.title)}: ${total ? formatOf(metric)(total) : "none"}`;
  if (count && (formatOf(metric) !== showCount || metric.name === "samples"))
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
  if (!total) return [controls, emptyNote()];

  const figures = codeFigures(metric, total);
  const linked = Number(linkTarget("function"));
  const calls = div(linked ? "linked" : "");
  /** @param {Func} func */
  const pickAndShow = (func) => {
    pick(func);
    calls.scrollIntoView({ block: "nearest" });
  };
  const showCalls = (/** @type {Func | undefined} */ func) =>
    fill(calls, callSection(figures, func, pickAndShow));
  const { elements, pick } = flameGraph(
    metric,
    total,
    showCalls,
    linked ? names.function[linked] : undefined,
  );
  const stackless = `${metric.experiment} keeps no call stacks, so only inlined calls have callers; usertime keeps them.`;
  const derived = `The ${metric.experiment} experiment records calls, and not whole stacks. The graph divides a function among its callers in proportion; the lists are exact.`;
  const summarised = `Summarised: the ${counted(metric.frames.dropped, "lightest frame")} are left out; their callers include them.`;
  const flame = section(
    "Flame graph",
    "Each function lies below its caller, as wide as its share. Click one to zoom in.",
    elements,
    metric.stackless && note(stackless),
    metric.call_graph && note(derived),
    metric.frames.dropped > 0 && note(summarised),
  );
  const functions = functionSection(figures, pickAndShow);
  return [controls, peakNote(metric), flame, calls, functions, lineSection(figures)];
}
