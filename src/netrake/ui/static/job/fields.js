// The user's own columns, by pointing at a kept page. The library works out every selector and every value.
import { act, call, counted, go, html, jobLink, save, useCall, useKept, useMemo, useRef, useState } from "../lib.js";
import { Action, Empty, Notice, Problem, Tick } from "../parts/basics.js";
import { changed } from "../parts/settings.js";
import { FieldForm } from "./field-form.js";
import { KeptPage } from "./kept-page.js";
import { PageChooser, Preview } from "./other-pages.js";

const PROMPTS = {
  add: "Click a part of the page to make it a field.",
  move: "Click where this field is.",
  without: "Click the parts of this field to leave out.",
  rows: "Click inside one of the rows that repeat.",
};

function Editor({ job, firstPage, stored }) {
  const [page, setPage] = useKept(`page ${job.path}`, firstPage);
  const [spec, setSpec] = useKept(`fields ${job.path}`, { rows: null, fields: {}, ...stored });
  const [open, setOpen] = useState(null); // the name of the field whose form shows
  const [tool, setTool] = useState("add");
  const [isStyled, setStyled] = useState(true);
  const [isChoosing, setChoosing] = useState(false);
  const clicks = useRef(Promise.resolve());
  const on = { job: job.path, page };
  const shown = useCall("drawing", on, { isLive: false });
  const { data: preview, error, isFresh } = useCall("preview", { ...on, fields: spec }, { wait: 80 });
  const names = Object.keys(spec.fields);
  const latest = useRef();
  latest.current = spec;

  const setFields = (entries) =>
    setSpec((before) => ({ ...before, fields: Object.fromEntries(entries(Object.entries(before.fields))) }));
  const change = (name, changes) =>
    setFields((all) => all.map(([each, field]) => [each, each === name ? changed(field, changes) : field]));
  function rename(name) {
    setFields((all) => all.map(([each, field]) => [each === open ? name : each, field]));
    setOpen(name);
  }
  function show(name) {
    setOpen(name);
    setTool("add");
  }
  function remove(name) {
    setFields((all) => all.filter(([each]) => each !== name));
    show(name === open ? null : open);
  }
  async function markRows(part) {
    setSpec({ rows: null, fields: {}, ...(await call("rows_at", { ...on, part, fields: latest.current })) });
    setTool("add");
  }
  async function picked(part, using) {
    const { rows, fields } = latest.current;
    if (using === "rows") return markRows(part);
    if (using === "without") {
      return change(open, { without: [], ...(await call("without_at", { ...on, part, rows, field: fields[open] })) });
    }
    const existing = names.find((name) => preview?.marked.fields[name]?.scopes.includes(part));
    if (using === "add" && existing) return show(existing);
    const [name, field] = await call("field_at", { ...on, part, rows, taken: Object.keys(fields) });
    if (using === "move") change(open, { select: field.select });
    else setFields((all) => [...all, [name, field]]);
    return show(using === "move" ? open : name);
  }
  const pick = (part, using = tool) => (clicks.current = clicks.current.then(() => act(() => picked(part, using))));

  const marked = preview?.pages[0].page === page && shown.isFresh ? preview.marked : null;
  const openLast = ([a], [b]) => (a === open) - (b === open);
  const marks = useMemo(() => [
    ["data-row", "", marked?.rows ?? []],
    ...Object.entries(marked?.fields ?? {}).toSorted(openLast).flatMap(([name, each]) => [
      ["data-scope", name === open ? "chosen" : "", each.scopes],
      ["data-without", "", each.without],
    ]),
  ], [marked, open]);
  const toolButton = (name, label) =>
    html`<button aria-pressed=${tool === name} onClick=${() => setTool(tool === name ? "add" : name)}>
      ${label}
    </button>`;
  const wider = shown.data?.parts[marked?.fields[open]?.scopes[0]]?.[0] ?? -1;
  const tools = html`
    ${toolButton("without", "Leave parts out")} ${toolButton("move", "Pick again")}
    <button disabled=${wider < 0} title="Take the element around it" onClick=${() => pick(wider, "move")}>
      Wider
    </button>`;
  async function apply() {
    await call("apply_fields", { job: job.path, fields: spec });
    go(jobLink(job.path));
  }
  function choosePage(next) {
    setPage(next);
    setChoosing(false);
  }

  return html`<div class="fields" onKeyDown=${(event) => event.key === "Escape" && setTool("add")}>
    <section class="card table" aria-label="The page">
      <header class="row apart">
        <button class="address" title="Choose another kept page" onClick=${() => setChoosing(true)}>
          ${shown.data?.url}
        </button>
        <${Tick} checked=${isStyled} set=${setStyled}>Its own styles<//>
      </header>
      <p class="aside ${tool === "add" ? "" : "armed"}" role="status">
        ${PROMPTS[tool]} ${shown.data?.is_whole === false && "Only the start of this long page is shown."}
      </p>
      ${shown.error && html`<${Notice} tone="bad">${shown.error}<//>`}
      ${shown.data && html`<${KeptPage} drawing=${shown.data} isStyled=${isStyled} marks=${marks} pick=${pick} />`}
    </section>
    <section class="card table" aria-label="Fields">
      <header class="row apart">
        <h2>Fields</h2>
        ${spec.rows === null
          ? toolButton("rows", "Mark repeating rows")
          : html`<div class="row">
              <small>Rows</small>
              <input type="text" class="code" aria-label="Rows" value=${spec.rows} spellcheck=${false}
                onInput=${(event) => setSpec({ ...spec, rows: event.target.value })} />
              <span class="count">${counted(marked?.rows.length ?? 0, "row")}</span>
              <${Action} class="quiet" aria-label="No rows" run=${() => markRows(null)}>×<//>
            </div>`}
      </header>
      <div class="scrolls field-list">
        ${names.length === 0 && html`<${Empty} title="No fields yet">
          Click what you want as a column. On a listing, mark its rows too, and each becomes a row of the table.
        <//>`}
        ${names.map((name, index) => html`<div class="field ${name === open ? "open" : ""}"
          key=${`${index} of ${names.length}`}>
          <div class="row">
            <button class="title" aria-expanded=${name === open} onClick=${() => show(name === open ? null : name)}>
              <b>${name}</b><span class="faint">${preview?.pages[0].rows[0]?.[preview.columns.indexOf(name)]}</span>
            </button>
            <button class="quiet" aria-label="Remove ${name}"
              onClick=${() => remove(name)}>×</button>
          </div>
          ${name === open && html`<${FieldForm} name=${name} field=${spec.fields[name]} taken=${names} rename=${rename}
            change=${(changes) => change(name, changes)} tools=${tools} />`}
        </div>`)}
      </div>
      <footer class="stack tight">
        <${Problem} text=${error} />
        <div class="row end">
          <${Action} disabled=${!names.length || error}
            run=${async () => save(await call("fields_file", { fields: spec }))}>
            Save fields.toml
          <//>
          <${Action} class="primary" disabled=${error || job.state === "running" || !(names.length || stored.fields)}
            run=${apply}
            title=${job.state === "running" ? "Stop the job first" : "Read the kept pages again, with no request"}>
            Apply to ${counted(job.pages, "page")}
          <//>
        </div>
      </footer>
    </section>
    ${names.length > 0 && preview && html`<div class="across" aria-busy=${!isFresh}>
      <${Preview} preview=${preview} choose=${choosePage} />
    </div>`}
    ${isChoosing && html`<${PageChooser} job=${job} choose=${choosePage} close=${() => setChoosing(false)} />`}
  </div>`;
}

export function FieldsTab({ job }) {
  const pages = useCall("kept_pages", { job: job.path, text: "" }, { when: job.has_kept_pages });
  const stored = useCall("fields", { job: job.path });
  const error = pages.error ?? stored.error;
  if (!pages.data || !stored.data) return error && html`<${Notice} tone="bad">${error}<//>`;
  if (pages.data.length === 0) {
    return html`<div class="card"><${Empty} title="No kept page to point at">
      Fields are picked on the pages that a job has read and kept. This one has none yet.
    <//></div>`;
  }
  return html`<${Editor} job=${job} firstPage=${pages.data[0].page} stored=${stored.data} />`;
}
