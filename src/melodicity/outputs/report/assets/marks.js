/* The marks of the textures on a line of music. */

import { svgElement } from "./elements.js";
import { grouped } from "./numbers.js";

const MOST_KINDS_WITH_WORDS = 2;
const MOST_NAMES = 4;
const LETTER_WIDTH = 0.62; // of the font's size

/**
 * The shapes and tags of the view's textures. The view gives each outline's `shape`, and the `x`, `y`, font `size`
 * and `room` of its tag.
 */
export function marksLayer(view, line) {
  const crowded = view.textures.length > MOST_KINDS_WITH_WORDS;
  const [elements, placed] = [[], []];
  for (const texture of view.textures) {
    for (const { boxes, marks } of passages(view.boxes(line), texture)) {
      const { words, description } = describe(view.piece, texture, marks);
      for (const outline of view.outlines(line, boxes, texture.margin)) {
        const text = tag(crowded ? words.slice(-1) : words, outline, placed);
        const attributes = { class: `mark ${texture.kind}${crowded ? " crowded" : ""}` };
        elements.push(svgElement("g", attributes, svgElement("title", {}, description), outline.shape, text));
      }
    }
  }
  return elements;
}

/** The `boxes` of a line's notes that a texture marks together, with all the `marks` that have just those. */
function passages(lineBoxes, texture) {
  const marksOfNote = indexOfMarks(texture);
  const members = lineBoxes.flatMap((box) => (marksOfNote.get(box.note) ?? []).map((mark) => ({ box, mark })));
  const byMark = grouped(members, ({ mark }) => mark);
  return grouped(byMark, (its) => its.map(({ box }) => box.note).join()).map((alike) => ({
    boxes: alike[0].map(({ box }) => box),
    marks: alike.map(([{ mark }]) => mark),
  }));
}

/** The marks that each note is in, worked out when a texture is first shown. */
function indexOfMarks(texture) {
  if (!texture.marksOfNote) {
    texture.marksOfNote = new Map();
    for (const [group, ...notes] of texture.marks) {
      const mark = { ...texture.groups[group], note: notes[0] };
      for (const note of notes) texture.marksOfNote.set(note, [...(texture.marksOfNote.get(note) ?? []), mark]);
    }
  }
  return texture.marksOfNote;
}

/** A passage's description, and the `words` for its tag from the fullest to the shortest. */
function describe(piece, { kind, name }, marks) {
  const names = (parts) => {
    const more = parts.length - MOST_NAMES;
    const first = parts.slice(0, MOST_NAMES).map((other) => piece.shortNames[other]);
    return first.join(" + ") + (more > 0 ? ` and ${more} more` : "");
  };
  const relations = marks.map(({ entries: [leaders, ...followers], note }) => {
    const part = piece.notes.part[note];
    if (!followers.length) return ["with", names(leaders.filter((other) => other !== part))];
    return leaders.includes(part) ? ["leads", names(followers.flat())] : ["follows", names(leaders)];
  });
  const phrases = relations.filter(([, others]) => others).map((relation) => relation.join(" "));
  const verbs = relations.map(([verb]) => verb).filter((verb) => verb !== "with");
  const lines = marks.map(
    ({ entries, detail }) => `${name}${detail ? ` (${detail})` : ""}: ${entries.map(names).join(" then ")}`,
  );
  return {
    words: [phrases, verbs, []].map((list) => `${kind[0]} ${[...new Set(list)].join("; ")}`.trim()),
    description: lines.join("\n"),
  };
}

/** The fullest of `words` that has room, moved to the right of any tag already `placed` there. */
function tag(words, { x, y, size, room }, placed) {
  const widthOf = (text) => LETTER_WIDTH * size * (text.length + 0.7);
  const inRow = placed.filter((other) => Math.abs(other.y - Math.max(y, size)) < size).sort((a, b) => a.x - b.x);
  const places = words.map((text) => {
    const place = { text, x, y: Math.max(y, size), width: widthOf(text) };
    for (const other of inRow) {
      if (other.x < place.x + place.width && place.x < other.x + other.width) place.x = other.x + other.width;
    }
    return place;
  });
  const place = places.find((its) => its.x + its.width <= x + room) ?? places.at(-1);
  placed.push(place);
  return svgElement("text", { x: place.x, y: place.y, "font-size": size }, place.text);
}
