// A large picture, made small once. As an img, each would be held at its full size, and decoded anew on scrolling.
import { html, useEffect, useRef, useState } from "../lib.js";

const [WIDTH, MOST_PIXELS] = [400, 1_000_000];
const lanes = [Promise.resolve(), Promise.resolve()]; // so at most two are whole at a time

export function Thumbnail({ link, width, height }) {
  const [hasFailed, setFailed] = useState(false); // such as an SVG, which only an img can show
  const isLarge = width * height > MOST_PIXELS && !hasFailed;
  const canvas = useRef();
  useEffect(() => {
    if (!isLarge) return undefined;
    const wish = new AbortController();
    async function draw() {
      const whole = await (await fetch(link, { signal: wish.signal })).blob();
      const small = await createImageBitmap(whole, { resizeWidth: Math.min(WIDTH, width), resizeQuality: "medium" });
      Object.assign(canvas.current, { width: small.width, height: small.height });
      canvas.current.getContext("bitmaprenderer").transferFromImageBitmap(small);
    }
    lanes.push(lanes.shift().then(draw).catch(() => wish.signal.aborted || setFailed(true)));
    return () => wish.abort();
  }, [link, isLarge]);
  return isLarge ? html`<canvas ref=${canvas} />` : html`<img src=${link} alt="" loading="lazy" decoding="async" />`;
}
