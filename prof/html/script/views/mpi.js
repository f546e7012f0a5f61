/** The MPI view: call sites, calls, who talks to whom, and message sizes. */
import { showRanks, trafficMatrix } from "../charts/matrix.js";
import { choseAll, isChosen } from "../data/choice.js";
import { insideMpi, mpiTimes, siteKey } from "../data/figures.js";
import { experimentNamed, groupBy, mergeRows, names, sumOf } from "../data/report.js";
import { el, note, section } from "../widgets/dom.js";
import { capital, showBytes, showCount, showTime } from "../widgets/format.js";
import { dataTable, figureColumn, nameColumn, siteColumn } from "../widgets/table.js";

function mpiTables() {
  return /** @type {MpiTables} */ (experimentNamed("mpi")?.tables);
}

/** @param {TimesRow[]} members at least one @param {(row: TimesRow) => number} value @returns {Spread} */
function spreadOf(members, value) {
  const least = members.reduce((best, row) => (value(row) < value(best) ? row : best));
  const most = members.reduce((best, row) => (value(row) > value(best) ? row : best));
  return { min: value(least), max: value(most), least: least.process, most: most.process };
}

/**
 * The call sites. In a part of a very large run, only the costliest have a spread.
 * @param {TimesRow[]} members
 * @returns {(SiteRow & {spread?: Spread})[]}
 */
function mpiSites(members) {
  const { sites, site_ranks: ranks } = mpiTables();
  const perSite = groupBy(mergeRows(ranks, isChosen), (row) => siteKey(row.call, row.site));
  return mergeRows(sites, isChosen).map((row) => {
    const own = perSite.get(siteKey(row.call, row.site));
    const seconds = new Map(own?.map((part) => [part.process, part.seconds]));
    if (own && members.length)
      return { ...row, spread: spreadOf(members, ({ process }) => seconds.get(process) ?? 0) };
    if (!choseAll() || !sites.spreads) return row;
    const [min, max, least, most] = sites.spreads[row.index];
    return { ...row, spread: { min, max, least: names.process[least], most: names.process[most] } };
  });
}

/** @param {number} total @returns {Column<CallRow>[]} */
function callFigures(total) {
  return [
    figureColumn("Time", (row) => row.seconds, showTime, {
      shareOf: total,
      hint: "summed over the ranks, and its share of the time in MPI",
    }),
    figureColumn("Calls", (row) => row.calls, showCount),
    figureColumn("Longest", (row) => row.max_seconds, showTime, { hint: "a single call" }),
    figureColumn("Sent", (row) => row.bytes_sent, showBytes),
    figureColumn("Received", (row) => row.bytes_received, showBytes),
  ];
}

/** @param {string} title @param {"min" | "max"} figure @param {"least" | "most"} who @returns {Column<{spread?: Spread}>} */
function spreadColumn(title, figure, who) {
  return {
    title,
    hint: `the time of the rank that spends ${who} here, and that rank`,
    value: ({ spread }) => spread?.[figure] ?? NaN,
    cell: ({ spread }) =>
      spread &&
      el(
        "span",
        {},
        showTime(spread[figure]),
        el("span", { class: "soft rank" }, `(${spread[who].rank ?? "–"})`),
      ),
  };
}

/** @param {TimesRow[]} members */
function callSections(members) {
  const total = sumOf(members, insideMpi);
  const sites = mpiSites(members).filter((site) => !site.startup);
  const calls = mergeRows(mpiTables().calls, isChosen);
  const startup = calls
    .filter((row) => row.startup)
    .map((row) => `${row.call} ${showTime(row.seconds)}`);
  const [time, count, , sent] = callFigures(total);
  const spreads =
    members.length > 1
      ? [spreadColumn("Min (rank)", "min", "least"), spreadColumn("Max (rank)", "max", "most")]
      : [];
  /** @type {Column<typeof sites[0]>[]} */
  const columns = [
    nameColumn("Call", (row) => row.call),
    siteColumn("Site", (row) => row.site),
    time,
    count,
    ...spreads,
    sent,
  ];
  return [
    section(
      "Call sites",
      "Times are summed over the ranks. Open a site for its source.",
      dataTable({
        id: "sites",
        label: "MPI call sites",
        rows: sites,
        columns,
        sort: "Time",
        page: 12,
        dropped: mpiTables().sites.dropped,
      }),
      spreads.length > 0 &&
        sites.some((site) => !site.spread) &&
        note(
          "Summarised: in a run this large, only the costliest sites keep their minimum and maximum for a range.",
        ),
    ),
    section(
      "Calls",
      "",
      dataTable({
        id: "calls",
        label: "MPI calls",
        rows: calls.filter((row) => !row.startup),
        columns: [{ ...nameColumn("Call", (row) => row.call), wide: true }, ...callFigures(total)],
        sort: "Time",
      }),
      startup.length > 0 &&
        note(`Starting and ending MPI is counted apart: ${startup.join(", ")}.`),
    ),
  ];
}

function trafficSection() {
  const rows = mergeRows(mpiTables().traffic, isChosen);
  const group = rows.at(0)?.group ?? 1;
  const pairs = dataTable({
    id: "peers",
    label: "pairs of ranks",
    rows,
    sort: "Sent",
    page: 12,
    columns: [
      { title: "Rank", value: (row) => showRanks(row.rank, group) },
      {
        title: "Peer",
        value: (row) => (row.partner < 0 ? "other" : showRanks(row.partner, group)),
      },
      figureColumn("Sent", (row) => row.bytes_sent, showBytes),
      figureColumn("Sends", (row) => row.messages_sent, showCount),
      figureColumn("Received", (row) => row.bytes_received, showBytes),
      figureColumn("Receives", (row) => row.messages_received, showCount),
    ],
  });
  return section(
    "Traffic between ranks",
    "Point-to-point and one-sided; collectives have no peer.",
    el(
      "div",
      { class: "beside" },
      rows.some((row) => row.partner >= 0) && trafficMatrix(rows),
      pairs,
    ),
    group > 1 &&
      note(`Summarised: ranks are taken in groups of ${group}, to keep this file small.`),
  );
}

/** Size classes are powers of two. @param {number} bytes */
function showPower(bytes) {
  const unit = Math.floor(Math.log2(bytes) / 10);
  return `${bytes / 1024 ** unit}\u00a0${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
}

function sizeSection() {
  const sizes = mergeRows(mpiTables().sizes, isChosen).sort((a, b) => a.min_bytes - b.min_bytes);
  const tables = [...groupBy(sizes, (row) => row.kind)]
    .sort(([a], [b]) => b.localeCompare(a))
    .map(([kind, rows]) =>
      dataTable({
        id: `sizes-${kind}`,
        label: `${kind} messages by size`,
        rows,
        page: 65,
        columns: [
          {
            title: capital(kind),
            wide: true,
            value: (row) => row.min_bytes,
            format: (least) =>
              least ? `${showPower(least)} to <\u00a0${showPower(2 * least)}` : "empty",
          },
          figureColumn("Messages", (row) => row.messages, showCount, {
            shareOf: sumOf(rows, (row) => row.messages),
          }),
          figureColumn("Volume", (row) => row.bytes, showBytes),
        ],
      }),
    );
  return tables.length > 0 && section("Message sizes", "", el("div", { class: "columns" }, tables));
}

export function mpiView() {
  const [sites, calls] = callSections(mpiTimes());
  return [sites, trafficSection(), sizeSection(), calls];
}
