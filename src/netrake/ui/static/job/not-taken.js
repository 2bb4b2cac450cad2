// Failures and skips by reason, and the ways to take more or less.
import { call, capital, counted, html, number, toast, useCall, useState } from "../lib.js";
import { Action, Dialog, Empty, Entry } from "../parts/basics.js";
import { Exports } from "./results.js";
import { Table } from "./table.js";
import { Why } from "./why.js";

function LeftOut({ job }) {
  const { data: groups } = useCall("left_out", { job: job.path }, { when: job.last_run });
  return groups?.length > 0 && html`<section class="card padded stack tight">
    <h2>Left out on the same site</h2>
    ${groups.map((group) => html`<div class="row apart" key=${group.where + group.flags}>
      <span class="clipped"><code>${group.where}</code><small>${counted(group.addresses, "address")}</small></span>
      <${Action} title="Resumes with ${group.flags}"
        run=${() => call("resume", { job: job.path, settings: { ...job.go_on, ...group.settings } })}>
        Take these
      <//>
    </div>`)}
  </section>`;
}

function Exclusion({ job }) {
  async function run(pattern) {
    await call("exclude", { job: job.path, pattern });
    toast(`${pattern} is not asked for from now on.`);
  }
  return html`<section class="card padded stack tight">
    <h2>Leave out from now on</h2>
    <${Entry} label="Addresses to leave out" placeholder="*/print/*" button="Exclude" run=${run} />
    <div class="row wraps">${job.excluded.map((pattern) => html`<code class="chip">${pattern}</code>`)}</div>
  </section>`;
}

export function NotTaken({ job, about }) {
  const isRunning = job.state === "running";
  const { data: groups } =
    useCall("not_taken", { job: job.path }, { every: isRunning ? 1.5 : 0, when: isRunning || job.last_run });
  const [chosen, setChosen] = useState(null);
  const [asked, setAsked] = useState(null);
  const keyOf = (group) => `${group.table} ${group.reason}`;
  const shown = groups?.find((group) => keyOf(group) === chosen) ?? groups?.[0];
  const retry = () => call("resume", { job: job.path, settings: job.go_on, retry_failed: true });
  const meaning = shown && html`<div>
    <b>${capital(shown.meaning)}</b>
    <small>${shown.way_out ? `To change that: ${shown.way_out}. ` : ""}Click a row for its why.</small>
  </div>`;
  return html`<div class="sided">
    <div class="stack">
      ${groups?.length > 0 && html`<nav class="card reasons" aria-label="Reasons">
        ${groups.map((group) => html`<button key=${keyOf(group)} aria-current=${group === shown}
          onClick=${() => setChosen(keyOf(group))}>
          <span>${capital(group.meaning)}<small>${group.table} · ${group.reason}</small></span>
          <span class="count ${group.table === "failed" ? "bad" : ""}">${number(group.addresses)}</span>
        </button>`)}
      </nav>`}
      ${job.failed > 0 && !isRunning && html`<${Action} run=${retry}>Ask again for what failed<//>`}
      <${Exclusion} job=${job} />
      ${!isRunning && job.skipped > 0 && html`<${LeftOut} job=${job} />`}
      <section class="card padded stack tight">
        <h2>Missing something?</h2>
        <${Entry} label="An address to ask about" placeholder="Its address" button="Why?" run=${setAsked} />
      </section>
    </div>
    ${shown && html`<${Table} key=${keyOf(shown)} job=${job} table=${shown.table} before=${meaning}
      only=${{ column: shown.column, text: `=${shown.reason}` }}>
      ${(rows) => html`<${Exports} job=${job} about=${about} ...${rows} />`}
    <//>`}
    ${groups?.length === 0 && html`<div class="card">
      <${Empty} title="Nothing was skipped, and nothing failed">
        Addresses that the job does not take are listed here.
      <//>
    </div>`}
    ${asked && html`<${Dialog} title=${asked} wide close=${() => setAsked(null)}>
      <${Why} job=${job} address=${asked} />
    <//>`}
  </div>`;
}
