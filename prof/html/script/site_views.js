/** The views of the heap, I/O and floating-point exceptions: their sites, and files. */
import { addressOf, isChosen } from "./choice.js";
import { peakNote } from "./code_view.js";
import { groupBy, mergeRows, report, sumOf } from "./data.js";
import { el, note, section } from "./dom.js";
import { heapPeaks, maskOf, metricNamed, metricTotal, siteKey } from "./figures.js";
import {
  capital,
  formatOf,
  metricTitle,
  showBytes,
  showCount,
  showKind,
  showTime,
} from "./format.js";
import { dataTable, figureColumn, nameColumn, siteColumn } from "./table.js";

/** An experiment's totals, each a link to its flame graph. @param {string} experiment */
function metricTiles(experiment) {
  const tiles = report.metrics
    .filter((metric) => metric.experiment === experiment)
    .map((metric) => {
      const value =
        metric.name === "peak"
          ? sumOf(heapPeaks(), (peak) => peak.bytes)
          : metricTotal(metric).value;
      return el(
        "a",
        {
          id: `total-${metric.name}`,
          "data-value": value,
          href: addressOf({ view: "code", metric: metric.name }),
        },
        el("b", {}, formatOf(metric)(value)),
        capital(metricTitle(metric)),
      );
    });
  return section(
    "Totals",
    `${report.run.processes.length > 1 ? "Summed over the processes. " : ""}Each leads to its flame graph.`,
    el("div", { class: "tiles" }, tiles),
  );
}

/** @param {string} name */
function totalNamed(name) {
  return metricTotal(/** @type {Metric} */ (metricNamed(name))).value;
}

export function heapView() {
  const peak = /** @type {Metric} */ (metricNamed("peak"));
  const live = groupBy(mergeRows(peak.lines, maskOf(peak)), (row) => siteKey("", row.place));
  const sums = groupBy(mergeRows(report.sheets.heap_sites, isChosen), (row) =>
    siteKey("", row.place),
  );
  const rows = [...new Set([...sums.keys(), ...live.keys()])].map((key) => {
    const lines = live.get(key) ?? [];
    const site = sums.get(key)?.[0] ?? {
      place: lines[0].place,
      allocated: 0,
      allocations: 0,
      freed: 0,
      leaked: 0,
    };
    return { ...site, peak: sumOf(lines, (row) => row.value) };
  });
  const table = dataTable({
    id: "heap-sites",
    label: "allocation sites",
    rows,
    columns: [
      siteColumn("Site", (row) => row.place),
      figureColumn("Allocated", (row) => row.allocated, showBytes, {
        shareOf: totalNamed("allocated"),
      }),
      figureColumn("Allocations", (row) => row.allocations, showCount),
      figureColumn("At the peak", (row) => row.peak, showBytes, {
        hint: "live at each process's highest point",
      }),
      figureColumn("Growth", (row) => row.allocated - row.freed, showBytes, {
        hint: "allocated less freed",
      }),
      figureColumn("Leaked", (row) => row.leaked, showBytes, {
        hint: "allocated here, and never freed",
      }),
    ],
    sort: "Allocated",
    dropped: report.sheets.heap_sites.dropped,
  });
  const unended = report.processes.some((process) => process.ended !== "exit");
  return [
    metricTiles("heap"),
    section(
      "Allocation sites",
      "",
      table,
      peakNote(),
      unended && note("Some processes did not exit, so what they still held may be no leak."),
    ),
  ];
}

export function ioView() {
  const { io_files: files, io_sites: sites } = report.sheets;
  /** @type {Column<IoCounts>[]} */
  const figures = [
    figureColumn("Time", (row) => row.seconds, showTime, { shareOf: totalNamed("io_time") }),
    figureColumn("Calls", (row) => row.calls, showCount),
    figureColumn("Read", (row) => row.read, showBytes),
    figureColumn("Written", (row) => row.written, showBytes),
    figureColumn("Mean", (row) => (row.read + row.written) / row.transfers, showBytes, {
      hint: "of a read or write",
    }),
    figureColumn("Small", (row) => row.small, showCount, { hint: "transfers under 4096 bytes" }),
  ];
  return [
    metricTiles("io"),
    section(
      "Files",
      "",
      dataTable({
        id: "io-files",
        label: "files",
        rows: mergeRows(files, isChosen),
        columns: [{ ...nameColumn("File", (row) => row.path), wide: true }, ...figures],
        sort: "Time",
        dropped: files.dropped,
      }),
    ),
    section(
      "Sites",
      "",
      dataTable({
        id: "io-sites",
        label: "I/O sites",
        rows: mergeRows(sites, isChosen),
        columns: [siteColumn("Site", (row) => row.place), ...figures],
        sort: "Time",
        dropped: sites.dropped,
      }),
    ),
  ];
}

export function exceptionView() {
  const sites = mergeRows(report.sheets.fpe_sites, isChosen);
  const thinned = [...new Set(sites.filter((row) => row.pauses).map((row) => showKind(row.kind)))];
  const table = dataTable({
    id: "fpe-sites",
    label: "exception sites",
    rows: sites.filter((row) => row.count),
    columns: [
      { title: "Kind", value: (row) => showKind(row.kind) },
      siteColumn("Site", (row) => row.place),
      figureColumn("Count", (row) => row.count, showCount, { shareOf: totalNamed("exceptions") }),
      figureColumn("First", (row) => row.first, showTime, { hint: "since the run started" }),
    ],
    sort: "Count",
    dropped: report.sheets.fpe_sites.dropped,
  });
  const storm =
    thinned.length > 0 &&
    note(`A storm was thinned, so these kinds' counts are lower bounds: ${thinned.join(", ")}.`);
  return [metricTiles("fpe"), section("Exception sites", "", table, storm)];
}
