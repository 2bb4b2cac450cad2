// What can be done with a job, in the list and on its own screen.
import { beginWizard, call, counted, go, html, toast, useState } from "../lib.js";
import { Action, Dialog, Problem, Tick } from "./basics.js";

function Deletion({ job, close }) {
  const [keepFiles, setKeepFiles] = useState(false);
  const [problem, setProblem] = useState("");
  const hasFiles = job.files > 0;
  async function run() {
    const isGone = await call("delete", { job: job.path, keep_files: keepFiles });
    toast(isGone ? `Deleted ${job.name}.` : `Deleted the job. Other files remain in ${job.path}.`);
    close();
    go("#/");
  }
  return html`<${Dialog} title="Delete ${job.name}?" close=${close}>
    <p>Its tables, its kept pages${hasFiles &&
      !keepFiles && ` and its ${counted(job.files, "file")}`} go for good. What you
      exported stays.</p>
    ${hasFiles && html`<${Tick} checked=${keepFiles} set=${setKeepFiles}>Keep the downloaded files<//>`}
    <${Problem} text=${problem} />
    <div class="row end">
      <button autofocus onClick=${close}>Cancel</button>
      <${Action} class="danger" run=${run} onError=${setProblem}>Delete the job<//>
    </div>
  <//>`;
}

export async function duplicate({ path, name }) {
  const { export: _, table, columns, ...values } = await call("settings", { job: path });
  beginWizard(values, { path, name });
}

export function JobActions({ job, prominent }) {
  const [isDeleting, setDeleting] = useState(false);
  const { path, state } = job;
  const [label, run, title] = {
    running: ["Stop", () => call("stop", { job: path })],
    done: ["Update", () => call("update", { job: path }), "Ask again, and mark what has changed"],
  }[state] ?? [job.limit ? "Resume past the limit"
    : "Resume", () => call("resume", { job: path, settings: job.go_on })];
  return html`<div class="row actions">
    ${state !== "damaged" && html`
      <${Action} class=${prominent && state === "stopped" ? "primary" : ""} run=${run} title=${title}>${label}<//>
      <${Action} class="quiet" run=${() => duplicate(job)}>Duplicate<//>`}
    <button class="quiet" disabled=${state === "running"} onClick=${() => setDeleting(true)}>Delete</button>
    ${isDeleting && html`<${Deletion} job=${job} close=${() => setDeleting(false)} />`}
  </div>`;
}

export const sourcesOf = (job) => job.sources.join(", ") + (job.more_sources ? ` and ${job.more_sources} more` : "");
