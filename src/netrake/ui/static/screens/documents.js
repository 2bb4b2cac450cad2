// Crawl sites and folders for documents, pick from what was found, and take the list away.
import {
  act, call, counted, html, jobLink, number, save, toast, useCall, useEffect, useRef, useState,
} from "../lib.js";
import { Action, Empty, Entry, Notice, Pager, Problem, Tick } from "../parts/basics.js";
import { Browse } from "../parts/browse.js";
import { Listbox } from "../parts/listbox.js";

const FILTERS = ["*.pdf", "*.pdf, *.doc, *.docx", "*.txt, *.rtf", "*.htm, *.html", "*.xls, *.xlsx, *.csv"];
const isRunning = (job) => job?.state === "running";
const spreadsheet = async (of) => save(await call("spreadsheet", { of }));

function Progress({ job, busy, done }) {
  if (!job) return html`<span>Ready</span>`;
  const counts = `${counted(job.files ?? 0, "document")}, ${counted(job.pages ?? 0, "page")} read`;
  const how = isRunning(job) ? busy : job.state === "done" ? done : "Stopped";
  return html`<span>
    ${how}: ${counts}${job.failed > 0 && `, ${job.failed} failed`}. ${!isRunning(job) && job.problem}${" "}
    <a href=${jobLink(job.path)}>Open its job</a>
  </span>`;
}

function Options({ options, set }) {
  const input = (name, label, more) => html`<label class="labelled">
    ${label}<input type="text" value=${options[name]}
      onInput=${(event) => set({ [name]: event.target.value })} ...${more} />
  </label>`;
  return html`<div class="row wraps bottom">
    ${input("level", "Level of depth",
      { type: "number", min: 1, class: "tiny", title: "1 takes the target's own documents" })}
    ${input("file_filter", "File filter",
      { list: "filters", placeholder: "Everything", class: "short", spellcheck: false })}
    <datalist id="filters">${FILTERS.map((each) => html`<option value=${each} />`)}</datalist>
    ${input("most_in_tree", "Most items in tree", { type: "number", min: 1, class: "tiny" })}
    <${Tick} checked=${options.domain_restricted} set=${(isOn) => set({ domain_restricted: isOn })}>
      Stay on the domain
    <//>
  </div>`;
}

function usePane(lines) {
  const [chosen, setChosen] = useState(new Set());
  return { chosen, setChosen, keys: lines.map((line) => line.key).filter((key) => chosen.has(key)) };
}

