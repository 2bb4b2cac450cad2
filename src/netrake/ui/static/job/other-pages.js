// The job's other kept pages: choosing one, and what the fields give on them.
import { html, number, useCall, useState } from "../lib.js";
import { Dialog } from "../parts/basics.js";

export function PageChooser({ job, choose, close }) {
  const [text, setText] = useState("");
  const { data: pages } = useCall("kept_pages", { job: job.path, text }, { wait: 150 });
  return html`<${Dialog} title="Choose a kept page" wide close=${close}>
    <input type="search" aria-label="Part of its address" placeholder="Part of its address" value=${text}
      onInput=${(event) => setText(event.target.value)} />
    <ul class="entries">
      ${pages?.map((each) => html`<li key=${each.page}><button onClick=${() => choose(each.page)}>
        <span>${each.title}<small>${each.url}</small></span>
      </button></li>`)}
      ${pages?.length === 0 && html`<li class="faint">No kept page has that in its address.</li>`}
    </ul>
  <//>`;
}

export function Preview({ preview, choose }) {
  const cells = (row) => row.map((value) => (value === null ? html`<td class="faint">nothing</td>` : html`<td
    title=${value}>${value}</td>`));
  return html`<section class="card table preview" aria-label="What the fields give">
    <div class="scrolls" tabindex="0"><table>
      <thead><tr><th>Page</th>${preview.columns.map((name) => html`<th>${name}</th>`)}</tr></thead>
      ${preview.pages.map((page, index) => html`<tbody key=${page.page}>
        ${(page.rows.length ? page.rows : [null]).slice(0, index ? 3 : undefined).map((row, place) => html`<tr>
          <td>
            ${place === 0 && (index
              ? html`<button class="link" title=${page.url} onClick=${() => choose(page.page)}>
                ${page.title || page.url}
              </button>`
              : html`<b>This page</b>`)}
            ${place === 0 && page.count > 1 && html` <span class="count">${number(page.count)} rows</span>`}
          </td>
          ${row ? cells(row) : html`<td class="faint" colspan=${preview.columns.length}>no rows</td>`}
        </tr>`)}
      </tbody>`)}
    </table></div>
  </section>`;
}
