// A list or tree in which lines are chosen as in a file manager: with Shift, Ctrl and the keyboard.
import { html, useRef, useState } from "../lib.js";

/** Each line has a `key`, `level`, `kind`, `label` and `note`. `chosen` is a set of keys. */
export function Listbox({ id, label, lines, isTree, chosen, setChosen, onDelete, onEnter, children }) {
  const [closed, setClosed] = useState(new Set());
  const [activeKey, setActiveKey] = useState(null);
  const anchor = useRef(null);

  let hiddenBelow = Infinity;
  const shown = lines.filter((line) => {
    if (line.level > hiddenBelow) return false;
    hiddenBelow = closed.has(line.key) ? line.level : Infinity;
    return true;
  });
  const active = shown.findIndex((line) => line.key === activeKey);
  const flipped = (keys, key) => new Set(keys.has(key) ? [...keys].filter((each) => each !== key) : [...keys, key]);

  function choose(index, event, onlyMove = false) {
    const { key } = shown[index];
    const adds = event.ctrlKey || event.metaKey;
    setActiveKey(key);
    if (event.shiftKey) {
      const from = Math.max(shown.findIndex((line) => line.key === anchor.current), 0);
      const range = shown.slice(Math.min(from, index), Math.max(from, index) + 1).map((line) => line.key);
      setChosen(new Set([...(adds ? chosen : []), ...range]));
    } else if (!(adds && onlyMove)) {
      anchor.current = key;
      setChosen(adds ? flipped(chosen, key) : new Set([key]));
    }
  }

  function pressed(event) {
    if (shown.length === 0) return;
    const line = shown[active];
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 12, PageUp: -12, End: Infinity, Home: -Infinity };
    if (event.key in steps) {
      const index = Math.min(Math.max(active + steps[event.key], 0), shown.length - 1);
      choose(index, event, true);
      document.getElementById(`${id}-${index}`).scrollIntoView({ block: "nearest" });
    } else if (event.key === " " && line) choose(active, { ctrlKey: true });
    else if (event.key === "a" && (event.ctrlKey || event.metaKey)) setChosen(new Set(shown.map((each) => each.key)));
    else if (event.key === "Delete" || event.key === "Backspace") onDelete();
    else if (event.key === "Enter" && onEnter) onEnter();
    else if (event.key === (closed.has(line?.key) ? "ArrowRight" : "ArrowLeft") && line && line.kind !== "document") {
      setClosed(flipped(closed, line.key));
    } else return;
    event.preventDefault();
  }

  function twisted(event, key) {
    event.stopPropagation();
    setClosed(flipped(closed, key));
  }

  if (lines.length === 0) return html`<div class="listbox">${children}</div>`;
  return html`<div class="listbox" role=${isTree ? "tree" : "listbox"} aria-label=${label} aria-multiselectable="true"
    tabindex="0" aria-activedescendant=${active < 0 ? null : `${id}-${active}`} onKeyDown=${pressed}>
    ${shown.map((line, index) => {
      const isBranch = line.kind !== "document";
      return html`<div key=${line.key} id="${id}-${index}" role=${isTree ? "treeitem" : "option"}
        class="line ${index === active ? "active" : ""}" style=${{ "--level": line.level }}
          title=${line.note || line.label}
        aria-selected=${chosen.has(line.key)} aria-level=${isTree ? line.level + 1 : null}
        aria-expanded=${isBranch ? !closed.has(line.key) : null} onClick=${(event) => choose(index, event)}>
        ${isTree && html`<i class="twisty" onClick=${isBranch ? (event) => twisted(event, line.key) : null} />`}
        <span class=${line.kind}>${line.label}</span>
        ${!isTree && html`<span class="faint">${line.note}</span>`}
      </div>`;
    })}
  </div>`;
}