function Desk({ state, offsets, setOffsets }) {
  const [options, setOptions] = useState(state.options);
  const [problem, setProblem] = useState("");
  const [found, listed] = [usePane(state.found.lines), usePane(state.list.lines)];
  const saving = useRef(Promise.resolve());
  const awaited = useRef(null);
  const crawling = isRunning(state.crawl);

  function set(changes) {
    const next = { ...options, ...changes };
    setOptions(next);
    setProblem("");
    saving.current = saving.current.then(() => act(() => call("set_options", { options: next }), setProblem));
  }
  async function start(into) {
    await saving.current;
    const path = await call("crawl_roots", { into });
    awaited.current = into === "spreadsheet" ? path : null;
    found.setChosen(new Set());
  }
  useEffect(() => {
    if (!crawling && state.crawl && state.crawl.path === awaited.current) {
      awaited.current = null;
      if (state.found.count) act(() => spreadsheet("found"));
    }
  }, [state]);
  async function load() {
    await saving.current;
    const local = await call("load_list");
    if (local) toast(`Copied ${counted(local, "local file")} to the content folder.`);
  }
  const move = () => call("move_found", { keys: found.keys });
  const deleteFound = () => call("delete_found", { keys: found.keys });
  const deleteListed = (keys = listed.keys) => call("delete_listed", { keys }).then(() => listed.setChosen(new Set()));
  const cannotStart = crawling || state.roots.length === 0 || Boolean(problem);
  const pager = (name) => html`<${Pager} offset=${state[name].offset} size=${state.screenful} count=${state[name].count}
    set=${(offset) => setOffsets({ ...offsets, [`${name}_offset`]: offset })} />`;

  return html`<div class="documents stack">
    <div class="row apart"><h1>Documents</h1><a class="button" href="#/">Done</a></div>
    <div class="setup">
      <section class="card padded stack" aria-label="What to crawl">
        <${Entry} label="Target" placeholder="Target: an address or a folder" button="Add to crawl"
          run=${(target) => call("add_root", { target })}>
          ${(typed) => html`<${Browse} title="Choose a folder to crawl" set=${typed}>Browse<//>`}
        <//>
        <${Options} options=${options} set=${set} />
        <${Problem} text=${problem} />
      </section>
      <section class="card padded stack" aria-label="Where to save">
        <div class="row">
          <input type="text" aria-label="Content folder" placeholder="Content folder: where documents are saved"
            spellcheck=${false} value=${options.content_folder}
            onInput=${(event) => set({ content_folder: event.target.value })} />
          <${Browse} title="Choose the content folder" set=${(path) => set({ content_folder: path })}>Browse<//>
        </div>
        <${Tick} checked=${options.only_filtered} set=${(isOn) => set({ only_filtered: isOn })}>
          When crawling into it, save only what passes the filter
        <//>
      </section>
    </div>
    <div class="panes">
      <section class="card pane" aria-label="Found">
        <header class="row apart wraps">
          <h2>Found <span class="count">${number(state.found.count)}</span></h2>
          <div class="row wraps">
            <${Action} class="primary" disabled=${cannotStart} run=${() => start("tree")}>Start<//>
            <${Action} disabled=${cannotStart} run=${() => start("spreadsheet")}>Start into a spreadsheet<//>
            <${Action} disabled=${cannotStart} run=${() => start("folder")}>Start into the folder<//>
            <${Action} disabled=${!crawling} run=${() => call("stop", { job: state.crawl.path })}>Stop<//>
          </div>
        </header>
        ${!state.is_tree && html`<p class="aside">
          ${state.into === "spreadsheet" ? "A table of documents and their roots"
            : "Too many for the tree, so this is a table"},
          from ${state.roots.join(", ")}
        </p>`}
        <${Listbox} id="found" label="Found" lines=${state.found.lines} isTree=${state.is_tree} ...${found}
          onDelete=${() => act(deleteFound)} onEnter=${() => act(move)}>
          <${Empty} title="Nothing found yet">Add an address or a folder to the crawl, then press Start.<//>
        <//>
        <footer class="row apart wraps">
          <div class="row">
            <${Action} disabled=${!found.keys.length} run=${deleteFound}>Delete<//>
            <${Action} disabled=${crawling || !(state.roots.length || state.crawl)} run=${() => call("clear_found")}>
              Clear
            <//>
            <${Action} class="quiet" disabled=${!state.found.count} run=${() => spreadsheet("found")}>
              Save as a spreadsheet
            <//>
          </div>
          ${!state.is_tree && pager("found")}
        </footer>
      </section>
      <div class="between">
        <${Action} aria-label="Move to the list" title="Move to the list" disabled=${!found.keys.length} run=${move}>
          »
        <//>
        <${Action} aria-label="Move all to the list" title="Move all to the list" disabled=${!state.found.count}
          run=${() => call("move_found", { keys: null })}>All<//>
      </div>
      <section class="card pane" aria-label="Document list">
        <header class="row apart wraps">
          <h2>Document list <span class="count">${number(state.list.count)}</span></h2>
          <div class="row wraps">
            <${Action} disabled=${!state.list.count} run=${() => spreadsheet("list")}>Create a spreadsheet<//>
            ${isRunning(state.loading)
              ? html`<${Action} run=${() => call("stop", { job: state.loading.path })}>Stop loading<//>`
              : html`<${Action} disabled=${!state.list.count} run=${load}>Load into the folder<//>`}
          </div>
        </header>
        <${Listbox} id="listed" label="Document list" lines=${state.list.lines} ...${listed}
          onDelete=${() => act(deleteListed)}>
          <${Empty} title="The list is empty">
            Choose documents on the left, with Shift or Ctrl for several, and press ».
          <//>
        <//>
        <footer class="row apart wraps">
          <div class="row">
            <${Browse} files title="Add a file" set=${(path) => act(() => call("add_file", { path }))}>Add file<//>
            <${Action} disabled=${!listed.keys.length} run=${deleteListed}>Delete<//>
            <${Action} disabled=${!state.list.count} run=${() => deleteListed(null)}>Clear<//>
          </div>
          ${pager("list")}
        </footer>
      </section>
    </div>
    <div class="row apart wraps faint" role="status">
      <${Progress} job=${state.crawl} busy="Crawling" done="Ready" />
      ${state.loading && html`<${Progress} job=${state.loading} busy="Loading" done="Loaded" />`}
    </div>
  </div>`;
}

export function Documents() {
  const [offsets, setOffsets] = useState({ found_offset: 0, list_offset: 0 });
  const every = (state) => (isRunning(state?.crawl) || isRunning(state?.loading) ? 0.3 : 3);
  const { data, error } = useCall("documents", offsets, { every });
  if (!data) return error && html`<${Notice} tone="bad">${error}<//>`;
  return html`<${Desk} state=${data} offsets=${offsets} setOffsets=${setOffsets} />`;
}
