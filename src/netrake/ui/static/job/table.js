// One of a job's tables, a screenful at a time. The library sorts and filters.
import { counted, html, number, useCall, useEffect, useRef, useState } from "../lib.js";
import { Address, Dialog, Empty, Notice, Pager } from "../parts/basics.js";
import { Why } from "./why.js";

const LONGEST_SHOWN = 160;
const UNSORTED = { sort: "", descending: false, text: "", column: "", offset: 0, limit: 100 };

export const fileLink = (job, path) => `file?${new URLSearchParams({ job: job.path, path })}`;
export const named = (columns, row) => Object.fromEntries(columns.map((name, index) => [name, row[index + 1]]));

export function useRows(job, query) {
  const isRunning = job.state === "running";
  const every = (data) => (data?.preparing ? 0.5 : isRunning ? 1 : 0);
  return useCall("rows", { job: job.path, query }, { every, wait: query.text ? 120
    : 0, when: isRunning || job.last_run });
}

export function RowDialog({ job, cells, close, children }) {
  return html`<${Dialog} title=${String(cells.title ?? cells.name ?? "One row").slice(0, 100)} wide close=${close}>
    ${children}
    <dl class="cells" tabindex="0">
      ${Object.entries(cells).filter(([, cell]) => cell !== null).map(([name, cell]) => html`
        <dt>${name}</dt>
        <dd>
          ${name === "path" && cells.sha256
            ? html`<a href=${fileLink(job, cell)} download="">${cell}</a>`
            : html`<${Address} url=${String(cell)} />`}
        </dd>`)}
    </dl>
    ${cells.url && html`<${Why} job=${job} address=${cells.url} />`}
  <//>`;
}

/** The rows are one stop for Tab, or the pager would be a hundred presses away. */
function stepThroughRows(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button").focus();
}

/** `only` is a filter that the user cannot change. `children` makes more of the bar from the query and its count. */
export function Table({ job, table, only, empty, before, children }) {
  const [last, setQuery] = useState(null);
  const query = last?.table === table ? last : { table, ...UNSORTED };
  const [opened, setOpened] = useState(null);
  const { data, error, isFresh } = useRows(job, { ...query, ...only });
  const box = useRef();
  useEffect(() => {
    box.current?.scrollTo({ top: 0 });
  }, [data?.offset, table, query.sort, query.descending, query.text]);
  const change = (changes) => setQuery({ ...query, offset: 0, ...changes });
  const sortBy = (sort) => change({ sort, descending: sort === query.sort && !query.descending });
  const heading = (name, label) => html`<th key=${name}
    aria-sort=${name === query.sort ? (query.descending ? "descending" : "ascending") : null}>
    <button onClick=${() => sortBy(name)}>${label}</button>
  </th>`;
  const places = data?.shown.map((name) => data.columns.indexOf(name) + 1);
  const cell = (value) => typeof value === "number"
    ? html`<td class="number">${value}</td>`
    : html`<td>${value?.slice(0, LONGEST_SHOWN)}</td>`;

  return html`<section class="card table" aria-label="The table ${table}" aria-busy=${!isFresh}>
    <header class="row apart wraps">
      <div class="row wraps">
        ${before}
        ${!only && html`
          <input type="search" aria-label="Filter" value=${query.text} maxlength="1000"
            placeholder=${query.column ? "Text, =exact or >10" : "Filter"}
            onInput=${(event) => change({ text: event.target.value })} />
          <select aria-label="Where to filter" value=${query.column}
            onChange=${(event) => change({ column: event.target.value })}>
            <option value="">in any column</option>
            ${data?.columns.map((name) => html`<option value=${name}>in ${name}</option>`)}
          </select>`}
      </div>
      ${children({ query: { ...query, ...only }, matched: data?.matched ?? 0 })}
    </header>
    ${error && html`<${Notice} tone="bad">${error}<//>`}
    ${data?.rows.length > 0 && html`<div class="scrolls" ref=${box}><table>
      <thead><tr>${heading("", "#")}${data.shown.map((name) => heading(name, name))}</tr></thead>
      <tbody onKeyDown=${stepThroughRows}>
        ${data.rows.map((row, index) => html`<tr key=${index} onClick=${() => setOpened(named(data.columns, row))}>
          <td class="number">
            <button aria-label="Open row ${row[0]}" tabindex=${index ? -1 : 0}>${number(row[0])}</button>
          </td>
          ${places.map((place) => cell(row[place]))}
        </tr>`)}
      </tbody>
    </table></div>`}
    ${data?.rows.length === 0 && (data.total
      ? html`<${Empty} title="No row matches">Try fewer letters, or another column.<//>`
      : html`<${Empty} title="No rows yet">
        ${job.state === "running" || data.preparing ? "They show here as they come." : empty}
      <//>`)}
    ${data?.total > 0 && html`<footer class="row apart">
      <small role="status">
        ${data.matched < data.total && `${number(data.matched)} of `}${counted(data.total, "row")}
        ${data.preparing && " so far. More or newer rows are being prepared."}
      </small>
      <${Pager} offset=${data.offset} size=${query.limit} count=${data.matched} set=${(offset) => change({ offset })} />
    </footer>`}
    ${opened && html`<${RowDialog} job=${job} cells=${opened} close=${() => setOpened(null)} />`}
  </section>`;
}
