// What became of one address.
import { capital, html, useCall } from "../lib.js";
import { Problem } from "../parts/basics.js";

export function Why({ job, address }) {
  const { data: why, error } = useCall("why", { job: job.path, address });
  if (error || !why) return html`<${Problem} text=${error} />`;
  return html`<section class="why stack tight" aria-label="Why">
    <p><b>${capital(why.state)}${why.reason && ` (${why.reason})`}:</b> ${why.message}</p>
    ${why.redirects.map((url) => html`<p>It redirects to ${url}</p>`)}
    ${why.way_out && html`<p>To change that: ${why.way_out}</p>`}
    ${why.chain.length > 0 && html`<small>Reached by</small><ol>${why.chain.map((url) => html`<li>${url}</li>`)}</ol>`}
  </section>`;
}
