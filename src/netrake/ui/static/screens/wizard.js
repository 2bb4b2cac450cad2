// A new job: its sources, then only the questions that those raise. Each answer sets the same values as the full form.
import {
  baseName, call, capital, go, html, jobLink, NO_ANSWER, setWizard, useCall, useEffect, useKept, useState,
} from "../lib.js";
import { Action, Choices, Command, Problem, Tick, Upload } from "../parts/basics.js";
import { Browse } from "../parts/browse.js";
import { Engines, Wishes } from "../parts/recipes.js";
import { changed, linesOf, Settings, toggled } from "../parts/settings.js";

const WAYS = [["sources", "Addresses"], ["search", "Keywords"], ["lists", "A list"], ["folder", "A folder"]];
const WANTS = [
  [false, "Data", "A spreadsheet, with a row for each page or item"],
  [true, "Files", "A folder of pictures, documents or other files"],
];
const MODES = [
  ["page", "Just this page", "The files on it, and nothing further"],
  ["gallery", "Gallery or album", "The full pictures of a set, from all its pages"],
  ["forum", "Forum thread", "The attachments and pictures in one topic's posts"],
  ["site", "The whole site, or a part of it", "The files on each page that it reaches"],
];
const READING = {
  induce: "Rows of listings and tables",
  records: "Declared items, such as products",
  markdown: "Main text",
  check_links: "Broken links",
};
// A download does not show those ticks, so they must not act on it.
const UNREAD = Object.fromEntries(Object.keys(READING).map((name) => [name, undefined]));

const Question = ({ title, children }) => html`<fieldset class="question">
  <legend>${title}</legend>${children}
</fieldset>`;

function Sources({ values, change, advice }) {
  const [way, setWay] = useState(WAYS.find(([name]) => values[name])?.[0] ?? "sources");
  const name = way === "folder" ? "sources" : way;
  const add = (path) => change({ [name]: toggled(values[name], path, true) });
  const lines = (label, placeholder) =>
    html`<textarea aria-label=${label} placeholder=${placeholder} spellcheck=${false}
    rows=${Math.min((values[name]?.length ?? 1) + 1, 8)} value=${values[name]?.join("\n") ?? ""}
    aria-invalid=${Boolean(advice?.problems[name])}
      onInput=${(event) => change({ [name]: linesOf(event.target.value) })} />`;
  const drop = (path) => change({ [name]: values[name].length > 1 ? toggled(values[name], path, false) : undefined });
  const chips = values[name]?.filter(Boolean).map((path) => html`<span class="chip" key=${path}>
    ${way === "lists" ? baseName(path) : path}
    <button class="quiet" aria-label="Remove ${baseName(path)}" onClick=${() => drop(path)}>×</button>
  </span>`);
  const label = (each, text) => (values[each] && each !== name ? `${text} •` : text);
  return html`<${Question} title="Where does it start?">
    <${Choices} name="way" look="segments" options=${WAYS.map(([each, text]) => [each, label(each, text)])} value=${way}
      set=${setWay} />
    ${way === "sources" &&
      lines("Addresses", "https://example.com/blog/\nOne on each line. Ranges such as page[1-20].html work too.")}
    ${way === "search" && lines("Keywords", "Words to search the web for. Each line is one search.")}
    ${way === "lists" && html`
      <div class="row wraps"><${Upload} set=${add}>Upload a list<//>${chips}</div>
      <small>
        A text, CSV or Excel file, or your browser's bookmarks. netrake finds the column of addresses, and gives your
        other columns back.
      </small>
      ${(advice?.list_columns.length > 1 || advice?.problems.lists || values.column) && html`<label class="row">
        Column of addresses
        <input type="text" class="short" list="columns" placeholder="Found by itself" value=${values.column ?? ""}
          onInput=${(event) => change({ column: event.target.value || undefined })} />
        <datalist id="columns">${advice.list_columns.map((each) => html`<option value=${each} />`)}</datalist>
      </label>`}`}
    ${way === "folder" && html`
      <div class="row wraps"><${Browse} title="Choose a folder" set=${add}>Browse for a folder<//>${chips}</div>
      <small>Its saved pages are read, or its files are copied. The folder itself is never changed.</small>`}
    <${Problem} text=${advice?.problems[name]} />
  <//>`;
}

function Areas({ areas, values, change, follows }) {
  const own = (values.also ?? []).filter((pattern) => !areas.some((area) => area.also === pattern));
  const fits = (area) => area.scope === (values.scope ?? null) && (!area.also || values.also?.includes(area.also));
  function set(index) {
    const also = [...(areas[index].also ? [areas[index].also] : []), ...own];
    change({ scope: areas[index].scope ?? undefined, also: also.length ? also : undefined });
  }
  const options = areas.map((area, index) => [index, area.pattern || area.label, area.pattern && area.label]);
  return html`<${Question} title="Where may this go?">
    <${Choices} name="area" look=${areas[0].pattern ? "lines patterns" : "lines"} options=${options}
      value=${areas.findLastIndex(fits)} set=${set} />
    <${Tick} checked=${follows} set=${(isOn) => change({ external: isOn ? "follow" : undefined })}>
      Also visit the other sites that it links to, as for a directory
    <//>
  <//>`;
}

