/** Tables that the user can sort, filter and extend, and whose sites open to show their source. */
import { clamp } from "../data/arrays.js";
import {
  button,
  div,
  el,
  fill,
  keepingFocus,
  mono,
  note,
  searchBox,
  section,
  span,
  swatch,
} from "./dom.js";
import { excerpt } from "./excerpt.js";
import { counted, showCount, showShare, showSite, showTime, showWhere } from "./format.js";

const PAGE_ROWS = 15;
const MORE_ROWS = 500;

/** Each table's settings are kept by its id, so that they outlast a change of range.
 * @type {Map<string, {sort?: string, reversed: boolean, search: string}>} */
const tableSettings = new Map();

/** @template Row @param {string} title @param {Column<NoInfer<Row>>["value"]} value
 * @param {string} [hint] @returns {Column<Row>} */
export function timeColumn(title, value, hint) {
  return { title, value, hint, format: showTime };
}

/** @template Row @param {string} title @param {(row: Row) => Place} place @returns {Column<Row>} */
export function siteColumn(title, place) {
  return {
    title,
    place,
    wide: true,
    value: (row) => showSite(place(row)),
    cell: (row) => [mono(place(row).function.name), " ", span("soft", showWhere(place(row)))],
  };
}

/** @template Row @param {Column<Row>} column @param {Row} row */
function cellValue({ value }, row) {
  return /** @type {number | string} */ (typeof value === "function" ? value(row) : row[value]);
}

/** @template Row @param {Column<Row>} column @param {Row} row */
function cellContent(column, row) {
  if (column.cell) return column.cell(row);
  const { code, format = showCount, shareOf } = column;
  const value = cellValue(column, row);
  if (typeof value === "string") return code ? el("code", {}, value) : value;
  const text = Number.isNaN(value) ? "–" : format(value);
  if (shareOf === undefined) return text;
  const bar = swatch("work", `width:${100 * clamp(value / shareOf || 0, 0, 1)}%`);
  return [text, span("share", showShare(value / shareOf)), span("meter", bar)];
}

/** Returns a row of the table, and the hidden row below it that can show its source.
 * @template Row @param {Column<Row>[]} columns @param {Row} row
 * @param {boolean | undefined} opened @param {Annotate} [annotate] */
function tableRow(columns, row, opened, annotate) {
  const source = el("tr", { class: "source", hidden: true });
  /** @param {Place} place @param {Child | Child[]} content */
  const sourceButton = (place, content) => {
    const click = () => {
      source.hidden = !source.hidden;
      opener.setAttribute("aria-expanded", String(!source.hidden));
      fill(source, el("td", { colspan: columns.length }, excerpt(place, annotate)));
    };
    const opener = el("button", { class: "opener", "aria-expanded": "false", click }, content);
    if (opened) click();
    return opener;
  };
  const cells = columns.map((column) => {
    const [value, content] = [cellValue(column, row), cellContent(column, row)];
    const place = column.place?.(row);
    return el(
      "td",
      { class: column.wide ? "wide" : typeof value === "number" && "figure", "data-value": value },
      place?.file && place.line ? sourceButton(place, content) : content,
    );
  });
  return [el("tr", {}, cells), source];
}

/** Sorts names from A to Z, and figures from the largest down, with the unknown ones last.
 * @template Row @param {Row[]} rows @param {Column<Row>} column @param {boolean} reversed */
function sortedRows(rows, column, reversed) {
  const keyed = rows.map((row) => ({ row, key: cellValue(column, row) }));
  const collator = new Intl.Collator("en", { numeric: true });
  const sign = reversed ? -1 : 1;
  keyed.sort(({ key: a }, { key: b }) => {
    if (typeof a === "string" || typeof b === "string")
      return sign * collator.compare(String(a), String(b));
    return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || sign * (b - a) || 0;
  });
  return keyed.map(({ row }) => row);
}

/** @template Row @param {string} label @param {TableSpec<Row>} spec */
export function dataTable(label, spec) {
  const { id, page = PAGE_ROWS, dropped = 0 } = spec;
  if (!spec.rows.length) return note(spec.empty ?? "Nothing in this part of the run.");
  const settings = tableSettings.get(id) ?? { sort: spec.sort, reversed: false, search: "" };
  tableSettings.set(id, settings);
  const columns = spec.columns.filter((column) => column !== false);
  const textual = columns.filter((column) => typeof cellValue(column, spec.rows[0]) === "string");
  const table = el("table", { id, "aria-label": label });
  const status = div("status");
  let limit = page;

  const headings = () =>
    columns.map((column, index) => {
      const { title, hint, wide, shareOf } = column;
      const [sorted, figure] = [settings.sort === title, !textual.includes(column)];
      const sort = () => {
        settings.reversed = sorted && !settings.reversed;
        settings.sort = title;
        keepingFocus(draw);
      };
      const classes = wide ? "wide" : figure && `figure ${shareOf === undefined ? "" : "shared"}`;
      const order = sorted && (figure === settings.reversed ? "ascending" : "descending");
      const attributes = { scope: "col", title: hint, class: classes, "aria-sort": order };
      return el("th", attributes, button(`${id}-by-${index}`, title, sort));
    });

  const draw = () => {
    const wanted = settings.search.toLowerCase();
    /** @param {Row} row */
    const matches = (row) =>
      textual.some((column) => String(cellValue(column, row)).toLowerCase().includes(wanted));
    let rows = wanted ? spec.rows.filter(matches) : spec.rows;
    const by = columns.find((column) => column.title === settings.sort);
    if (by) rows = sortedRows(rows, by, settings.reversed);
    const shown = rows.slice(0, limit);
    const body = shown.flatMap((row, i) =>
      tableRow(columns, row, spec.opened && !i, spec.annotate),
    );
    fill(table, el("thead", {}, el("tr", {}, headings())), el("tbody", {}, body));

    const more = Math.min(rows.length - shown.length, MORE_ROWS);
    const resize = () => {
      limit = more ? limit + MORE_ROWS : page;
      keepingFocus(draw);
    };
    fill(
      status,
      rows.length > page && button(`${id}-more`, more ? `Show ${more} more` : "Show fewer", resize),
      (more > 0 || wanted) && `${showCount(shown.length)} of ${counted(spec.rows.length, "row")}. `,
      dropped > 0 &&
        `${counted(dropped, "light row")} left out to keep this file small; totals include them.`,
    );
  };

  draw();
  const filter = searchBox(`${id}-filter`, `Filter ${label.toLowerCase()}`, settings, draw);
  const hasFilter = textual.length > 0 && (spec.rows.length > page || settings.search);
  return div("table", hasFilter && filter, div("scroll", table), status);
}

/** Makes a section that holds one table, and any notes below it.
 * @template Row @param {TableSpec<Row> & {title: string, about?: string, notes?: Child[]}} spec */
export function tableSection(spec) {
  return section(spec.title, spec.about ?? "", dataTable(spec.title, spec), spec.notes);
}
