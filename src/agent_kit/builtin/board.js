// Between writes the page counts down by itself.
const left = document.querySelector("[data-ends]");
if (left) {
  const minutes = Math.round((left.dataset.ends * 1000 - Date.now()) / 60000);
  const hours = Math.floor(Math.abs(minutes) / 60), rest = Math.abs(minutes) % 60;
  left.textContent = hours ? hours + "h" + String(rest).padStart(2, "0") : rest + " min";
  if (minutes < 0) left.nextElementSibling.textContent = "over time";
}
