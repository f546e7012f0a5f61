/** Starts the page, and shows the chosen view. */
import { paintAll } from "./charts/canvas.js";
import { addressOf, choice, readChoice } from "./data/choice.js";
import { mpiMembers } from "./data/figures.js";
import { loadReport, names, report } from "./data/report.js";
import { codeView } from "./views/code.js";
import { experimentView } from "./views/experiment.js";
import { hangView } from "./views/hang.js";
import { mpiView } from "./views/mpi.js";
import { overviewView } from "./views/overview.js";
import { timelineView } from "./views/timeline.js";
import { button, byId, el, fill, hideTip, keepingFocus, mono, note } from "./widgets/dom.js";
import { counted } from "./widgets/format.js";
import { rangePicker } from "./widgets/range_picker.js";

function availableViews() {
  return [
    { name: "overview", title: "Overview", make: overviewView, has: true },
    { name: "hang", title: "Hang", make: hangView, has: report.stuck },
    { name: "timeline", title: "Timeline", make: timelineView, has: report.timeline },
    { name: "mpi", title: "MPI", make: mpiView, has: mpiMembers().size },
    { name: "code", title: "Code", make: codeView, has: report.metrics.length },
    ...report.experiments.map((experiment) => ({
      name: experiment.name,
      title: experiment.title,
      make: () => experimentView(experiment),
      has: experiment.lists.length,
    })),
  ].filter((view) => view.has);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  paintAll();
}

function showHeading() {
  const { run } = report;
  const processes = run.processes.map((number) => names.process[number]);
  const ranks = processes.filter((process) => process.rank !== null).length;
  const hosts = new Set(processes.map((process) => process.host));
  const facts = [
    run.experiments.replaceAll("+", " + "),
    (ranks ? counted(ranks, "rank") : counted(processes.length, "process", "processes")) +
      (hosts.size > 1 ? ` on ${counted(hosts.size, "host")}` : ""),
    ...report.experiments.map((experiment) => experiment.detail),
    new Date(run.started * 1000).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "short",
    }),
  ];
  const origin = `Made by ssrt ${run.version}. ${hosts.size === 1 ? `Ran on ${processes[0].host}: ` : ""}`;
  const overhead = `Measuring cost an estimated ${(100 * (run.overhead ?? 0)).toFixed(2)}% of the time.`;
  const toggle = () => setTheme(document.documentElement.dataset.theme !== "dark");
  document.title = `${run.program}: ssrt report`;
  fill(
    byId("heading"),
    el("h1", {}, run.program),
    el("p", {}, facts.filter(Boolean).join(" · ")),
    button("theme", "", toggle),
  );
  document.body.append(
    el("footer", {}, el("p", {}, origin, mono(run.command)), el("p", {}, overhead)),
  );
  setTheme(prefersDark.matches);
}

function showChoice() {
  const before = choice.view;
  readChoice();
  const views = availableViews();
  const shown = views.find((view) => view.name === choice.view) ?? views[0];
  choice.view = shown.name;
  const tabs = views.map(({ name, title }) =>
    el(
      "a",
      {
        id: `tab-${name}`,
        href: addressOf({ view: name }),
        "aria-current": name === shown.name && "page",
      },
      title,
    ),
  );
  const warns = report.warnings.length > 0 && shown !== views[0];
  hideTip();
  keepingFocus(() => {
    fill(byId("picker"), rangePicker());
    fill(
      byId("tabs"),
      tabs,
      warns &&
        el(
          "a",
          { class: "warns", href: addressOf({ view: "overview" }) },
          counted(report.warnings.length, "warning"),
        ),
      report.run.windowed > 0 &&
        el("span", { class: "soft" }, "-time cuts the timeline and the waits only"),
    );
    fill(byId("view"), shown.make());
  });
  if (before && before !== choice.view) scrollTo(0, 0);
  paintAll();
  byId("view").dataset.address = location.hash;
}

try {
  await loadReport(byId("data").textContent ?? "");
  byId("data").remove();
  showHeading();
  showChoice();
  addEventListener("hashchange", showChoice);
  addEventListener("resize", paintAll);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
} catch (error) {
  const hint =
    "The file may be damaged, or the browser older than Chrome 103, Firefox 113 or Safari 16.4.";
  fill(byId("view"), note(`This report cannot be shown (${error}). ${hint}`));
  throw error;
} finally {
  byId("view").removeAttribute("aria-busy");
}
