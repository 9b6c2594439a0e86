// The dialogs. Each remembers what was on the screen when it opened.

import { ask, inTurn, newId } from "./link.js";
import { question, score, send } from "./marks.js";
import { complain, screen } from "./screen.js";

function open(id, values, note, submit) {
  const dialog = document.getElementById(id);
  const form = dialog.querySelector("form");
  const error = form.querySelector(".error");
  for (const name of ["text", "points"]) form.elements[name].value = values[name] ?? "";
  form.querySelector("[data-note]").textContent = note;
  error.textContent = "";
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = { text: form.elements.text.value, points: form.elements.points.value };
    dialog.close();
    document.activeElement.blur();
    inTurn(() => submit(typed, event.submitter?.name)).catch((refusal) => {
      error.textContent = refusal.message;
      dialog.showModal();
    });
  };
  dialog.showModal();
  return form;
}

export function editItem(item) {
  const count = Number(item.carriers ?? 0);
  const note = count ? `This changes the ${count === 1 ? "one answer that carries" : `${count} answers that carry`} it.` : "";
  const change = {
    ...question(),
    kind: "item",
    subjects: { [item.item ?? newId()]: "" },
    replaces: JSON.parse(item.replaces ?? "[]"),
  };
  const form = open("item", item, note, (typed, button) =>
    send({ ...change, ...(button === "remove" ? { text: item.text, points: item.points, removed: true } : typed) }),
  );
  form.elements.remove.hidden = !item.item;
}

export function overrule({ handle, place, note }) {
  const change = score();
  change.subjects = { [handle]: change.subjects[handle] };
  open("overrule", {}, note, (typed) => send({ ...change, ...typed }, place));
}

export async function find() {
  const dialog = document.getElementById("find");
  const form = dialog.querySelector("form");
  const list = async () => {
    const text = encodeURIComponent(form.elements.text.value);
    document.getElementById("found").innerHTML = (await ask(`find${screen.dataset.place}&text=${text}`)).html;
  };
  form.reset();
  form.oninput = () => inTurn(list).catch(complain);
  form.onsubmit = (event) => {
    event.preventDefault();
    form.elements.text.blur(); // The next keys are for the answer that is found.
    inTurn(() => (form.querySelector("a") ? form.querySelector("a").click() : form.elements.text.focus()));
  };
  dialog.showModal();
  await list();
}
