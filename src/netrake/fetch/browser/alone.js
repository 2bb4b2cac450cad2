// Nobody is there to answer a dialog, and the reused tab is a new one to the page, with nowhere to go back to.
(() => {
  Object.assign(window, { alert() {}, print() {}, confirm: () => false, prompt: () => null, open: () => null });
  Object.assign(History.prototype, { back() {}, go() {} });
})();
