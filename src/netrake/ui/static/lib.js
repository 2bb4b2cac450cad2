// What every screen needs: templates, calls to the server, routes, and numbers in words.
import { useEffect, useRef, useState } from "./vendor/hooks.js";
import htm from "./vendor/htm.js";
import { h } from "./vendor/preact.js";

export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/hooks.js";
// Values in a template become text nodes and properties, never markup. That is what keeps a site's text as text.
export const html = htm.bind(h);

export const announce = (name, detail) => dispatchEvent(new CustomEvent(name, { detail }));
export const toast = (text, tone = "") => announce("toast", { text, tone });

export function useEvent(name, listener) {
  const latest = useRef();
  latest.current = listener;
  useEffect(() => {
    const heard = (event) => latest.current(event);
    addEventListener(name, heard);
    return () => removeEventListener(name, heard);
  }, [name]);
}

export const NO_ANSWER = "netrake is not answering.";

async function post(path, body) {
  let response;
  try {
    response = await fetch(path, { method: "POST", body });
  } catch {
    response = null;
  }
  const isThere = Boolean(response) && response.status !== 403;
  announce("connection", isThere);
  if (!isThere) throw new Error(NO_ANSWER);
  const answer = await response.json().catch(() => ({ error: "netrake met a fault. Its terminal has the details." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const call = (name, values = {}) => post(`call/${name}`, JSON.stringify(values));
export const upload = (file) => post(`upload?${new URLSearchParams({ name: file.name })}`, file);

export function save(href, name = "") {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/**
 * The answer to a call, which is made again when its values or `when` change, and if `isLive` after any action.
 * `wait` lets typing settle. `every` is the seconds between calls, or a function of the last answer that gives them.
 */
export function useCall(name, values = {}, { every = 0, wait = 0, when = null, skip = false, isLive = true } = {}) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const key = JSON.stringify(values);
  useEvent("acted", () => isLive && setRound((before) => before + 1));
  useEffect(() => {
    if (skip) return undefined;
    let timer;
    let isWanted = true;
    async function ask() {
      const began = performance.now();
      const outcome = await call(name, values).then(
        (data) => ({ data, error: null }),
        (error) => ({ error: error.message }),
      );
      if (!isWanted) return;
      setState((before) => ({ ...before, ...outcome, key }));
      const seconds = typeof every === "function" ? every(outcome.data) : every;
      // A slow answer is asked for less often, so that watching a job takes little from it.
      if (seconds) later(Math.max(seconds * 1000, 3 * (performance.now() - began)));
    }
    function later(milliseconds) {
      timer = setTimeout(() => (document.hidden ? later(500) : ask()), milliseconds);
    }
    timer = setTimeout(ask, state.key === undefined || state.key === key ? 0 : wait);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [name, key, when, skip, round]);
  return { data: state.data, error: state.error, isFresh: state.key === key };
}

/** Do something that changes what the screens show. A refusal is shown, and gives false. */
export async function act(work, onError = (text) => toast(text, "bad")) {
  try {
    await work();
    return true;
  } catch (error) {
    onError(error.message);
    return false;
  } finally {
    announce("acted");
  }
}

const kept = new Map();
const keep = (key, value) => kept.set(key, value);

/** State that outlasts its screen, so that a look at another tab loses no work. */
export function useKept(key, first) {
  const [, redraw] = useState(0);
  const current = () => (kept.has(key) ? kept.get(key) : first);
  const set = (next) => {
    keep(key, typeof next === "function" ? next(current()) : next);
    redraw((count) => count + 1);
  };
  return [current(), set];
}

export const jobLink = (path, tab) => `#/job?${new URLSearchParams(tab ? { path, tab } : { path })}`;
export const go = (link) => (location.hash = link);

/** `like` is the job that the new one duplicates. */
export function setWizard(values, like = null) {
  keep("wizard", values);
  keep("like", like);
}

export function beginWizard(values, like) {
  setWizard(values, like);
  go("#/new");
}

export const number = (value) => value.toLocaleString("en-US");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const baseName = (path) => path.split(/[\\/]/).pop();

export function amount(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${" KMGT"[power]}B` : counted(bytes, "byte");
}

export function duration(seconds) {
  if (seconds < 90) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function ago(time) {
  const seconds = Date.now() / 1000 - time;
  if (seconds < 90) return "just now";
  if (seconds < 86400) return `${duration(seconds)} ago`;
  return new Date(time * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
}
