// With pictures switched off none ever loads, so a page that waits for one is told that it has.
(() => {
  const told = new WeakMap();
  function tell(picture) {
    const address = picture.getAttribute("src") || picture.getAttribute("srcset");
    if (!address || address.startsWith("data:") || told.get(picture) === address) return;
    told.set(picture, address);
    setTimeout(() => picture.dispatchEvent(new Event("load")));
  }
  const { set } = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", { set(value) { set.call(this, value); tell(this); } });
  HTMLImageElement.prototype.decode = async () => {};
  new MutationObserver((changes) => {
    for (const change of changes) {
      for (const node of change.type === "attributes" ? [change.target] : change.addedNodes) {
        if (node.localName === "img") tell(node);
        else if (node.firstElementChild) node.querySelectorAll("img").forEach(tell);
      }
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["src", "srcset"] });
})();
