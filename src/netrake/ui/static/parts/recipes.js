// What recipes and search engines want of the user.
import { call, html, toast } from "../lib.js";
import { Entry, Tick } from "./basics.js";
import { toggled } from "./settings.js";

export function Key({ title, wanted }) {
  async function run(value) {
    await call("save_key", { name: wanted.name, value, hosts: wanted.hosts });
    toast(`Saved ${wanted.name}.`);
  }
  return html`<div class="stack tight">
    <p>
      ${title} needs ${wanted.get}. ${wanted.hosts.length > 0 && `It is sent only to ${wanted.hosts.join(", ")}. `}
      ${wanted.is_saved && html`<b class="good">Yours is saved.</b>`}
    </p>
    <${Entry} label="Your ${wanted.name}" type=${wanted.is_address ? "text" : "password"} run=${run}
      button=${wanted.is_saved ? "Replace" : "Save"} />
  </div>`;
}

export function Wishes({ wishes, values, change }) {
  const { name, title } = wishes;
  const accept = (isOn) => change({ accept: toggled(values.accept, name, isOn) });
  return html`<div class="wishes stack tight" role="group" aria-label=${title}>
    <p><b>${title}</b> <span class="faint">${wishes.covers}</span></p>
    ${wishes.note && html`<p>${wishes.note}</p>`}
    ${wishes.by_hand && html`<p>A window opens first, for you to ${wishes.by_hand}.</p>`}
    ${wishes.conditions && html`<p>${title} states conditions: ${wishes.conditions}</p>`}
    ${wishes.closed_by_robots && html`<p>${title} closes this route to crawlers in its robots.txt.</p>`}
    ${(wishes.conditions || wishes.closed_by_robots) &&
    html`<${Tick} checked=${values.accept?.includes(name)} set=${accept}>I have read this, and want to go on<//>`}
    ${wishes.keys.map((wanted) => html`<${Key} key=${wanted.name} title=${title} wanted=${wanted} />`)}
  </div>`;
}

export function Engines({ engines, values, change }) {
  const ticked = values.engine ?? engines.filter((each) => each.usual).map((each) => each.name);
  const set = (name, isOn) => change({ engine: toggled(ticked, name, isOn) });
  const add = async (address) => set(await call("save_engine", { address }), true);
  const ticks = (some) => html`<div class="engines">
    ${some.map((each) => html`<${Tick} key=${each.name} checked=${ticked.includes(each.name)}
      set=${(isOn) => set(each.name, isOn)}>
      ${each.title}
      ${!each.usual && html`<small>${each.hint}</small>`}
    <//>`)}
  </div>`;
  const others = engines.filter((each) => !each.usual);
  return html`<div class="stack">
    ${ticks(engines.filter((each) => each.usual))}
    <div><button class="link" onClick=${() => change({ engine: [] })}>Untick all</button></div>
    <details>
      <summary>${others.length} more, which are special or need your consent or key</summary>
      ${ticks(others)}
    </details>
    <${Entry} label="Your own engine's address" placeholder="https://search.example/?q={SEARCH_KEYWORD}"
      button="Add engine" run=${add} />
  </div>`;
}
