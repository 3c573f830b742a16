// Every page works without this. It adds copy buttons, live checks, and play without page loads.
"use strict";

const SLOW_MS = 1500;
const GIVE_UP_MS = 15000;

async function fetchPage(address, options) {
  const reply = await fetch(address, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// Put in the new contents, and leave the keyboard on the link that it was on.
function refresh(part, next) {
  const focused = part.contains(document.activeElement) && document.activeElement.href;
  part.replaceChildren(...next.childNodes);
  [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  if (!next.dataset.live) delete part.dataset.live;
}

function keepLive(part) {
  const { live: seconds, source = location.href } = part.dataset;
  if (!seconds) return;
  setTimeout(async () => {
    const fresh = document.hidden ? null : await fetchPage(source).catch(() => null);
    const next = fresh?.getElementById(part.id);
    if (next && !next.isEqualNode(part)) refresh(part, next);
    keepLive(part);
  }, seconds * 1000);
}

function offerCopy(button) {
  const source = document.getElementById(button.dataset.copy);
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    let copied = true;
    try {
      await navigator.clipboard.writeText(source.value);
    } catch {
      // Browsers keep the clipboard from plain http:// pages.
      source.closest("details")?.setAttribute("open", "");
      source.select();
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Press Ctrl-C";
    setTimeout(() => (button.textContent = label), 2500);
  });
}

// With no text, take the notice away.
function showTrouble(text, tone = "bad") {
  document.getElementById("trouble")?.remove();
  if (!text) return;
  const notice = document.createElement("p");
  Object.assign(notice, { id: "trouble", className: `notice ${tone}`, role: "alert", textContent: text });
  document.querySelector("main").append(notice);
}

function addChat(chat, fresh) {
  const lines = [...fresh.querySelectorAll("#chat > p")];
  chat.append(...lines.filter((line) => !document.getElementById(line.id)));
  chat.parentElement.scrollTop = chat.scrollHeight;
}

function separateSheets(huds) {
  huds.querySelectorAll("[form=sheets]").forEach((field) => field.removeAttribute("form"));
}

function isEdited(field) {
  if (field.type === "checkbox") return field.checked;
  const was = field.form.elements[field.name.replace(/^sheet\./, "was.")];
  return field.value !== (was === field ? "" : was.value);
}

// Carry open sheets, and whatever was typed in forms other than the one sent, into the new HUDs.
function keepTyping(huds, next, sent) {
  for (const fold of huds.querySelectorAll("details[open]")) {
    if (!fold.contains(sent)) next.querySelector(`#${fold.closest(".hud").id} details`).open = true;
  }
  for (const field of huds.querySelectorAll("input:not([type=hidden]), select")) {
    if (field.form === sent || !isEdited(field)) continue;
    const form = `form[action="${field.form.getAttribute("action")}"]`;
    const twin = next.querySelector(`${form} [name="${field.name}"]`);
    if (twin) Object.assign(twin, { value: field.value, checked: field.checked });
  }
}

// Leave the keyboard where the next click is likely to be.
function refocus(huds, seatId, typing) {
  const seat = document.getElementById(seatId) ?? [...huds.querySelectorAll(".hud")].pop();
  const next = typing
    ? seat.querySelector("[name=typed]")
    : seat.querySelector(".dialog :is([name=answer], button)") ?? seat.querySelector(".dice");
  next.focus({ preventScroll: true });
}

// The same form in the HUDs now shown, which an earlier click's reply may have replaced.
function shownForm(huds, form) {
  const isSame = (each) => each.action === form.action && each.className === form.className;
  return [...huds.querySelectorAll("form")].find(isSame) ?? form;
}

function playInPlace(huds, chat) {
  separateSheets(huds);
  // A click made while the referee is answering waits its turn. A copy of one that waits is dropped.
  const waiting = new Set();
  let queue = Promise.resolve();
  huds.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const click = `${form.action} ${body}`;
    if (waiting.has(click)) return;
    waiting.add(click);
    huds.ariaBusy = "true";
    queue = queue.then(() => send(shownForm(huds, form), body)).catch(reportError).then(() => {
      waiting.delete(click);
      if (!waiting.size) huds.ariaBusy = null;
    });
  });

  async function send(form, body) {
    const seatId = form.closest(".hud")?.id;
    const slow = setTimeout(showTrouble, SLOW_MS, "Waiting for the referee…", "warn");
    const fresh = await fetchPage(form.action, { method: "POST", body }).catch(() => null);
    clearTimeout(slow);
    const next = fresh?.getElementById("huds");
    if (next) {
      const problem = next.querySelector(".notice");
      problem?.remove();
      showTrouble(problem?.textContent);
      const wasSample = huds.parentElement.classList.contains("sample");
      huds.parentElement.className = next.parentElement.className;
      addChat(chat, fresh);
      keepTyping(huds, next, problem && !form.closest("details") ? null : form);
      huds.replaceChildren(...next.childNodes);
      separateSheets(huds);
      refocus(huds, seatId, body.has("typed"));
      if (wasSample) document.activeElement.scrollIntoView({ block: "nearest" });
    } else {
      const reason = fresh?.querySelector("[role=alert]")?.textContent;
      showTrouble(reason ?? "The referee did not answer. Try again: it will not roll twice.");
    }
  }
}

// The second half of a double click may land on a new button, which the server takes for a new click.
// A second click on the same button is left to the server, which counts it once.
let lastPressed = null;
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail === 2 && button !== lastPressed && button?.type === "submit" && button.form?.method === "post") {
    event.preventDefault();
    showTrouble("A double click counts once. If you meant a second click, press the button again.", "warn");
  }
  lastPressed = button;
});

// A browser will not send a form whose invalid field is hidden in a closed fold.
document.addEventListener("invalid", (event) => {
  let fold = event.target;
  while ((fold = fold.parentElement.closest("details"))) fold.open = true;
}, true);

document.querySelectorAll("[data-live]").forEach(keepLive);
document.querySelectorAll("[data-copy]").forEach(offerCopy);
if (document.getElementById("huds")) {
  playInPlace(document.getElementById("huds"), document.getElementById("chat"));
}
