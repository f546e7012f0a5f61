// The types of the page's script. The first part describes the data that prof/html/*.c write. There
// a text, function, place or process is its number in the list of its kind, and 0 stands for none.

interface Report {
  run: {
    version: string;
    program: string;
    command: string;
    experiments: string;
    started: number;
    overhead: number | null;
    overhead_basis: string;
    /** This and the next three tell how prof's options narrowed the report. */
    selected: number;
    ranks: string | null;
    windowed: number;
    metric: string | null;
    processes: number[];
  };
  /** These are the options that the report was made with, and the labels, quoted for a shell. */
  options: Texts<"from" | "to", "phase"> & { labels: string[]; others: string[] };
  warnings: string[];
  segments: {
    intervals: number;
    labels_merged: number;
    uneven: boolean;
    peaks_by_moment: boolean;
    labels: number[];
    marks: { number: number; kind: string; label: number }[];
  };
  times: Table<TimesRow>;
  series: { bin_seconds: number; processes: number; bins: Table<SeriesRow> };
  experiments: Experiment[];
  /** The first is the whole run's, and those of the phases follow. */
  summaries: Summary[];
  findings: Finding[];
  phase_findings: Finding[][];
  metrics: Metric[];
  timeline?: RawTimeline;
  stuck?: Stuck;
  sources: { path: number; problem: string | null; changed: number; lines: Partial<string[]> }[];
  processes: Process[];
  places: [func: number, file: number, line: number][];
  functions: [name: number, dso: number, file: number, line: number, callers: number][];
  texts: string[];
}

/** Each key has an item for every row, and each value an item for every cell. A cell is one row in
 * one segment: `segments` gives its segment, and the running sum of `row_steps` its row. */
interface Table<Row = unknown> {
  rows: number;
  dropped: number;
  keys: { name: string; type: "number" | keyof Names; items: number[] }[];
  values: { name: string; unit: string; merge: Merge; scale: number; items: number[] }[];
  segments: number[];
  row_steps: number[];
  /** These are each row's extremes among the processes, over the whole run. */
  spreads?: [min: number, max: number, least: number, most: number][];
  /** This is never set. It gives the type of a merged row, with its keys and values together. */
  row?: Row;
}

/** These are the sums of analysis/model/series.h. */
type SeriesRow = Numbers<"bin" | "seconds" | "cpu" | "memory" | "calls"> &
  Numbers<"mpi" | "mpi_basis" | "io" | "io_basis">;
type SeriesFigure = Texts<"title" | "colour"> &
  Record<"sum" | "basis", keyof SeriesRow> & { format: Format };

interface Experiment {
  name: string;
  title: string;
  detail: string | null;
  members: number[];
  tables: Record<string, Table<AnyRow>>;
  lists: List[];
}

/** Lists and their fields are as in analysis/layout/list.h. */
type List = Texts<"name" | "title" | "table", "weight" | "needs"> & { fields: Field[] };
type Field = Texts<"heading" | "column", "per" | "hint" | "metric"> & { share: boolean };
type Finding = Texts<"source" | "kind" | "text"> & { place: number };

interface Summary {
  seconds: number;
  verdict: string | null;
  account: (Texts<"kind" | "title"> & { share: number })[];
  findings: (Finding & Texts<"advice", "gain">)[];
  costliest: Finding[];
  notes: string[];
}

interface Metric extends Texts<"name" | "experiment" | "title" | "unit" | "events"> {
  /** The metric comes from the column `value` of the experiment named `source`. */
  source: string;
  value: string;
  /** For a peak, this names the experiment's table of each process's peaks. */
  peaks: string | null;
  description: string | null;
  stackless: boolean;
  /** Its stacks were derived from a call graph. */
  call_graph: boolean;
  sampled: boolean;
  total: Table<Numbers<"value" | "count">>;
  functions: Table<FunctionRow>;
  lines: Table<LineRow>;
  calls: Table<{ function: Func; callee: Func; inclusive: number }>;
  frames: Table<FrameRow>;
}

