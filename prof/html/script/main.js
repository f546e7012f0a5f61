/** Starts the page, and shows the chosen view. */
import { repaint } from "./charts/canvas.js";
import { addressOf, choice, readChoice } from "./data/choice.js";
import { scrollToTarget } from "./data/link.js";
import { loadReport, names, report } from "./data/report.js";
import { hasMpi } from "./data/times.js";
import { codeView } from "./views/code.js";
import { experimentView } from "./views/experiment.js";
import { hangView } from "./views/hang.js";
import { mpiView } from "./views/mpi.js";
import { overviewView } from "./views/overview.js";
import { timelineView } from "./views/timeline.js";
import { button, byId, el, fill, keepingFocus, mono, note, span } from "./widgets/dom.js";
import { counted } from "./widgets/format.js";
import { hideTip } from "./widgets/input.js";
import { rangePicker } from "./widgets/range_picker.js";

function availableViews() {
  const { stuck, timeline, metrics, experiments } = report;
  const views = [
    { name: "overview", title: "Overview", make: overviewView },
    stuck && { name: "hang", title: "Hang", make: () => hangView(stuck) },
    timeline && { name: "timeline", title: "Timeline", make: () => timelineView(timeline) },
    hasMpi() && { name: "mpi", title: "MPI", make: mpiView },
    metrics.length > 0 && { name: "code", title: "Code", make: codeView },
    ...experiments.map(
      (own) => own.lists.length > 0 && { ...own, make: () => experimentView(own) },
    ),
  ];
  return views.filter((view) => !!view);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const THEME_KEY = "ssrt-theme";

/** Runs an action on the browser's storage, which the user or a mail program may have forbidden.
 * @template Result @param {(storage: Storage) => Result} action */
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  byId("theme").textContent = dark ? "Light" : "Dark";
  repaint();
}

function restoreTheme() {
  const stored = withStorage((storage) => storage.getItem(THEME_KEY));
  setTheme(stored ? stored === "dark" : prefersDark.matches);
}

/** Switching back to the system's theme makes the page follow the system again. */
function switchTheme() {
  const dark = !document.documentElement.classList.contains("dark");
  setTheme(dark);
  if (dark === prefersDark.matches) withStorage((storage) => storage.removeItem(THEME_KEY));
  else withStorage((storage) => storage.setItem(THEME_KEY, dark ? "dark" : "light"));
}

function showHeading() {
  const { run } = report;
  const processes = run.processes.map((number) => names.process[number]);
  const ranks = processes.filter((process) => process.rank !== null).length;
  const hosts = new Set(processes.map((process) => process.host)).size;
  const size = ranks ? counted(ranks, "rank") : counted(processes.length, "process", "processes");
  const started = new Date(run.started * 1000);
  const facts = [
    run.experiments.replaceAll("+", " + "),
    hosts > 1 ? `${size} on ${counted(hosts, "host")}` : size,
    ...report.experiments.flatMap((experiment) => experiment.detail || []),
    started.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
  ];
  const origin = `Made by ssrt ${run.version}. ${hosts === 1 ? `Ran on ${processes[0].host}: ` : ""}`;
  const overhead =
    run.overhead === null
      ? "The program ran on an emulator, so its times are not its own."
      : `Measuring cost an estimated ${(100 * run.overhead).toFixed(2)}% of the time (${run.overhead_basis}).`;
  const theme = button("theme", "", switchTheme);
  document.title = `${run.program}: ssrt report`;
  fill(byId("heading"), el("h1", {}, run.program), el("p", {}, facts.join(" · ")), theme);
  fill(byId("footer"), el("p", {}, origin, mono(run.command)), el("p", {}, overhead));
  restoreTheme();
}

function showChoice() {
  const before = choice.view;
  readChoice();
  const views = availableViews();
  const shown = views.find((view) => view.name === choice.view) ?? views[0];
  choice.view = shown.name;
  const tabs = views.map(({ name, title }) => {
    const href = addressOf({ view: name });
    return el(
      "a",
      { id: `tab-${name}`, href, "aria-current": name === shown.name && "page" },
      title,
    );
  });
  const warnings = counted(report.warnings.length, "warning");
  if (report.warnings.length && shown !== views[0])
    tabs.push(el("a", { class: "warns", href: addressOf({ view: "overview" }) }, warnings));
  const windowed = report.run.windowed > 0 && "-time cuts the timeline and the waits only";
  hideTip();
  keepingFocus(() => {
    fill(byId("picker"), rangePicker());
    fill(byId("tabs"), tabs, windowed && span("soft", windowed));
    fill(byId("view"), shown.make());
  });
  if (before && before !== choice.view) scrollTo(0, 0);
  repaint();
  scrollToTarget();
  byId("view").dataset.address = location.hash;
}

try {
  await loadReport(byId("data").textContent ?? "");
  byId("data").remove();
  showHeading();
  showChoice();
  addEventListener("hashchange", showChoice);
  addEventListener("resize", repaint);
  prefersDark.addEventListener("change", restoreTheme);
} catch (error) {
  const hint =
    "The file may be damaged, or the browser older than Chrome 103, Firefox 113 or Safari 16.4.";
  fill(byId("view"), note(`This report cannot be shown (${error}). ${hint}`));
  throw error;
} finally {
  byId("view").removeAttribute("aria-busy");
}
