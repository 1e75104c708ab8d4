// Conveniences for the page, which reads without them: it follows links into folded parts, and sorts and filters.

/** @param {ParentNode} parent @param {string} selector */
const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** Marks the lines that the reader was led to. @param {(Element | null)[]} lines */
function highlight(lines) {
  for (const line of all(document, ".current")) line.classList.remove("current");
  for (const line of lines) line?.classList.add("current");
}

/** Unfolds whatever hides the address's target, and moves the focus there. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target || target.tagName === "SECTION") return;
  const filter = target.closest(".explorer")?.querySelector("input");
  if (filter && target.closest("[hidden]")) {
    filter.value = "";
    filter.dispatchEvent(new Event("input"));
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  const tags = all(document, `.steps a[href="${target.getAttribute("href")}"]`);
  highlight(target.matches(".tag") ? tags.map((tag) => tag.closest("li")) : []);
  if (target.tagName === "LI") target.tabIndex = -1;
  target.scrollIntoView({ block: "center" });
  target.focus({ preventScroll: true });
}

/** Goes to the last listed step that had begun at a point of a timeline. @param {MouseEvent} event */
function seek(event) {
  const lane = /** @type {Element} */ (event.target).closest(".timeline svg");
  const task = lane?.closest(".task");
  if (!lane || !task) return;
  const { left, width } = lane.getBoundingClientRect();
  const seconds = (((event.clientX - left) / width) * Number(lane.parentElement?.dataset.ms)) / 1000;
  const kind = ["model", "tools"].find((name) => lane.classList.contains(name));
  const times = all(task, kind ? `.steps .${kind} time` : ".steps time");
  /** @param {HTMLElement} time */
  const start = (time) => time.textContent.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  const line = (times.findLast((time) => start(time) <= seconds) ?? times[0])?.parentElement;
  if (!line) return;
  highlight([line]);
  line.scrollIntoView({ block: "center" });
}

/** Gives a list of tasks its sorting and its filter. @param {HTMLElement} controls */
function explore(controls) {
  const explorer = /** @type {HTMLElement} */ (controls.parentElement);
  const [first, rest] = all(explorer, ".tasks");
  const filter = /** @type {HTMLInputElement} */ (controls.querySelector("input"));
  const [tasks, unfolded] = [all(explorer, ".tasks > li"), first.children.length];
  const texts = new Map(tasks.map((task) => [task, task.textContent.toLowerCase()]));

  function arrange() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const task of tasks) task.hidden = !words.every((word) => texts.get(task)?.includes(word));
    const shown = words.length > 0 ? tasks.length : unfolded;
    first.append(...tasks.slice(0, shown));
    rest?.append(...tasks.slice(shown));
    if (rest?.parentElement) rest.parentElement.hidden = words.length > 0;
    const matches = tasks.filter((task) => !task.hidden).length;
    all(controls, "output")[0].textContent = words.length > 0 ? `${matches} of ${tasks.length}` : "";
  }

  for (const button of controls.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      for (const other of all(controls, "button")) other.setAttribute("aria-pressed", `${other === button}`);
      tasks.sort((a, b) => Number(b.dataset[button.value] ?? 0) - Number(a.dataset[button.value] ?? 0));
      arrange();
    });
  }
  filter.addEventListener("input", arrange);
  controls.hidden = false;
}

all(document, ".controls").forEach(explore);
addEventListener("hashchange", reveal);
addEventListener("click", seek);
reveal();
