// All charts show the figures of the iteration under the pointer, and else those of the last.
const count = Number(document.querySelector("main").dataset.iterations);
const areas = document.querySelectorAll(".area");
const readouts = [...document.querySelectorAll("[data-values]")].map((element) => ({
  element,
  values: JSON.parse(element.dataset.values),
}));

function show(index) {
  document.body.classList.toggle("pointing", index !== null);
  for (const { element, values } of readouts) element.textContent = values[index ?? count - 1];
  if (index === null) return;
  for (const label of document.querySelectorAll(".pointed")) {
    label.textContent = `iteration ${index + 1}`;
  }
  for (const area of areas) {
    const x = area.x.baseVal.value + (area.width.baseVal.value * (index + 0.5)) / count;
    area.previousElementSibling.setAttribute("transform", `translate(${x})`);
  }
}

for (const area of areas) {
  area.addEventListener("pointermove", (event) => {
    const box = area.getBoundingClientRect();
    const index = Math.floor(((event.clientX - box.left) / box.width) * count);
    show(Math.min(Math.max(index, 0), count - 1));
  });
  area.addEventListener("pointerleave", () => show(null));
}
