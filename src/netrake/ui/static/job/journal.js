// The end of the job's journal, the newest line first.
import { html, useCall } from "../lib.js";
import { Empty } from "../parts/basics.js";

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const local = (time) => (Number.isNaN(Date.parse(time)) ? time : clock.format(new Date(time)));

export function Journal({ job }) {
  const isRunning = job.state === "running";
  const { data } = useCall("journal", { job: job.path }, { every: isRunning ? 1 : 0, when: isRunning || job.last_run });
  if (!data) return null;
  return html`<section class="card table" aria-label="Journal">
    ${data.lines.length === 0 && html`<${Empty} title="The journal is empty">
      Runs, failures and slowing down are noted here.
    <//>`}
    <ol class="journal scrolls" tabindex="0">
      ${data.lines.map(([time, text]) => html`<li><time class="faint">${local(time)}</time><span>${text}</span></li>`)}
    </ol>
    ${!data.is_whole && html`<footer><small>Earlier lines are in journal.log, in the job's folder.</small></footer>`}
  </section>`;
}