function Questions({ about, values, change, advice }) {
  const flag = (name) => (isOn) => change({ [name]: isOn || undefined });
  const asksMode = values.download && advice.asks_mode;
  const types = values.types ?? (values.name ? [] : ["pictures"]);
  const hasAreas = advice.areas.length > 0 && (!values.download || values.mode === "site");
  return html`
    ${advice.engines.length > 0 && html`<${Question} title="Which search engines?">
      <${Engines} engines=${advice.engines} values=${values} change=${change} />
    <//>`}
    <${Question} title="What do you want from it?">
      <${Choices} name="want" options=${WANTS} value=${Boolean(values.download)}
        set=${(download) => change({ download, ...(download && UNREAD) })} />
      ${!values.download && html`<div class="row wraps ticks">
        ${Object.entries(READING).map(([name, text]) => html`<${Tick} checked=${values[name]} set=${flag(name)}>
          ${text}
        <//>`)}
      </div>
      <small>
        Titles, meta tags, prices and dates always come. You can click your own columns together afterwards.
        ${values.check_links && " Broken links will be under “Not taken”."}
      </small>`}
    <//>
    ${advice.wishes.length > 0 && html`<${Question}
      title=${advice.engines.length ? "What they ask of you" : "netrake knows this site"}>
      ${advice.wishes.map((each) => html`<${Wishes} key=${each.name} wishes=${each} values=${values}
        change=${change} />`)}
    <//>`}
    ${asksMode && html`<${Question} title="Where do the files come from?">
      <${Choices} name="mode" options=${MODES} value=${values.mode} set=${(mode) => change({ mode })} />
    <//>`}
    ${values.download && html`<${Question} title="Which files?">
      <div class="row wraps ticks">
        ${about.kinds.map((kind) => html`<${Tick} checked=${types.includes(kind) || types.includes("all")}
          set=${(isOn) => change({ types: toggled(types.includes("all") ? about.kinds : types, kind, isOn) })}>
          ${capital(kind)}
        <//>`)}
      </div>
    <//>`}
    ${hasAreas && html`<${Areas} areas=${advice.areas} values=${values} change=${change}
      follows=${values.external === "follow"} />`}
    ${advice.on_the_web && html`<div class="stack tight">
      <${Tick} checked=${values.sign_in} set=${flag("sign_in")}>I need to sign in first<//>
      ${values.sign_in && !advice.no_window && html`<small>
        A window opens at the start. Sign in there, and press Continue in its corner.
      </small>`}
      ${values.sign_in && advice.no_window && html`<div class="row wraps">
        <small title=${advice.no_window}>
          No window can open here. Sign in with your own browser, and export its cookies.
        </small>
        <${Upload} set=${(cookies) => change({ cookies })}>
          ${values.cookies ? baseName(values.cookies) : "Upload cookies.txt"}
        <//>
      </div>`}
    </div>`}
  `;
}

/** What a duplicate takes from its job beyond the form's values. */
function Inheritance({ values, like, setLike }) {
  const { data, error } = useCall("inheritance", { job: like.path, values }, { wait: 150 });
  useEffect(() => {
    if (error && error !== NO_ANSWER) setLike(null); // that job has been deleted since
  }, [error]);
  return (data?.takes.length > 0 || data?.leaves_headers) && html`<div class="stack tight">
    ${data.takes.length > 0 && html`<${Tick} checked=${!like.isOff} set=${(isOn) => setLike({ ...like, isOff: !isOn })}>
      Use the ${new Intl.ListFormat("en-GB").format(data.takes)} of ${like.name}
    <//>`}
    ${data.leaves_headers && html`<small>
      The headers of ${like.name} stay behind, as this job names other sites.
    </small>`}
  </div>`;
}

export function Wizard({ about }) {
  const [values, setValues] = useKept("wizard", {});
  const [like, setLike] = useKept("like", null);
  const [refusal, setRefusal] = useState("");
  const { data: advice, error, isFresh } = useCall("advise", { values }, { wait: 150 });
  function change(changes) {
    setRefusal("");
    // An area belongs to the address for which it was picked.
    const also = values.also?.filter((pattern) => !advice?.areas.some((area) => area.also === pattern));
    const outdated = "sources" in changes ? { also: also?.length ? also : undefined } : {};
    setValues((before) => changed(before, { ...outdated, ...changes }));
  }
  useEffect(() => {
    if (advice?.known_to.length && values.download === undefined) change({ download: true });
  }, [advice]);

  const hasSources = ["sources", "search", "lists"].some((name) => values[name]?.some((line) => line.trim()));
  const problems = advice?.problems ?? {};
  const wrong = error || Object.values(problems)[0];
  async function start() {
    const path = await call("start", { values, like: like && !like.isOff ? like.path : null });
    setWizard({});
    go(jobLink(path));
  }
  function clear() {
    setLike(null);
    setValues({});
  }
  return html`<div class="wizard stack loose">
    <div class="row apart">
      <h1>New job</h1>
      <button class="quiet" aria-disabled=${Object.keys(values).length === 0} onClick=${clear}>Clear the form</button>
    </div>
    <div class="card padded stack loose">
      <${Sources} values=${values} change=${change} advice=${hasSources ? advice : null} />
      ${hasSources && advice && html`<${Questions} about=${about} values=${values} change=${change}
        advice=${advice} />`}
      ${like && html`<${Inheritance} values=${values} like=${like} setLike=${setLike} />`}
    </div>
    ${hasSources && advice && html`
      <details class="card padded">
        <summary>All settings</summary>
        <${Settings} about=${about} values=${values} change=${change} problems=${problems} />
      </details>
      <${Command} text=${advice.command} />
      <div class="starting row apart">
        ${refusal || wrong ? html`<${Problem} text=${refusal || wrong} />` : html`<p
          class="faint">${advice.unanswered}</p>`}
        <${Action} class="primary large" disabled=${isFresh && Boolean(wrong || advice.unanswered)} run=${start}
          onError=${setRefusal}>Start<//>
      </div>`}
  </div>`;
}
