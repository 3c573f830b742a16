// Every page works without this. It adds copy buttons, live checks, and play without page loads.
"use strict";

async function fetchPage(address, options) {
  const reply = await fetch(address, options);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

function keepLive(id) {
  const { live: seconds, source = location.href } = document.getElementById(id).dataset;
  if (!seconds) return;
  setTimeout(async () => {
    const fresh = document.hidden ? null : await fetchPage(source).catch(() => null);
    const now = document.getElementById(id);
    const next = fresh?.getElementById(id);
    if (next && !now.contains(document.activeElement) && !next.isEqualNode(now)) {
      now.replaceChildren(...next.childNodes);
      if (!next.dataset.live) delete now.dataset.live;
    }
    keepLive(id);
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

function showProblem(huds, text) {
  const notice = document.createElement("p");
  notice.className = "notice bad";
  notice.role = "alert";
  notice.textContent = text;
  huds.querySelector(".notice")?.remove();
  huds.prepend(notice);
}

function addChat(chat, fresh) {
  const lines = [...fresh.querySelectorAll("#chat > p")];
  chat.append(...lines.filter((line) => !document.getElementById(line.id)));
  chat.scrollTop = chat.scrollHeight;
}

// Leave the keyboard where the next click is likely to be.
function refocus(huds, seatId, typing) {
  const seat = document.getElementById(seatId) ?? [...huds.querySelectorAll(".hud")].pop();
  const next = typing
    ? seat.querySelector("[name=typed]")
    : seat.querySelector(".dialog :is([name=answer], button)") ?? seat.querySelector(".dice");
  next.focus({ preventScroll: true });
}

function playInPlace(huds, chat) {
  chat.scrollTop = chat.scrollHeight;
  huds.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (huds.ariaBusy) return;
    huds.ariaBusy = "true";
    const form = event.target;
    const seatId = form.closest(".hud")?.id;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const fresh = await fetchPage(form.action, { method: "POST", body }).catch(() => null);
    const next = fresh?.getElementById("huds");
    if (next) {
      addChat(chat, fresh);
      huds.replaceChildren(...next.childNodes);
      refocus(huds, seatId, body.has("typed"));
    } else {
      const reason = fresh?.querySelector("[role=alert]")?.textContent;
      showProblem(huds, reason ?? "The referee cannot be reached. Try again: it will not roll twice.");
    }
    huds.querySelector(".notice")?.scrollIntoView({ block: "center" });
    huds.ariaBusy = null;
  });
}

document.querySelectorAll("[data-live]").forEach((part) => keepLive(part.id));
document.querySelectorAll("[data-copy]").forEach(offerCopy);
if (document.getElementById("huds")) {
  playInPlace(document.getElementById("huds"), document.getElementById("chat"));
}
