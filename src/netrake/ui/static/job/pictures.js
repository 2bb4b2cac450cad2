// The pictures that a download has taken, as a grid.
import { amount, counted, html, useState } from "../lib.js";
import { Empty, Notice, Pager } from "../parts/basics.js";
import { fileLink, named, RowDialog, useRows } from "./table.js";
import { Thumbnail } from "./thumbnail.js";

const SCREENFUL = 48;

export function Pictures({ job }) {
  const [offset, setOffset] = useState(0);
  const [opened, setOpened] = useState(null);
  const { data, error } = useRows(job, { table: "files", column: "kind", text: "=pictures", offset, limit: SCREENFUL });
  if (!data) return error && html`<${Notice} tone="bad">${error}<//>`;
  return html`<section class="card table" aria-label="Pictures">
    ${data.matched === 0
      ? html`<${Empty} title="No pictures yet">Other kinds of file are listed under Results.<//>`
      : html`<ul class="pictures">
          ${data.rows.map((row) => named(data.columns, row)).map((file) => html`<li key=${file.url}>
            <button onClick=${() => setOpened(file)}>
              <${Thumbnail} key=${file.sha256} link=${fileLink(job, file.path)} width=${file.width}
                height=${file.height} />
              <span>${file.name}</span>
              <small>${file.width && `${file.width} × ${file.height} · `}${amount(file.bytes ?? 0)}</small>
            </button>
          </li>`)}
        </ul>
        <footer class="row apart">
          <small>${counted(data.matched, "picture")}${data.preparing && " so far"}</small>
          <${Pager} offset=${data.offset} size=${SCREENFUL} count=${data.matched} set=${setOffset} />
        </footer>`}
    ${opened && html`<${RowDialog} job=${job} cells=${opened} close=${() => setOpened(null)}>
      <div class="whole"><img src=${fileLink(job, opened.path)} alt="" /></div>
    <//>`}
  </section>`;
}
