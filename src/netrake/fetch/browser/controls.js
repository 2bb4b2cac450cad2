// Continue and Cancel, drawn over every page. This runs in a world of its own, so the site cannot call `decide`.
(() => {
  if (window !== top) return;
  const make = (tag, style, text = "") => {
    const element = document.createElement(tag);
    element.style.cssText = style; // a page's Content-Security-Policy can forbid a style sheet, but not this
    element.textContent = text;
    return element;
  };
  const button = (text, colour) => {
    const made = make("button", `width:110px;height:36px;border:0;border-radius:6px;font:inherit;cursor:pointer;
      color:#fff;background:${colour}`, text);
    made.addEventListener("click", (event) => event.isTrusted && decide(text));
    return made;
  };
  const bar = make("div", `position:fixed;inset:auto 0 0 auto;margin:0;padding:10px;border:0;display:flex;gap:10px;
    align-items:center;border-radius:10px 0 0 0;font:15px system-ui,sans-serif;color:#fff;background:#1f2430`);
  bar.popover = "manual"; // the top layer is above anything that z-index can reach
  bar.append(make("span", "", "netrake is waiting. Do what the site needs, then:"));
  bar.append(button("Cancel", "#596074"), button("Continue", "#1a7f37"));
  const host = make("div", "all:initial !important");
  host.attachShadow({ mode: "closed" }).append(bar);

  // A page that rewrites itself takes the bar with it, and a modal dialog disables all that is outside it.
  setInterval(() => {
    const parent = [...document.querySelectorAll("dialog:modal")].pop() ?? document.documentElement;
    if (!parent) return;
    if (host.parentNode !== parent) parent.append(host);
    if (!bar.matches(":popover-open")) bar.showPopover();
  }, 200);
})();
