/** Shows what prof predicts from a trace. It does so for the whole of what it was given. */
import { choseAll, chosenOptions } from "../data/choice.js";
import { report } from "../data/report.js";
import { el, mono, section, tile } from "../widgets/dom.js";
import { showShare, showTime } from "../widgets/format.js";
import { tableSection, timeColumn } from "../widgets/table.js";

/** The two factors of the communication efficiency. A time window cuts only the trace, so they
 * would not multiply to the figure beside them. */
export function splitTiles() {
  const { serialisation, transfer } = report.timeline ?? {};
  if (!serialisation || !transfer || !choseAll() || report.run.windowed) return [];
  return [
    tile("mpi-serialisation", serialisation, showShare, "serialisation efficiency"),
    tile("mpi-transfer", transfer, showShare, "transfer efficiency"),
  ];
}

export function whatIfSection() {
  const rows = report.timeline?.predictions;
  if (!rows?.length) return null;
  if (!choseAll()) {
    const command = mono(`prof -whatif CHANGE ${chosenOptions().join(" ")}`);
    return section("What if", "", el("p", {}, "For this part of the run, use ", command, "."));
  }
  return tableSection({
    title: "What if",
    about: "The run time with a change. prof -whatif FUNCTION=2x predicts it for faster code.",
    id: "whatif",
    rows,
    columns: [
      { title: "Change", value: "change", wide: true, cell: (row) => mono(row.change) },
      timeColumn("Measured", "measured_seconds", "without starting and ending MPI"),
      timeColumn("Predicted", "seconds"),
      {
        title: "Error",
        hint: "from the samples, the clocks and calls without a known partner",
        value: (row) => row.error_seconds ?? Infinity,
        format: (error) => (error === Infinity ? "unknown" : `± ${showTime(error)}`),
      },
      { title: "Saves", value: (row) => row.gain ?? 0, format: showShare },
    ],
  });
}
