/** Tables that sort, filter, grow on request and open on the source. */
import { clamp } from "../data/report.js";
import { button, el, fill, keepingFocus, mono, note } from "./dom.js";
import { excerpt } from "./excerpt.js";
import { counted, showCount, showShare, showSite, showWhere } from "./format.js";

const PAGE_ROWS = 15;
const MORE_ROWS = 500;

/** By id, so that it outlasts a change of range. @type {Map<string, {sort?: string, reversed: boolean, filter: string}>} */
const tableSettings = new Map();

/** @template Row @param {string} title @param {(row: Row) => number} value @param {(value: number) => string} format @param {Partial<Column<Row>>} [more] @returns {Column<Row>} */
export function figureColumn(title, value, format, more) {
  return { title, value, format, ...more };
}

/** @template Row @param {string} title @param {(row: Row) => string} value @returns {Column<Row>} */
export function nameColumn(title, value) {
  return { title, value, cell: (row) => el("code", {}, value(row)) };
}

/** @template Row @param {string} title @param {(row: Row) => Place} place @returns {Column<Row>} */
export function siteColumn(title, place) {
  return {
    title,
    place,
    wide: true,
    value: (row) => showSite(place(row)),
    cell: (row) =>
      el(
        "span",
        {},
        mono(place(row).function.name),
        " ",
        el("span", { class: "soft" }, showWhere(place(row))),
      ),
  };
}

/** @param {number} share */
function shareBar(share) {
  const bar = el("i", { style: `width:${100 * clamp(share || 0, 0, 1)}%` });
  return el(
    "span",
    { class: "share" },
    el("span", {}, showShare(share)),
    el("span", { class: "meter" }, bar),
  );
}

/** @template Row @param {TableSpec<Row>} spec @param {Row} row @param {boolean} opened */
function tableRow(spec, row, opened) {
  const line = el("tr");
  const source = el("tr", { class: "source", hidden: true });
  for (const column of spec.columns) {
    const value = column.value(row);
    const figure = typeof value === "number";
    const text = !figure ? value : Number.isNaN(value) ? "–" : (column.format ?? showCount)(value);
    const content = column.cell?.(row) ?? text;
    const place = column.place?.(row);
    const cell = el("td", {
      class: column.wide ? "wide" : figure && "figure",
      "data-value": value,
    });
    line.append(cell);
    if (!place?.file || !place.line) {
      fill(
        cell,
        content,
        figure && column.shareOf !== undefined && shareBar(value / column.shareOf),
      );
      continue;
    }
    const toggle = () => {
      source.hidden = !source.hidden;
      opener.setAttribute("aria-expanded", String(!source.hidden));
      fill(source, el("td", { colspan: spec.columns.length }, excerpt(place, spec.heat)));
    };
    const opener = el(
      "button",
      { class: "opener", "aria-expanded": "false", click: toggle },
      content,
    );
    cell.append(opener);
    if (opened) toggle();
  }
  return [line, source];
}

/** Figures sort largest first and unknown last, and names from A. @template Row @param {Row[]} rows @param {Column<Row>} column @param {boolean} reversed */
function sortedRows(rows, column, reversed) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  const collator = new Intl.Collator("en", { numeric: true });
  const sign = reversed ? -1 : 1;
  keyed.sort(({ key: a }, { key: b }) => {
    if (typeof a === "string" || typeof b === "string")
      return sign * collator.compare(String(a), String(b));
    return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || sign * (b - a) || 0;
  });
  return keyed.map(({ row }) => row);
}

/** @template Row @param {TableSpec<Row>} spec */
export function dataTable(spec) {
  const { id, columns } = spec;
  if (!spec.rows.length) return note("Nothing in this part of the run.");
  const settings = tableSettings.get(id) ?? { sort: spec.sort, reversed: false, filter: "" };
  tableSettings.set(id, settings);
  const table = el("table", { id, "aria-label": spec.label });
  const status = el("span", { class: "status" });
  const textual = columns.filter((column) => typeof column.value(spec.rows[0]) === "string");
  const page = spec.page ?? PAGE_ROWS;
  let limit = page;

  /** @param {Column<Row>} column @param {number} index */
  const heading = (column, index) => {
    const sorted = settings.sort === column.title;
    const figure = !textual.includes(column);
    const sort = () => {
      settings.reversed = sorted && !settings.reversed;
      settings.sort = column.title;
      keepingFocus(draw);
    };
    return el(
      "th",
      {
        scope: "col",
        title: column.hint,
        class: column.wide
          ? "wide"
          : figure && (column.shareOf === undefined ? "figure" : "figure shared"),
        "aria-sort": sorted && (figure === settings.reversed ? "ascending" : "descending"),
      },
      button(`${id}-by-${index}`, column.title, sort),
    );
  };

  const draw = () => {
    const wanted = settings.filter.toLowerCase();
    const matches = (/** @type {Row} */ row) =>
      textual.some((column) => String(column.value(row)).toLowerCase().includes(wanted));
    let rows = wanted ? spec.rows.filter(matches) : spec.rows;
    const by = columns.find((column) => column.title === settings.sort);
    if (by) rows = sortedRows(rows, by, settings.reversed);
    const body = rows
      .slice(0, limit)
      .flatMap((row, i) => tableRow(spec, row, !i && Boolean(spec.opened)));
    fill(table, el("thead", {}, el("tr", {}, columns.map(heading))), el("tbody", {}, body));
    const rest = rows.length - limit;
    const resize = () => {
      limit = rest > 0 ? limit + MORE_ROWS : page;
      keepingFocus(draw);
    };
    fill(
      status,
      (rest > 0 || rows.length > page) &&
        button(
          `${id}-more`,
          rest > 0 ? `Show ${showCount(Math.min(rest, MORE_ROWS))} more` : "Show fewer",
          resize,
        ),
      (rest > 0 || wanted) &&
        `${showCount(Math.min(limit, rows.length))} of ${counted(spec.rows.length, "row")}. `,
      Boolean(spec.dropped) &&
        `${counted(spec.dropped ?? 0, "light row")} left out to keep this file small; totals include them.`,
    );
  };

  const filter = el("input", {
    id: `${id}-filter`,
    type: "search",
    placeholder: "Filter",
    "aria-label": `Filter ${spec.label}`,
    value: settings.filter,
    input: () => {
      settings.filter = filter.value;
      draw();
    },
  });
  draw();
  const filters = textual.length > 0 && (spec.rows.length > page || settings.filter);
  return el(
    "div",
    { class: "table" },
    filters && el("div", { class: "filter" }, filter),
    el("div", { class: "scroll" }, table),
    status,
  );
}
