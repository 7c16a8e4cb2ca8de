// The next post appears only when the server says that the last label is stored.
const $ = (id) => document.getElementById(id);
const start = await (await fetch("start")).json();
const kept = JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}");
const place = { purpose: start.purpose, person: start.person, pile: "new", ...kept.place };
let lang = kept.lang ?? start.lang ?? (navigator.language.startsWith("es") ? "es" : "en");
let view, team = { people: [], disputes: 0 }, busy = false, last = () => "", teamTimer;
const moments = [];

const number = (value, style) => new Intl.NumberFormat(lang, style).format(value);

function say(key, values = {}) {
  const spelled = (_, name) => (typeof values[name] === "number" ? number(values[name]) : values[name]);
  return start.wording[lang][key].replace(/\{(\w+)\}/g, spelled);
}

function className(label) {
  const rank = view.ranks?.[view.classes.indexOf(label)];
  return start.wording[lang].classes[rank] ?? label;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(action, more) {
  const response = await fetch(action, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...place, ...more }),
  });
  return response.json();
}

// A key that comes while the last is on its way was meant for a post not yet shown, and is dropped.
async function act(action, more, message = () => "", move = {}) {
  if (busy) return;
  busy = true;
  const reply = await ask(action, { ...more, ...move }).catch(() => ({ error: say("lost") }));
  busy = false;
  $("problem").hidden = !reply.error;
  $("problem").textContent = reply.error ?? "";
  if (!reply.error) {
    view = reply;
    last = message;
    Object.assign(place, { purpose: view.purpose, person: view.person, pile: view.pile });
    if (action === "answer") moments.push(performance.now());
    clearTimeout(teamTimer);
    teamTimer = setTimeout(showTeam, action === "view" ? 0 : 400);
  }
  if (view) show();
}

function answer(label) {
  if (!view?.post) return;
  const message = () => (label === null ? say("saved_skip") : say("saved", { label: className(label) }));
  act("answer", { post: view.post.number, label }, message);
}

const undo = () => view?.can_undo && act("undo", {}, () => say("undone"));
const accept = () => view?.post?.suggestion && answer(view.post.suggestion);
const go = (move) => act("view", {}, undefined, move);

// By the median of recent gaps, so that a break does not count.
function minutesLeft() {
  const recent = moments.slice(-31);
  const gaps = recent.slice(1).map((moment, index) => moment - recent[index]).sort((a, b) => a - b);
  return gaps.length < 8 ? 0 : Math.round((gaps[gaps.length >> 1] * (view.total - view.done)) / 60000);
}

function choice(label, index) {
  const suggested = view.post.suggestion === label;
  const voters = view.post.votes.filter((vote) => vote.label === label).map((vote) => vote.person);
  const note = voters.join(", ") || (suggested ? say("suggested", { by: view.by }) : "");
  const tone = view.ranks ? ["negative", "neutral", "positive"][Math.sign(view.ranks[index]) + 1] : "";
  return element(
    "button",
    { type: "button", className: `${tone} ${suggested ? "suggested" : ""}`, onclick: () => answer(label) },
    element("kbd", { hidden: index > 8 }, String(index + 1)),
    element("b", {}, className(label)),
    element("small", {}, note),
  );
}

function showTabs() {
  const settling = view.pile === "disputes";
  const tab = (name, current, move) =>
    element("button", { type: "button", ariaCurrent: String(current), onclick: () => go(move) }, name);
  const tabs = view.purposes.map((purpose) =>
    tab(say(purpose), purpose === view.purpose && !settling, { purpose, pile: "new" }),
  );
  if (settling || team.disputes) {
    const count = settling ? view.total - view.done : team.disputes;
    const name = `${say("disputes")} (${number(count)})`;
    tabs.splice(view.purposes.indexOf(view.purpose) + 1, 0, tab(name, settling, { pile: "disputes" }));
  }
  $("tabs").replaceChildren(...tabs);

  const { posts, share, alpha } = team.agreement ?? {};
  $("agreement").textContent = [
    posts && say("agreement", { posts, share: number(share, { style: "percent" }) }),
    alpha != null && say("alpha", { alpha: number(alpha, { minimumFractionDigits: 2, maximumFractionDigits: 2 }) }),
  ].filter(Boolean).join(" · ");
  $("sharing").hidden = settling || !team.people.some((person) => person !== view.person);
}

