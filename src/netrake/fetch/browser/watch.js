// Runs before the page's own scripts. It tells when the page has settled, scrolls it, and writes it out.
(() => {
  if (window !== top || !location.protocol.startsWith("http")) return;
  const { setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback, MutationObserver } = window;
  // Older libraries, such as MooTools, put classes of their own under these names.
  const { Event, Node, Map, Set, Promise } = window;
  const now = performance.now.bind(performance);
  const address = location.href;
  const ROUND_MS = 250; // the longest that `settle` keeps its caller from looking at the network
  const QUIET_MS = 30;

  // What the page is waiting for, other than requests: each timer, worker or socket, with the time it is due.
  const due = new Map();
  let progressAt = 0, changedAt = 0, largest = 0;
  let unmeasured = true, unrecorded = true, watchesScrolling = false;
  let era = 0, runningEra = null; // a timer from before the last scroll is not awaited, nor are those it sets
  let wake = () => {};

  const wrap = (owner, name, traps) => { owner[name] = new Proxy(owner[name], traps); };
  const done = (key) => { if (due.delete(key)) { changedAt = now(); wake(); } };

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, {
      apply(original, _, [action, delay, ...rest]) {
        const born = runningEra ?? era, wait = Number(delay) || 0;
        const id = original(function (...values) {
          if (name === "setInterval" && born === era) due.set(id, now() + wait);
          else done(id);
          runningEra = born;
          try { typeof action === "function" ? action.apply(this, values) : (0, eval)(action); }
          finally { runningEra = null; }
        }, delay, ...rest);
        if (born === era) due.set(id, now() + wait);
        return id;
      },
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, { apply(original, _, [id]) { done(id); original(id); } });
  }
  for (const name of ["Worker", "WebSocket"]) {
    wrap(window, name, {
      construct(...call) {
        const made = Reflect.construct(...call);
        due.set(made, now());
        for (const type of ["message", "error", "close"]) made.addEventListener(type, () => done(made));
        return made;
      },
    });
  }
  wrap(window, "IntersectionObserver", {
    construct(...call) { watchesScrolling = true; return Reflect.construct(...call); },
  });
  wrap(EventTarget.prototype, "addEventListener", {
    apply(original, target, values) {
      watchesScrolling ||= values[0] === "scroll" || values[0] === "scrollend";
      return Reflect.apply(original, target, values);
    },
  });

  const observer = new MutationObserver(() => { unmeasured = unrecorded = true; changedAt = now(); });
  const observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true });
  observe(document);
  wrap(Element.prototype, "attachShadow", {
    apply(...call) { const root = Reflect.apply(...call); observe(root); return root; },
  });

  function elements(root = document, found = []) {
    for (const element of root.querySelectorAll("*")) {
      found.push(element);
      if (element.shadowRoot) elements(element.shadowRoot, found);
    }
    return found;
  }

  // Only growth is progress: a clock or a carousel changes the page for ever.
  function measure() {
    if (!unmeasured) return;
    unmeasured = false;
    const size = elements().length + (document.body?.textContent.length ?? 0) / 20;
    if (size >= largest + 1) { largest = size; progressAt = now(); }
  }

  const frame = () => new Promise((resolve) => requestAnimationFrame(() => requestIdleCallback(resolve, { timeout: 50 })));
  const pause = (ms) => new Promise((resolve) => { const id = setTimeout(resolve, ms); wake = () => { clearTimeout(id); resolve(); }; });

  // Quiet means that nothing is due within `horizon` ms of the last progress, and nothing has just happened.
  async function settle(horizon, answered) {
    const start = now();
    if (answered) progressAt = start;
    for (;;) {
      await frame();
      measure();
      const until = progressAt + horizon;
      const expecting = [...due].some(([key, time]) => (typeof key === "number" ? time : now()) <= until);
      const restless = now() < until && now() - changedAt < QUIET_MS;
      const quiet = document.readyState !== "loading" && !expecting && !restless;
      if (quiet || now() - start > ROUND_MS) {
        const blank = !document.links.length && (document.body?.innerText.trim().length ?? 0) < 20;
        return { quiet, blank, stalled: (now() - progressAt) / 1000, parsing: document.readyState === "loading" };
      }
      await pause(expecting || !restless ? 100 : changedAt + QUIET_MS - now());
    }
  }

  // Every row that each list has held, by the list's place, because a virtual list may be rebuilt whole.
  const lists = new Map();
  const shapeOf = (row) => row.tagName + row.childElementCount;

  function placeOf(node) {
    const parent = node.parentNode ?? node.host;
    return parent ? `${placeOf(parent)}/${Array.prototype.indexOf.call(parent.children, node)}` : "";
  }

  function keyOf(row) {
    const text = (row.shadowRoot ?? row).textContent.trim() + row.textContent.trim();
    const link = (row.matches("a") ? row : row.querySelector("a"))?.getAttribute("href") ?? "";
    return text + link || [row, ...row.querySelectorAll("img")].map((each) => each.getAttribute("src") ?? "").join("");
  }

  function recordRows() {
    if (!unrecorded) return;
    unrecorded = false;
    for (const list of elements()) {
      if (list.childElementCount < 3 || !document.body.contains(list.getRootNode().host ?? list)) continue;
      const rows = [...list.children], shape = shapeOf(rows[rows.length >> 1]);
      const alike = rows.filter((row) => shapeOf(row) === shape);
      if (alike.length < 3 || alike.length * 2 <= rows.length) continue;
      const place = placeOf(list), present = new Map(alike.map((row) => [keyOf(row), row]));
      present.delete("");
      if (!lists.has(place)) lists.set(place, { rows: new Map(), present: [], virtual: false });
      const known = lists.get(place);
      const lost = known.present.filter(([key]) => !present.has(key));
      // One row whose text changed in place is an edit. Rows that go, or change together, have scrolled away.
      known.virtual ||= lost.length > 1 || lost.some(([, row]) => !row.isConnected);
      Object.assign(known, { list, present: [...present], shape });
      for (const [key, row] of present) if (!known.rows.has(key)) known.rows.set(key, flatCopy(row));
    }
  }

  function scrollers() {
    const inner = elements().filter((each) => each.scrollHeight > each.clientHeight + 4 && each.clientHeight >= 40
      && /auto|scroll/.test(getComputedStyle(each).overflowY));
    return [...new Set([document.scrollingElement ?? document.documentElement, ...inner])];
  }

  const atEnd = (each) => each.scrollTop + each.clientHeight >= each.scrollHeight - 2;

  // Whether there is more to scroll to, and how much there is in all.
  function extent() {
    watchesScrolling ||= !!(window.onscroll || document.onscroll || document.querySelector("[onscroll]"));
    const all = scrollers();
    watchesScrolling ||= all.some((each) => each.onscroll);
    if (watchesScrolling) recordRows();
    const height = all.reduce((sum, each) => sum + each.scrollHeight, 0);
    return { height, more: !all.every(atEnd), watched: watchesScrolling };
  }

  // Moves on by a screen, or straight to the end of a page that is not watching.
  function scroll() {
    era++;
    due.clear();
    progressAt = now();
    let moved = false;
    const all = scrollers();
    for (const each of all) {
      const before = each.scrollTop;
      each.scrollBy({ top: watchesScrolling ? each.clientHeight * 0.9 : each.scrollHeight, behavior: "instant" });
      moved ||= each.scrollTop !== before;
    }
    // A listing shorter than the window cannot move, yet may load more when it hears of scrolling.
    if (!moved) document.dispatchEvent(new Event("scroll", { bubbles: true }));
    return !moved || all.every(atEnd);
  }

  // Copies live in a document with no window, where pictures do not load and custom elements do not run.
  const inert = document.implementation.createHTMLDocument("");

  // A node as it is shown: shadow trees in place of their hosts' children, and slots filled.
  function flatCopy(node, wholeLists = new Map()) {
    if (node.localName === "noscript") return inert.createTextNode("");
    const copy = inert.importNode(node, node.localName === "template");
    if (node.nodeType !== Node.ELEMENT_NODE) return copy;
    const slotted = node.assignedNodes?.() ?? [], whole = wholeLists.get(node);
    let unwritten = whole?.rows.values() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      if (whole && child.nodeType === Node.ELEMENT_NODE && shapeOf(child) === whole.shape) {
        for (const row of unwritten) copy.append(row);
        unwritten = [];
      } else copy.append(flatCopy(child, wholeLists));
    }
    return copy;
  }

  function html() {
    // What holds a virtual list changes with it, and so do its rows' cells. The one with most rows is the list.
    const virtual = [...lists.values()].filter((each) => each.virtual && each.list.isConnected);
    const outdone = (one) => virtual.some((other) => other.rows.size > one.rows.size && one.list.contains(other.list));
    const wholeLists = new Map(virtual.filter((each) => !outdone(each)).map((each) => [each.list, each]));
    const moved = location.href.split("#")[0] !== address.split("#")[0] && !document.querySelector("base[href]");
    // A query is sent in the page's own encoding, which the text that we return no longer has.
    if (document.characterSet !== "UTF-8") {
      for (const link of document.links) if (/\?.*[^\0-\x7f]/.test(link.getAttribute("href"))) link.href = link.href;
    }
    let root = document.documentElement;
    if (wholeLists.size || moved || elements().some((each) => each.shadowRoot)) root = flatCopy(root, wholeLists);
    // After history.pushState, relative links count from the new address.
    if (moved) root.querySelector("head")?.prepend(Object.assign(inert.createElement("base"), { href: location.href }));
    return ((document.doctype ? "<!DOCTYPE html>" : "") + root.outerHTML).toWellFormed();
  }

  Object.defineProperty(window, "__netrake", { value: Object.freeze({ settle, extent, scroll, html }) });
})();
