/** @param {number} n */
export const range = (n) => Array.from({ length: n }, (_, i) => i);

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(positions: number[], names: string[]) => string} */
export const words = (positions, names) => positions.map((i) => names[i]).join(", ") || "none";

/** @type {(text: string, most: number) => string} */
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {number} chance */
export const percent = (chance) => `${chance === 1 ? 100 : Math.min(99, Math.round(100 * chance))}%`;

/** @param {string} text */
export const tidy = (text) => text.trim().replace(/\s+/g, " ");

/**
 * As `folded` in Python: two names that are equal after this are one name.
 * @param {string} text
 */
export const folded = (text) => tidy(text).normalize("NFKC").toUpperCase().toLowerCase();

/**
 * For searching, accents do not matter either.
 * @param {string} text
 */
export const plain = (text) => folded(text).normalize("NFKD").replace(/\p{M}/gu, "");
