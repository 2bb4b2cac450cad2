// One field's choices. They are the keys of the fields file.
import { html, useState } from "../lib.js";
import { Choices, Problem, Tick } from "../parts/basics.js";

const KINDS = [["text", "Text"], ["html", "All"], ["images", "Image"], ["xpath", "XPath"], ["other", "More"]];
const RESULTS = [["html", "HTML fragments"], ["text", "Joined text"]];
const HINTS = {
  text: "All its text, joined by spaces.",
  html: "Its whole markup, with its own tags.",
  images: "The address of each picture in it.",
};

function kindOf({ take = "text", xpath }) {
  return xpath ? "xpath" : take in HINTS ? take : "other";
}

export function FieldForm({ name, field, taken, rename, change, tools }) {
  const [typedName, setTypedName] = useState(name);
  const [kind, setKind] = useState(kindOf(field));
  const nameProblem = !typedName.trim() ? "A field needs a name."
    : typedName.trim() !== name && taken.includes(typedName.trim()) && "Another field has that name.";
  const text = (key, label, more) => html`<label class="labelled">
    ${label}
    <input type="text" class="code" spellcheck=${false} value=${field[key] ?? ""}
      onInput=${(event) => change({ [key]: event.target.value || (key === "select" ? "" : undefined) })} ...${more} />
  </label>`;
  function choose(next) {
    setKind(next);
    const take = { xpath: field.take === "html" ? "html" : "text", other: "markdown" }[next] ?? next;
    change({ take, xpath: undefined, ...(next === "images" && { after: undefined, before: undefined }) });
  }
  function named({ target }) {
    setTypedName(target.value);
    if (target.value.trim() && !taken.includes(target.value.trim())) rename(target.value.trim());
  }
  return html`<div class="stack field-form">
    <div class="pair">
      <label class="labelled">
        Name<input type="text" value=${typedName} onInput=${named} aria-invalid=${Boolean(nameProblem)} />
      </label>
      ${text("select", "Selector")}
    </div>
    <${Problem} text=${nameProblem} />
    <fieldset class="stack tight">
      <legend class="unseen">What to take</legend>
      <${Choices} name="kind" look="segments" options=${KINDS} value=${kind} set=${choose} />
      ${HINTS[kind] && html`<small>${HINTS[kind]}</small>`}
      ${kind === "xpath" && html`
        ${text("xpath", "XPath, relative to it", { placeholder: ".//p" })}
        <${Choices} name="result" look="segments" options=${RESULTS} value=${field.take ?? "text"}
          set=${(take) => change({ take })} />`}
      ${kind === "other" && html`
        ${text("take", "Markdown, or an attribute", { list: "takes", placeholder: "@href" })}
        <datalist id="takes">
          ${["markdown", "@href", "@src", "@title", "@datetime"].map((each) => html`<option value=${each} />`)}
        </datalist>`}
    </fieldset>
    <div class="row wraps">${tools}</div>
    ${field.without?.length > 0 && html`<div class="row wraps">
      <small>Left out</small>
      ${field.without.map((selector) => html`<code class="chip" key=${selector}>
        ${selector}
        <button class="quiet" aria-label="Take ${selector} in again"
          onClick=${() => change({ without: field.without.filter((each) => each !== selector) })}>×</button>
      </code>`)}
    </div>`}
    ${kind !== "images" && html`<details>
      <summary>Cut it, or take every match</summary>
      <div class="stack tight">
        <div class="pair">${text("after", "Keep what follows")}${text("before", "Keep what precedes")}</div>
        <${Tick} checked=${field.all} set=${(all) => change({ all })}>A list of every match<//>
      </div>
    </details>`}
  </div>`;
}