type MpiTables = {
  calls: Table<CallRow>;
  sites: Table<SiteRow>;
  site_ranks: Table<{ call: string; site: Place; process: Process; seconds: number }>;
  traffic: Table<PeerRow>;
  sizes: Table<Numbers<"min_bytes" | "messages" | "bytes"> & { kind: string }>;
};

interface RawTimeline
  extends Numbers<"start" | "end" | "lanes">, Numbers<"causes_cut" | "waiters_cut" | "late_cut"> {
  wait_sites: Table<WaitRow>;
  causes: Table<CauseRow>;
  waiters: Table<Texts<"kind" | "call"> & { place: Place; process: Process }>;
  /** These two are prof's lists for the whole report, the heaviest rows first. */
  late_functions: (LateRow & { function: number; asleep: number | null })[];
  late_regions: (LateRow & { region: number })[];
  /** The critical path's time, by the kind of stretch, by stretch, and by stretch and rank. */
  path_kinds: Table<{ inside: string; seconds: number }>;
  stretches: Table<StretchRow & Numbers<"index" | "longest" | "longest_start">>;
  stretch_ranks: Table<StretchRow & { process: Process }>;
  wait_kind_times: Table<{ kind: string; seconds: number }>;
  wait_ranks: Table<Numbers<"waited" | "caused" | "on_path"> & { process: Process }>;
  tracks: (Numbers<"process" | "thread" | "worker" | "start" | "end"> & {
    lane: number | null;
    /** From this time on, the thread was in a wait that it never left. */
    stuck_since?: number;
  })[];
  sites: Numbers<"call" | "place" | "startup">[];
  serialisation: number | null;
  transfer: number | null;
  predictions: (Numbers<"measured_seconds" | "seconds"> & {
    change: string;
    error_seconds: number | null;
    gain: number | null;
  })[];
  wait_kinds: string[];
  gap_kinds: string[];
  /** These tell when the first and the last rank passed each mark. */
  earliest: (number | null)[];
  latest: (number | null)[];
  calls: RawEvents;
  /** These are the threads' work in parallel regions, and their waits for each other. */
  regions: RawEvents;
  thread_waits: RawEvents;
  waits: RawEvents;
  messages: RawEvents;
  path: RawEvents;
  /** These are the times that were not recorded or not selected. */
  gaps: RawEvents;
  /** A sample's `site` is a place, and not one of `sites`. prof kept one in every `step`. */
  samples: RawEvents;
  sampler?: { unit: string; period: number; step: number };
  /** It has `in_gaps` only if some gaps were dropped, and the last two only with regions. */
  bins?: Numbers<"per_lane" | "levels"> &
    Arrays<"in_mpi" | "waiting" | "on_path" | "in_gaps" | "site" | "in_regions" | "for_threads">;
}

/** Each array has an item for every event that prof kept of those that it has `seen`. */
type RawEvents = Arrays<"start_steps" | "length" | "track" | "site" | "amount" | "tag"> &
  Arrays<"other_track" | "other_site"> & { seen: number };

/** `late_to`, like a `region`, is an index of the timeline's sites. */
type LateRow = Numbers<"process" | "late_to" | "amount" | "share">;

interface Stuck {
  findings: { kind: string; text: string; details: string[] }[];
  cut: number;
  deadlock: number[];
  groups: { ranks: string; duration: string; state: string; details: string[] }[];
  team_groups: Stuck["groups"];
  threads: StuckThread[];
}

type StuckThread = Numbers<"rank" | "thread" | "call" | "place" | "peers" | "blocked"> &
  Texts<"fate" | "state"> & { seconds: number | null; waits_for: number[] };

type Numbers<Key extends string> = Record<Key, number>;
type Arrays<Key extends string> = Record<Key, number[]>;
type Texts<Key extends string, Optional extends string = never> = Record<Key, string> &
  Record<Optional, string | null>;
/** "with" takes the value from the cell that gave the last minimum or maximum before it. */
type Merge = "sum" | "min" | "max" | "with";

// The names that those numbers stand for, and the rows of merged tables.

type Names = { text: string[]; function: Func[]; place: Place[]; process: Process[] };
type Func = { name: string; dso: string; callers: string };
type Place = { function: Func; file: string; line: number };
type Process = { name: string; rank: number | null; host: string; ended: string; status: number };

