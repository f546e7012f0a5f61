/** The function that the user has picked in the Code view: its callers, callees and hottest line. */
import { maxBy } from "../data/arrays.js";
import { metricRows } from "../data/metrics.js";
import { div, el, mono, note, section } from "../widgets/dom.js";
import { excerpt } from "../widgets/excerpt.js";
import { baseName, formatOf, showShare } from "../widgets/format.js";
import { dataTable } from "../widgets/table.js";

/** @template Row @param {string} title @param {(row: Row) => Func} funcOf
 * @param {(func: Func) => void} pick @returns {Column<Row>} */
export function functionColumn(title, funcOf, pick) {
  return {
    title,
    wide: true,
    value: (row) => funcOf(row).name,
    cell: (row) => {
      const func = funcOf(row);
      const attributes = { class: "plain", title: baseName(func.dso), click: () => pick(func) };
      return el("button", attributes, mono(func.name));
    },
  };
}

/** @param {CodeFigures} figures @param {Func | undefined} func
 * @param {(func: Func) => void} pick */
export function callSection({ metric, total, functions, lines, annotate }, func, pick) {
  const title = "Callers and callees";
  if (!func) return section(title, "Pick a function in the flame graph, or in the list below.");
  const format = formatOf(metric);
  const calls = metricRows(metric, metric.calls);
  /** @param {"Caller" | "Callee"} role @param {"function" | "callee"} own
   * @param {"function" | "callee"} other */
  const list = (role, own, other) =>
    dataTable(`${role}s`, {
      id: `${role.toLowerCase()}s`,
      rows: calls.filter((row) => row[own] === func),
      columns: [
        functionColumn(role, (row) => row[other], pick),
        { title: "Through the call", value: "inclusive", format, shareOf: total },
      ],
      sort: "Through the call",
      page: 6,
      empty: `No ${role.toLowerCase()} is known.`,
    });

  const row = functions.find((one) => one.function === func);
  /** @param {number} value */
  const amount = (value) => `${format(value)} (${showShare(value / total)})`;
  const sums = row && `: ${amount(row.inclusive)} inclusive, ${amount(row.exclusive)} exclusive`;
  const own = lines.filter(({ place }) => place.function === func && place.line);
  const summary = "Summarised: the lightest calls are left out; `prof -butterfly` has them all.";
  return section(
    title,
    "",
    el("p", { id: "picked" }, mono(func.name), func.dso && ` in ${baseName(func.dso)}`, sums),
    div("columns", list("Caller", "callee", "function"), list("Callee", "function", "callee")),
    metric.calls.dropped > 0 && note(summary),
    own.length > 0 && excerpt(maxBy(own, (line) => line.value).place, annotate),
  );
}
