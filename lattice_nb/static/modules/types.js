// The shapes that the other modules share. nbs/views/04_explorer.ipynb makes the data.

/**
 * One line of edits.csv, tagged by its action. Objects and attributes go by their names, and so do groups, unless a
 * name could mean something else. The `mark` is the stamp of the run in which the edit was made, and its own id.
 * A `skip` passes over a question: it can be undone like the rest, but it is never exported.
 * @typedef {"yes" | "no" | "skip" | "rename" | "merge" | "delete" | "parent" | "move" | "new" | "add"
 *   | "split"} Action
 * @typedef {{action: Action, subject: string, target: string, mark?: string}} Edit
 * @typedef {{done: Edit[][], undone: Edit[][]}} History  Each step is the edits of one click.
 */

/**
 * @typedef {{has: number[], lacks: number[]}} Rule  Positions among the attributes, and then the kinds.
 * @typedef {{id: string, name: string, parent: string, by: string, label: Rule, rules: Rule[]}} Group
 * @typedef {object} Tree
 * @property {Map<string, Group>} groups
 * @property {Map<string, string[]>} homes  The first of an object's homes is the one that counts.
 * @property {Set<string>} moved
 * @property {number} issued
 * @property {Map<string, string>} heirs  For each group that is gone, the one that took its members.
 * @property {Map<string, Edit>} splits  Those that wait for `revise`, by the group's id.
 */

/**
 * @typedef {(object: number, column: number) => boolean} Has
 */

/**
 * @typedef {{kind: "group", id: string}
 *   | {kind: "object", name: string, asked?: number[]}
 *   | {kind: "attributes", asked: number[], within?: string}
 *   | null} Selection  The group whose id is empty holds the objects that are in none.
 */

/**
 * @typedef {[text: string, style: string]} Line
 * @typedef {{at: number[], size: number[], lines: Line[], intent?: number[], differs?: boolean, name?: string,
 *   confidence?: number}} Box
 * @typedef {{size: number[], caption: string, nodes: Box[], edges: [number, number, number[][]][]}} Picture
 * @typedef {Picture & {threshold: number | null, crosses: number, concepts: number, rulesNote: string,
 *   rules: [premise: number[], conclusion: number[]][]}} Step
 * @typedef {[object: number, attribute: number, statement: string]} Question
 */

/**
 * @typedef {object} Data
 * @property {string} id
 * @property {string[]} objects
 * @property {string[]} attributes
 * @property {number[][]} order  Of the heat map's rows, and of its columns.
 * @property {Step[]} steps  One for each place of the threshold.
 * @property {number} start  The step that is the run's own.
 * @property {string} levels
 * @property {string} [strength]
 * @property {string} [chance]
 * @property {string} [answered]
 * @property {string[]} [texts]
 * @property {string} [textHeading]
 * @property {string} [verdict]  Only a run has one.
 * @property {number} [applied]  In Jupyter, how many of the tree's edits this data includes.
 * @property {{likely: [id: string, chance: number][][], settled: number[], audit: number[]}} [review]
 * @property {Record<string, Question[]>} [queues]
 * @property {{templates: string[][], an: number[][], directions: string[], models: string[],
 *   logProb?: string}} [sentences]
 * @property {{groups: Group[], homes: [string, string[]][], moved: string[], issued: number, size: number,
 *   keys: string[], names: string[], exclusive: boolean, seen: string[], proposed: [Action, string, string][],
 *   stamp: string, earlier: string[][], kinds: string[], kindCrosses: string, kindChance: string}} [taxonomy]
 */

export {};
