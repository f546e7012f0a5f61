// The report's data as prof/html/*.c write it (Raw...), and as the script holds it. In raw data a
// text, function, place or process is its number in the list of its kind, from 1; 0 is none.

interface RawTable {
  dropped: number;
  rows: number;
  keys: {
    name: string;
    type: "number" | "text" | "function" | "place" | "process";
    items: number[];
  }[];
  values: {
    name: string;
    unit: string;
    merge: "sum" | "min" | "max";
    scale: number;
    items: number[];
  }[];
  segments: number[];
  row_steps: number[];
  /** For each row, over the whole run. */
  spreads?: [min: number, max: number, least: number, most: number][];
}

interface RawEvents {
  seen: number;
  shortest: number;
  start_steps: number[];
  length: number[];
  track: number[];
  site: number[];
  other_track: number[];
  other_site: number[];
  amount: number[];
  tag: number[];
}

interface RawTimeline {
  start: number;
  end: number;
  lanes: number;
  causes_cut: number;
  wait_sites: Table<WaitRow>;
  causes: Table<CauseRow>;
  wait_kind_times: Table<{ kind: string; seconds: number }>;
  wait_ranks: Table<{ process: Process; waited: number; caused: number; on_path: number }>;
  tracks: { process: number; thread: number; lane: number | null; start: number; end: number }[];
  late: { process: number; site: number; function: number; share: number }[];
  sites: { call: number; place: number; startup: number }[];
  wait_kinds: string[];
  earliest: (number | null)[];
  latest: (number | null)[];
  calls: RawEvents;
  waits: RawEvents;
  messages: RawEvents;
  path: RawEvents;
  bins?: { per_lane: number; levels: number } & Record<
    "in_mpi" | "waiting" | "on_path" | "site",
    number[]
  >;
}

interface RawStuckThread {
  rank: number;
  thread: number;
  fate: string;
  state: string;
  call: number;
  place: number;
  seconds: number | null;
  peers: number;
  waits_for: number[];
}

interface RawStuck {
  findings: { kind: string; text: string; details: string[] }[];
  cut: number;
  deadlock: number[];
  groups: { ranks: string; duration: string; state: string; details: string[] }[];
  threads: RawStuckThread[];
}

interface Metric {
  name: string;
  /** The name of the experiment in `experiments` that has it, and the column that it comes from. */
  source: string;
  value: string;
  /** For a peak, the experiment's table of each process's peaks. */
  peaks: string | null;
  experiment: string;
  title: string;
  unit: string;
  events: string;
  stackless: boolean;
  total: Table<{ value: number; count: number }>;
  functions: Table<FunctionRow>;
  lines: Table<LineRow>;
  frames: Table<FrameRow>;
}

/** These two are as in analysis/layout/list.h. */
interface Field {
  heading: string;
  column: string;
  per: string | null;
  share: boolean;
  hint: string | null;
  metric: string | null;
}

interface List {
  name: string;
  title: string;
  table: string;
  weight: string | null;
  needs: string | null;
  fields: Field[];
}

interface Experiment {
  name: string;
  title: string;
  detail: string | null;
  members: number[];
  tables: Record<string, Table<AnyRow>>;
  lists: List[];
}

type MpiTables = {
  calls: Table<CallRow>;
  sites: Table<SiteRow>;
  site_ranks: Table<{ call: string; site: Place; process: Process; seconds: number }>;
  traffic: Table<PeerRow>;
  sizes: Table<{ kind: string; min_bytes: number; messages: number; bytes: number }>;
};

interface Finding {
  source: string;
  kind: string;
  text: string;
}

interface Source {
  path: number;
  problem: string | null;
  changed: number;
  lines: Record<number, string | undefined>;
}

interface RawReport {
  run: {
    version: string;
    program: string;
    command: string;
    experiments: string;
    started: number;
    overhead: number | null;
    selected: number;
    phase: string | null;
    ranks: string | null;
    windowed: number;
    metric: string | null;
    processes: number[];
  };
  warnings: string[];
  segments: {
    intervals: number;
    labels_merged: number;
    peaks_by_moment: boolean;
    labels: number[];
    marks: { number: number; kind: string; label: number }[];
  };
  times: Table<TimesRow>;
  experiments: Experiment[];
  findings: Finding[];
  phase_findings: Finding[][];
  metrics: Metric[];
  timeline?: RawTimeline;
  stuck?: RawStuck;
  sources: Source[];
  processes: Process[];
  places: [func: number, file: number, line: number][];
  functions: [name: number, dso: number, file: number, line: number][];
  texts: string[];
}

/** A table whose rows, keys and merged values together, have this type. */
type Table<Row> = RawTable & { row?: Row };

/** The lists that raw numbers index. An unknown text is empty. */
interface Names {
  text: string[];
  function: Func[];
  place: Place[];
  process: Process[];
}

interface Func {
  name: string;
  dso: string;
  file: string;
  line: number;
}

interface Place {
  function: Func;
  file: string;
  line: number;
}

interface Process {
  name: string;
  rank: number | null;
  host: string;
  ended: string;
  status: number;
}

/** What the reader chose. `from` and `to` index the marks, and `phase` the labels, or is -1. */
interface Choice {
  view: string;
  metric: string;
  from: number;
  to: number;
  phase: number;
}

/** Which segments count. */
type Mask = (segment: number) => boolean;

interface Times {
  seconds: number;
  recorded: number;
  mpi: number;
  startup: number;
  intervals: number;
}

type TimesRow = Times & { process: Process };
type FunctionRow = { function: Func; inclusive: number; exclusive: number; count: number };
type LineRow = { place: Place; value: number; count: number };
type FrameRow = { id: number; caller: number; function: Func; value: number };
type AnyRow = Record<string, any>;
type CallRow = { call: string } & Record<
  "startup" | "seconds" | "calls" | "bytes_sent" | "bytes_received" | "max_seconds",
  number
>;
type SiteRow = CallRow & { site: Place; index: number };
type PeerRow = Record<
  "rank" | "partner" | "group" | `${"bytes" | "messages"}_${"sent" | "received"}`,
  number
>;

interface WaitRow {
  kind: string;
  call: string;
  place: Place;
  seconds: number;
  count: number;
  /** The part in which the cause was itself held up in MPI. */
  indirect: number;
}

type CauseRow = WaitRow & { cause: Process; cause_call: string; cause_place: Place };

interface Spread {
  min: number;
  max: number;
  least: Process;
  most: Process;
}

interface Column<Row> {
  title: string;
  hint?: string;
  /** What it sorts by. Numbers are set flush right, and NaN is unknown. */
  value: (row: Row) => number | string;
  format?: (value: number) => string;
  cell?: (row: Row) => Child;
  /** Adds the value's share of this, with a bar. */
  shareOf?: number;
  /** Makes the cell a button that shows this place's source. */
  place?: (row: Row) => Place | null;
  wide?: boolean;
}

interface TableSpec<Row> {
  id: string;
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  /** The title of the column to sort by at first; without it, the rows keep their order. */
  sort?: string;
  page?: number;
  /** How many light rows the report left out. */
  dropped?: number;
  /** The figure to set beside a line of source. */
  heat?: (file: string, line: number) => string;
  /** Shows the first row's source at once. */
  opened?: boolean;
}

type Child = Node | string | false | null | undefined;

/** What the timeline shows: nanoseconds, and lanes from `top` up to `bottom`. */
interface Viewport {
  from: number;
  to: number;
  top: number;
  bottom: number;
}

/** One of a timeline's events. */
interface Hit {
  kind: "calls" | "messages";
  index: number;
}
