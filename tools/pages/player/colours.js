// The theme's colours by name, such as `wall` or `c4`, and as many more numbered ones as are needed.

/** How many numbered colours the theme defines. */
const THEME_COLOURS = 8;

/**
 * The name of a numbered colour. Past the theme's own, each is a golden angle round the hues from the one before.
 * @param {number} index
 */
export function numberedColour(index) {
  if (index >= THEME_COLOURS)
    document.documentElement.style.setProperty(`--c${index}`, `oklch(var(--extra-lightness) 0.13 ${index * 137.5})`);
  return `c${index}`;
}

/**
 * Gives an element the colour that its dot takes.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string} name
 */
export function coloured(element, name) {
  element.classList.add(name);
  element.style.setProperty("--c", `var(--${name})`);
  return element;
}
