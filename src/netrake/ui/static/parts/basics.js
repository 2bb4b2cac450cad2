// Small controls that all screens share.
import { act, html, number, toast, upload, useLayoutEffect, useRef, useState } from "../lib.js";

/** It keeps the focus while it works or cannot be pressed, which the attribute `disabled` would not allow. */
export function Action({ run, onError, disabled, children, ...rest }) {
  const [isBusy, setBusy] = useState(false);
  async function pressed() {
    if (isBusy || disabled) return;
    setBusy(true);
    await act(run, onError);
    setBusy(false);
  }
  return html`<button type="button" aria-busy=${isBusy} aria-disabled=${Boolean(disabled)} onClick=${pressed}
    ...${rest}>${children}</button>`;
}

export function Notice({ tone = "", title, children }) {
  return html`<div class="notice ${tone}" role=${tone === "bad" ? "alert" : "status"}>
    ${title && html`<strong>${title}</strong>`}
    <div>${children}</div>
  </div>`;
}

export const Problem = ({ text, id }) => text && html`<p class="problem" role="alert" id=${id}>${text}</p>`;
export const Empty = ({ title, children }) => html`<div class="empty">
  <strong>${title}</strong><p>${children}</p>
</div>`;

const STATES = { running: "Running", done: "Done", stopped: "Stopped", "needs-you": "Needs you", damaged: "Damaged" };
export const State = ({ job }) => job.is_empty
  ? html`<span class="state nothing">Found nothing</span>`
  : html`<span class="state ${job.state}">${STATES[job.state]}</span>`;

export function Tick({ checked, set, children, ...rest }) {
  return html`<label class="tick">
    <input type="checkbox" checked=${Boolean(checked)} onChange=${(event) => set(event.target.checked)} ...${rest} />
    <span>${children}</span>
  </label>`;
}

/** Radio buttons. Each option is `[value, label, hint]`. */
export function Choices({ name, options, value, set, look = "cards" }) {
  return html`<div class=${look}>
    ${options.map(([each, label, hint]) => html`<label class="choice" key=${each}>
      <input type="radio" name=${name} checked=${each === value} onChange=${() => set(each)} />
      <span><b>${label}</b>${hint && html`<small>${hint}</small>`}</span>
    </label>`)}
  </div>`;
}

/** One line of text and its button. The text is cleared once `run` has taken it. */
export function Entry({ label, button, run, children, ...rest }) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState("");
  async function submitted(event) {
    event.preventDefault();
    if (text.trim() && (await act(() => run(text.trim()), setProblem))) setText("");
  }
  function typed(value) {
    setText(value);
    setProblem("");
  }
  return html`<form class="entry" onSubmit=${submitted}>
    <div class="row">
      <input type="text" aria-label=${label} value=${text} onInput=${(event) => typed(event.target.value)}
        spellcheck=${false} autocomplete="off" ...${rest} />
      ${children?.(typed)}
      <button>${button}</button>
    </div>
    <${Problem} text=${problem} />
  </form>`;
}

export function Upload({ set, children }) {
  async function chosen({ target }) {
    if (target.files[0]) await act(async () => set(await upload(target.files[0])));
    target.value = "";
  }
  return html`<label class="button">${children}<input class="unseen" type="file" onChange=${chosen} /></label>`;
}

export function Dialog({ title, close, wide, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element.showModal();
    return () => {
      if (!element.open) return; // the browser closed it and gave the focus back, which may have moved on since
      element.close();
      opener?.focus();
    };
  }, []);
  return html`<dialog ref=${dialog} class=${wide ? "wide" : ""} aria-label=${title} onClose=${close}>
    <h2>${title}</h2>
    ${children}
    <button type="button" class="quiet shut" aria-label="Close" onClick=${close}>×</button>
  </dialog>`;
}

export function Pager({ offset, size, count, set }) {
  if (count <= size) return null;
  const last = Math.floor((count - 1) / size) * size;
  const to = (label, sign, place) =>
    html`<button class="quiet" aria-label=${label} title=${label} aria-disabled=${place === offset}
      onClick=${() => set(place)}>${sign}</button>`;
  return html`<nav class="pager" aria-label="Rows">
    ${to("First rows", "«", 0)} ${to("Earlier rows", "‹", Math.max(offset - size, 0))}
    <span>${number(offset + 1)}–${number(Math.min(offset + size, count))}</span>
    ${to("Later rows", "›", Math.min(offset + size, last))} ${to("Last rows", "»", last)}
  </nav>`;
}

export function Command({ text }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied the command."));
  return html`<div class="command">
    <code aria-label="The same as a command">${text}</code>
    <${Action} class="quiet" run=${copy}>Copy<//>
  </div>`;
}

/** Only a web address becomes a link. */
export function Address({ url }) {
  if (!/^https?:\/\/\S+$/i.test(url)) return url;
  return html`<a href=${url} target="_blank" rel="noopener noreferrer">${url}</a>`;
}
