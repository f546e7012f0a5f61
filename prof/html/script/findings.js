/** The findings in plain sentences, for the chosen part of the run. */
import { addressOf, choseAll, isChosen } from "./choice.js";
import { heaviest, mergeRows, names, report, sumOf } from "./data.js";
import { el, mono } from "./dom.js";
import {
  efficiencyOf,
  heapPeaks,
  imbalanceOf,
  insideMpi,
  metricNamed,
  metricTotal,
  mpiMembers,
  outsideMpi,
  siteKey,
  totalTimes,
  waitSites,
} from "./figures.js";
import {
  capital,
  counted,
  formatOf,
  metricTitle,
  showBytes,
  showCount,
  showShare,
  showSite,
  showTime,
  showWhere,
} from "./format.js";

/** From which share a wait, or a function that a late rank was in, is mentioned. */
const WAIT_SHARE = 0.1;
const LATE_FUNCTION_SHARE = 0.15;
const PIECEMEAL_TRANSFERS = 100;

/**
 * @param {string} id
 * @param {Partial<Choice> | null} more where to read on
 * @param {string} lead
 * @param {(Child | Child[])[]} rest
 */
function finding(id, more, lead, ...rest) {
  const link =
    more && el("a", { href: addressOf(more), "aria-label": `Details: ${lead}` }, "Details");
  return el("li", { id: `finding-${id}` }, el("strong", {}, lead), " ", ...rest, " ", link);
}

/** @param {string} call @param {Place} place */
function callAt(call, place) {
  return [
    mono(call),
    ...(place.line ? [" at ", mono(showWhere(place))] : [" in ", mono(place.function.name)]),
  ];
}

function hangFindings() {
  const first = report.stuck?.findings[0];
  if (!first) return [];
  const running = report.processes.some((process) => process.ended === "running");
  const lead = running ? "The job is still running." : "The job did not run to its end.";
  return [finding("hang", { view: "hang" }, lead, first.text)];
}

/** @param {TimesRow[]} members */
function mpiFindings(members) {
  const total = totalTimes(members);
  const [inside, whole] = [insideMpi(total), insideMpi(total) + outsideMpi(total)];
  const mean = (/** @type {number} */ seconds) => showTime(seconds / members.length);
  const sites = mergeRows(report.sheets.sites, isChosen).filter((site) => !site.startup);
  const top = heaviest(sites, (site) => site.seconds).at(0);
  const share = finding(
    "mpi",
    { view: "mpi" },
    `MPI takes ${showShare(inside && inside / whole)} of the time:`,
    `${mean(inside)} of ${mean(whole)}${members.length > 1 ? " on the mean rank" : ""}.`,
    top &&
      inside > 0 && [
        ` ${showShare(top.seconds / inside)} of that is in `,
        ...callAt(top.call, top.place),
        ".",
      ],
    total.startup > 0 && ` Starting and ending MPI took another ${mean(total.startup)}.`,
    report.run.several_threads > 0 &&
      " Several threads called MPI; their times are summed, so the share is too high where they overlap.",
  );
  const { parallel, balance, communication } = efficiencyOf(members);
  const uneven = imbalanceOf(members);
  return [
    share,
    uneven &&
      finding(
        "imbalance",
        null,
        "The load is uneven:",
        `${uneven.outside.most.name} works ${showTime(uneven.outside.max)} outside MPI, and ` +
          `${uneven.outside.least.name} only ${showTime(uneven.outside.min)}.`,
        uneven.site && [
          " The waiting shows most in ",
          ...callAt(uneven.site.call, uneven.site.place),
          ".",
        ],
        ` An even load could save up to ${(100 * uneven.fraction).toFixed(0)}% of the time.`,
      ),
    members.length > 1 &&
      Number.isFinite(balance * parallel) &&
      finding(
        "efficiency",
        null,
        `Parallel efficiency is ${showShare(parallel)}:`,
        `load balance ${showShare(balance)} times communication efficiency ${showShare(communication)}.`,
      ),
  ];
}

/** Samples are matched with waits for the whole trace only. @param {CauseRow} wait */
function meanwhile(wait) {
  const { timeline } = report;
  if (!timeline || !choseAll()) return [];
  const late = timeline.late.filter(({ process, site, share }) => {
    const { call, place } = timeline.sites[site];
    const same =
      siteKey(names.text[call], names.place[place]) === siteKey(wait.cause_call, wait.cause_place);
    return same && names.process[process] === wait.cause && share >= LATE_FUNCTION_SHARE;
  });
  return late
    .slice(0, 3)
    .flatMap((row, i) => [
      i ? ", " : "; meanwhile it was in ",
      mono(names.function[row.function].name),
      ` (${(100 * row.share).toFixed(0)}%)`,
    ]);
}

