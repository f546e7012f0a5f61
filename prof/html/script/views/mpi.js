/** The MPI view: call sites, the traffic between ranks, message sizes and calls. */
import { showRanks, trafficMatrix } from "../charts/matrix.js";
import { groupBy, maxBy, sumOf } from "../data/arrays.js";
import { choseAll, chosenRows } from "../data/choice.js";
import { experimentNamed, names, siteKey } from "../data/report.js";
import { mpiTimes } from "../data/times.js";
import { div, note, section, span } from "../widgets/dom.js";
import { capital, showBytes, showTime } from "../widgets/format.js";
import { dataTable, siteColumn, tableSection } from "../widgets/table.js";

/** Returns the call sites, each with the ranks that spend least and most time there. For a range
 * of a very large run, those are known only for the costliest sites.
 * @param {MpiTables} tables @param {TimesRow[]} members @returns {(SiteRow & Spread)[]} */
function mpiSites({ sites, site_ranks }, members) {
  const perSite = groupBy(chosenRows(site_ranks), (row) => siteKey(row.site, row.call));
  const rows = chosenRows(sites).filter((row) => !row.startup);
  return rows.map((row) => {
    const own = perSite.get(siteKey(row.site, row.call));
    if (own && members.length) {
      const seconds = new Map(own.map((part) => [part.process, part.seconds]));
      const time = (/** @type {Process} */ process) => seconds.get(process) ?? 0;
      const least = maxBy(members, ({ process }) => -time(process)).process;
      const most = maxBy(members, ({ process }) => time(process)).process;
      return { ...row, min: time(least), max: time(most), least, most };
    }
    if (!choseAll() || !sites.spreads) return { ...row, min: NaN, max: NaN };
    const [min, max, least, most] = sites.spreads[row.index];
    return { ...row, min, max, least: names.process[least], most: names.process[most] };
  });
}

/** @param {"min" | "max"} value @param {"least" | "most"} who
 * @returns {Column<SiteRow & Spread>} */
function spreadColumn(value, who) {
  return {
    title: `${capital(value)} (rank)`,
    hint: `the time of the rank that spends ${who} here, and that rank`,
    value,
    cell: (row) =>
      row[who] && [showTime(row[value]), span("soft rank", `(${row[who].rank ?? "–"})`)],
  };
}

/** Returns the section of call sites and that of calls. @param {MpiTables} tables */
function callSections(tables) {
  const members = mpiTimes();
  const [sites, calls] = [mpiSites(tables, members), chosenRows(tables.calls)];
  const shareOf = sumOf(members, (row) => row.mpi - row.startup);
  const startup = calls.flatMap((row) =>
    row.startup ? `${row.call} ${showTime(row.seconds)}` : [],
  );
  const hasLines = sites.some((row) => row.site.line) || !sites.length;
  const parallel = members.length > 1;
  const hint = "summed over the ranks, and its share of the time in MPI";
  /** @type {Column<CallRow>[]} */
  const [call, time, count, longest, sent, received] = [
    { title: "Call", value: "call", code: true },
    { title: "Time", value: "seconds", format: showTime, shareOf, hint },
    { title: "Calls", value: "calls" },
    { title: "Longest", value: "max_seconds", format: showTime, hint: "a single call" },
    { title: "Sent", value: "bytes_sent", format: showBytes },
    { title: "Received", value: "bytes_received", format: showBytes },
  ];
  const site = siteColumn("Site", (/** @type {SiteRow} */ row) => row.site);
  const spreads = parallel ? [spreadColumn("min", "least"), spreadColumn("max", "most")] : [];
  const summary =
    "Summarised: in a run this large, only the costliest sites keep their minimum and maximum for a range.";
  return [
    tableSection({
      title: "Call sites",
      about: `Times are summed over the ranks. ${hasLines ? "Open a site for its source." : "Compile with -g to get source lines."}`,
      id: "sites",
      rows: sites,
      columns: [call, site, time, count, ...spreads, sent],
      sort: "Time",
      page: 12,
      dropped: tables.sites.dropped,
      notes: [parallel && sites.some((row) => !row.most) && note(summary)],
    }),
    tableSection({
      title: "Calls",
      id: "calls",
      rows: calls.filter((row) => !row.startup),
      columns: [{ ...call, wide: true }, time, count, longest, sent, received],
      sort: "Time",
      notes: [
        startup.length > 0 &&
          note(`Starting and ending MPI is counted apart: ${startup.join(", ")}.`),
      ],
    }),
  ];
}

/** @param {PeerRow[]} rows */
function trafficSection(rows) {
  const group = rows.at(0)?.group ?? 1;
  const pairs = dataTable("Pairs of ranks", {
    id: "peers",
    rows,
    sort: "Sent",
    page: 12,
    columns: [
      { title: "Rank", value: (row) => showRanks(row.rank, group) },
      {
        title: "Peer",
        value: ({ partner }) => (partner < 0 ? "other" : showRanks(partner, group)),
      },
      { title: "Sent", value: "bytes_sent", format: showBytes },
      { title: "Sends", value: "messages_sent" },
      { title: "Received", value: "bytes_received", format: showBytes },
      { title: "Receives", value: "messages_received" },
    ],
  });
  return section(
    "Traffic between ranks",
    "Point-to-point and one-sided; collectives have no peer.",
    div("beside", rows.some((row) => row.partner >= 0) && trafficMatrix(rows), pairs),
    group > 1 &&
      note(`Summarised: ranks are taken in groups of ${group}, to keep this file small.`),
  );
}

/** A size class goes from a power of two up to the next. @param {number} least */
function showSizeClass(least) {
  const [from, to] = [least, 2 * least].map((bytes) => {
    const unit = Math.floor(Math.log2(bytes) / 10);
    return `${bytes / 1024 ** unit}\u00a0${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
  });
  return least > 1 ? `${from} to <\u00a0${to}` : least ? from : "empty";
}

/** @param {MpiTables} tables */
function sizeSection({ sizes }) {
  const all = chosenRows(sizes);
  all.sort((a, b) => b.kind.localeCompare(a.kind) || a.min_bytes - b.min_bytes);
  const tables = [...groupBy(all, (row) => row.kind)].map(([kind, rows]) =>
    dataTable(`${capital(kind)} messages by size`, {
      id: `sizes-${kind}`,
      rows,
      page: Infinity,
      columns: [
        { title: capital(kind), value: "min_bytes", format: showSizeClass, wide: true },
        { title: "Messages", value: "messages", shareOf: sumOf(rows, (row) => row.messages) },
        { title: "Volume", value: "bytes", format: showBytes },
      ],
    }),
  );
  return tables.length > 0 && section("Message sizes", "", div("columns", tables));
}

export function mpiView() {
  const tables = /** @type {MpiTables} */ (experimentNamed("mpi")?.tables);
  const [sites, calls] = callSections(tables);
  return [sites, trafficSection(chosenRows(tables.traffic)), sizeSection(tables), calls];
}
