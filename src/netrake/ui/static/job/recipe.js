// The recipe editor. Each edit is run on the answers that the job kept, so the site hears nothing of it.
import { call, go, html, jobLink, toast, useCall, useEffect, useKept, useRef, useState } from "../lib.js";
import { Action, Empty, Notice, Problem } from "../parts/basics.js";

const MOST_MARKED = 500;

function Answer({ shown }) {
  const [wanted, setWanted] = useState("");
  const box = useRef();
  useEffect(() => {
    box.current.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }, [wanted, shown.number]);
  const pieces = wanted ? shown.text.split(wanted) : [shown.text];
  const marked =
    [...pieces.slice(0, MOST_MARKED), ...(pieces.length > MOST_MARKED ? [pieces.slice(MOST_MARKED).join(wanted)] : [])];
  return html`<section class="card table" aria-label="The kept answer">
    <header class="row apart">
      <div class="clipped">
        <h2>What the step got</h2><small title=${shown.url}>${shown.status} from ${shown.url}</small>
      </div>
      <div class="row">
        ${wanted && html`<span class="count">${pieces.length - 1}</span>`}
        <input type="search" class="short" aria-label="Find in the answer" placeholder="Find" value=${wanted}
          onInput=${(event) => setWanted(event.target.value)} />
      </div>
    </header>
    <pre class="answer scrolls" ref=${box} tabindex="0">
      ${marked.map((piece, index) => [index > 0 && html`<mark>${wanted}</mark>`, piece])}
    </pre>
    ${!shown.is_whole && html`<footer><small>This is only its start. The recipe reads all of it.</small></footer>`}
  </section>`;
}

function Editor({ job, name, original, chooser }) {
  const [text, setText] = useKept(`recipe ${job.path} ${name}`, original);
  const [chosen, setChosen] = useState(null);
  const { data, error, isFresh } = useCall("rerun", { job: job.path, text, chosen }, { wait: 200 });
  const editor = useRef();
  const shown = data?.shown;
  useEffect(() => {
    if (!shown) return;
    const area = editor.current;
    const start = text.split("\n").slice(0, shown.line).reduce((length, line) => length + line.length + 1, 0);
    if (document.activeElement !== area) {
      if (chosen === null) area.focus({ preventScroll: true });
      area.setSelectionRange(start, start);
      area.scrollTop = (shown.line - 1) * parseFloat(getComputedStyle(area).lineHeight);
    }
    setChosen(shown.number); // or the view would jump to another answer as soon as this one is mended
  }, [shown?.number]);
  async function run(again) {
    toast(`Saved as ${await call("save_recipe", { job: job.path, text, run_again: again })}.`);
    if (again) go(jobLink(job.path));
  }

  return html`<div class="recipe">
    <section class="card table" aria-label="The recipe">
      <header class="row apart">
        ${chooser}
        <button class="quiet" disabled=${text === original} onClick=${() => setText(original)}>Undo all edits</button>
      </header>
      <textarea ref=${editor} class="source" aria-label="The recipe's text" spellcheck=${false} wrap="off" value=${text}
        aria-invalid=${Boolean(error)} onInput=${(event) => setText(event.target.value)} />
      <footer class="stack tight">
        <${Problem} text=${error} />
        ${data && html`<details>
          <summary>What it asks for, and with which keys</summary><pre>${data.review.join("\n")}</pre>
        </details>`}
        <div class="row end">
          <${Action} disabled=${error} run=${() => run(false)}>Save as my recipe<//>
          <${Action} class="primary" disabled=${error || job.state === "running"} run=${() => run(true)}>
            Save and run again
          <//>
        </div>
      </footer>
    </section>
    ${shown && html`<div class="stack" aria-busy=${!isFresh}>
      <section class="card table" aria-label="What the step finds">
        <header class="row">
          <select aria-label="Kept answer" value=${shown.number}
            onChange=${(event) => setChosen(Number(event.target.value))}>
            ${data.answers.map((each) =>
              html`<option
                value=${each.number}>${each.failed ? "✕" : "✓"} ${each.step}: ${each.url.slice(0, 200)}</option>`)}
          </select>
          <span class="count">
            ${data.answers.filter((each) => !each.failed).length} of ${data.answers.length} read
          </span>
        </header>
        <div class="finds scrolls">
          <p class=${shown.failed ? "bad" : "good"} role="status"><b>Step ${shown.step}:</b> ${shown.said}</p>
          <ul>${shown.finds.map((find) => html`<li><code>${find}</code></li>`)}</ul>
        </div>
      </section>
      <${Answer} shown=${shown} />
    </div>`}
  </div>`;
}

export function RecipeTab({ job }) {
  const { data: recipes, error } = useCall("recipes", { job: job.path });
  const [chosen, setChosen] = useState(null);
  const name = chosen ?? recipes?.[0]?.name;
  const file = useCall("recipe_text", { job: job.path, name }, { skip: !name });
  if (!recipes) return error && html`<${Notice} tone="bad">${error}<//>`;
  if (!name) {
    return html`<div class="card"><${Empty} title="No kept answer">
      A recipe is mended on the answers that a job kept. Run it with “Keep pages” on.
    <//></div>`;
  }
  const chooser = html`<select aria-label="Recipe" value=${name} onChange=${(event) => setChosen(event.target.value)}>
    ${recipes.map((each) => html`<option
      value=${each.name}>${each.name}${each.failed ? `, ${each.failed} failed` : ""}</option>`)}
  </select>`;
  if (!file.isFresh) return null;
  if (file.error) return html`<div class="card padded stack"><div>${chooser}</div><${Notice}>${file.error}<//></div>`;
  return html`<${Editor} key=${name} job=${job} name=${name} original=${file.data} chooser=${chooser} />`;
}
