// Choosing a folder or a file on the machine that runs netrake. A browser's own dialog does not tell the path.
import { html, useCall, useEffect, useRef, useState } from "../lib.js";
import { Dialog, Problem } from "./basics.js";

function Browser({ title, files, choose, close }) {
  const [path, setPath] = useState("");
  const [typed, setTyped] = useState(null);
  const list = useRef();
  const { data, error, isFresh } = useCall("folder", { path, with_files: Boolean(files) });
  useEffect(() => {
    if (path) list.current.querySelector("button")?.focus();
  }, [data?.path]);
  function enter(next) {
    setPath(next);
    setTyped(null);
  }
  function submitted(event) {
    event.preventDefault();
    event.stopPropagation(); // the dialog may sit inside another form
    if (typed !== null) enter(typed);
  }
  const line = (label, kind, onClick) => html`<li>
    <button type="button" class=${kind} onClick=${onClick}>${label}</button>
  </li>`;
  return html`<${Dialog} title=${title} close=${close}>
    <form class="row" onSubmit=${submitted}>
      <input type="text" aria-label="Folder" value=${typed ?? (error ? path : data?.path)} spellcheck=${false}
        onInput=${(event) => setTyped(event.target.value)} />
      <button>Go</button>
      ${data?.places.map((place, index) =>
        html`<button type="button" class="quiet" onClick=${() => enter(place)}>${index ? place : "Home"}</button>`)}
    </form>
    <${Problem} text=${error} />
    <ul class="entries" ref=${list}>
      ${data?.parent && line("Up one folder", "up", () => enter(data.parent))}
      ${data?.entries.map((each) =>
        line(each.name, each.is_file ? "document" : "folder", () => (each.is_file ? choose : enter)(each.path)))}
      ${data?.more > 0 && html`<li class="faint">And ${data.more} more. Type the path to reach one.</li>`}
    </ul>
    <div class="row end">
      <button type="button" onClick=${close}>Cancel</button>
      ${!files && html`<button type="button" class="primary" disabled=${!isFresh || error || typed !== null}
        onClick=${() => choose(data.path)}>Choose this folder</button>`}
    </div>
  <//>`;
}

export function Browse({ title, files, set, children, ...rest }) {
  const [isOpen, setOpen] = useState(false);
  function choose(path) {
    setOpen(false);
    set(path);
  }
  return html`
    <button type="button" onClick=${() => setOpen(true)} ...${rest}>${children}</button>
    ${isOpen && html`<${Browser} title=${title} files=${files} choose=${choose} close=${() => setOpen(false)} />`}
  `;
}
