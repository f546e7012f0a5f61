/** Tables that the user can sort, filter and extend, and whose sites open to show their source. */
import { clamp } from "../data/arrays.js";
import { choseAll } from "../data/choice.js";
import { linkTarget } from "../data/link.js";
import { names, siteKey } from "../data/report.js";
import {
  breakable,
  button,
  div,
  el,
  fill,
  keepingFocus,
  mono,
  note,
  searchBox,
  searchTest,
  section,
  span,
  swatch,
} from "./dom.js";
import { sourceButton } from "./excerpt.js";
import { counted, showCount, showShare, showSite, showTime, showWhere } from "./format.js";

const PAGE_ROWS = 15;
const MORE_ROWS = 500;

/** Each table's settings are kept by its id, so that they outlast a change of range. `sort` is
 * the title of the column that the user chose.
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
    cell: (row) => [
      mono(place(row).function.name),
      " ",
      span("soft", breakable(showWhere(place(row)))),
    ],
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
  if (typeof value === "string") return code ? mono(value) : breakable(value);
  const text = Number.isNaN(value) ? "–" : format(value);
  if (shareOf === undefined) return text;
  const bar = swatch("work", `width:${100 * clamp(value / shareOf || 0, 0, 1)}%`);
  return [text, span("share", showShare(value / shareOf)), span("meter", bar)];
}

/** Returns a row of the table, and the row below it that can show its source.
 * @template Row @param {Column<Row>[]} columns @param {Row} row
 * @param {{opened?: boolean, linked: boolean, annotate?: Annotate}} how */
function tableRow(columns, row, { opened, linked, annotate }) {
  const source = el("td", { colspan: columns.length });
  const cells = columns.map((column) => {
    const [value, content] = [cellValue(column, row), cellContent(column, row)];
    const place = column.place?.(row);
    const classes = column.wide ? "wide" : typeof value === "number" && "figure";
    return el(
      "td",
      { class: classes, "data-title": column.title, "data-value": value },
      place?.file && place.line ? sourceButton(place, content, source, annotate) : content,
    );
  });
  const main = el("tr", { class: linked && "linked" }, cells);
  if (opened) /** @type {HTMLElement?} */ (main.querySelector(".opener"))?.click();
  return [main, el("tr", { class: "source" }, source)];
}

/** Returns the rows whose first site is the one that a link leads to.
 * @template Row @param {Row[]} rows @param {Column<Row>[]} columns */
function linkedRows(rows, columns) {
  const number = Number(linkTarget("site"));
  const placeOf = columns.find((column) => column.place)?.place;
  if (!number || !names.place[number] || !placeOf) return new Set();
  const key = siteKey(names.place[number]);
  return new Set(rows.filter((row) => siteKey(placeOf(row)) === key));
}

/** Gives a table the first of the layouts in style.css in which no column is cut off.
 * @param {HTMLElement} table */
function fitTable(table) {
  for (const layout of ["", "tight", "stacked"]) {
    table.className = layout;
    if (table.offsetWidth <= (table.parentElement?.clientWidth ?? 0)) return;
  }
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

export function emptyNote() {
  return note(
    choseAll() ? "Nothing was recorded." : "Nothing was recorded in this part of the run.",
  );
}

/** @template Row @param {string} label @param {TableSpec<Row>} spec */
export function dataTable(label, spec) {
  const { id, page = PAGE_ROWS, dropped = 0, annotate } = spec;
  if (!spec.rows.length) return spec.empty ? note(spec.empty) : emptyNote();
  const settings = tableSettings.get(id) ?? { reversed: false, search: "" };
  tableSettings.set(id, settings);
  const columns = spec.columns.filter((column) => column !== false);
  const textual = columns.filter((column) => typeof cellValue(column, spec.rows[0]) === "string");
  const table = el("table", { id, "aria-label": label });
  const status = div("status");
  const linked = linkedRows(spec.rows, columns);
  let limit = page;
  if (linked.size) settings.search = "";
  if (!columns.some((column) => column.title === settings.sort))
    Object.assign(settings, { sort: undefined, reversed: false });
  const sortedBy = () => columns.find((column) => column.title === (settings.sort ?? spec.sort));

  const headings = () =>
    columns.map((column, index) => {
      const { title, hint, wide, shareOf } = column;
      const [sorted, figure] = [sortedBy() === column, !textual.includes(column)];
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
    const wanted = searchTest(settings);
    /** @param {Row} row */
    const matches = (row) => textual.some((column) => wanted?.(String(cellValue(column, row))));
    let rows = wanted ? spec.rows.filter(matches) : spec.rows;
    const by = sortedBy();
    if (by) rows = sortedRows(rows, by, settings.reversed);
    const shown = rows.filter((row, i) => i < limit || linked.has(row));
    const open = shown.find((row) => linked.has(row)) ?? (spec.opened && shown[0]);
    const body = shown.flatMap((row) =>
      tableRow(columns, row, { opened: row === open, linked: linked.has(row), annotate }),
    );
    fill(table, el("thead", {}, el("tr", {}, headings())), el("tbody", {}, body));
    if (table.isConnected) fitTable(table);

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
  // This has the table's room as its width, and no height that a layout could change.
  const ruler = div("");
  new ResizeObserver(() => fitTable(table)).observe(ruler);
  return div("table", hasFilter && filter, ruler, table, status);
}

/** Makes a section that holds one table, and any notes below it.
 * @template Row @param {TableSpec<Row> & {title: string, about?: string, notes?: Child[]}} spec */
export function tableSection(spec) {
  return section(spec.title, spec.about ?? "", dataTable(spec.title, spec), spec.notes);
}
