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
  unfold(target);
  const tags = all(document, `.steps a[href="${target.getAttribute("href")}"]`);
  highlight(target.matches(".tag") ? tags.map((tag) => tag.closest("li")) : []);
  if (target.tagName === "LI") target.tabIndex = -1;
  // A task or a kind is read from its heading down.
  const heading = target.matches("summary + *")
    ? all(target.parentElement ?? target, "summary")[0]
    : undefined;
  (heading ?? target).scrollIntoView({ block: heading ? "start" : "center" });
  (heading ?? target).focus({ preventScroll: true });
}

/** @param {Element} element */
function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
}

/** The steps that each lane of a timeline draws. */
const LANES = {
  model: ".model",
  tools: ".tools",
  other: ".other",
  avoidable: ":has(.tag:not(.setup, .related))",
  overhead: ":has(.tag.setup)",
  failed: ":has(em)",
};

/**
 * Goes to the listed step that is nearest to a click on a timeline, or on the picture of a context.
 * @param {MouseEvent} event
 */
function seek(event) {
  const lane = /** @type {Element} */ (event.target).closest(".timeline svg, .context svg");
  const task = lane?.closest(".task");
  if (!lane || !task) return;
  const { left, width } = lane.getBoundingClientRect();
  const x = ((event.clientX - left) / width) * /** @type {SVGSVGElement} */ (lane).viewBox.baseVal.width;
  const firstTurn = lane.closest(".context")?.getAttribute("data-first");
  /** @param {HTMLElement} line */
  const distance = (line) => {
    const turn = Number(line.textContent.match(/Turn (\d+)/)?.[1]) - Number(firstTurn);
    const [start, end] = firstTurn ? [turn, turn + 1] : `${line.dataset.x}`.split(" ").map(Number);
    return Math.max(start - x, x - end, 0);
  };
  const kind = firstTurn
    ? ".model"
    : Object.entries(LANES).find(([name]) => lane.classList.contains(name))?.[1];
  const [line] = all(task, `.steps > ${kind}`).sort((a, b) => distance(a) - distance(b));
  if (!line) return;
  unfold(line);
  highlight([line]);
  line.scrollIntoView({ block: "center" });
}

/** What the filter searches. Headings and legends are much the same in every task, so "read" would match all. */
const OWN_WORDS = ".what, .rows.tools span, .rows.cost span, .found p, .steps p, .ids code";

/** Gives a list of tasks its sorting and its filter. @param {HTMLElement} controls */
function explore(controls) {
  const explorer = /** @type {HTMLElement} */ (controls.parentElement);
  const [first, rest] = all(explorer, ".tasks");
  const filter = /** @type {HTMLInputElement} */ (controls.querySelector("input"));
  const [tasks, unfolded] = [all(explorer, ".tasks > li"), first.children.length];
  /** @param {HTMLElement} task */
  const wordsOf = (task) => all(task, OWN_WORDS).map((part) => part.textContent.toLowerCase());
  const texts = new Map(tasks.map((task) => [task, wordsOf(task).join(" ")]));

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
      // A cost that isn't known comes after one of nothing.
      tasks.sort((a, b) => Number(b.dataset[button.value] ?? -1) - Number(a.dataset[button.value] ?? -1));
      explorer.dataset.order = button.value;
      arrange();
    });
  }
  filter.addEventListener("input", arrange);
  controls.hidden = false;
}

all(document, ".controls").forEach(explore);
addEventListener("hashchange", reveal);
addEventListener("click", seek);
// Following the same link again changes no address, but its target may have been folded or filtered out since.
addEventListener("click", ({ target }) => {
  if (/** @type {Element} */ (target).closest("a")?.hash === location.hash) reveal();
});
reveal();
