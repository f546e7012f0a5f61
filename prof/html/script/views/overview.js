/** The first view: findings, then time by phase and by rank. */
import { rankChart } from "../charts/rank_chart.js";
import { addressOf, isChosen } from "../data/choice.js";
import {
  efficiencyOf,
  insideMpi,
  mpiMembers,
  mpiTimes,
  outsideMpi,
  totalTimes,
} from "../data/figures.js";
import { chosenPhases } from "../data/phases.js";
import { maxOf, mergeRows, report, sumOf } from "../data/report.js";
import { el, note, section } from "../widgets/dom.js";
import { counted, showCount, showShare, showTime } from "../widgets/format.js";
import { dataTable, figureColumn } from "../widgets/table.js";
import { timeBar, timeLegend, timeParts } from "../widgets/time_bar.js";
import { findingList } from "./findings.js";

const OVERVIEW_ROWS = 16;

/** @param {Times} times */
function barLength(times) {
  return sumOf(timeParts(times), (part) => part[1]);
}

function phaseSection() {
  const rows = chosenPhases();
  if (rows.length < 2) return null;
  const processes = maxOf(rows, (row) => row.rows.length);
  const full = maxOf(rows, (row) => barLength(row.total));
  const mpi = mpiMembers().size > 0;
  /** @type {(Column<typeof rows[0]> | false)[]} */
  const columns = [
    {
      title: "Phase",
      value: (row) => row.name,
      cell: ({ name, pick }) =>
        el(pick ? "a" : "span", { class: "label", href: pick ? addressOf(pick) : undefined }, name),
    },
    {
      title: "Time",
      wide: true,
      value: (row) => row.total.seconds,
      cell: (row) => timeBar(timeParts(row.total, row.waited), full),
    },
    figureColumn(
      processes > 1 ? "Mean" : "Total",
      (row) => row.total.seconds / processes,
      showTime,
    ),
    figureColumn(
      "Share",
      (row) => row.total.seconds / sumOf(rows, (other) => other.total.seconds),
      showShare,
    ),
    figureColumn("Intervals", (row) => maxOf(row.rows, (own) => own.intervals), showCount, {
      hint: "in the process that has most",
    }),
    mpi &&
      figureColumn("In MPI", (row) => row.total.mpi / row.total.recorded, showShare, {
        hint: "of the phase, starting and ending MPI included",
      }),
    mpi &&
      processes > 1 &&
      figureColumn("Load balance", (row) => efficiencyOf(row.rows).balance, showShare, {
        hint: "the mean time outside MPI over the longest",
      }),
  ];
  return section(
    "Time by phase",
    "A phase is the intervals that a caliper label opens. Pick one by its name.",
    dataTable({
      id: "phases",
      page: OVERVIEW_ROWS,
      sort: rows.length > OVERVIEW_ROWS ? "Share" : undefined,
      label: "phases",
      rows,
      columns: columns.filter((column) => column !== false),
    }),
  );
}

/** @param {Process} process */
function showEnding({ ended, status }) {
  return ended === "signal" || (ended === "exit" && status) ? `${ended} ${status}` : ended;
}

/** @param {TimesRow[]} times */
function rankSection(times) {
  const waits = new Map(
    report.timeline &&
      mergeRows(report.timeline.wait_ranks, isChosen).map((row) => [row.process, row]),
  );
  const rows = times.map((row) => ({
    waited: 0,
    caused: 0,
    on_path: 0,
    ...waits.get(row.process),
    ...row,
  }));
  const full = maxOf(rows, barLength);
  const mpi = mpiMembers().size > 0;
  const traced = Boolean(report.timeline);
  const noun = rows.some((row) => row.process.rank !== null) ? "Rank" : "Process";
  /** @type {(Column<typeof rows[0]> | false)[]} */
  const columns = [
    { title: noun, value: (row) => row.process.name },
    {
      title: "Time",
      wide: true,
      value: (row) => row.seconds,
      cell: (row) => timeBar(timeParts(row, row.waited), full),
    },
    figureColumn("Total", (row) => row.seconds, showTime),
    mpi && figureColumn("Outside MPI", outsideMpi, showTime),
    mpi && figureColumn("In MPI", insideMpi, showTime, { hint: "without starting and ending it" }),
    traced && figureColumn("Waited", (row) => row.waited, showTime),
    traced &&
      figureColumn("Caused", (row) => row.caused, showTime, {
        hint: "how long others waited for it",
      }),
    traced &&
      figureColumn("On path", (row) => row.on_path, showTime, {
        hint: "its time on the critical path",
      }),
    rows.some((row) => row.process.host !== rows[0].process.host) && {
      title: "Host",
      value: (row) => row.process.host,
    },
    rows.some((row) => showEnding(row.process) !== "exit") && {
      title: "Ended",
      value: (row) => showEnding(row.process),
    },
  ];
  const many = rows.length > OVERVIEW_ROWS;
  return section(
    `Time by ${noun.toLowerCase()}`,
    "",
    many && rankChart(rows),
    dataTable({
      id: "ranks",
      label: "ranks",
      rows,
      columns: columns.filter((column) => column !== false),
      page: many ? 8 : OVERVIEW_ROWS,
      sort: many ? (mpi ? "Outside MPI" : "Total") : undefined,
    }),
  );
}

/** These figures follow any range, also one that has no findings. */
function mpiTiles() {
  const rows = mpiTimes();
  if (!rows.length) return null;
  const total = totalTimes(rows);
  const inside = insideMpi(total);
  const { parallel, balance, communication } = efficiencyOf(rows);
  /** @type {[id: string, title: string, value: number][]} */
  const figures = [
    ["share", "of the time in MPI", inside && inside / (inside + outsideMpi(total))],
    ["parallel", "parallel efficiency", parallel],
    ["load_balance", "load balance", balance],
    ["communication", "communication efficiency", communication],
  ];
  const tiles = figures
    .slice(0, rows.length > 1 ? figures.length : 1)
    .map(([id, title, value]) =>
      el("span", { id: `mpi-${id}`, "data-value": value }, el("b", {}, showShare(value)), title),
    );
  return el("div", { class: "tiles" }, tiles);
}

function warningBox() {
  const { warnings } = report;
  if (!warnings.length) return null;
  return el(
    "details",
    { id: "warnings", open: warnings.length <= 4 },
    el("summary", {}, counted(warnings.length, "warning")),
    el(
      "ul",
      {},
      warnings.map((text) => el("li", {}, text)),
    ),
  );
}

export function overviewView() {
  const times = mergeRows(report.times, isChosen);
  if (!times.length) return [warningBox(), note("No interval of this range has that label.")];
  return [
    warningBox(),
    section("Findings", "", findingList()),
    mpiTiles(),
    timeLegend(totalTimes(times)),
    phaseSection(),
    rankSection(times),
  ];
}
