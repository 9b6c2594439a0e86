// Sending changes. Each names the answers and the earlier marks that were on the screen.

import { ask, inTurn, newId } from "./link.js";
import { complain, screen, show } from "./screen.js";

const PAUSE_IN_TYPING = 800;
const typing = new Map(); // By form: the timer that will save it, and what it was about.
export let refusals = 0;

const scoreForm = () => document.getElementById("score");
const listOf = (text) => JSON.parse(text ?? "[]");
export const isTyping = () => screen.querySelector("[data-unsaved]") !== null;

export function question() {
  const { assignment, exercise, subjects } = screen.querySelector("main").dataset;
  return { assignment, exercise, subjects: JSON.parse(subjects ?? "{}") };
}

/** The score as it is shown, or as a button offers it, ready to be changed and sent. */
export function score({ points, items, text } = scoreForm().dataset) {
  const replaces = listOf(scoreForm().dataset.replaces);
  return { kind: "score", ...question(), replaces, points, items: listOf(items), text };
}

export async function send(change, place = screen.dataset.place) {
  show(await ask(`change${place}`, { id: newId(), ...change }));
}

/** In turn, unless something before it is refused: the marker must not move on unawares. */
export function later(task) {
  saveTyped();
  const before = refusals;
  return inTurn(() => refusals === before && task()).catch(refused);
}

function refused(error) {
  refusals += 1;
  complain(error);
}

export function noteTyping(form) {
  const about = typing.get(form)?.about ?? (form.id === "score" ? score() : { kind: "comment", ...question() });
  clearTimeout(typing.get(form)?.timer);
  form.dataset.unsaved = "";
  // Half a comment does no harm, but half a number is another number.
  typing.set(form, { about, timer: form.id === "comment" && setTimeout(saveTyped, PAUSE_IN_TYPING) });
}

export function discardTypedScore() {
  const form = scoreForm();
  if (!typing.delete(form)) return;
  form.reset();
  delete form.dataset.unsaved;
}

export function saveTyped() {
  for (const [form, { about, timer }] of typing) {
    clearTimeout(timer);
    typing.delete(form);
    const { points, text } = form.elements;
    const typed = points ? { points: points.value, text: "" } : { text: text.value };
    const change = { ...about, ...typed, id: newId(), replaces: listOf(form.dataset.replaces) };
    // More may be typed before this is answered, and must then replace it.
    form.dataset.replaces = JSON.stringify([...change.replaces, change.id]);
    form.dataset.unsaved = change.id;
    inTurn(async () => {
      const answer = await ask(`change${screen.dataset.place}`, change).catch((error) => {
        // What was refused stays in its box, and holds up the next step, until it is mended.
        if (!typing.has(form)) typing.set(form, { about });
        throw error;
      });
      if (form.dataset.unsaved === change.id) delete form.dataset.unsaved;
      show(answer);
    }).catch(refused);
  }
}
