// A job's counts, and the rate of its last run.
import { amount, call, duration, html, number } from "../lib.js";
import { Action } from "../parts/basics.js";

const [WIDTH, HEIGHT, MOST_POINTS] = [400, 56, 60];

/** `[seconds, things a second]` between samples, which are thinned so that a slow crawl does not flicker. */
function ratesOf(samples) {
  const step = Math.ceil(samples.length / MOST_POINTS);
  const some = samples.filter((_, index) => (samples.length - 1 - index) % step === 0);
  const rates = [];
  let [then, had] = some[0] ?? [];
  for (const [time, count] of some.slice(1)) {
    if (time - then >= 0.5 || (rates.length === 0 && time > then)) {
      rates.push([time, Math.max(count - had, 0) / (time - then)]);
      [then, had] = [time, count];
    }
  }
  return rates;
}

const rounded = (rate) => (rate < 10 ? rate.toFixed(1) : number(Math.round(rate)));

function Chart({ job }) {
  const { samples = [] } = job.report;
  const rates = ratesOf(samples);
  const noun = job.download ? "files" : "pages";
  if (rates.length < 2) {
    const took = samples.length > 1 && job.state !== "running" && `The last run took ${duration(samples.at(-1)[0])}.`;
    return html`<div class="chart brief"><small>${took}</small></div>`;
  }
  const [end, top] = [rates.at(-1)[0], Math.max(...rates.map(([, rate]) => rate))];
  const points = [[0, rates[0][1]], ...rates]
    .map(([time, rate]) => `${(time / end) * WIDTH},${HEIGHT - (rate / (top || 1)) * (HEIGHT - 4)}`)
    .join(" ");
  const recent = job.state === "running" ? samples.slice(-6) : samples;
  const rate = (recent.at(-1)[1] - recent[0][1]) / (recent.at(-1)[0] - recent[0][0]);
  return html`<div class="chart">
    <div class="row apart">
      <small><b>${rounded(Math.max(rate, 0) || 0)}</b> ${noun} a second</small>
      <small>peak ${rounded(top)}, over ${duration(samples.at(-1)[0])}</small>
    </div>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img"
      aria-label="${noun} a second, over the run">
      <polygon points="0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}" /><polyline points=${points} />
    </svg>
  </div>`;
}

export function Progress({ job, about }) {
  const { seconds_left: left, limited_by: limit, replayed, notes = [] } = job.report;
  const isRunning = job.state === "running";
  const answered = job.pages + job.files + job.failed;
  const [done, all] = (isRunning && replayed) || [answered, answered + job.queued];
  const counts = [
    job.download && [job.files, job.listed ? "files listed" : job.size ? `files, ${amount(job.size)}` : "files"],
    [job.pages, "pages read"],
    [job.queued, "queued"],
    [job.skipped, "skipped"],
    [job.failed, "failed", job.failed > 0 && "bad"],
  ];
  const said = [
    job.limit && `It stopped at its limit, ${job.limit}.`,
    job.files > 0 && !job.listed && html`The files are in ${job.files_folder}. ${about.has_screen &&
      html`<${Action} class="link" run=${() => call("show_files", { job: job.path })}>Show the folder<//>`}`,
    job.content_folder && `When a run from this page ends, they are copied to ${job.content_folder}.`,
    ...notes,
  ].filter(Boolean);
  return html`<section class="card progress" aria-label="Progress">
    <dl class="counts">
      ${counts.filter(Boolean).map(([count, label, tone]) =>
        html`<div><dt>${label}</dt><dd class=${tone || ""}>${number(count)}</dd></div>`)}
    </dl>
    <${Chart} job=${job} />
    ${isRunning && html`<div class="row under">
      <progress max=${all || 1} value=${done} aria-label="Share of the known addresses that are done" />
      <small>
        ${replayed && `Reading the kept pages again: ${number(done)} of ${number(all)}`}
        ${left > 0 && `About ${duration(left)} left for what is queued${limit ? `, set by ${limit}` : ""}`}
      </small>
    </div>`}
    ${!isRunning && said.length > 0 && html`<div class="under">
      ${said.map((line) => html`<small>${line}</small>`)}
    </div>`}
  </section>`;
}
