// The frame around the screens, and which one the address names.
import { JobScreen } from "./job/job.js";
import { html, useCall, useEffect, useEvent, useRef, useState } from "./lib.js";
import { Notice } from "./parts/basics.js";
import { Documents } from "./screens/documents.js";
import { Jobs } from "./screens/jobs.js";
import { Wizard } from "./screens/wizard.js";
import { render } from "./vendor/preact.js";

const SCREENS = { "": Jobs, new: Wizard, documents: Documents, job: JobScreen };
const LINKS = { "": "Jobs", new: "New job", documents: "Documents" };

function routeNow() {
  const [name, query] = location.hash.slice(2).split("?");
  return { name: Object.hasOwn(SCREENS, name) ? name : "", ...Object.fromEntries(new URLSearchParams(query)) };
}

function Toasts() {
  const [toasts, setToasts] = useState([]);
  const drop = (gone) => setToasts((all) => all.filter((each) => each !== gone));
  useEvent("toast", ({ detail }) => {
    setToasts((all) => [...all.filter((each) => each.text !== detail.text).slice(-2), detail]);
    setTimeout(() => drop(detail), detail.tone === "bad" ? 20000 : 6000);
  });
  return html`<div class="toasts" aria-live="polite">
    ${toasts.map((each) => html`<div class="toast ${each.tone}" key=${each.text}>
      <span>${each.text}</span><button class="quiet" aria-label="Dismiss" onClick=${() => drop(each)}>×</button>
    </div>`)}
  </div>`;
}

function App() {
  const [route, setRoute] = useState(routeNow);
  const [isConnected, setConnected] = useState(true);
  const main = useRef();
  const about = useCall("about").data;
  useEvent("hashchange", () => setRoute(routeNow()));
  useEvent("connection", ({ detail }) => setConnected(detail));
  useEffect(() => {
    if (route.name !== "job") document.title = `${LINKS[route.name]} · netrake`;
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [route.name, route.path]);

  const current = route.name === "job" ? "" : route.name;
  return html`
    <header class="top">
      <a class="brand" href="#/"><img src="icon.svg" alt="" />netrake</a>
      <nav aria-label="Screens">
        ${Object.entries(LINKS).map(([name, label]) =>
          html`<a href="#/${name}" aria-current=${name === current ? "page" : null}>${label}</a>`)}
      </nav>
      <span class="faint">${about?.version}</span>
    </header>
    <main ref=${main} tabindex="-1">
      ${!isConnected && html`<${Notice} tone="bad" title="netrake is not answering">
        Running jobs go on. Start <code>netrake ui</code> again, and open the address that it prints.
      <//>`}
      ${about && html`<${SCREENS[route.name]} key=${route.path} about=${about} route=${route} />`}
    </main>
    <${Toasts} />
  `;
}

render(html`<${App} />`, document.getElementById("app"));
