// The cells, and the formal concepts that they make. Sets are sorted arrays of positions.
import { range } from "./words.js";

/** @import {Data, Edit, Has} from "./types.js" */

/** @param {string} [text] */
function decoded(text = "") {
  const letters = atob(text ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/**
 * The arrays in `data`, and the position of each name.
 * @param {Data} data
 */
export function unpacked(data) {
  return {
    row: new Map(data.objects.map((name, g) => [name, g])),
    place: new Map(data.taxonomy?.homes.map(([name], i) => [name, i])), // among the keys and the names
    column: new Map(data.attributes.map((name, m) => [name, m])),
    columns: [...data.attributes, ...(data.taxonomy?.kinds ?? [])],
    levels: decoded(data.levels),
    answered: decoded(data.answered),
    strength: new Float32Array(decoded(data.strength).buffer),
    chance: new Float32Array(decoded(data.chance).buffer),
    logProb: new Int16Array(decoded(data.sentences?.logProb).buffer),
    kindCrosses: decoded(data.taxonomy?.kindCrosses),
    kindChance: decoded(data.taxonomy?.kindChance),
  };
}

/**
 * The table at one step of the threshold, with the cells that were `answered`.
 * @param {Data} data
 * @param {ReturnType<typeof unpacked>} arrays
 * @param {number} step
 * @param {Edit[]} answered
 */
export function tableAt(data, arrays, step, answered) {
  const width = data.attributes.length;
  const kinds = arrays.columns.length - width;
  /** @type {Map<number, boolean>} */
  const answers = new Map();
  for (const { action, subject, target } of answered) {
    answers.set(Number(arrays.row.get(subject)) * width + Number(arrays.column.get(target)), action === "yes");
  }
  /** @type {Has} */
  const has = (g, m) => {
    if (m >= width) return arrays.kindCrosses[g * kinds + m - width] > 0;
    return answers.get(g * width + m) ?? arrays.levels[g * width + m] > step;
  };
  /** @type {Has} */
  const isAnswered = (g, m) => m < width && (answers.has(g * width + m) || arrays.answered[g * width + m] > 0);
  /**
   * The chance that a cell is true.
   * @type {(g: number, m: number) => number}
   */
  const chance = (g, m) => {
    if (m >= width) return arrays.kindChance[g * kinds + m - width] / 256;
    return isAnswered(g, m) || !arrays.chance.length ? Number(has(g, m)) : arrays.chance[g * width + m];
  };
  return { has, isAnswered, chance, answers, ...concepts(has, range(data.objects.length), range(width)) };
}

/** @type {(small: number[], large: number[]) => boolean} */
export const within = (small, large) => small.every((x) => large.includes(x));

/** @param {number[][]} sets */
const distinct = (sets) => [...new Map(sets.map((set) => [set.join(), set])).values()];

/**
 * @param {Has} has
 * @param {number[]} objects
 * @param {number[]} attributes
 */
function concepts(has, objects, attributes) {
  /** @type {(intent: number[], among?: number[]) => number[]} */
  const extent = (intent, among = objects) => among.filter((g) => intent.every((m) => has(g, m)));
  /** @param {number[]} members */
  const intent = (members) => attributes.filter((m) => members.every((g) => has(g, m)));
  return {
    extent,
    intent,
    /**
     * The intents just below the concept whose intent is `own`.
     * @param {number[]} own
     */
    lower(own) {
      const members = extent(own);
      const sets = distinct(attributes.filter((m) => !own.includes(m)).map((m) => intent(extent([m], members))));
      return sets.filter((a) => !sets.some((b) => b !== a && within(b, a)));
    },
    /**
     * And those just above it.
     * @param {number[]} own
     */
    upper(own) {
      const sets = distinct(objects.map((g) => own.filter((m) => has(g, m)))).filter((set) => set.length < own.length);
      return sets.filter((a) => !sets.some((b) => b !== a && within(a, b)));
    },
  };
}
