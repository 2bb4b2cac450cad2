// A kept page to point at. It is built part by part, so none of its markup is ever parsed here, in a frame that can
// neither run nor load anything. The pointer and the keys never reach the frame: they are caught on a sheet above it.
import { html, useEffect, useRef, useState } from "../lib.js";

const TALLEST = 60000;

function draw(page, drawing) {
  page.documentElement.querySelectorAll("body, style[data-own]").forEach((old) => old.remove());
  const nodes = [];
  for (const [parent, tag, attributes] of drawing.parts) {
    const node = attributes ? page.createElement(tag) : page.createTextNode(tag);
    for (const [name, value] of Object.entries(attributes ?? {})) node.setAttribute(name, value);
    if (tag === "details" && attributes) node.open = true;
    nodes[parent]?.append(node);
    nodes.push(node);
  }
  for (const text of drawing.styles) {
    const style = Object.assign(page.createElement("style"), { textContent: text });
    style.dataset.own = "";
    page.head.append(style);
  }
  page.documentElement.append(nodes[0] ?? page.createElement("body"));
  return nodes;
}

const unstyled = (drawing) => ({
  styles: [],
  parts: drawing.parts.map(([parent, tag, attributes]) => {
    const { style, hidden, ...rest } = attributes ?? {};
    return [parent, tag, attributes && rest];
  }),
});

const nameOf = (element) => element.localName + (element.classList[0] ? `.${element.classList[0]}` : "");

/** `marks` has part numbers by attribute and value. `pick` gets the number of the part that was clicked. */
export function KeptPage({ drawing, isStyled, marks, pick }) {
  const frame = useRef();
  const [page, setPage] = useState(null);
  const [nodes, setNodes] = useState([]);
  const [pointed, setPointed] = useState(null);

  useEffect(() => {
    if (!page) return undefined;
    setNodes(draw(page, isStyled ? drawing : unstyled(drawing)));
    setPointed(null);
    const { style, parentElement } = frame.current;
    let width;
    // Only for a new width, as a page that is sized by its window would grow without end.
    const watcher = new ResizeObserver(() => {
      if (width === parentElement.clientWidth) return;
      width = parentElement.clientWidth;
      requestAnimationFrame(() => {
        style.height = "560px";
        style.height = `${Math.min(page.documentElement.scrollHeight, TALLEST)}px`;
      });
    });
    watcher.observe(parentElement);
    return () => watcher.disconnect();
  }, [page, drawing, isStyled]);

  useEffect(() => {
    const marked = marks.flatMap(([name, value, numbers]) => numbers.map((number) => [nodes[number], name, value]));
    marked.push([pointed, "data-pointed", ""]);
    marked.forEach(([node, name, value]) => node?.setAttribute?.(name, value));
    return () => marked.forEach(([node, name]) => node?.removeAttribute?.(name));
  }, [nodes, marks, pointed]);

  function under(event) {
    const box = frame.current.getBoundingClientRect();
    const element = page?.elementFromPoint(event.clientX - box.left, event.clientY - box.top);
    return element && page.body.contains(element) ? element : null;
  }
  function choose(element) {
    setPointed(element);
    if (element) pick(nodes.indexOf(element));
  }
  function pressed(event) {
    const shown = nodes.filter((node) => node.getClientRects?.().length);
    const next = {
      ArrowDown: () => shown[shown.indexOf(pointed) + 1],
      ArrowUp: () => shown[shown.indexOf(pointed) - 1],
      ArrowLeft: () => pointed !== page.body && pointed?.parentElement,
      ArrowRight: () => pointed?.firstElementChild,
    }[event.key]?.();
    if (next) {
      setPointed(next);
      next.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") choose(pointed);
    else return;
    event.preventDefault();
  }

  const line = [];
  for (let each = pointed; each && each !== page.documentElement; each = each.parentElement) line.unshift(nameOf(each));
  return html`<div class="kept">
    <div class="scrolls">
      <div class="sheet" tabindex="0" role="application" onKeyDown=${pressed}
        aria-label="The page. Arrow keys move between its parts, and Enter picks one."
        onMouseMove=${(event) => setPointed(under(event))} onMouseLeave=${() => setPointed(null)}
        onClick=${(event) => choose(under(event))}>
        <iframe ref=${frame} src="frame.html" sandbox="allow-same-origin" title="The kept page" tabindex="-1"
          scrolling="no"
          onLoad=${(event) => setPage(event.target.contentDocument)} />
      </div>
    </div>
    <code class="path" aria-live="polite">
      ${line.slice(-6).join(" › ") || "Point at a part, or use the arrow keys and Enter"}
    </code>
  </div>`;
}
