// The job's tables of results, and their export.
import { call, capital, html, number, save, toast, useState } from "../lib.js";
import { Action } from "../parts/basics.js";
import { Table } from "./table.js";

const NAMES = { inputs: "Your list", results: "Search results" };
const EMPTY = {
  records: "No page had such rows. Under Fields, you can click your own together.",
  changes: "The updates found nothing new, changed or gone.",
};

/** `matched` counts the rows that pass the query's filter. */
export function Exports({ job, about, query, matched }) {
  const isFiltered = Boolean(query.text.trim());
  const formats = [
    ["xlsx", "Excel"],
    ["csv", "CSV"],
    !isFiltered && ["jsonl", "JSON lines"],
    about.has_parquet && ["parquet", "Parquet"],
    !isFiltered && query.table === "pages" && job.has_kept_pages && ["warc.gz", "WARC"],
  ];
  async function run(ending) {
    const { link, notes } = await call("export", { job: job.path, query, ending });
    save(link);
    notes.forEach((note) => toast(note));
  }
  return html`<div class="row wraps" role="group" aria-label="Export">
    <small>Export ${!isFiltered ? "all rows" : matched === 1 ? "this row" : `these ${number(matched)} rows`}</small>
    ${formats.filter(Boolean).map(([ending, label], index) =>
      html`<${Action} key=${ending} class=${index ? "" : "primary"} disabled=${!matched}
        run=${() => run(ending)}>${label}<//>`)}
  </div>`;
}

export function Results({ job, about }) {
  const [chosen, setChosen] = useState(null);
  const table = job.tables.includes(chosen) ? chosen : job.table;
  const chooser = html`<select aria-label="Table" value=${table} onChange=${(event) => setChosen(event.target.value)}>
    ${job.tables.map((name) => html`<option value=${name}>${NAMES[name] ?? capital(name)}</option>`)}
  </select>`;
  return html`<${Table} job=${job} table=${table} before=${chooser}
    empty=${EMPTY[table] ?? "The tabs “Not taken” and “Journal” tell what happened."}>
    ${(shown) => html`<${Exports} job=${job} about=${about} ...${shown} />`}
  <//>`;
}
