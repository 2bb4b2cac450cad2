// The first screen: a place to paste an address, and all jobs.
import {
  act, ago, amount, beginWizard, call, counted, go, html, jobLink, number, useCall, useEffect, useRef,
} from "../lib.js";
import { Empty, Notice, State } from "../parts/basics.js";
import { Browse } from "../parts/browse.js";
import { JobActions, sourcesOf } from "../parts/job-actions.js";

function Opening() {
  const input = useRef();
  useEffect(() => input.current.focus(), []);
  function submitted(event) {
    event.preventDefault();
    act(async () => beginWizard(await call("guess", { text: input.current.value })));
  }
  return html`<form class="opening" onSubmit=${submitted}>
    <h1>What shall netrake read?</h1>
    <div class="row">
      <input type="text" ref=${input} aria-label="An address, or words to search for" spellcheck=${false}
        placeholder="Paste an address, or type words to search for" />
      <button class="primary">Continue</button>
    </div>
  </form>`;
}

function Row({ job }) {
  return html`<tr>
    <td class="name">
      <a href=${jobLink(job.path)}>${job.name}</a>
      <small title=${job.problem}>${job.problem ?? sourcesOf(job)}</small>
    </td>
    <td><${State} job=${job} /></td>
    <td>
      ${job.state !== "damaged" && html`
        ${job.download ? counted(job.files, "file") : counted(job.pages, "page")}
        <small>
          ${[job.size && amount(job.size), job.queued && `${number(job.queued)} queued`,
            job.failed && `${number(job.failed)} failed`, job.skipped && `${number(job.skipped)} skipped`]
            .filter(Boolean).join(" · ")}
        </small>`}
    </td>
    <td>${job.state === "running" ? "now" : job.last_run && ago(job.last_run)}</td>
    <td><${JobActions} job=${job} /></td>
  </tr>`;
}

export function Jobs({ about }) {
  const { data: jobs, error } = useCall("jobs", {}, { every: 1.5 });
  const open = (path) => act(async () => go(jobLink(await call("open", { path }))));
  // Rows keep their places while the screen is open, so a button is never pulled from under the pointer.
  const places = useRef([]);
  const paths = jobs?.map((job) => job.path) ?? [];
  places.current = [...paths.filter((path) => !places.current.includes(path)), ...places.current];
  const place = (job) => places.current.indexOf(job.path);
  return html`<div class="narrow stack loose">
    <${Opening} />
    <section class="stack">
      <div class="row apart">
        <h2>Jobs</h2>
        <${Browse} class="quiet" title="Open a job's folder" set=${open}>Open a job from elsewhere<//>
      </div>
      ${error && !jobs && html`<${Notice} tone="bad">${error}<//>`}
      ${jobs?.length === 0 && html`<div class="card"><${Empty} title="No jobs yet">
        Paste an address above, or <a href="#/new">start from a list or a folder</a>. Jobs are kept in ${about.home}.
      <//></div>`}
      ${jobs?.length > 0 && html`<div class="card scrolls"><table class="jobs">
        <thead>
          <tr><th>Job</th><th>State</th><th>Has</th><th>Last run</th><th><span class="unseen">Actions</span></th></tr>
        </thead>
        <tbody>
          ${jobs.toSorted((a, b) => place(a) - place(b)).map((job) => html`<${Row} key=${job.path} job=${job} />`)}
        </tbody>
      </table></div>`}
    </section>
  </div>`;
}
