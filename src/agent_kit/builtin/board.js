// Keeps the board true between writes: it moves the clock, fits the screen, and takes in changes.
const POLL_MS = 2000;
const PAGE_MS = 10000;
const STALE_MS = 15000;
const LARGEST = 120; // the size of a box's type, in per cent
const COMFORTABLE = 85;
const SMALLEST = 70;
const FRAME_QUERY = "?changes="; // a browser will not frame a page at its very own address
const PAGED = 80; // if it takes pages even at the smallest
const FOLDS = 3; // board.css says what each one hides

function duration(seconds) {
  const minutes = Math.round(Math.abs(seconds) / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, "0")}`;
}

// The lateness runs in a straight line from each [moment, seconds] to the next.
function secondsBehind(points, now) {
  let index = 1;
  while (index < points.length - 1 && points[index][0] < now) index += 1;
  const [start, atStart] = points[index - 1];
  const [end, atEnd] = points[index];
  return atStart + ((atEnd - atStart) * Math.max(0, now - start)) / (end - start);
}

function moveClock() {
  const clock = document.querySelector("[data-forecast]");
  if (!clock) return;
  const forecast = JSON.parse(clock.dataset.forecast);
  const now = Date.now() / 1000;
  const [figure, caption, pace] = clock.children;
  const left = forecast.demoAt - now;
  const behind = secondsBehind(forecast.behind, now);
  const warnings = [];
  if (behind >= forecast.noticeable) warnings.push(`${duration(behind)} behind`);
  if (forecast.mustsAtRiskFrom !== null && now >= forecast.mustsAtRiskFrom) {
    warnings.push("musts at risk");
  }
  figure.textContent = duration(left);
  if (left < 0) caption.textContent = "over time";
  pace.className = warnings.length ? "late" : "good";
  pace.textContent = warnings.join(", ");
  if (!warnings.length && left >= 0) pace.textContent = "on time";
}

// What a box has no room for flows into columns to its right.
function overflows(box) {
  return box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 4;
}

function shrinkToFit(box, smallest) {
  for (let size = LARGEST; size >= smallest; size -= 5) {
    box.style.setProperty("--scale", size / 100);
    if (!overflows(box)) return true;
  }
  return false;
}

function fit(box) {
  for (let fold = 0; fold <= FOLDS; fold += 1) {
    box.dataset.fold = fold;
    const isLastToNameFailures = fold >= FOLDS - 1;
    if (shrinkToFit(box, isLastToNameFailures ? SMALLEST : COMFORTABLE)) return;
  }
  box.style.setProperty("--scale", PAGED / 100);
}

// Nobody scrolls a projector, so whatever still does not fit is shown a page at a time.
function turnPages() {
  for (const box of document.querySelectorAll(".fit")) {
    const gap = parseFloat(getComputedStyle(box).columnGap) || 0;
    const width = box.clientWidth + gap;
    const pages = Math.ceil((box.scrollWidth + gap - 2) / width);
    const page = Math.floor((Date.now() - shownAt) / PAGE_MS) % pages;
    box.scrollLeft = page * width;
    box.parentElement.dataset.page = pages > 1 ? `${page + 1} of ${pages}` : "";
  }
}

function layOut() {
  moveClock();
  const boxes = [...document.querySelectorAll(".fit")];
  for (const box of boxes) box.style.setProperty("--scale", SMALLEST / 100);
  boxes.forEach(fit);
  turnPages();
}

// A reload would leave an error page for good if the file were missing just then. So the file is
// loaded in a hidden frame, where it hands over its content.
function poll() {
  frame?.remove();
  frame = document.createElement("iframe");
  frame.hidden = true;
  frame.setAttribute("src", `${FRAME_QUERY}${Date.now()}`);
  document.body.append(frame);
  unansweredPolls += 1;
  document.body.classList.toggle("stale", unansweredPolls * POLL_MS > STALE_MS);
}

function takeChanges(message) {
  if (!frame || message.source !== frame.contentWindow) return;
  unansweredPolls = 0;
  document.body.classList.remove("stale");
  if (message.data.content === written) return;
  written = message.data.content;
  document.getElementById("board").innerHTML = written;
  document.querySelector("style").textContent = message.data.style;
  document.title = message.data.title;
  shownAt = Date.now();
  layOut();
}

let written = document.getElementById("board").innerHTML;
let shownAt = Date.now();
let frame = null;
let unansweredPolls = 0;
window.followsChanges = true;

if (location.search.startsWith(FRAME_QUERY)) {
  const style = document.querySelector("style").textContent;
  parent.postMessage({ content: written, style, title: document.title }, "*");
} else {
  document.documentElement.classList.add("fitted");
  layOut();
  addEventListener("resize", layOut);
  addEventListener("message", takeChanges);
  setInterval(poll, POLL_MS);
  setInterval(moveClock, 1000);
  setInterval(turnPages, 1000);
}
