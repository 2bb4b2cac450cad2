// Every setting, in the groups and with the help that the library declares.
import { html, useState } from "../lib.js";
import { Problem, Upload } from "./basics.js";

/** A form's values with these laid over them. An undefined one goes back to its default. */
export function changed(values, changes) {
  return Object.fromEntries(Object.entries({ ...values, ...changes }).filter(([, value]) => value !== undefined));
}

export const toggled = (list = [], item, isOn) => [...list.filter((each) => each !== item), ...(isOn ? [item] : [])];
export const linesOf = (text) => (text ? text.split("\n") : undefined);

function Control({ setting, value, set, ...common }) {
  const typed = (event) => set(event.target.value || undefined);
  const usual = setting.default ?? "";
  if (setting.control === "switch") {
    const ticked = ({ target }) => set(target.checked === setting.default ? undefined : target.checked);
    return html`<input type="checkbox" checked=${value ?? setting.default} onChange=${ticked} ...${common} />`;
  }
  if (setting.control === "choice") {
    return html`<select value=${value ?? ""} onChange=${typed} ...${common}>
      <option value="">${usual ? `Default: ${usual}` : "Default"}</option>
      ${setting.choices.map((each) => html`<option>${each}</option>`)}
    </select>`;
  }
  if (setting.control === "lines") {
    return html`<textarea rows=${Math.min((value?.length ?? 0) + 1, 6)} placeholder="One on each line"
      spellcheck=${false}
      value=${value?.join("\n") ?? ""} onInput=${(event) => set(linesOf(event.target.value))} ...${common} />`;
  }
  if (value && typeof value === "object") {
    return html`<span>${Object.keys(value.fields).join(", ")}</span>
      <button type="button" onClick=${() => set(undefined)} ...${common}>Remove</button>`;
  }
  return html`<input type="text" value=${value ?? ""} placeholder=${usual} spellcheck=${false} autocomplete="off"
    onInput=${typed} ...${common} />`;
}

function Setting({ setting, value, set, problem, isFixed }) {
  const id = `setting-${setting.name}`;
  const uploaded = (path) => set(setting.control === "lines" ? [...(value ?? []), path] : path);
  return html`<div class="setting">
    <div>
      <label for=${id}>${setting.label}</label> <code class="faint">${setting.flag}</code>
      <small id="${id}-help">${setting.help}${isFixed && " It holds for the whole job."}</small>
    </div>
    <div>
      <div class="row">
        <${Control} setting=${setting} value=${value} set=${set} id=${id} disabled=${isFixed}
          aria-invalid=${Boolean(problem)} aria-describedby="${id}-help ${id}-problem" />
        ${setting.is_file && !isFixed && html`<${Upload} set=${uploaded}>Upload<//>`}
      </div>
      <${Problem} text=${problem} id="${id}-problem" />
    </div>
  </div>`;
}

/** In a job that has `begun`, some settings can no longer change. */
export function Settings({ about, values, change, problems, begun }) {
  const [text, setText] = useState("");
  const wanted = text.trim().toLowerCase();
  const groups = new Map();
  for (const setting of about.settings) {
    const applies = setting.needs_one_of.length === 0 || setting.needs_one_of.some((name) => values[name]);
    if (applies && `${setting.label} ${setting.flag} ${setting.help}`.toLowerCase().includes(wanted)) {
      groups.set(setting.group, [...(groups.get(setting.group) ?? []), setting]);
    }
  }
  return html`<div class="settings">
    <input type="search" aria-label="Find a setting" placeholder="Find a setting" value=${text}
      onInput=${(event) => setText(event.target.value)} />
    ${[...groups].map(([group, settings]) => {
      const count = settings.filter(({ name }) => values[name] !== undefined).length;
      const isWrong = settings.some(({ name }) => problems[name]);
      return html`<details key=${group + Boolean(wanted)} open=${wanted ? true : undefined}>
        <summary>
          ${group} ${count > 0 && html`<span class="count">${count} set</span>`}
          ${isWrong && html`<span class="count bad">needs a look</span>`}
        </summary>
        ${settings.map((setting) => html`<${Setting} key=${setting.name} setting=${setting}
          value=${values[setting.name]}
          set=${(value) => change({ [setting.name]: value })} problem=${problems[setting.name]}
          isFixed=${begun && setting.fixed[values.download ? "download" : "crawl"]} />`)}
      </details>`;
    })}
    ${groups.size === 0 && html`<p class="faint">No setting of this job has those words.</p>`}
  </div>`;
}
