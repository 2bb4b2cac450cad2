// Changing a job's settings between runs.
import { call, go, html, jobLink, useCall, useState } from "../lib.js";
import { Action, Problem } from "../parts/basics.js";
import { changed, Settings } from "../parts/settings.js";

export function SettingsTab({ job, about }) {
  const { data: stored, error } = useCall("settings", { job: job.path }, { when: job.excluded.length });
  const [changes, setChanges] = useState({});
  const [refusal, setRefusal] = useState("");
  const values = changed(stored, changes);
  const { data: problems = {} } = useCall("problems", { values }, { wait: 150, skip: !stored });
  if (!stored) return html`<${Problem} text=${error} />`;
  function change(more) {
    setRefusal("");
    setChanges({ ...changes, ...more });
  }
  async function run() {
    await call("revise", { job: job.path, values });
    go(jobLink(job.path));
  }
  const isRunning = job.state === "running";
  const wrong = Object.keys(changes).map((name) => problems[name]).find(Boolean);
  return html`<section class="card padded stack job-settings" aria-label="Settings">
    <small>The job is in ${job.path}. Headers and a proxy that it has stay in force, and are not shown.</small>
    <${Settings} about=${about} values=${values} change=${change} problems=${problems} begun />
    <div class="row end saving">
      <${Problem} text=${refusal || wrong} />
      ${isRunning && html`<small>Stop the job to change its settings.</small>`}
      <${Action} class="primary" disabled=${isRunning || Boolean(wrong)} run=${run} onError=${setRefusal}>
        Save and resume
      <//>
    </div>
  </section>`;
}
