import { button, download, make } from "./dom.js";

const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
];

/**
 * Saves what an SVG element shows. A file has no style sheet, so each part carries its own.
 * @param {SVGSVGElement} svg
 * @param {string} name
 * @param {string} kind
 */
async function savePicture(svg, name, kind) {
  const copy = /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  const { width, height } = svg.getBoundingClientRect();
  const parts = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((part, i) => {
    for (const key of STYLES) parts[i].setAttribute(key, getComputedStyle(part).getPropertyValue(key));
  });
  copy.setAttribute("style", "background:#fff");
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  const text = new XMLSerializer().serializeToString(copy);
  if (kind === "svg") return download(`${name}.svg`, new Blob([text], { type: "image/svg+xml" }));
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = make("canvas", { width: 2 * width, height: 2 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, canvas.toDataURL());
}

/** @type {(svg: SVGSVGElement, name: string) => HTMLElement[]} */
export const saveButtons = (svg, name) =>
  ["svg", "png"].map((kind) => button(`Save the ${name} as ${kind.toUpperCase()}`, () => savePicture(svg, name, kind)));