async function showTeam() {
  const reply = await ask("team").catch(() => ({}));
  if (!reply.people || JSON.stringify(reply) === JSON.stringify(team)) return;
  team = reply;
  $("people").replaceChildren(...team.people.map((value) => element("option", { value })));
  showTabs();
}

function show() {
  const { post, purpose, pile, done, total, skipped, recent } = view;
  const settling = pile === "disputes";
  sessionStorage.setItem(location.pathname, JSON.stringify({ place, lang }));
  document.documentElement.lang = lang;
  document.title = `${say(purpose)} · moodline`;
  for (const each of document.querySelectorAll("[data-word]")) each.textContent = say(each.dataset.word);
  $("lang").textContent = start.wording[lang === "en" ? "es" : "en"].name;
  $("person").value = view.person;
  $("shared").checked = pile === "shared";
  showTabs();

  Object.assign($("bar"), { max: total || 1, value: done });
  $("count").textContent = say("progress", { done, total });
  const minutes = purpose === "audit" && !settling && minutesLeft();
  $("details").textContent = [
    !settling && skipped && say("skipped", { count: skipped }),
    !settling && recent.seen >= 10 && say("recent", recent),
    minutes > 1 && say("left", { minutes }),
  ].filter(Boolean).join(" · ");

  $("work").hidden = $("skip").hidden = $("hint").hidden = !post;
  $("finished").hidden = Boolean(post);
  if (post) {
    $("question").textContent = say(settling ? "question_disputes" : view.ranks ? "question" : "question_other");
    Object.assign($("post"), { textContent: post.text, scrollTop: 0 }).dataset.number = post.number;
    $("choices").replaceChildren(...view.classes.map(choice));
  } else {
    const folder = /^[\w./\\:-]+$/.test(start.folder) ? start.folder : "FOLDER";
    $("thanks").textContent = say(settling ? "finished_disputes" : "finished");
    $("next").textContent = say(`next_${purpose}`);
    $("command").textContent = purpose === "audit"
      ? `moodline analyze FILE -o study --audit ${folder}`
      : `moodline label -o ${folder} --export corpus.csv`;
  }
  $("undo").disabled = !view.can_undo;
  $("accept").hidden = !post?.suggestion;
  $("last").textContent = last();
  $("hint").textContent = say(settling ? "hint_disputes" : `hint_${purpose}`);
  $("revisit").hidden = settling || !(skipped || pile === "skipped");
  $("revisit").textContent = pile === "skipped" ? say("back") : say("revisit", { count: skipped });
}

$("undo").onclick = undo;
$("accept").onclick = accept;
$("skip").onclick = () => answer(null);
$("revisit").onclick = () => go({ pile: view.pile === "skipped" ? "new" : "skipped" });
$("shared").onchange = () => go({ pile: $("shared").checked ? "shared" : "new" });
$("person").onchange = () => {
  $("person").blur();
  go({ person: $("person").value });
};
$("lang").onclick = () => {
  lang = lang === "en" ? "es" : "en";
  show();
};
// After a click, Enter is for agreeing and not for pressing that button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const chord = event.ctrlKey || event.metaKey;
  if (event.target === $("person")) return key === "enter" && $("person").blur();
  if (!view || event.altKey || (chord && key !== "z")) return;
  if (key === "enter" && event.target.matches("button")) return;
  // By the key's place too: on some keyboards a digit needs Shift.
  const digit = /^[1-9]$/.test(key) ? key : event.code.match(/^Digit([1-9])$/)?.[1];
  const label = view.classes[digit - 1];
  const actions = { s: () => answer(null), u: undo, z: undo, backspace: undo, enter: accept };
  const action = label === undefined ? actions[key] : () => answer(label);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

go({});
