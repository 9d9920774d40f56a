// Two keys give the whole talk. Each press does the first of these that is left to do:
// scroll to a stepper, step it, scroll to the end, reveal a fragment, turn the slide, open the next deck.
let current = 0;
let step = 0; // how many fragments are revealed
let escaped = false; // Escape was pressed on this slide, so letters are shortcuts again

const cellsOf = (slide) => [...slide.querySelectorAll(":scope > .content > .cell")];
const lastStep = (slide) => Number(cellsOf(slide).at(-1)?.dataset.reveal ?? 0);
const newestCells = () => cellsOf(slides[current]).filter((cell) => Number(cell.dataset.reveal) === step);
const steppersIn = (elements) =>
  elements
    .flatMap((element) => [...element.querySelectorAll(".minibpe")])
    .filter((stepper) => stepper.advance && !stepper.closest("details:not([open])"));

// How far the element's far edge is out of sight, going down (1) or up (-1).
function distanceTo(element, direction) {
  const box = element.getBoundingClientRect();
  const room = slides[current].getBoundingClientRect();
  return direction > 0 ? box.bottom - room.bottom : room.top - box.top;
}

function scrollTowards(element, direction) {
  if (!element || element === document.fullscreenElement || distanceTo(element, direction) < 2) return false;
  const slide = slides[current];
  if (!slide.dataset.scale) return false; // it is still being fitted, and may yet need no scrolling
  const before = slide.scrollTop;
  slide.scrollTop += direction * Math.min(distanceTo(element, direction), 0.85 * slide.clientHeight);
  return slide.scrollTop !== before;
}

function sayIfMoreBelow() {
  const last = newestCells().at(-1);
  document.getElementById("more").hidden = !last || distanceTo(last, 1) < 2;
}

function reveal(newStep) {
  step = newStep;
  for (const cell of cellsOf(slides[current])) cell.classList.toggle("waiting", Number(cell.dataset.reveal) > step);
  if (document.fullscreenElement?.matches(".minibpe")) document.exitFullscreen();
  sayIfMoreBelow();
}

function show(index, atEnd = false) {
  current = Math.max(0, Math.min(slides.length - 1, index));
  const slide = slides[current];
  escaped = false;
  slides.forEach((each) => each.classList.toggle("current", each === slide));
  steppersIn(cellsOf(slide)).forEach((stepper) => stepper.rewind(atEnd));
  slide.scrollTop = atEnd ? slide.scrollHeight : 0;
  reveal(atEnd ? lastStep(slide) : 0);
  document.body.classList.toggle("first", current === 0);
  document.body.classList.toggle("last", current === slides.length - 1);
  document.getElementById("place").textContent = `${current + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${current + 1}`);
}

function move(direction) {
  const slide = slides[current];
  const inOrder = (items) => (direction > 0 ? items : items.reverse());
  for (const stepper of inOrder(steppersIn(newestCells()))) {
    if (scrollTowards(stepper, direction)) return;
    if (stepper.advance(direction)) return fitAfterGrowth(slide); // this step may be the widest
  }
  if (scrollTowards(inOrder(newestCells()).at(-1), direction)) return;
  if (step + direction >= 0 && step + direction <= lastStep(slide)) {
    reveal(step + direction);
    scrollTowards(inOrder(newestCells()).at(-1), direction);
  } else if (slides[current + direction]) {
    show(current + direction, direction < 0);
  } else {
    const deck = document.querySelector(direction > 0 ? "footer [rel=next]" : "link[rel=prev]");
    if (deck) location.href = deck.href;
  }
}

function showAddress() {
  const name = decodeURIComponent(location.hash.slice(1));
  const heading = slides.indexOf(document.getElementById(name)?.closest(".slide"));
  if (name === "end") show(slides.length - 1, true);
  else show(heading >= 0 ? heading : (parseInt(name, 10) || 1) - 1);
}

const clickerKeys = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const otherKeys = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  " ": () => move(1),
  Home: () => show(0),
  End: () => show(slides.length - 1),
  n: () => document.body.classList.toggle("with-notes"),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
const modified = (event) => event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
const isTextBox = (element) =>
  element.isContentEditable ||
  element.matches("textarea, input:not([type=range], [type=checkbox], [type=radio], [type=button])");

// The clicker's keys are taken before anything that the mouse has focused can have them.
// Only a text box keeps its arrows.
addEventListener("keydown", (event) => {
  const target = event.composedPath()[0];
  if (event.key === "Escape") {
    target.blur();
    escaped = true;
  }
  if (!clickerKeys[event.key] || modified(event) || (isTextBox(target) && event.key.startsWith("Arrow"))) return;
  event.preventDefault();
  event.stopPropagation();
  if (isTextBox(target)) target.blur();
  move(clickerKeys[event.key]);
}, true);

// On a slide that invites a text, a letter begins it. "Nina" must not show the room the notes.
addEventListener("keydown", (event) => {
  const box = slides[current].querySelector(".cell:not(.waiting) .minibpe-typing textarea");
  const isLetter = /^(\S|Dead|Process|Backspace)$/u.test(event.key);
  if (!box || !isLetter || escaped || modified(event) || isTextBox(event.composedPath()[0])) return;
  event.stopPropagation();
  box.focus();
  box.select();
}, true);

addEventListener("keydown", (event) => {
  const action = otherKeys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  const target = event.composedPath()[0];
  if (!action || event.defaultPrevented || modified(event) || isTextBox(target) || target.matches("select")) return;
  if (target.matches("input") && !/^[fn]$/i.test(event.key)) return;
  if (target.matches("button, summary") && event.key === " ") return;
  event.preventDefault();
  action();
});

document.getElementById("back").onclick = () => move(-1);
document.getElementById("forward").onclick = () => move(1);
addEventListener("hashchange", showAddress);
for (const slide of slides) {
  slide.addEventListener("scroll", sayIfMoreBelow);
  new ResizeObserver(sayIfMoreBelow).observe(slide.firstElementChild);
  setScale(slide, 1);
}
showAddress();
