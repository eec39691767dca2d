export const field = (parent, name) => parent.querySelector(`[name="${name}"]`);

/** Null for a field that is empty or does not apply. */
export function numberIn(parent, name) {
  const input = field(parent, name);
  return input.disabled || input.value === "" ? null : input.valueAsNumber;
}

/** A hidden field is disabled too, or the browser would insist on its being filled in. */
export function show(part, shown) {
  part.hidden = !shown;
  for (const control of part.querySelectorAll("input, select")) control.disabled = !shown;
}