/** @param {WaitRow} wait @param {CauseRow | undefined} main */
function causeWords(wait, main) {
  if (!main || main.seconds < WAIT_SHARE * wait.seconds) return [", and no one cause stands out"];
  const itself = main.cause_place === wait.place && main.cause_call === wait.call;
  return [
    `, ${showShare(main.seconds / wait.seconds)} of it for ${main.cause.name}, which was late to `,
    ...(itself ? ["it"] : callAt(main.cause_call, main.cause_place)),
    ...(main.indirect > main.seconds / 2
      ? [" because it was itself held up in MPI"]
      : meanwhile(main)),
  ];
}

/** Waits that only pass on another come second, as in the text report. */
function waitFindings() {
  const sites = heaviest(waitSites(), (site) => site.seconds - site.indirect);
  const leading = sites.slice(0, 2).filter((site) => site.seconds >= WAIT_SHARE * sites[0].seconds);
  return leading.map((wait, i) =>
    finding(
      `wait-${i}`,
      { view: "timeline" },
      `The ranks together waited ${showTime(wait.seconds)}`,
      ["in ", ...callAt(wait.call, wait.place)],
      causeWords(wait, wait.main),
      ".",
    ),
  );
}

function sampleFindings() {
  const metric = metricNamed("samples");
  if (!metric) return [];
  const total = metricTotal(metric);
  const [top, ...next] = heaviest(mergeRows(metric.functions, isChosen), (row) => row.exclusive);
  if (!top) return [finding("samples", null, "No sample fell in this part of the run.")];
  const others = next.slice(0, 2).filter((row) => row.exclusive >= top.exclusive / 10);
  return [
    finding(
      "samples",
      { view: "code", metric: "samples" },
      `${showShare(top.exclusive / total.value)} of the ${metricTitle(metric)}`,
      ["is in ", mono(top.function.name)],
      others.flatMap((row) => [
        `, ${showShare(row.exclusive / total.value)} in `,
        mono(row.function.name),
      ]),
      ` (${counted(total.count, "sample")}, ${formatOf(metric)(total.value)} in all).`,
    ),
  ];
}

function heapFindings() {
  const [allocated, leaked] = [metricNamed("allocated"), metricNamed("leaked")];
  if (!allocated || !leaked) return [];
  const [all, lost] = [metricTotal(allocated), metricTotal(leaked)];
  const peaks = heaviest(heapPeaks(), (peak) => peak.bytes);
  const top = heaviest(mergeRows(report.sheets.heap_sites, isChosen), (row) => row.leaked).at(0);
  return [
    finding(
      "heap",
      { view: "heap" },
      `The heap peaked at ${showBytes(peaks.at(0)?.bytes ?? 0)}${peaks.length > 1 ? ` in ${peaks[0].process.name}` : ""}.`,
      `In all, ${showBytes(all.value)} was allocated in ${counted(all.count, "block")}.`,
      top &&
        lost.value > 0 && [
          ` Of that, ${showBytes(lost.value)} was never freed, ${showShare(top.leaked / lost.value)} of it from `,
          mono(showSite(top.place)),
          ".",
        ],
    ),
  ];
}

function ioFindings() {
  const metric = metricNamed("io_time");
  if (!metric) return [];
  const total = metricTotal(metric);
  const file = heaviest(mergeRows(report.sheets.io_files, isChosen), (row) => row.seconds).at(0);
  const small = heaviest(mergeRows(report.sheets.io_sites, isChosen), (row) => row.seconds).find(
    (row) => row.small >= PIECEMEAL_TRANSFERS && row.small >= Math.floor(row.transfers / 2),
  );
  return [
    finding(
      "io",
      { view: "io" },
      `I/O takes ${showTime(total.value)}`,
      `in ${counted(total.count, "call")}`,
      file && [`, ${showShare(file.seconds / total.value)} of it on `, mono(file.path)],
      ".",
      small && [
        " ",
        mono(showSite(small.place)),
        ` made ${showCount(small.small)} small transfers; fewer and larger ones would cost less.`,
      ],
    ),
  ];
}

function exceptionFindings() {
  if (!metricNamed("exceptions")) return [];
  const sites = mergeRows(report.sheets.fpe_sites, isChosen);
  const invalid = sites.filter((row) => row.kind === "invalid" && row.count);
  const first = heaviest(invalid, (row) => -row.first).at(0);
  const count = counted(
    sumOf(sites, (row) => row.count),
    "floating-point exception",
  );
  return [
    finding(
      "fpe",
      { view: "fpe" },
      capital(`${sites.some((row) => row.pauses) ? "at least " : ""}${count} occurred.`),
      first
        ? [
            "The first NaN or other invalid result came from ",
            mono(showSite(first.place)),
            `, ${showTime(first.first)} into the run.`,
          ]
        : "No operation made a NaN.",
    ),
  ];
}

/** @param {TimesRow[]} times */
export function findingList(times) {
  const members = mpiMembers(times);
  const idle = report.run.experiments.includes("mpi") && !report.run.members.length;
  return el(
    "ul",
    { class: "findings" },
    hangFindings(),
    members.length ? mpiFindings(members) : idle && finding("mpi", null, "No process called MPI."),
    waitFindings(),
    sampleFindings(),
    heapFindings(),
    ioFindings(),
    exceptionFindings(),
  );
}