type AnyRow = Record<string, any>;
type Times = Numbers<"seconds" | "recorded" | "mpi" | "startup" | "overlap">;
type TimesRow = Times & { process: Process; intervals: number };
type FunctionRow = Numbers<"inclusive" | "exclusive" | "count"> & { function: Func };
type LineRow = Numbers<"value" | "count"> & { place: Place };
type FrameRow = Numbers<"id" | "caller" | "value"> & { function: Func };
type CallRow = Numbers<"startup" | "seconds" | "calls" | "max_seconds" | Bytes> & { call: string };
type SiteRow = CallRow & { site: Place; index: number };
type PeerRow = Numbers<
  "rank" | "partner" | "group" | Bytes | "messages_sent" | "messages_received"
>;
type Bytes = "bytes_sent" | "bytes_received";
type Spread = { min: number; max: number; least?: Process; most?: Process };
/** `indirect` is the part of the time in which the late rank was itself held up in MPI. */
type WaitRow = Numbers<"seconds" | "count" | "indirect"> &
  Texts<"kind" | "call"> & { place: Place };
type CauseRow = WaitRow & { cause: Process; cause_call: string; cause_place: Place };

/** An empty `from` is the start of the process, and an empty `to` its end. */
type StretchRow = Texts<"inside" | "from" | "to"> &
  Record<"from_place" | "to_place", Place> & { seconds: number };

// The widgets and charts.

type Child = Node | string | false | null | undefined;
type Children = (Child | Child[])[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: any) => void)>;
type Format = (value: number) => string;
/** Returns the figure to set beside a line of source. */
type Annotate = (file: string, line: number) => string;

interface Column<Row> {
  title: string;
  hint?: string;
  /** This is a key of the row, or a function of it. The column sorts by it, and NaN is unknown. */
  value: keyof Row | ((row: Row) => number | string);
  /** A number is shown with `format`, and with its share of `shareOf`. A text may be `code`. */
  format?: Format;
  shareOf?: number;
  code?: boolean;
  /** This makes the cell's content in place of the value. */
  cell?: (row: Row) => Child | Child[];
  /** This makes the cell a button that shows the place's source. */
  place?: (row: Row) => Place;
  wide?: boolean;
}

interface TableSpec<Row> {
  id: string;
  rows: Row[];
  columns: (Column<NoInfer<Row>> | false)[];
  /** The table is first sorted by the column with this title, and shows `page` rows. */
  sort?: string;
  page?: number;
  /** prof left out this many light rows. */
  dropped?: number;
  /** This note replaces a table without rows. */
  empty?: string;
  /** With `opened`, the first row's source is shown at once. */
  opened?: boolean;
  annotate?: Annotate;
}

/** One metric in the chosen part of the run. */
interface CodeFigures {
  metric: Metric;
  total: number;
  functions: FunctionRow[];
  lines: LineRow[];
  annotate: Annotate;
}

interface Frame extends Texts<"name" | "dso" | "colour">, Numbers<"id" | "value"> {
  /** The root has neither of these. */
  func?: Func;
  caller?: Frame;
  callees: Frame[];
}

type Context = CanvasRenderingContext2D;
type Trace = ReturnType<typeof import("./script/timeline/trace.js").indexTrace>;
type Scene = ReturnType<typeof import("./script/timeline/paint.js").sceneOf>;
type State = import("./script/timeline/state.js").TimelineState;
type Period = { from: number; to: number };
/** The timeline shows a period in nanoseconds, and the lanes from `top` up to `bottom`. */
type Viewport = Period & { top: number; bottom: number };
type Drawn = "calls" | "regions" | "thread_waits";
type Kind = Drawn | "waits" | "messages" | "samples" | "path";
type Hit = { kind: Kind; index: number };
type Share = { name: string; share: number };
/** A pointer that is down. `view` is what the timeline showed at its `start`. */
type Drag = Record<"start" | "now", Numbers<"x" | "y">> & {
  view: Viewport;
  pans: boolean;
  moved: boolean;
};
