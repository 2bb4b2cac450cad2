// What to do when a job waits for the user, read nothing, or has a recipe that no longer fits its site.
import { act, call, html, jobLink, useCall } from "../lib.js";
import { Action, Notice, Upload } from "../parts/basics.js";
import { duplicate } from "../parts/job-actions.js";
import { Key } from "../parts/recipes.js";

function Waiting({ job }) {
  const { data: help } = useCall("ways_on", { job: job.path });
  const resume = (settings) => call("resume", { job: job.path, settings, retry_failed: true });
  return html`<${Notice} tone="warn" title="This job needs you">
    <div class="stack tight">
      ${(job.needs.length ? job.needs.slice(0, 5) : [job.report.problem]).map((need) => html`<p>${need}</p>`)}
      ${help?.wishes.flatMap(({ title, keys }) => keys.map((wanted) => html`<${Key} title=${title}
        wanted=${wanted} />`))}
      ${help && html`<div class="row wraps">
        ${job.to_accept.map((name) =>
          html`<${Action} class="primary" run=${() => resume({ accept: [name] })}>
            I have read this: go on with ${name}
          <//>`)}
        ${job.needs_sign_in && html`
          ${!help.no_window && html`<${Action} class="primary" run=${() => resume({ sign_in: true })}>
            Sign in and resume
          <//>`}
          <${Upload} set=${(cookies) => act(() => resume({ cookies }))}>Upload cookies.txt and resume<//>`}
        <${Action} run=${() => resume({})}>Try again<//>
      </div>`}
    </div>
  <//>`;
}

export function Needs({ job }) {
  if (job.state === "running") return null;
  if (job.state === "needs-you" || job.to_accept.length > 0 || job.needs_sign_in) {
    return html`<${Waiting} job=${job} />`;
  }
  if (job.recipe_failed) {
    return html`<${Notice} tone="warn" title="A recipe's step found nothing">
      <div class="row apart wraps">
        <p>The site may have changed. You can mend the recipe on the answers that this job kept.</p>
        <a class="button primary" href=${jobLink(job.path, "recipe")}>Fix the recipe</a>
      </div>
    <//>`;
  }
  return job.report.problem && html`<${Notice} tone="bad">
    <div class="stack tight">
      <p>${job.report.problem}</p>
      <div class="row wraps">
        <${Action} run=${() => duplicate(job)}>Edit and start again<//>
        <a class="button" href=${jobLink(job.path, "settings")}>Change its settings</a>
      </div>
    </div>
  <//>`;
}
