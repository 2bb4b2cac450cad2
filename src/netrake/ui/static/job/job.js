// One job: how it is going, and its tabs.
import { html, jobLink, NO_ANSWER, number, useCall, useEffect } from "../lib.js";
import { Command, Empty, State } from "../parts/basics.js";
import { JobActions, sourcesOf } from "../parts/job-actions.js";
import { FieldsTab } from "./fields.js";
import { Journal } from "./journal.js";
import { Needs } from "./needs.js";
import { NotTaken } from "./not-taken.js";
import { Pictures } from "./pictures.js";
import { Progress } from "./progress.js";
import { RecipeTab } from "./recipe.js";
import { Results } from "./results.js";
import { SettingsTab } from "./settings.js";

function tabsOf(job) {
  const missed = job.failed + job.skipped;
  return [
    ["results", "Results", Results],
    job.download && !job.listed && ["pictures", "Pictures", Pictures],
    ["not-taken", html`Not taken ${missed > 0 && html`<span class="count">${number(missed)}</span>`}`, NotTaken],
    ["journal", "Journal", Journal],
    !job.download && ["fields", "Fields", FieldsTab],
    job.has_steps && ["recipe", "Recipe", RecipeTab],
    ["settings", "Settings", SettingsTab],
  ].filter(Boolean);
}

export function JobScreen({ about, route }) {
  // Many jobs end within a moment, so a run's first second is watched more closely.
  const every = (job) => (job?.state !== "running" ? 2 : job.report.samples?.length > 1 ? 0.5 : 0.15);
  const { data: job, error } = useCall("overview", { job: route.path ?? "" }, { every });
  useEffect(() => {
    document.title = `${job?.name ?? "Job"} · netrake`;
  }, [job?.name]);
  if (!job || job.state === "damaged" || (error && error !== NO_ANSWER)) {
    const problem = job?.problem ?? error;
    return problem && html`<div class="narrow card">
      <${Empty} title="This job cannot be opened">${problem} <a href="#/">Back to the jobs</a><//>
    </div>`;
  }
  const tabs = tabsOf(job);
  const [current, , Tab] = tabs.find(([name]) => name === route.tab) ?? tabs[0];
  const isEditor = current === "fields" || current === "recipe";
  return html`<div class="job stack">
    <header class="row apart wraps">
      <div class="heading">
        <div class="row"><h1>${job.name}</h1><span role="status"><${State} job=${job} /></span></div>
        <small>${sourcesOf(job)}</small>
      </div>
      <${JobActions} job=${job} prominent />
    </header>
    ${current !== "recipe" && html`<${Needs} job=${job} />`}
    ${(!isEditor || job.report.replayed) && html`<${Progress} job=${job} about=${about} />`}
    <nav class="tabs" aria-label="Parts of the job">
      ${tabs.map(([name, label]) =>
        html`<a href=${jobLink(job.path, name)} aria-current=${name === current ? "page" : null}>${label}</a>`)}
    </nav>
    <${Tab} job=${job} about=${about} />
    <${Command} text=${job.command} />
  </div>`;
}
